"""Takes each student from their files to stored results, grading only the answers that have none."""

import dataclasses
import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from gradelab.classroom.batch.folder import State
from gradelab.classroom.batch.former import FormerAnswers, keep_former
from gradelab.classroom.batch.store import AnswerResult, Store, StoredAnswer, StoredWork
from gradelab.classroom.batch.task import AnswersTask
from gradelab.course.layout import Course
from gradelab.course.notebook import without_outputs
from gradelab.course.source import is_code, is_notebook
from gradelab.course.submission import Copy, Submission
from gradelab.engine.report import ExerciseResult
from gradelab.intake.finder import Finder
from gradelab.intake.stubs import read_code
from gradelab.intake.weighing import weigh
from gradelab.sandbox.launch import Mode
from gradelab.support.errors import InputError
from gradelab.workers.pool import Setup, WorkerLost, Workers, stream
from gradelab.workers.result_key import ResultKeys
from gradelab.workers.versions import content_hash, course_fingerprint, fingerprint


class _Scored(NamedTuple):
    """The last result that gave an answer a score."""

    conditions: str
    result: str


def _describe_answer(finder: Finder, tried: Submission, exercise: str, swaps: dict[str, str]) -> StoredAnswer:
    """The answer without its result. Its key is the same however its files were named, zipped or saved."""
    sources = tried.readable_sources(exercise)
    code, named = "".join(sources.values()), dict[str, str]()
    data = [path for path in tried.files if not is_code(path) and posixpath.basename(path) in code]
    for path in (*sources, *data):
        name = posixpath.basename(path) if named else exercise + posixpath.splitext(path)[1]
        content = tried.files[path]
        with suppress(InputError):
            content = without_outputs(path, content) if is_notebook(path) else content
        named[name if name not in named else path] = content_hash(content)
    paths = [swaps.get(path, path) for path in (*sources, *data)]
    return StoredAnswer(
        paths, fingerprint(exercise, named), bool(paths) and not finder.has_begun(tried, exercise)
    )


def grading_setup(course: Course, exercises: tuple[str, ...], unconfined: bool, secrets: list[Path]) -> Setup:
    graded = dataclasses.replace(course, exercises=exercises)
    mode: Mode = "unconfined" if unconfined else "confined"
    return Setup(graded, exercises, mode, secrets=secrets, graders=course_fingerprint(graded))


def result_keys(
    course: Course, state: State, unconfined: bool, seed: int, versions: dict[str, str], own: list[Path]
) -> ResultKeys:
    """`own` are the download and the output folder, which may lie in the course's folder."""
    inputs = [Path(file.original) for file in (state.roster, *state.adjustments) if file]
    return ResultKeys(course, (unconfined, str(seed), versions), plots=state.plots, ignored=[*own, *inputs])


class Unread(NamedTuple):
    """A student's work, before it is read."""

    student: str
    read: Callable[[], Submission]
    stamp: str  # Differs whenever the work may. Empty if nothing tells.
    choices: Mapping[str, str]  # The origin of each file that a marker chose, by exercise.
    ever_chosen: set[str]  # The exercises that have had such a choice, even if it was undone.


@dataclass
class _Pending:
    """A student's work, from reading it until it is stored."""

    student: str
    submission: Submission
    work: StoredWork
    # Every answer to be weighed or chosen, by exercise and copy. None is the submission's own pick.
    answers: dict[tuple[str, Copy | None], StoredAnswer]
    former: FormerAnswers

    @property
    def ungraded(self) -> tuple[tuple[str, Copy | None], ...]:
        return tuple(each for each, answer in self.answers.items() if not answer.result)


@dataclass
class ResultCollector:
    finder: Finder
    store: Store
    keys: ResultKeys
    seed: int
    with_plots: bool
    afresh: bool = False  # Grade even the answers that have a result.
    students_graded: int = 0  # Those who got a new result, even one that a classmate's equal answer gave.
    exercises_graded: set[str] = field(default_factory=set)
    had_fault: bool = False

    @property
    def conditions(self) -> dict[str, str]:
        return {name: self.keys.conditions(name) for name in self.finder.exercises}

    def grade(self, works: Iterable[Unread], workers: Workers, done: Callable[[str], object]) -> None:
        """Store each student's work with its results, and then call `done` with their id."""
        for pending, future in stream(workers, self._tasks(works, done)):
            ungraded = pending.ungraded
            try:
                results = future.result()
            except WorkerLost as lost:
                results = [AnswerResult(ExerciseResult(id=name), fault=str(lost)) for name, _ in ungraded]
            with self.store.transaction():
                for each, result in zip(ungraded, results, strict=True):
                    if result:
                        self._receive(pending.answers[each], result)
                    else:
                        del pending.answers[each]
                self._finish(pending)
            done(pending.student)

    def grade_choices(
        self, student: str, work: StoredWork, choices: Mapping[str, str], workers: Workers
    ) -> None:
        """Add the results of chosen files that no run has graded. This needs no download."""
        files = {path: self.store.content(digest) or b"" for path, digest in work.files.items()}
        former = FormerAnswers(self.store, student, files)
        aside = {path: files.pop(path) for path in work.set_aside}
        submission, wanted = Submission(files, work.paths, set_aside=aside), tuple(work.ungraded(choices))
        for _, future in stream(
            workers, [(None, AnswersTask(submission, wanted, self.seed, self.with_plots))]
        ):
            for (name, copy), result in zip(wanted, future.result(), strict=True):
                assert result
                answer = self._describe(submission, name, copy, former)
                self._receive(answer, result)
                work.copies.setdefault(name, {})[work.origins[copy.path]] = answer
        self.store.put("work", student, work)

    def _tasks(
        self, works: Iterable[Unread], done: Callable[[str], object]
    ) -> Iterator[tuple[_Pending, AnswersTask]]:
        for unread in works:
            earlier = self.store.work(unread.student)
            if not (earlier and self._is_current(earlier, unread)):
                with self.store.transaction():
                    pending = self._begin(unread, unread.read(), earlier)
                    if not pending.ungraded:
                        self._finish(pending)
                if pending.ungraded:
                    yield (
                        pending,
                        AnswersTask(pending.submission, pending.ungraded, self.seed, self.with_plots),
                    )
                    continue
            done(unread.student)

    def _is_current(self, work: StoredWork, unread: Unread) -> bool:
        graded = [
            *work.answers.items(),
            *((name, each) for name, own in work.copies.items() for each in own.values()),
        ]
        return (
            not self.afresh
            and work.stamp == unread.stamp != ""
            and work.answers.keys() == self.conditions.keys()
            and all(answer.conditions == self.keys.conditions(name) for name, answer in graded)
            and not work.ungraded(unread.choices)
        )

    def _begin(self, unread: Unread, submission: Submission, earlier: StoredWork | None) -> _Pending:
        """Store the files, and find the results of the answers that need no grading."""
        if earlier and earlier.is_former:
            keep_former(self.store, unread.student, unread.ever_chosen)
        former = FormerAnswers(self.store, unread.student, {**submission.files, **submission.set_aside})
        submission = former.as_graded(submission)
        files = {**submission.files, **submission.set_aside}
        work = StoredWork(
            files={path: self.store.keep(data) for path, data in files.items()},
            origins=dict(submission.origins),
            refused=submission.refused,
            stamp=unread.stamp,
            paths=dict(submission.answers),
            set_aside=list(submission.set_aside),
            not_python=list(read_code(files)[1]),
        )
        answers: dict[tuple[str, Copy | None], StoredAnswer] = {}
        for name in () if submission.refused else self.finder.exercises:
            chosen = [Copy(path) for path in work.python if work.origins[path] == unread.choices.get(name)]
            for copy in (
                None,
                *submission.copies.get(name, ()),
                *(each for each in chosen if each.path != work.paths.get(name)),
            ):
                answers[name, copy] = answer = self._describe(submission, name, copy, former)
                scored = None if self.afresh else self.store.get("scored", answer.given, _Scored)
                if scored and scored.conditions == self.keys.conditions(name):
                    answer.conditions, answer.result = scored
        return _Pending(unread.student, submission, work, answers, former)

    def _describe(
        self, submission: Submission, exercise: str, copy: Copy | None, former: FormerAnswers
    ) -> StoredAnswer:
        tried = submission.trying(exercise, copy) if copy else submission
        answer = _describe_answer(self.finder, tried, exercise, dict(copy.swaps if copy else ()))
        answer.given = self.keys.given(tried, exercise)
        answer.key = former.key_of(exercise, answer.files) or answer.key
        return answer

    def _receive(self, answer: StoredAnswer, result: AnswerResult) -> None:
        exercise = result.exercise
        if exercise.score is None:
            self.had_fault = True
            # Release 0.2.0 stored a result under the answer's key.
            earlier = (self.store.get("scored", name, _Scored) for name in (answer.given, answer.key))
            if scored := next(filter(None, earlier), None):
                answer.result, answer.fault = scored.result, result.fault
            else:
                answer.result = self.store.keep_result(result)
            return
        answer.result = self.store.keep_result(result)
        answer.conditions = "" if exercise.stalled else self.keys.conditions(exercise.id)
        self.store.put("scored", answer.given, _Scored(answer.conditions, answer.result))

    def _finish(self, pending: _Pending) -> None:
        """Weigh the copies against each other, and store the work."""
        submission, work, answers = pending.submission, pending.work, pending.answers
        results = {each: self.store.result(answer.result).exercise for each, answer in answers.items()}
        for (name, copy), answer in answers.items():
            # The instructor may have solved the stubs in their own copy of the course.
            result = results[name, copy]
            answer.is_stub &= not (
                result.is_finished and any(each.outcome == "passed" for each in result.checks)
            )
            if answer.files and answer.files[0] not in work.not_python:
                label = submission.label(copy or Copy(answer.files[0]))
                work.copies.setdefault(name, {})[label] = answer
            if not copy:
                work.answers[name] = answer
        work.attention = weigh(
            submission, [results[name, None] for name in work.answers], lambda *each: results[each]
        )
        work.former = pending.former.if_unchanged()
        earlier = self.store.work(pending.student) or StoredWork()
        self.store.put("work", pending.student, work)
        graded = {
            name
            for name, answer in work.answers.items()
            if answer.files and (self.afresh or not answer.conditions or answer != earlier.answers.get(name))
        }
        self.students_graded += bool(graded)
        self.exercises_graded |= graded
