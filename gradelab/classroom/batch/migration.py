"""Opens an output folder of format 1, which release 0.1.0 wrote."""

import shutil
from collections.abc import Iterator
from datetime import datetime, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from gradelab.classroom.batch.folder import InputFile, OutputFolder, State
from gradelab.classroom.batch.model import Submitter
from gradelab.classroom.batch.policy.late import Lateness, read_policy, shown
from gradelab.classroom.batch.policy.totals import ZERO, Tally, WordedAdjustment
from gradelab.classroom.batch.publish.changes import Baseline
from gradelab.classroom.batch.roll import StoredDownload
from gradelab.classroom.batch.store import AnswerResult, Store, StoredAnswer, StoredWork
from gradelab.classroom.platforms.downloads import Download
from gradelab.classroom.platforms.roster.cells import exact
from gradelab.course.assignment import resolve_assignment
from gradelab.course.layout import Course
from gradelab.course.submission import Submission
from gradelab.engine.report import ExerciseResult, Report
from gradelab.findings import Finding, Kind
from gradelab.workers.versions import fingerprint

Old = TypeVar("Old")
_OLD_RECORDS = ("class.json", "published.msgpack")
# Findings of 0.1.0 that now hold a total.
_HOLDING = ("unmatched", "notebook", "ambiguous", "not-python", "unsupported-archive")


class _OldFinding(Struct):
    student: str
    kind: str
    detail: str


class _OldState(Struct):
    seed: int
    exercises: tuple[str, ...] = ()  # Empty for all that the course had then.
    plots: bool = False
    column: str | None = None
    inputs: dict[str, str] = {}


class _OldResult(Struct):
    report: Report
    plots: dict[str, bytes] = {}


class _OldStudent(Struct):
    id: str
    status: str
    submitted_at: str | None
    late: Lateness | None
    late_penalty: Decimal
    adjustments: list[WordedAdjustment]
    final_score: Decimal | None


class _OldReport(Struct):
    student: _OldStudent
    score: float | None
    exercises: list[ExerciseResult]


# The name of the result, the files' origins, the findings, and whether the work was refused.
_OldWork = tuple[str, dict[str, str], list[_OldFinding], bool]
# The work, the name, the aliases, the time, and whether it was marked late.
_OldMember = tuple[_OldWork, str, tuple[str, ...], datetime | None, bool]


def upgraded_state(folder: OutputFolder, course: Course) -> State:
    """Format 1 kept neither "all" exercises nor the late policy, so they are read from its reports."""
    try:
        old = msgspec.convert(folder.saved, _OldState)
    except msgspec.ValidationError as error:
        raise folder.damaged(error) from error
    graded: dict[str, None] = {}
    students = []
    for report in _reports(folder):
        graded |= dict.fromkeys(exercise.id for exercise in report.exercises)
        students.append(report.student)
    today = resolve_assignment(course, None)
    terms = msgspec.structs.replace(
        today,
        exercises=old.exercises or tuple(graded) or today.exercises,
        column=old.column or "",
        late=_late_settings(today.late, students),
    )
    files = {kind: InputFile(original, f"{kind}.csv") for kind, original in old.inputs.items()}
    return State(
        seed=old.seed,
        terms=terms,
        exercises_named=bool(old.exercises),
        is_whole_course=not old.exercises,
        plots=old.plots,
        roster=files.get("roster"),
        adjustments=[files["adjustments"]] if "adjustments" in files else [],
    )


def import_results(folder: OutputFolder, store: Store, platform: str) -> None:
    """Copy the results into the store. They stand until a run grades the students again."""
    members = _read(folder.private / "class.json", dict[str, _OldMember]) or {}
    with store.transaction():
        baselines = {report.student.id: _baseline(report) for report in _reports(folder)}
        store.put("class", "baselines", baselines)
        works = {id: _work(folder, store, member[0]) for id, member in members.items()}
        for id, work in works.items():
            if work:
                store.put("work", id, work)
        reported = {id for id, each in baselines.items() if each.scores}
        if works and all(works.values()) and reported <= works.keys():
            submitters = [Submitter(id, Submission, *member[1:]) for id, member in members.items()]
            store.put("class", "download", StoredDownload.of(Download(platform, submitters, [])))


def remove_old_records(folder: OutputFolder) -> None:
    shutil.rmtree(folder.private / "results", ignore_errors=True)
    for name in _OLD_RECORDS:
        (folder.private / name).unlink(missing_ok=True)


def _late_settings(today: dict[str, Any], students: list[_OldStudent]) -> dict[str, Any]:
    """Today's settings, corrected where the reports show that the folder was graded on others."""
    judged = [(each.late, each) for each in students if each.late]
    if not judged:
        return {} if any(each.submitted_at for each in students) else today
    late = dict(today)
    regular = [
        lateness.deadline for lateness, each in judged if not any(a.extension for a in each.adjustments)
    ]
    if regular:
        late = _with_deadline(late, regular[0])
    overruns = [
        (lateness.days, datetime.fromisoformat(each.submitted_at) - datetime.fromisoformat(lateness.deadline))
        for lateness, each in judged
        if each.submitted_at
    ]
    forgiven = max([timedelta(), *(overrun for days, overrun in overruns if not days)])
    grace = timedelta(minutes=late.get("grace_minutes", 0))
    if grace < forgiven or any(days and overrun <= grace for days, overrun in overruns):
        late["grace_minutes"] = forgiven / timedelta(minutes=1)
    charged = sorted({(lateness.days, float(lateness.percent)) for lateness, _ in judged if lateness.days})
    rate, cap = late.get("percent_per_day", 0), late.get("max_percent", 100)
    if any(abs(min(days * rate, cap) - percent) > 1e-9 for days, percent in charged):
        (fewest, least), (most, highest) = charged[0], charged[-1]
        late["percent_per_day"] = least / fewest
        late["max_percent"] = highest if highest < most * least / fewest else 100
    return late


def _with_deadline(settings: dict[str, Any], reported: str) -> dict[str, Any]:
    """`settings` with the reported deadline, and without a timezone that disagrees with its offset."""
    then = datetime.fromisoformat(reported)
    policy = read_policy({"deadline": reported} | settings)
    assert policy
    if policy.local(then.replace(tzinfo=None)).utcoffset() != then.utcoffset():
        return {name: value for name, value in settings.items() if name != "timezone"} | {
            "deadline": reported
        }
    is_same = (
        "deadline" in settings and shown(policy.local(policy.deadline))[:16] == reported[:16]
    )  # To the minute.
    return settings if is_same else settings | {"deadline": reported}


def _work(folder: OutputFolder, store: Store, old: _OldWork) -> StoredWork | None:
    name, origins, attention, refused = old
    found = [Finding(Kind(item.kind), item.detail, student=item.student) for item in attention]
    work = StoredWork(origins=origins, attention=found, refused=refused)
    if not name:
        return work
    if not (result := _read(folder.private / "results" / name, _OldResult)):
        return None
    report = result.report
    work.files = report.files
    for exercise in report.exercises:
        files = [file for file in work.files if file == f"{exercise.id}.py"]
        kept = AnswerResult(exercise, report.confinement, plot=result.plots.get(exercise.id, b""))
        work.answers[exercise.id] = StoredAnswer(
            files, fingerprint(name, exercise.id), result=store.keep_result(kept), conditions="0.1.0"
        )
    unfinished = tuple(each.id for each in report.exercises if not each.score)
    work.attention = [
        msgspec.structs.replace(new, exercises=unfinished)
        if unfinished and old.kind in _HOLDING
        else Finding(Kind.OTHER, new.detail)
        for old, new in zip(attention, found, strict=True)
    ]
    return work


def _baseline(report: _OldReport) -> Baseline:
    student = report.student
    earned = None if report.score is None else exact(report.score)
    total = student.final_score
    adjustment = ZERO if total is None else total - (earned or ZERO) + student.late_penalty
    scores = {each.id: exact(each.score) for each in report.exercises if earned is not None and each.score}
    answers = {each.id: "" for each in report.exercises}
    given = next((each.score for each in student.adjustments if each.score is not None), None)
    tally = Tally(earned, student.late_penalty, adjustment, total)
    return Baseline(student.status, tally, scores, answers, given_score=given)


def _reports(folder: OutputFolder) -> Iterator[_OldReport]:
    return filter(None, (_read(path, _OldReport) for path in sorted(folder.root.glob("reports/*.json"))))


def _read(path: Path, shape: type[Old]) -> Old | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=shape)
    except (FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):  # It is graded again.
        return None
