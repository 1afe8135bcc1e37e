"""Which people in a term's output folders are the same student."""

from collections import Counter

from gradelab.classroom.batch.graded_folder import GradedFolder
from gradelab.classroom.platforms.roster.matching import Person
from gradelab.classroom.platforms.roster.reading import Role
from gradelab.support.errors import InputError

_ADVICE = "Run batch on each with a --roster that gives everyone's id or email address."


def students_of(folders: list[GradedFolder]) -> list[dict[str, str]]:
    """For each folder: the student's key for the whole term, by their id in that folder."""
    rosters = [each.roll.upload.roster.roles.values() if each.roll.upload else () for each in folders]
    # Moodle numbers its participants anew for each assignment.
    lasting: list[Role] = ["id", "login", "number", "email", "name", "last"]
    role = next((role for role in lasting if all(role in roles for roles in rosters)), None)
    keyed, known = [], dict[str, str]()  # Each key as it was first spelled, by its lower case.
    for folder in folders:
        platform, root = folder.roll.download.platform, folder.folder.root
        keys = {id: _key(person, role, platform) for id, person in folder.roll.people.items()}
        uses = Counter(key.casefold() for key in keys.values())
        if twice := [key for key in uses if uses[key] > 1]:
            raise InputError(f"Several students in {root} go by {twice[0]!r}. {_ADVICE}")
        if known and known.keys().isdisjoint(uses):
            raise InputError(f"No student in {root} is in the folders before it. {_ADVICE}")
        keyed.append({id: known.setdefault(key.casefold(), key) for id, key in keys.items()})
    return keyed


def _key(person: Person, role: Role | None, platform: str) -> str:
    """`role` is a column that every folder's roster has."""
    if role and person.entry:
        return dict(person.entry.keys).get(role) or person.entry.name or person.id
    if role:
        return f"{person.id} (not on the roster)"
    if platform == "moodle":
        return person.name
    aliases = person.submitter.aliases if person.submitter and platform == "folders" else ()
    return aliases[0] if aliases else person.id  # The folder hw1-zpark is zpark's.
