"""A master as the engine sees it: checks, and a way to run them on a student's notebook."""

import dataclasses
import posixpath
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from gradelab.course.source import TOO_LARGE, is_notebook
from gradelab.course.statements import defined_names
from gradelab.course.submission import Submission
from gradelab.engine.check import Check
from gradelab.engine.failures import Failure
from gradelab.engine.report import CheckResult, ExerciseResult
from gradelab.engine.results import result_of
from gradelab.findings import Finding, Kind
from gradelab.masters.alignment import Step
from gradelab.masters.attempt import NOT_BEGUN, Attempt
from gradelab.masters.marking_sheet import marking_sheet
from gradelab.masters.model import (
    AUTOTEST,
    Cell,
    Master,
    Question,
    WrittenQuestion,
    notebook_bytes,
    notebook_from,
)
from gradelab.masters.reading import (
    IMPORT,
    files_beside,
    imported_packages,
    master_of,
    read_master,
    starter_modules,
)
from gradelab.masters.running import COPIED_FILES, Runner, Trace
from gradelab.sandbox.launch import Sandbox
from gradelab.sandbox.loading.packing import FILES_WRITTEN, fitted
from gradelab.sandbox.standin.connection import Stopped
from gradelab.support.errors import InputError
from gradelab.support.text import decode

FUNCTION = re.compile(r"(?m)^def (\w+)")
SOLUTION_SECONDS = 300  # For one cell of the master itself.
# A student's cell gets this many seconds, and MARGIN times what the master's slowest cell takes.
LEAST_SECONDS, MARGIN = 10, 10


class MasterSuite:
    def __init__(self, path: Path, sandbox: Sandbox) -> None:
        """Runs the solution, which shows how long its cells take and what they cannot do here."""
        self._exercise, self.master, self._files = path.stem, read_master(path), files_beside(path)
        self._starters, limits = starter_modules(path), sandbox.limits
        most = max(limits.cpu_seconds, SOLUTION_SECONDS)
        patient = replace(limits, cpu_seconds=most, wait_seconds=most)
        self._runner = Runner(sandbox, imported_packages(path), self.master.seeding, patient, self._trusted())
        self._solution = notebook_bytes(self.master.solution)
        self._solved = self._solve(path) if self.master.solution else None
        self._runner.builtins = self.master.tested_builtins
        slowest, whole = self.master.seconds
        self._runner.limits = replace(
            limits,
            cpu_seconds=max(limits.cpu_seconds, LEAST_SECONDS + round(MARGIN * slowest)),
            wait_seconds=max(limits.wait_seconds, LEAST_SECONDS + round(MARGIN * whole)),
        )
        self.checks = [check for check, _ in self._checks()]
        self._questions = {check.id: question for check, question in self._checks()}

    def run(self, submission: Submission, seed: int, checks: Sequence[Check]) -> ExerciseResult:
        path, result = submission.answers[self._exercise], ExerciseResult(id=self._exercise)
        try:
            attempt = self._attempt(submission, path)
        except InputError as error:
            result.load_error, doubts = str(error), [(Kind.UNREADABLE, str(error))]
            result.checks = [result_of(check, Failure("error")) for check in checks]
        else:
            result.checks = [self._result(check, attempt) for check in checks]
            result.stalled = any(stop.stalled for stop in attempt.trace.stops.values())
            doubts = list(attempt.doubts(self._solved.trace if self._solved else Trace()))
        result.findings = [Finding(kind, detail, (self._exercise,)) for kind, detail in doubts]
        return result

    def handout_files(self) -> dict[str, bytes]:
        """The students' notebook and files, and a master that has nothing but the visible tests."""
        visible = [question.visible() for question in self.master.questions if question.has_visible]
        written = [replace(question, scheme=[]) for question in self.master.written]
        public = Master(
            questions=visible, written=written, endless=self.master.endless, seconds=self.master.seconds
        )
        public.files = dict.fromkeys([*self._files["students"], *self._starters], "students")
        public.shadowed = sorted(public.tested_words.intersection(self.master.shadowed))
        name, cells = f"{self._exercise}.ipynb", self.master.released
        files = {path: file.read_bytes() for path, file in self._files["students"].items()}
        files |= self._starters | {name: notebook_bytes(cells)}
        master = {f"masters/{self._exercise}/{name}": notebook_bytes(cells, gradelab=public)}
        return master | {f"exercises/{path}": data for path, data in files.items()}

    def _checks(self) -> Iterator[tuple[Check, Question | WrittenQuestion]]:
        """A question has up to three: its visible tests, its hidden tests, and its points by hand."""
        questions: list[Question | WrittenQuestion] = [*self.master.questions, *self.master.written]
        for each in sorted(questions, key=lambda each: each.place):
            if isinstance(each, Question):
                if each.has_visible or not each.has_hidden:
                    yield self._check(each.name, "", each.worth(hidden=False)), each
                if each.has_hidden:
                    yield self._check(each.name, "hidden tests", each.worth(hidden=True)), each
            else:
                yield self._check(each.name, "by hand", each.points, {"Full marks": each.points}), each

    def _check(self, name: str, part: str, points: float, rubric: dict[str, float] | None = None) -> Check:
        suffix = f" [{part}]" if part else ""
        check_id, title = f"masters/{self._exercise}.ipynb::{name}{suffix.strip()}", name + suffix
        is_hidden = bool(part and self._solved)  # A handout has no mark scheme to hide.
        return Check(check_id, self._exercise, is_hidden, title, points, rubric=rubric or {}, number=name)

    def _trusted(self) -> list[str]:
        """What tests call that is given to students, such as `helpers.check`."""
        tests = "\n".join(case.code for question in self.master.questions for case in question.cases)
        given = "\n".join(cell.text for cell in self.master.released if cell.is_code)
        imported = set(re.findall(r"\w+", " ".join(IMPORT.findall(given))))
        called = set(re.findall(r"(?<![.\w])[\w.]+(?=\()", tests))
        # The functions of locked cells too. The solution's run shows what they should be.
        solution = self.master.solution
        locked = [cell.text for cell in solution if cell.is_locked and not cell.setting("nbgrader", "grade")]
        answers = [cell.text for cell in solution if cell.is_answer]
        helpers, own = (set(FUNCTION.findall("\n".join(texts))) for texts in (locked, answers))
        return sorted(name for name in called - own if name.partition(".")[0] in imported | helpers)

    def _solve(self, path: Path) -> Attempt:
        public, secret = self._files["students"], self._files["grading"] | self._files["solution"]
        if any(AUTOTEST.search(case.code) for question in self.master.questions for case in question.cases):
            from gradelab.masters.autotest import with_autotests  # It needs Jinja, which students lack.

            try:
                with self._runner.kernel(public | secret, {}) as kernel:
                    cells = with_autotests(
                        self.master.solution[1:], path, lambda code: kernel.run("cell", code)
                    )
            except Stopped as stop:
                raise InputError(f"{path} cannot fill in its AUTOTEST lines: it {stop.reason}.") from None
            self.master = master_of(path, cells)
        solved = Attempt(self.master, self._runner, self.master.solution, {}, public | secret, {})
        seconds = [0.0, *solved.trace.seconds]
        questions = [_excusing(question, solved.trace) for question in self.master.questions]
        stopped = {step.code for step in solved.trace.stops if isinstance(step, Step)}
        endless = [cell.text for cell in self.master.released if cell.text in stopped]
        shadowed = {name for effect in solved.trace.effects.values() for name in effect.shadowed}
        # The task may be to mend a stub that hides a builtin.
        shadowed.update(*(defined_names(cell.text) for cell in self.master.released if cell.is_code))
        self.master = replace(self.master, endless=endless, questions=questions)
        self.master.seconds = max(seconds), sum(seconds)
        self.master.shadowed = sorted(shadowed.intersection(self.master.tested_builtins))
        return solved

    def _attempt(self, submission: Submission, path: str) -> Attempt:
        data, folder = submission.files[path], posixpath.dirname(path)
        if self._solved and data == self._solution:
            return self._solved
        if data == TOO_LARGE:
            raise InputError(f"{path} is too large. Clear its outputs, and hand it in again.")
        cells = notebook_from(path, data).cells if is_notebook(path) else [Cell("code", decode(data, path))]
        given = {name for files in self._files.values() for name in files}
        most = FILES_WRITTEN - min(len(given), COPIED_FILES)
        own, left_out = fitted(submission.lacking() | dict(submission.files), folder, most=most)
        names = set(map(posixpath.basename, given))
        left_out = [place for place in left_out if posixpath.basename(place) not in names]
        return Attempt(
            self.master,
            dataclasses.replace(self._runner, left_out=left_out),
            cells,
            self._starters | own,
            self._files["students"],
            self._files["grading"],
        )

    def _result(self, check: Check, attempt: Attempt) -> CheckResult:
        question = self._questions[check.id]
        if isinstance(question, Question):
            outcome, points, message = attempt.verdict(question, check.hidden)
            if attempt is self._solved and not check.hidden:  # Students see this, so it quotes no code.
                message = re.sub(r"\n(at|in \S+): .*", "", message)
            failure = None if outcome == "passed" else Failure(outcome, message)
            return replace(result_of(check, failure), points=points, verdict_from="inside")
        numbers = attempt.alignment.written_answer(question)
        if numbers is None and attempt is not self._solved:
            return result_of(check, Failure(NOT_BEGUN.outcome, NOT_BEGUN.message))
        if not check.hidden:
            return result_of(check, None)
        effects = {
            step.number: each for step, each in attempt.trace.effects.items() if isinstance(step, Step)
        }
        answer = [(attempt.alignment.cells[number], effects.get(number)) for number in numbers or ()]
        return replace(
            result_of(check, None), sheet=marking_sheet(self.master, question, answer, attempt.own)
        )


def _excusing(question: Question, solution: Trace) -> Question:
    """A test that the master fails is the grader's fault. If it is worth nothing, it stops no score."""
    cases = list(question.cases)
    for number, case in enumerate(cases):
        if solution.verdict(question, number).outcome != "passed" and not (
            case.points or question.all_or_nothing
        ):
            cases[number] = replace(case, is_excused=True)
    return replace(question, cases=cases)
