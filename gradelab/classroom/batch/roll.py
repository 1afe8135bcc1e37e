"""The roll: who is in the class, and what bears on each person's total besides their work."""

from collections.abc import Sequence
from dataclasses import fields
from decimal import Decimal
from pathlib import Path
from typing import Any

import msgspec

from gradelab.classroom.batch.folder import WHOLE_CLASS, State
from gradelab.classroom.batch.model import Submitter
from gradelab.classroom.batch.policy.adjustments import Adjustment, read_adjustments
from gradelab.classroom.batch.policy.decisions import Decisions
from gradelab.classroom.batch.policy.late import read_policy
from gradelab.classroom.batch.policy.totals import Circumstances
from gradelab.classroom.batch.store import Store
from gradelab.classroom.platforms.downloads import Download
from gradelab.classroom.platforms.roster.matching import Person, gather, index_of
from gradelab.classroom.platforms.roster.reading import read_roster
from gradelab.classroom.platforms.roster.upload import Upload
from gradelab.course.submission import Submission
from gradelab.findings import Finding, Kind
from gradelab.support.errors import InputError
from gradelab.support.text import printable

_NO_DECISIONS = Decisions()


class StoredDownload(msgspec.Struct):
    """The download of the last run, without its files. It is stored only while that run is complete."""

    platform: str
    submitter_fields: list[dict[str, Any]]
    attention: list[Finding]
    notes: list[Finding] = []  # What the run itself noticed.
    maximum: Decimal | None = None
    seed: int | None = None  # If the run was given another than the folder's own.

    @classmethod
    def of(cls, download: Download) -> "StoredDownload":
        names = [field.name for field in fields(Submitter) if field.name != "read"]
        values = [{name: getattr(each, name) for name in names} for each in download.submitters]
        # As JSON values, since a time must keep its offset from UTC, or its lack of one.
        return cls(download.platform, msgspec.to_builtins(values), download.attention)

    @classmethod
    def read(cls, store: Store) -> "StoredDownload | None":
        return store.get("class", "download", cls)

    def restored(self) -> Download:
        """Its submitters read as having no files."""
        values = [each | {"read": Submission} for each in self.submitter_fields]
        return Download(self.platform, msgspec.convert(values, list[Submitter]), self.attention)


class Roll:
    """Reads the roster, the adjustments and the late policy, so that bad input stops a run at its start."""

    def __init__(
        self,
        state: State,
        download: Download,
        roster: Path | None,
        adjustments: Sequence[Path],
        decisions: dict[str, Decisions],
    ) -> None:
        self.state, self.terms, self.download, self.decisions = state, state.terms, download, decisions
        self.policy = read_policy(self.terms.late)
        listed = read_roster(roster) if roster else None
        self.upload = Upload.choose(listed, self.terms.column or None, self.terms.title) if listed else None
        matches = {student: each.roster_row for student, each in decisions.items() if each.roster_row}
        everyone = gather(download.submitters, listed, download.platform, matches)
        self.people = {person.id: person for person in everyone}
        self._teams: dict[tuple[str, ...], list[str]] = {}  # By what the team uploaded.
        for each in everyone:
            if each.submitter:
                self._teams.setdefault(each.submitter.uploads, []).append(each.id)
        self._granted, unused = read_adjustments(adjustments, everyone)
        self._general: list[Finding] = []
        if strangers := sorted(
            id for id in decisions.keys() - self.people.keys() if decisions[id] != _NO_DECISIONS
        ):
            self._general.append(
                Finding(
                    Kind.ADJUSTMENT_UNUSED,
                    f"Decisions name students who are not in the class: {', '.join(strangers)}.",
                )
            )
        for item in (*download.attention, *unused):
            if person := self.people.get(printable(item.student)):
                person.attention.append(item)
            elif item.kind is not Kind.LATE_UNKNOWN or self.has_penalty:
                self._general.append(item)
        self.circumstances = {person.id: self._circumstances(person) for person in everyone}

    @property
    def column(self) -> str:
        """The heading of the roster's column that takes the totals. Empty if the upload adds a new one."""
        upload = self.upload
        return upload.roster.table.header[upload.column] if upload and upload.column is not None else ""

    @property
    def has_penalty(self) -> bool:
        return bool(self.policy and self.policy.percent_per_day and self.policy.max_percent)

    def decisions_on(self, student: str) -> Decisions:
        """A mark by hand on a team's answer counts for every member."""
        own = self.decisions.get(student, _NO_DECISIONS)
        for teammate in self.teammates(student):
            own = own.with_marks_of(self.decisions.get(teammate, _NO_DECISIONS), student)
        return own

    def teammates(self, student: str) -> list[str]:
        """The others who are graded on the same submission."""
        submitter = self.people[student].submitter
        team = self._teams.get(submitter.uploads, []) if submitter and submitter.uploads else []
        return [each for each in team if each != student]

    def decide(self, student: str, decisions: Decisions) -> None:
        """Replace one student's decisions. A new `roster_row` takes effect only in a new roll."""
        self.decisions[student] = decisions
        self.circumstances[student] = self._circumstances(self.people[student])

    def find(self, names: Sequence[str], among_submitters: bool = False) -> list[Person]:
        """The people whom `names` mean, each by an id, a username, an email address or a name."""
        people = {id: each for id, each in self.people.items() if each.submitter or not among_submitters}
        index = index_of(list(people.values()) if names else [])
        among = "the download" if among_submitters else "the class"
        chosen = []
        for name in names:
            found = [people[name]] if name in people else index.best(name)
            if len(found) != 1:
                raise InputError(
                    f"{len(found) or 'No'} students in {among} match {name!r}. "
                    "Use an id from the student column of gradebook.csv."
                )
            chosen += found
        return list(dict.fromkeys(chosen))

    def unmatched_rows(self) -> set[str]:
        """Whom the rows of adjustments name that fit nobody in the class, in lower case."""
        rows = (item for item in self._general if item.kind is Kind.ADJUSTMENT_UNMATCHED)
        return {name.casefold() for item in rows for name in item.paths}

    def attention(self) -> list[Finding]:
        """The findings that concern no single student: on the download, adjustments and late policy."""
        everyone = self.circumstances.values()
        accepted = set(self.state.accepted.get(WHOLE_CLASS, ()))
        general = [item for item in self._general if accepted.isdisjoint(map(str.casefold, item.paths))]
        if self.policy is None:
            if not any(each.extension for one in everyone for each in one.adjustments):
                return general
            detail = "Extensions have no effect, because the assignment has no deadline."
            return [*general, Finding(Kind.ADJUSTMENT_UNUSED, detail)]
        if self.download.platform == "canvas" or not self.has_penalty:  # Canvas marks the work that is late.
            return general
        submitted = (person for person in self.people.values() if person.submitter)
        untimed = sum(not self.circumstances[person.id].submitted_at for person in submitted)
        detail = f"The download gives no time for {untimed} of the submissions, so they have no late penalty."
        return [*general, Finding(Kind.UNTIMED, detail)] if untimed else general

    def _circumstances(self, person: Person) -> Circumstances:
        adjustments = [*self.decisions_on(person.id).adjustments, *self._granted.get(person.id, [])]
        if self.policy and person.submitter and person.submitter.extended_to:
            adjustments.append(
                Adjustment(reason="Granted on the platform", extension=person.submitter.extended_to)
            )
        arrived = person.submitter.submitted_at if person.submitter else None
        return Circumstances.of(arrived, adjustments, self.policy)
