"""One submission on its way through the checks."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from gradelab.errors import GraderFault, InputError
from gradelab.grading.check import Check
from gradelab.grading.verdict import SEALED, Answer, Verdict, judge, narrate
from gradelab.limits import Limits
from gradelab.report import CheckResult
from gradelab.sandbox.connection import Stopped
from gradelab.sandbox.raised import Raised
from gradelab.submission import Files, sources_of
from gradelab.text import printable


@dataclass
class Loading:
    """What was learned of an exercise's file, apart from any one check."""

    error: str | None = None
    missing_packages: list[str] = field(default_factory=list)


class Attempt:
    """Call `begin` and `conclude` around each check. Only one exercise's answer is loaded at a time."""

    def __init__(
        self, files: Files, seed: int, limits: Limits, load: Callable[[str, Mapping[str, str]], Answer]
    ) -> None:
        self.files, self.seed = files, seed
        self._limits, self._load = limits, load
        self._answer: Answer | None = None
        self._exercise = ""
        self._unmet: dict[tuple[str, str], CheckResult] = {}
        self._notes: dict[str, str] = {}
        self.loading: dict[str, Loading] = {}
        self.results: dict[Check, CheckResult] = {}
        self.details: dict[Check, str] = {}  # Unsealed messages: for instructors, never for a report.
        self.failed: list[Check] = []  # Checks that ran and did not pass.
        self.stalled = False
        self.error: BaseException | None = None  # What ended the latest check.
        self._began = time.monotonic()

    @property
    def module(self) -> Any:
        assert self._answer
        return self._answer.module

    def note(self, label: str, text: object) -> None:
        self._notes[label] = printable(str(text), 1000)

    def begin(self, check: Check) -> bool:
        """Whether the check should run. If not, its result has been recorded."""
        self._notes, self.error = {}, None
        if verdict := self._obstacle(check) or self._prepare(check):
            self._record(check, verdict)
        return not verdict

    def conclude(self, check: Check, error: BaseException | None) -> None:
        answer = self._answer
        assert answer
        output = answer.end()
        self.stalled |= answer.stalled
        error = self.error = answer.stopped or error  # A check that swallowed a timeout has not passed.
        result = self._record(check, judge(error, answer, self._limits) if error else Verdict("passed"))
        if not check.hidden:
            result.notes = self._notes
        if error:
            result.functions = answer.called[:]
            if result.outcome not in ("blocked", "grader_error"):
                self.failed.append(check)
            if not check.hidden:
                result.output = printable(output, len(output))
                self._note_missing_package(answer.explain(error))

    def close(self) -> None:
        if self._answer:
            self._answer.close()
        self._answer, self._exercise = None, ""

    def _obstacle(self, check: Check) -> Verdict | None:
        if check.fault:
            return Verdict("grader_error", check.fault)
        if f"{check.exercise}.py" not in self.files:
            return Verdict("missing", f"There is no file named {check.exercise}.py.")
        if 0 < (allowed := self._limits.submission_seconds) < time.monotonic() - self._began:
            self.stalled = True
            return Verdict("blocked", f"Earlier checks used up the {allowed:g} s that a submission has.")
        for name in check.requires:
            if unmet := self._unmet.get((check.exercise, name)):
                if unmet.outcome in ("not_started", "missing"):
                    return Verdict(unmet.outcome, unmet.message)
                return Verdict("blocked", f"This is checked once another passes: {unmet.title}")
        return None

    def _prepare(self, check: Check) -> Verdict | None:
        loading = self.loading.setdefault(check.exercise, Loading())
        try:
            if check.exercise != self._exercise:
                self.close()
                self._answer = self._load(check.exercise, sources_of(check.exercise, self.files))
                self._exercise = check.exercise
            assert self._answer
            self._answer.begin(check.seed(self.seed, "globals") % (1 << 32), check.hidden)
        except InputError as error:
            loading.error = str(error)
            return Verdict("error")
        except GraderFault as fault:
            return Verdict("grader_error", str(fault))
        except Stopped as stopped:
            return Verdict(stopped.outcome if stopped.outcome == "timeout" else "crashed")
        finally:
            if self._answer and self._answer.load_error and not loading.error:
                loading.error = narrate(self._answer.load_error, self._answer.sources)
                self.stalled |= self._answer.stalled
                self._note_missing_package(self._answer.load_error)
        return None

    def _note_missing_package(self, raised: Raised | None) -> None:
        missing = self.loading[self._exercise].missing_packages
        if raised and raised.missing_module and (name := printable(raised.missing_module, 60)) not in missing:
            missing.append(name)

    def _record(self, check: Check, verdict: Verdict) -> CheckResult:
        message = self.details[check] = printable(verdict.message)
        if check.hidden and message:
            message = SEALED.get(verdict.outcome, message)
        result = self.results[check] = check.result(verdict.outcome, message)
        if verdict.mistake:
            result.mistake, result.hint = verdict.mistake.name, verdict.mistake.hint
        if verdict.outcome != "passed":
            self._unmet.setdefault((check.exercise, check.name), result)
        return result
