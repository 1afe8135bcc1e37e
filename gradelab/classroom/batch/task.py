"""Grading some of one student's answers, on whichever worker is free."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from gradelab.classroom.batch.store import AnswerResult
from gradelab.course.submission import Copy, Submission
from gradelab.sandbox.launch import Sandbox
from gradelab.support.errors import InputError

if TYPE_CHECKING:
    from gradelab.engine.grader import Grader


@dataclass(frozen=True)
class AnswersTask:
    submission: Submission = field(repr=False)
    answers: tuple[tuple[str, Copy | None], ...]  # Each exercise, with a copy to try instead of its answer.
    seed: int = field(repr=False)
    with_plots: bool

    def __call__(self, grader: "Grader") -> list[AnswerResult | None]:
        """A result for each of `answers`, in their order. None for one that need not be graded."""
        plain = [name for name, copy in self.answers if not copy]
        graded = self._grade(grader, self.submission, plain) if plain else []
        own = {each.exercise.id: each for each in graded}

        def result(name: str, copy: Copy | None) -> AnswerResult | None:
            if not copy:
                return own[name]
            if copy.is_as_run and name in own and own[name].exercise.is_finished:  # It cannot do better.
                return None
            return self._grade(grader, self.submission.trying(name, copy), [name])[0]

        return [result(*each) for each in self.answers]

    def _grade(self, grader: "Grader", submission: Submission, exercises: list[str]) -> list[AnswerResult]:
        grading = grader.grade(submission, self.seed, exercises)
        results = []
        for exercise in grading.report.exercises:
            ids = [check.id for check in exercise.checks]
            unsealed = {id: grading.unsealed[id] for id in ids if id in grading.unsealed}
            fault = next((f"{id}: {grading.faults[id]}" for id in ids if id in grading.faults), "")
            results.append(AnswerResult(exercise, grading.report.confinement, unsealed, fault))
            if self.with_plots and grader.course.plot(exercise.id).is_file():
                self._draw(grader, submission, results[-1])
        return results

    def _draw(self, grader: "Grader", submission: Submission, result: AnswerResult) -> None:
        """A picture is an extra: whatever goes wrong here, the score stands."""
        exercise = result.exercise.id
        assert isinstance(grader.place, Sandbox)
        try:
            from gradelab.engine.plots import draw

            result.plot = draw(grader.course, exercise, submission, grader.place, seed=0)
        except InputError as error:
            # Otherwise the answer is at fault, and its report already says how.
            if str(error).startswith("plots/") or result.exercise.is_finished:
                result.plot_fault = str(error)
        except (Exception, SystemExit) as error:
            result.plot_fault = f"plots/{exercise}.py failed: {error!r}"
