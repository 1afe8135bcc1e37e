"""Takes each student from their files to stored results, grading only the answers that have none."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from gradelab.classroom.batch.store import AnswerResult, Store, StoredAnswer, StoredWork, content_hash
from gradelab.classroom.batch.task import GradeAnswers
from gradelab.course.layout import Course
from gradelab.course.source_data import data_files
from gradelab.course.submission import Submission
from gradelab.engine.report import ExerciseResult
from gradelab.sandbox.launch import Mode
from gradelab.workers.pool import Setup, WorkerLost, Workers, stream
from gradelab.workers.versions import course_fingerprint, fingerprint


class _Scored(NamedTuple):
    """The last result that gave an answer a score."""

    conditions: str
    result: str


def stored_answer(course: Course, exercise: str, work: Submission) -> StoredAnswer:
    """The student's answer to `exercise`, without its result."""
    sources = work.readable_sources(exercise)
    names = list(dict.fromkeys([*sources, *sorted(data_files(sources.values(), work.files))]))
    hashes = {name: content_hash(work.files[name]) for name in names}
    answer = StoredAnswer(names, fingerprint(exercise, hashes))
    with suppress(FileNotFoundError):
        stub = course.stub(exercise).read_bytes()
        answer.is_stub = bool(names) and work.files[names[0]].split() == stub.split()
    return answer


def grading_setup(course: Course, exercises: tuple[str, ...], unconfined: bool, secrets: list[Path]) -> Setup:
    graded = dataclasses.replace(course, exercises=exercises)
    mode: Mode = "unconfined" if unconfined else "confined"
    return Setup(graded, exercises, mode, secrets=secrets, graders=course_fingerprint(graded))


class Unread(NamedTuple):
    """A student's work, before it is read."""

    student: str
    read: Callable[[], Submission]
    stamp: str = ""  # Differs whenever the work may. Empty if nothing tells.


@dataclass
class ClassGrading:
    course: Course
    store: Store
    conditions: dict[str, str]  # For each exercise that is graded.
    seed: int
    with_plots: bool
    afresh: bool = False  # Grade even the answers that have a result.
    students_graded: int = 0
    exercises_graded: set[str] = field(default_factory=set)
    had_fault: bool = False

    def grade(self, works: Iterable[Unread], workers: Workers, done: Callable[[str], object]) -> None:
        """Store each student's work with its results, and then call `done` with their id."""
        for (student, stored), future in stream(workers, self._tasks(works, done)):
            try:
                results = future.result()
            except WorkerLost as lost:
                waiting = (name for name, answer in stored.answers.items() if not answer.result)
                results = [AnswerResult(ExerciseResult(id=name), fault=str(lost)) for name in waiting]
            with self.store.transaction():
                for result in results:
                    self._receive(stored.answers[result.exercise.id], result)
                self.store.put("work", student, stored)
            self.students_graded += any(answer.files for answer in stored.answers.values())
            done(student)

    def _tasks(
        self, works: Iterable[Unread], done: Callable[[str], object]
    ) -> Iterator[tuple[tuple[str, StoredWork], GradeAnswers]]:
        for student, read, stamp in works:
            earlier = self.store.work(student)
            if stamp and earlier and earlier.stamp == stamp and self._is_current(earlier):
                done(student)
                continue
            work = read()
            stored = replace(self._describe(work, earlier), stamp=stamp)
            waiting = tuple(name for name, answer in stored.answers.items() if not answer.result)
            if stored != earlier:
                with self.store.transaction():
                    for data in work.files.values():
                        self.store.keep(data)
                    if not waiting:
                        self.store.put("work", student, stored)
            if waiting:
                yield (student, stored), GradeAnswers(work, waiting, self.seed, self.with_plots)
            else:
                done(student)

    def _is_current(self, work: StoredWork) -> bool:
        graded_under = {name: answer.conditions for name, answer in work.answers.items()}
        return graded_under == self.conditions and not self.afresh

    def _describe(self, work: Submission, earlier: StoredWork | None) -> StoredWork:
        """`work` as it will be stored. Answers that need no grading have their results."""
        files = {name: content_hash(data) for name, data in work.files.items()}
        stored = StoredWork(files, dict(work.origins), list(work.findings), work.refused)
        unchanged = earlier.answers if earlier and earlier.files == files and not self.afresh else {}
        for exercise, conditions in {} if work.refused else self.conditions.items():
            answer = unchanged.get(exercise)
            if not answer or answer.conditions != conditions:
                answer = stored_answer(self.course, exercise, work)
                scored = None if self.afresh else self.store.get("scored", answer.key, _Scored)
                if scored and scored.conditions == conditions:
                    answer = replace(answer, conditions=conditions, result=scored.result)
            stored.answers[exercise] = answer
        return stored

    def _receive(self, answer: StoredAnswer, result: AnswerResult) -> None:
        exercise = result.exercise
        self.exercises_graded.add(exercise.id)
        if exercise.score is None:
            self.had_fault = True
            if scored := self.store.get("scored", answer.key, _Scored):
                answer.result, answer.fault = scored.result, result.fault
            else:
                answer.result = self.store.keep_result(result)
            return
        answer.result = self.store.keep_result(result)
        answer.conditions = "" if exercise.stalled else self.conditions[exercise.id]
        self.store.put("scored", answer.key, _Scored(answer.conditions, answer.result))
