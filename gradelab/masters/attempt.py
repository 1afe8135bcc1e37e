"""One notebook's run: the verdict on each question, what the student may be told, and reasons for doubt."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path

from gradelab.course.source import names_any
from gradelab.findings import Kind
from gradelab.masters.alignment import Alignment, Plan, Step
from gradelab.masters.cases import Verdict
from gradelab.masters.model import Cell, Master, Question
from gradelab.masters.running import Runner, Test, Trace, verdict_on
from gradelab.support.text import printable

LEAST_SHARE_FOUND = 0.3
NOT_BEGUN = Verdict("not_started", 0, "This question is not started.")
ONLY_AFTER_HIDDEN = "This test passes by itself, and fails once hidden tests have run before it."
# Errors that come from where a cell is run, whatever its logic.
SURROUNDINGS = re.compile(r"(ModuleNotFound|FileNotFound|Memory)Error|OSError: \[Errno (24|27|28)\]")


class Attempt:
    def __init__(
        self,
        master: Master,
        runner: Runner,
        cells: list[Cell],
        own: Mapping[str, bytes],
        public: Mapping[str, Path],
        secret: Mapping[str, Path],
    ) -> None:
        """Runs the cells, beside the student's `own` files and the course's `public` and `secret` ones."""
        self._master, self._runner, self.own = master, runner, own
        self._public, self._given = public, {**public, **secret}
        self.alignment = Alignment(master, cells)
        self._plan = self.alignment.plan()
        answers = [self.alignment.written_answer(each) for each in master.written if master.solution]
        for_marker = [number for numbers in answers for number in numbers or ()]
        self.trace = runner.run(self._plan, self._given, own, for_marker)

    def verdict(self, question: Question, hidden: bool) -> Verdict:
        """On its hidden tests or on its visible ones. Only the message for the visible ones may be shown."""
        failures = []
        for number, case in enumerate(question.cases):
            verdict = self.trace.verdict(question, number)
            belongs = question.counts_as_hidden(case) if hidden else case.has_visible_code
            if not belongs or verdict.outcome == "passed":
                continue
            if not self.alignment.is_begun(question) and self.trace.earned(question, hidden) == 0:
                return NOT_BEGUN
            if not hidden and verdict.outcome in ("failed", "error"):
                alone = self._quotable.verdict(question, number)
                if alone.outcome != "passed":
                    verdict = verdict._replace(message=alone.message)
                elif case.is_hidden:
                    continue  # Only the cell's hidden lines fail.
                else:
                    verdict = verdict._replace(message=ONLY_AFTER_HIDDEN)
            failures.append(verdict._replace(message=f"{case.failure_message}\n{verdict.message}".strip()))
        if not failures:
            return Verdict("passed", question.worth(hidden))
        count = f"{len(failures)} tests fail. The first:\n" if len(failures) > 1 else ""
        cause = self._earlier_error(question, self.trace if hidden else self._quotable)
        message = f"{count}{printable(failures[0].message, 1500)}{cause}"
        return Verdict(failures[0].outcome, self.trace.earned(question, hidden), message)

    def doubts(self, solution: Trace) -> Iterator[tuple[Kind, str]]:
        """What happened that did not happen to the solution. In fixed words, since hidden tests have run."""
        trace, questions = self.trace, self._master.questions
        if trace.replaced - solution.replaced:
            yield Kind.TAMPERED, "A test passed after the notebook replaced something that tests rely on."
        if all(trace.earned(each) >= each.worth() for each in questions):
            return
        if self.alignment.share_found < LEAST_SHARE_FOUND:
            yield Kind.REARRANGED, "Few of the assignment's cells are in this file. It may be other work."
        if trace.stops:
            limit = f"{self._runner.limits.cpu_seconds:g} s"
            yield Kind.CUT_SHORT, f"{_named(trace.stops)} ended Python or ran past the {limit} of a cell."
        usual = {effect.error for effect in solution.effects.values()} | {""}
        errors = {step: effect for step, effect in trace.effects.items() if effect.error not in usual}
        hindered = [at for at, each in errors.items() if each.was_refused or SURROUNDINGS.match(each.error)]
        hindered += self._sought_left_out()
        if hindered:
            wanted = "a package, a file, more memory, the network, or something else that grading lacks"
            yield Kind.CUT_SHORT, f"{_named(hindered)} needed {wanted}."
        for reading, plan in self.alignment.other_plans():
            other = self._runner.run(plan, self._given, self.own, stops=trace.stops)
            if better := [each.name for each in questions if other.earned(each) > trace.earned(each)]:
                yield Kind.REARRANGED, f"Run {reading}, the notebook earns more for {', '.join(better)}."
                return

    def _sought_left_out(self) -> Iterator[Step | Test]:
        set_up = self._master.released[0].text  # It lists the folder, to find the handout's zip.
        for at, effect in self.trace.effects.items():
            code = at.code if isinstance(at, Step) else ""
            if (effect.sought_left_out and code != set_up) or names_any(code, self._runner.left_out):
                yield at

    @cached_property
    def _quotable(self) -> Trace:
        """A run that has seen nothing hidden. It is a second run if a failure came after something hidden."""
        public = self.trace.public if self._given == self._public else set()
        unexplained = [
            position
            for position, each in enumerate(self._plan, 1)
            if isinstance(each, Question) and (self.alignment.is_begun(each) or self.trace.earned(each))
            for number, case in enumerate(each.cases)
            if case.has_visible_code and (each.name, number) not in public
            if self.trace.verdict(each, number).outcome in ("failed", "error")
        ]
        if not unexplained:
            return self.trace.only(public)
        plan: Plan = [each if isinstance(each, Step) else each.visible() for each in self._plan]
        return self._runner.run(plan[: unexplained[-1]], self._public, self.own, stops=self.trace.stops)

    def _earlier_error(self, question: Question, trace: Trace) -> str:
        """A test often fails only because a cell above it did, most likely one of the question's own."""
        errors = {step: effect.error for step, effect in trace.effects.items() if effect.error}
        errors |= {step: verdict_on(stop).message for step, stop in trace.stops.items()}
        above = [step for step in errors if isinstance(step, Step) and step.place <= question.place]
        own = [step for step in above if step.place >= min(self.alignment.answer_places(question), default=0)]
        lacks_a_name = any(
            trace.verdict(question, at).message.startswith("NameError") for at in range(len(question.cases))
        )
        # A failed import leaves names undefined in every later cell, the question's own included.
        imports = [step for step in above if errors[step].startswith("ModuleNotFoundError")]
        if lacks_a_name and all(errors[step].startswith("NameError") for step in own):
            own = imports or own or above
        for step in own:
            return f"\n\n{_named([step])} did not run to its end. {errors[step]}"
        return ""


def _named(steps: Iterable[Step | Test]) -> str:
    names = [f"cell {each.number}" if isinstance(each, Step) and each.number else "a test" for each in steps]
    return " and ".join(list(dict.fromkeys(names))[:4]).capitalize()
