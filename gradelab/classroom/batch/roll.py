"""The roll: who is in the class, and what bears on each person's total besides their work."""

from collections.abc import Sequence
from dataclasses import fields
from decimal import Decimal
from pathlib import Path
from typing import Any

import msgspec

from gradelab.classroom.batch.decisions import kinds
from gradelab.classroom.batch.decisions.folding import Decisions, Question, fold, lines_on
from gradelab.classroom.batch.decisions.log import DecisionLog, LogLine, disagree
from gradelab.classroom.batch.folder import State
from gradelab.classroom.batch.model import Submitter
from gradelab.classroom.batch.policy.adjustments import read_adjustments
from gradelab.classroom.batch.policy.late import read_policy, shown
from gradelab.classroom.batch.policy.totals import Circumstances
from gradelab.classroom.batch.store import Store
from gradelab.classroom.platforms.downloads import Download
from gradelab.classroom.platforms.roster.matching import Person, gather, index_of, join
from gradelab.classroom.platforms.roster.reading import read_roster
from gradelab.classroom.platforms.roster.upload import Upload
from gradelab.course.submission import Submission
from gradelab.findings import FORMER_KINDS, Finding, Kind
from gradelab.support.errors import InputError
from gradelab.support.text import printable

PLATFORM = "the platform"  # The source of an extension that came with the download.


class StoredDownload(msgspec.Struct):
    """The download of the last run, without its files. It is stored only while that run is complete."""

    platform: str
    submitter_fields: list[dict[str, Any]]
    attention: list[Finding]
    notes: list[Finding] = []  # What the run itself noticed.
    maximum: Decimal | None = None
    seed: int | None = None  # If the run was given another than the folder's own.
    deducts_late: bool | None = None

    @classmethod
    def of(cls, download: Download) -> "StoredDownload":
        names = [field.name for field in fields(Submitter) if field.name not in ("read", "stamp")]
        values = [{name: getattr(each, name) for name in names} for each in download.submitters]
        # As JSON values, since a time must keep its offset from UTC, or its lack of one.
        return cls(
            download.platform,
            msgspec.to_builtins(values),
            download.attention,
            deducts_late=download.deducts_late,
        )

    @classmethod
    def read(cls, store: Store) -> "StoredDownload | None":
        return store.get("class", "download", cls)

    def restored(self) -> Download:
        """Its submitters read as having no files."""
        values = [each | {"read": Submission} for each in self.submitter_fields]
        submitters = msgspec.convert(values, list[Submitter])
        return Download(self.platform, submitters, self.attention, deducts_late=self.deducts_late)


class Roll:
    """Reads the roster, the adjustments and the late policy, so that bad input stops a run at its start."""

    def __init__(
        self,
        state: State,
        download: Download,
        roster: Path | None,
        adjustments: Sequence[Path],
        log: DecisionLog,
    ) -> None:
        self.state, self.terms, self.download, self.log = state, state.terms, download, log
        listed = read_roster(roster) if roster else None
        self.upload = Upload.choose(listed, self.terms.column or None, self.terms.title) if listed else None
        self.policy = read_policy(self.terms.late)
        self.deadline = shown(self.policy.local(self.policy.deadline)) if self.policy else ""
        self.slip_days = self.policy.slip_days if self.policy else 0
        self.late_by = self._late_by("canvas" in (download.platform, listed and listed.format))
        self.policy = None if self.late_by == "platform" else self.policy

        decided = [line.decision for lines in log.on_student.values() for line in log.standing(lines)]
        matches = {each.student: each.row for each in decided if isinstance(each, kinds.RosterMatched)}
        everyone = gather(download.submitters, listed, download.platform, matches)
        self.people = {person.id: person for person in everyone}
        self._teams: dict[tuple[str, ...], list[str]] = {}  # By what the team uploaded.
        for each in everyone:
            if each.submitter:
                self._teams.setdefault(each.submitter.uploads, []).append(each.id)
        self._former_teammates: dict[str, set[str]] = {}  # Those who have left the class, by who stayed.
        for id in log.on_student.keys() - self.people.keys():
            for line in log.on_student[id]:
                for stayed in getattr(line.decision, "teammates", ()):
                    self._former_teammates.setdefault(stayed, set()).add(id)
        self._granted, found = read_adjustments(adjustments, everyone)
        self.general: list[Finding] = []  # On the download and the adjustments, and of nobody in the class.
        members = {each.id: self._teams.get(each.uploads, []) for each in download.submitters if each.uploads}
        for item in download.attention:  # A doubt about a team's upload is one about each member's total.
            team = members.get(item.student) or [item.student]
            found += [msgspec.structs.replace(item, student=id) for id in team]
        for item in dict.fromkeys(found):
            if person := self.people.get(printable(item.student)):
                person.attention.append(item)
            elif item.kind is not Kind.LATE_UNKNOWN or self.has_penalty:
                self.general.append(item)
        for person in everyone:  # A time that the policy cannot judge is bad input.
            self.circumstances(person, self.decisions_on(person.id))

    @property
    def column(self) -> str:
        """The heading of the roster's column that takes the totals. Empty if the upload adds a new one."""
        upload = self.upload
        return upload.roster.table.header[upload.column] if upload and upload.column is not None else ""

    @property
    def has_penalty(self) -> bool:
        return bool(self.policy and self.policy.percent_per_day and self.policy.max_percent)

    @property
    def late_rule(self) -> str:
        return self.policy.rule if self.policy else "any late penalty is taken by the platform"

    def match_in_place(self, match: kinds.RosterMatched) -> bool:
        """Returns False if the match could concern others or the adjustments, and so needs a new roll."""
        person, absent = self.people.get(match.student), self.people.get(match.row)
        is_adjusted = match.row in self._granted or any(
            each.kind is Kind.ADJUSTMENT_UNMATCHED for each in self.general
        )
        if is_adjusted or not (
            person and absent and self.upload and join(person, absent, self.upload.roster)
        ):
            return False
        del self.people[match.row]
        return True

    def team(self, student: str) -> list[str]:
        """Everyone who is graded on this student's submission, always in the same order."""
        submitter = self.people[student].submitter
        return self._teams[submitter.uploads] if submitter and submitter.uploads else [student]

    def teammates(self, student: str) -> list[str]:
        return [each for each in self.team(student) if each != student]

    def lines_on(self, student: str) -> dict[Question, list[LogLine]]:
        teammates = self.teammates(student) if student in self.people else []
        return lines_on(self.log, student, [*teammates, *self._former_teammates.get(student, ())])

    def decisions_on(self, student: str) -> Decisions:
        """From every source. What was decided at the desk overrides the adjustments."""
        decisions = fold(student, self.lines_on(student).values() if self.log.lines else ())
        elsewhere: list[kinds.Decision] = [
            kinds.FindingAccepted(student, token, "A finding", source="--accept")
            for token in self.state.accepted.get(student, ())
        ]
        submitter = self.people[student].submitter if student in self.people else None
        policy, until = self.policy, submitter.extended_to if submitter else None
        if policy and until and policy.local(until) > policy.local(policy.deadline):
            reason = "Granted on the platform"
            elsewhere.append(kinds.ExtensionGiven(student, reason, until, source=PLATFORM))
        if self.slip_days and (spent := self.state.slip_days.get(student)):
            elsewhere.append(kinds.SlipDaysSpent(student, *spent, source="the term command"))
        for each in self._granted.get(student, ()):
            attempt = self.state.timed.get(name_of(each))
            elsewhere.append(msgspec.structs.replace(each, work=attempt) if attempt else each)
        decisions.made[:0] = elsewhere
        return decisions

    def circumstances(self, person: Person, decisions: Decisions) -> Circumstances:
        arrived = person.submitter.submitted_at if person.submitter else None
        return Circumstances.of(arrived, decisions, self.policy)

    def is_excused(self, person: Person) -> bool:
        return bool(self.upload and person.entry and self.upload.is_excused(person.entry))

    def is_accepted(self, finding: Finding) -> bool:
        """For a finding that is on no scorecard. Only one that names no student can be accepted."""
        tokens = {each.token for each in self.decisions_on("").of(kinds.FindingAccepted)}
        former = [*FORMER_KINDS.get(finding.kind, ()), *map(str.casefold, finding.paths)]  # From 0.2.0.
        return not finding.student and not tokens.isdisjoint([class_token(finding), *former])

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

    def attention(self) -> list[Finding]:
        """The findings that concern no single student: on the download, the decisions and the late policy."""
        found = list(self.general)
        gone = sorted(self.log.on_student.keys() - self.people.keys())
        if strangers := [id for id in gone if not all(map(_may_outlive_student, self.decisions_on(id).made))]:
            detail = f"Decisions name students who are not in the class: {', '.join(strangers)}."
            found.append(Finding(Kind.ADJUSTMENT_UNUSED, detail))
        if self.policy is None and any(self.decisions_on(id).of(kinds.ExtensionGiven) for id in self.people):
            cause = "the platform applies the late policy" if self.deadline else "there is no deadline"
            found.append(Finding(Kind.ADJUSTMENT_UNUSED, f"Extensions have no effect, because {cause}."))
        if self.slip_days and self.late_by == "platform":
            detail = "The platform's late policy would ignore slip days. Turn it off, or remove slip_days."
            found.append(Finding(Kind.NO_UPLOAD, detail))
        if self.has_penalty and self.download.platform != "canvas":  # Canvas marks the work that is late.
            timeless = (
                id for id, each in self.people.items() if each.submitter and not each.submitter.submitted_at
            )
            untimed = sum(not self.decisions_on(id).of(kinds.TimeGiven) for id in timeless)
            detail = (
                f"The download gives no time for {untimed} of the submissions, so they have no late penalty."
            )
            found += [Finding(Kind.UNTIMED, detail)] if untimed else []
        return found

    def _late_by(self, platform_may_deduct: bool) -> kinds.LateBy | None:
        """Who takes the late penalty. None if both might, and nobody has said which."""
        if self.download.deducts_late is not None:
            return "platform" if self.download.deducts_late else "gradelab"
        lines = self.log.in_force(("late-by",))
        if lines and isinstance(said := lines[-1].decision, kinds.LatePolicyAssigned):
            return None if disagree(lines) else said.to
        return None if platform_may_deduct and self.has_penalty else "gradelab"


def _may_outlive_student(decision: kinds.Decision) -> bool:
    return isinstance(decision, kinds.FindingAccepted) or bool(getattr(decision, "teammates", ()))


def name_of(decision: kinds.Decision) -> str:
    """Names a time or a score of the adjustments, from one run to the next. Empty for any other decision."""
    if isinstance(decision, kinds.TimeGiven):
        return f"{decision.student} {decision.moment}"
    return f"{decision.student} {decision.score}" if isinstance(decision, kinds.ScoreGiven) else ""


def class_token(finding: Finding) -> str:
    """Names a finding that concerns nobody in particular."""
    return " ".join(
        [finding.kind, *finding.exercises, *finding.paths] if finding.kind.holds else [finding.detail]
    )
