"""Reading a roster: a platform's gradebook export, or a plain list of students."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from gradelab.classroom.platforms.roster.tables import Table, label, read_table
from gradelab.classroom.platforms.roster.worksheet import Worksheet, dated_columns, find_worksheet, is_status
from gradelab.support.errors import InputError

Format = Literal["canvas", "moodle", "blackboard", "brightspace", "list"]
Role = Literal["id", "participant", "login", "number", "email", "name", "first", "last"]

# In the order in which they are preferred as a student's id.
ID_ROLES: tuple[Role, ...] = ("participant", "id", "login", "number", "email")
_HEADINGS: dict[Role, str] = {
    "id": "id userid canvasid canvasuserid identifier",
    "login": "username user login loginid sisloginid netid githubusername github folder "
    "studentrepositoryname",
    "number": "studentid sid sisid sisuserid integrationid orgdefinedid idnumber studentnumber studentno "
    "rosteridentifier matrikelnummer",
    "email": "email emailaddress mail studentemail emailadresse",
    "name": "name student fullname studentname vollstandigername nomcomplet nombrecompleto",
    "first": "firstname first givenname forename vorname prenom",
    "last": "lastname last surname familyname nachname nom",
}
_ROLES = {heading: role for role, headings in _HEADINGS.items() for heading in headings.split()}
_GROUP_HEADINGS = {"group", "groups", "groupname", "team", "teamname", "gruppe", "groupe", "grupo", "groep"}
_PARTICIPANT = re.compile(r"\D+?(\d+)")
_WHOLE_NUMBER = re.compile(r"^(\d+)[.,]00?$")
_ROUNDED_ID = re.compile(r"(?i)\d(?:[.,]\d+)?E\+\d+")
_NOT_STUDENTS = {"pointspossible", "studenttest", "total", "totals", "average", "mean", "median", "sum"}


@dataclass(frozen=True, eq=False)
class Entry:
    """One student on the roster."""

    cells: list[str]
    name: str
    keys: list[tuple[Role, str]]
    groups: tuple[str, ...] = ()  # The cells that may name the student's group.

    @property
    def id(self) -> str:
        return self.keys[0][1] if self.keys else self.name


@dataclass(frozen=True)
class Roster:
    table: Table
    format: Format
    roles: dict[int, Role]  # The columns that say who a row is.
    entries: list[Entry]
    worksheet: Worksheet | None  # Set if the format is Moodle's.


def role_of(heading: str) -> Role | None:
    return _ROLES.get(label(heading))


def read_roster(path: Path) -> Roster:
    table = read_table(path, _known_headings)
    roles = _roles(table)
    worksheet = _as_worksheet(table, roles)
    kind: Format = "moodle" if worksheet else _format(table)
    groups = [index for index, cell in enumerate(table.header) if label(cell) in _GROUP_HEADINGS]
    if worksheet and not groups:
        groups = list(worksheet.group_columns())
    entries: dict[object, Entry] = {}
    for number, cells in table.rows.items():
        if any("\n" in cells[index] or "\r" in cells[index] for index in roles):
            raise InputError(f"{table.where(number)}: a name or id spans lines. Look for an unclosed quote.")
        for index in roles:  # Taken for a number, the id 12 is saved as 12.0.
            cells[index] = _WHOLE_NUMBER.sub(r"\1", cells[index])
        entry = _entry(cells, roles, groups)
        if rounded := [key for _, key in entry.keys if _ROUNDED_ID.fullmatch(key)]:
            raise InputError(
                f"{table.where(number)}: a spreadsheet has rounded the id {rounded[0]}. "
                "Use the file as it was downloaded, or keep that column as text."
            )
        is_student = entry.keys if kind != "list" else entry.id
        if is_student and not {label(entry.name), label(entry.id)} & _NOT_STUDENTS:
            # A student in two sections is listed twice; namesakes without ids are two people.
            entries.setdefault((entry.name, *entry.keys) if entry.keys else number, entry)
    if not entries:
        raise InputError(f"{path} lists no students.")
    return Roster(table, kind, dict(sorted(roles.items())), list(entries.values()), worksheet)


def _known_headings(row: list[str]) -> int:
    return sum(role_of(cell) is not None for cell in row) + bool(dated_columns(row))


def _roles(table: Table) -> dict[int, Role]:
    roles = {index: role for index, cell in enumerate(table.header) if (role := role_of(cell))}
    columns = [[cell for cell in column if cell] for column in zip(*table.rows.values(), strict=True)]
    filled = {index: cells for index, cells in enumerate(columns) if cells}
    for index, cells in filled.items():
        if index not in roles and all(re.fullmatch(r"[^\s@]+@[^\s@]+", cell) for cell in cells):
            roles[index] = "email"
    if not table.header:
        return _headless_roles(table, filled, roles)
    if list(roles.values()).count("name") > 1:  # In "student,name", the first is an id.
        roles |= {i: "id" for i in roles if label(table.header[i]) == "student"}
    return dict(sorted(roles.items()))


def _as_worksheet(table: Table, roles: dict[int, Role]) -> Worksheet | None:
    """If the table is a Moodle worksheet, also adds the roles that its translated headings did not give."""
    dated = dated_columns(table.header)
    columns = [[cell for cell in column if cell] for column in zip(*table.rows.values(), strict=True)]
    numbered = [
        i for i, cells in enumerate(columns) if dated and i not in dated and _mostly_participants(cells)
    ]
    if not numbered:
        return None
    first = next((index for index in numbered if roles.get(index) == "id"), numbered[0])
    added: dict[int, Role] = {first: "participant"}
    # The name comes next, except under blind marking, where the status does.
    after = columns[first + 1] if first + 1 < dated[0] and "name" not in roles.values() else []
    is_name = after and first + 1 not in roles and not is_status(table.header[first + 1])
    if is_name and any(map(str.isalpha, "".join(after))) and 2 * len(set(after)) > len(after):
        added[first + 1] = "name"
    if worksheet := find_worksheet(table, roles | added):
        roles |= added
    return worksheet


def _mostly_participants(cells: list[str]) -> bool:
    return 2 * sum(bool(_PARTICIPANT.fullmatch(cell)) for cell in cells) > len(cells)


def _headless_roles(table: Table, filled: dict[int, list[str]], roles: dict[int, Role]) -> dict[int, Role]:
    """A bare list holds ids, names or addresses, at most one column of each."""
    for index, cells in filled.items():
        roles.setdefault(index, "name" if 2 * sum(" " in cell for cell in cells) > len(cells) else "id")
    if len(set(roles.values())) < len(roles):
        raise InputError(
            f"Cannot tell which column of {table.name} names the students. "
            "Give it a header row with id, username, email or name."
        )
    return dict(sorted(roles.items()))


def _format(table: Table) -> Format:
    labels = {label(cell) for cell in table.header}
    if {"id", "section"} <= labels and ("student" in labels or {"lastname", "firstname"} <= labels):
        return "canvas"
    if labels & {"orgdefinedid", "endoflineindicator"} or any("pointsgrade" in word for word in labels):
        return "brightspace"
    numbered = any(re.search(r"\|\s*\d+$", cell) for cell in table.header)
    return "blackboard" if "username" in labels and (numbered or "lastaccess" in labels) else "list"


def _entry(cells: list[str], roles: dict[int, Role], groups: list[int]) -> Entry:
    found = {role: cells[index] for index, role in roles.items() if cells[index]}
    name = " ".join(found[part] for part in ("first", "name", "last") if part in found)
    if "name" in found and {"first", "last"} <= found.keys():
        name = found["name"]
    keys = [
        (role, key)
        for role in ID_ROLES
        for index in roles
        if roles[index] == role and (key := _key(cells[index], role))
    ]
    return Entry(cells, name, keys, tuple(cells[index] for index in groups if cells[index]))


def _key(cell: str, role: Role) -> str:
    if role == "participant":
        return match[1] if (match := _PARTICIPANT.fullmatch(cell)) else ""
    return bare_id(cell)


def bare_id(cell: str) -> str:
    """Brightspace writes #007 and people write '007 or ="007", all to keep the zeros."""
    return re.sub(r'^="(.*)"$', r"\1", cell).lstrip("#'")
