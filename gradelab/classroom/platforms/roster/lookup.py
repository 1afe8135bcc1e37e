"""Which rows of the roster one submitter could be."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal

from gradelab.classroom.batch.model import Submitter
from gradelab.classroom.platforms.roster.names import By, Index, compare_names, loose, squashed, words
from gradelab.classroom.platforms.roster.reading import Entry, Role, Roster

# The roster column that holds the very id that a platform's download uses.
_OWN_COLUMN: dict[str, Role] = {"canvas": "id", "moodle": "participant", "blackboard": "login"}
# Their downloads carry internal numbers, which may equal someone else's student number.
_INTERNAL_NUMBERS = ("canvas", "moodle", "brightspace")

# What it means that one of a submitter's keys is also a row's.
_Evidence = Literal["sure", "doubtful", "contradicted", "coincidence"]


@dataclass
class Match:
    entries: list[Entry]
    way: By = By.ID
    group: str = ""  # If set, the entries are its members. Otherwise several entries are alternatives.
    # The rows that have the submitter's id under another name.
    other_names: list[Entry] = field(default_factory=list)


class Lookup:
    def __init__(self, roster: Roster, platform: str) -> None:
        self._roster, self._platform = roster, platform
        self._own = _OWN_COLUMN.get(platform) if roster.format == platform else None
        self._index: Index[Entry] = Index()
        self._groups: defaultdict[str, dict[str, list[Entry]]] = defaultdict(dict)
        for entry in roster.entries:
            # A participant number means nothing outside its own Moodle assignment.
            keys = [key for role, key in entry.keys if role != "participant" or self._own]
            self._index.add(entry, keys, entry.name)
            for group in entry.groups:
                self._groups[squashed(group)].setdefault(group, []).append(entry)

    def match(self, submitter: Submitter) -> Match:
        # Groups go first, since a group's number may equal a student's.
        for name in (submitter.name, *submitter.aliases):
            if group := self._group(name, submitter):
                return group
        student = self._student(submitter)
        return (
            student if student.entries or submitter.name else self._group(submitter.id, submitter) or student
        )

    def namesakes(self, submitter: Submitter) -> list[Entry]:
        return self._index.find(By.NAME, submitter.name)

    def _group(self, name: str, submitter: Submitter) -> Match | None:
        groups = list(self._groups.get(squashed(name), {}).items()) if name and self._groups else []
        if self._own == "id":  # Canvas files a group's work under one member's id.
            groups = [each for each in groups if any(self._has_own_id(e, submitter) for e in each[1])]
        elif len({tuple(words(group)) for group, _ in groups}) > 1:  # Such as "Team 1-1" and "Team 11".
            groups = [each for each in groups if words(each[0]) == words(name)]
        members = [entry for _, entries in groups for entry in entries]
        return Match(members, group=groups[0][0]) if groups else None

    def _student(self, submitter: Submitter) -> Match:
        found: dict[_Evidence, Match] = {}
        for way in (By.ID, By.LOOSE_ID):
            for key in (submitter.id,) if self._own else (submitter.id, *submitter.aliases):
                fitting: defaultdict[_Evidence, list[Entry]] = defaultdict(list)
                for entry in self._index.find(way, key):
                    fitting[self._evidence(submitter, key, entry)].append(entry)
                if "sure" in fitting:
                    return Match(fitting["sure"], way)
                found = {evidence: Match(entries, way) for evidence, entries in fitting.items()} | found
        if doubtful := found.get("doubtful"):
            return Match(doubtful.entries, doubtful.way, other_names=doubtful.entries)
        contradicted = found["contradicted"].entries if "contradicted" in found else []
        return Match(self._by_name(submitter), By.NAME, other_names=contradicted)

    def _by_name(self, submitter: Submitter) -> list[Entry]:
        if self._own:  # Both files come from one platform, so another id is another person.
            return []
        keys = (submitter.id, *submitter.aliases)
        names = [submitter.name] if submitter.name else keys
        named = next(filter(None, (self._index.find(By.NAME, name) for name in names)), [])
        has_address = any("@" in key for key in keys)
        return [entry for entry in named if not (has_address and "email" in dict(entry.keys))]

    def _evidence(self, submitter: Submitter, key: str, entry: Entry) -> _Evidence:
        if self._own and not self._has_own_id(entry, submitter):
            return "coincidence"
        is_internal = self._platform in _INTERNAL_NUMBERS and key == submitter.id and key.isdigit()
        is_unnamed = not submitter.name or self._is_blind(submitter.name, entry)
        if self._roster.worksheet and is_internal and entry.groups and not entry.name and not is_unnamed:
            return "contradicted"  # On a blind worksheet of teams, any name is a team's.
        if is_unnamed or not entry.name or self._is_blind(entry.name, entry):
            is_canvas_id = self._platform == "canvas" and ("id", key) in entry.keys
            return "coincidence" if is_internal and not self._own and not is_canvas_id else "sure"
        names = compare_names(submitter.name, entry.name)
        if names == "same" or "@" in key:
            return "sure"
        if is_internal:
            return "contradicted" if self._own else "coincidence"
        if self.namesakes(submitter):  # The name is that of another row.
            return "contradicted"
        if any(map(str.isdigit, key)):
            return "doubtful" if names == "similar" else "contradicted"
        return "sure" if names == "similar" else "doubtful"

    def _has_own_id(self, entry: Entry, submitter: Submitter) -> bool:
        return any(role == self._own and loose(key) == loose(submitter.id) for role, key in entry.keys)

    def _is_blind(self, name: str, entry: Entry) -> bool:
        """Under blind marking, Moodle gives "Participant" as the name, in the user's language."""
        if self._own != "participant":
            return False
        column = next(index for index, role in self._roster.roles.items() if role == "participant")
        return squashed(entry.cells[column]) in (squashed(name), squashed(name + entry.id))
