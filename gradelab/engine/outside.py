"""Runs checks outside the sandbox, so that each submission meets the graders as they were just imported."""

from collections import Counter
from collections.abc import Container, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from time import monotonic

from gradelab.course.layout import Course
from gradelab.course.submission import Submission
from gradelab.engine.check import Check
from gradelab.engine.exercise import prepare_inputs
from gradelab.engine.failures import Failure
from gradelab.engine.reference import Reference
from gradelab.engine.results import result_of
from gradelab.engine.run import Record, Run
from gradelab.engine.session import collected_checks
from gradelab.sandbox.answer import Conditions, Place, Stopped, open_answer
from gradelab.sandbox.launch import Sandbox
from gradelab.support.errors import GraderFault, InputError


class Outside:
    """This process never runs a check itself. A fork of it does, and takes with it all that was changed.

    Where answers are not confined there may be no fork, so the graders are imported and collected again.
    """

    def __init__(self, course: Course, place: Place, reference: Reference) -> None:
        self._course, self._place, self._reference = course, place, reference
        self._trust: dict[str, frozenset[str]] = {}
        self._rehearsed: set[str] = set()
        self._uses: Counter[tuple[int, str]] = Counter()  # By seed and check.

    def run(
        self,
        submission: Submission,
        seed: int,
        checks: Sequence[Check],
        inside: Record | None = None,
        must_pass: Container[str] = (),
        began: float = 0,
    ) -> Record:
        """`inside` has the results of those among `checks` that ran inside."""
        run = Run(
            submission, seed, self._place, self._course, self._reference, self._trust, inside or Record()
        )
        run.began = began or run.began
        if submission is self._reference.submission:
            run.trust = {}
            record = self._afresh(run, checks, must_pass)
            for id in (id for id in record.results if id not in run.inside.results):
                self._trust[id] = self._trust.get(id, frozenset()) | record.trusted.get(id, frozenset())
            return record
        record = self._afresh(run, checks, must_pass)
        # An object of the answer's is believed only where the solution's is too, which is found out once.
        unknown, solved = record.trusted.keys() - self._trust.keys(), self._reference.submission.answers
        doubted = {each.exercise for each in checks if each.id in unknown and each.exercise in solved}
        if own := [each for each in checks if each.item and each.exercise in doubted]:
            self.run(self._reference.submission, seed, own)
            return self._afresh(replace(run, began=monotonic()), checks, must_pass)
        return record

    def _prepare(self, check: Check, seed: int) -> None:
        """What is worked out here serves every fork."""
        _ = check.needs_pytest, check.has_lasting_fixture
        self._uses[seed, check.id] += 1
        if self._uses[seed, check.id] == 2:  # Inputs that a second submission needs will serve many more.
            prepare_inputs(self._course, self._reference, check, seed)
            self._rehearse(check.exercise)

    def _rehearse(self, exercise: str) -> None:
        """Load the solution once from this process, or every fork would fill the same caches."""
        solutions = self._reference.submission
        if exercise in solutions.answers.keys() - self._rehearsed:
            self._rehearsed.add(exercise)
            with (
                suppress(InputError, GraderFault, Stopped),
                closing(open_answer(self._course, exercise, solutions, self._place)) as answer,
            ):
                answer.begin(Conditions(0, self._course.settings.limits))
                dir(answer.module)

    def _afresh(self, run: Run, checks: Sequence[Check], must_pass: Container[str]) -> Record:
        running = [check for check in checks if check.item and check.exercise in run.submission.answers]
        if not (running and isinstance(self._place, Sandbox)):
            return run.run_checks(checks, must_pass)
        if self._place.confinement == "unconfined":
            run.reference = Reference(self._course)
            exercises = list(dict.fromkeys(each.exercise for each in running))
            with collected_checks(self._course, exercises) as fresh:
                items = {each.position: each.item for each in fresh}
                renewed = [
                    replace(each, item=items[each.position]) if each in running else each for each in checks
                ]
                return run.run_checks(renewed, must_pass)
        from gradelab.sandbox.launch.fresh_copy import in_fresh_copy

        for check in running:
            self._prepare(check, run.seed)
        try:
            return in_fresh_copy(self._place, partial(run.run_checks, checks, must_pass))
        except GraderFault as fault:
            return Record({each.id: result_of(each, Failure("grader_error", str(fault))) for each in checks})
