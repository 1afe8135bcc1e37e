"""Publishes a class from ready-made reports, for tests that need no grading."""

import csv
import io
import json
import shutil
from contextlib import closing
from dataclasses import dataclass, field

from gradelab.classroom.batch.decisions.log import DecisionLog
from gradelab.classroom.batch.folder import State
from gradelab.classroom.batch.model import Submitter
from gradelab.classroom.batch.publish.publisher import Publisher
from gradelab.classroom.batch.roll import Roll
from gradelab.classroom.batch.store import AnswerResult, Store, StoredAnswer, StoredWork
from gradelab.classroom.platforms.downloads import Download
from gradelab.course.assignment import Terms
from gradelab.course.submission import Submission
from gradelab.engine.report import CheckResult, ExerciseResult
from gradelab.support.text import printable


def check(points, out_of, **fields):
    outcome = "passed" if points == out_of else "failed"
    usual = {
        "id": "c",
        "title": "A check",
        "hidden": False,
        "outcome": outcome,
        "mistake": None,
        "message": "",
    }
    return CheckResult(points=points, max_points=out_of, **usual | fields)


def report(**checks_by_exercise):
    return [ExerciseResult(id=name).scored(checks) for name, checks in checks_by_exercise.items()]


@dataclass
class Student:
    submitter: Submitter
    exercises: list[ExerciseResult]
    work: StoredWork = field(default_factory=StoredWork)
    source: str = "pass"
    plot: bytes = b""
    is_stub: bool = False

    def store_in(self, store):
        """The key of each answer is its source."""
        for exercise in self.exercises:
            files = (
                [f"{exercise.id}.py"] if any(each.outcome != "missing" for each in exercise.checks) else []
            )
            self.work.files |= dict.fromkeys(files, store.keep(self.source.encode()))
            result = store.keep_result(AnswerResult(exercise, "landlock", plot=self.plot))
            self.work.answers[exercise.id] = StoredAnswer(files, self.source, self.is_stub, result=result)
        store.put("work", printable(self.submitter.id), self.work)


def student(id, work=8.5, **fields):
    """`work` is a report, or a score out of 10."""
    exercises = report(a=[check(work, 10)]) if isinstance(work, int | float) else work
    return Student(Submitter(id, Submission, **fields), exercises)


def read_csv(path):
    return list(csv.reader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline="")))


class Published:
    """One run into `folder / "out"`. The roster and the adjustments are text or bytes."""

    def __init__(
        self, folder, students, *, platform="folders", late=None, exercises=("a",), decisions=(), **tables
    ):
        paths = {}
        for kind, content in tables.items():
            paths[kind] = folder / f"{kind}.csv"
            paths[kind].write_bytes(content if isinstance(content, bytes) else content.encode())
        state = State(seed=0, terms=Terms("", "HW 1", exercises, "", late or {}), exercises_named=True)
        adjustments = [paths["adjustments"]] if "adjustments" in paths else []
        self.out = folder / "out"
        for parent in (self.out, self.out / ".gradelab"):
            shutil.rmtree(parent / "decisions", ignore_errors=True)
        log = DecisionLog(self.out, "kim")
        for decision in decisions:
            log.add([decision])
        submitters = [each.submitter for each in students]
        roll = Roll(state, Download(platform, submitters, []), paths.get("roster"), adjustments, log)
        (self.out / ".gradelab").mkdir(parents=True, exist_ok=True)
        with closing(Store(self.out / ".gradelab")) as store:
            for each in students:
                each.store_in(store)
            published = Publisher(self.out, store, roll).publish_class([])
        self.rows = published.rows
        self.details = [detail for section in published.attention for detail in section.findings]
        self.attention = {
            (item.student, item.kind) for row in published.rows.values() for item in row.findings
        }
        header, *rows = read_csv(self.out / "gradebook.csv")
        self.book = {row[0]: dict(zip(header, row, strict=True)) for row in rows}
        self.totals = {id: row["total"] for id, row in self.book.items()}

    @property
    def upload(self):
        return (self.out / "upload.csv").read_bytes().decode().splitlines()

    def report(self, id):
        return json.loads((self.out / f"reports/{id}.json").read_bytes())

    def page(self, id):
        return (self.out / f"feedback/{id}.html").read_text(encoding="utf-8")
