"""What a notebook from an nbgrader or Otter master imports. It also stands for Otter, which is not needed."""

import sys
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gradelab.masters.otter_tests import RealBuiltins, describe, run_test
from gradelab.student import notebook
from gradelab.student.notebook import check, submit, workspace

if TYPE_CHECKING:
    from gradelab.masters.cases import Case, Verdict

__all__ = ["Notebook", "check", "grader", "set_up", "submit"]


class Notebook:
    """Otter's `grader`. Most of its options are about where Otter keeps tests and how it makes a PDF."""

    exercise = ""  # The one that this kernel's notebook answers.

    def __init__(self, nb_path: str = "", *_: object, **__: object) -> None:
        name = Path(nb_path or "").stem
        if not self.exercise and (root := workspace.find_course(name)) and workspace.has_exercise(root, name):
            set_up(name)

    def check(self, question: str, global_env: dict[str, Any] | None = None) -> None:
        """Like Otter, this tests the variables as they are now, so that slow cells do not run again."""
        from gradelab.masters.reading import read_master  # It needs the packages that `set_up` installs.

        root = workspace.find_course(self.exercise)
        paths = sorted(root.glob("masters/*/*.ipynb")) if root else []
        masters = [read_master(path) for path in paths if self.exercise in ("", path.stem)]
        cases = [
            case
            for each in masters
            for asked in each.questions
            if asked.name == question
            for case in asked.cases
        ]
        if len(masters) != 1 or any(case.form == "cell" for case in cases):
            return check(question)
        names = global_env or vars(sys.modules["__main__"])
        real = RealBuiltins(masters[0].tested_builtins)
        verdicts = [(case, _tried(case, names, real)) for case in cases if case.code and not case.is_excused]
        passed = sum(verdict.outcome == "passed" for _, verdict in verdicts)
        print(
            f"{question}: {passed} of {len(verdicts)} visible tests pass."
            if verdicts
            else f"{question} has no visible tests."
        )
        for case, verdict in verdicts:
            said = f"{case.failure_message}\n{verdict.message}" if verdict.message else case.success_message
            if said:
                print(f"\n{said.strip()}")

    def check_all(self) -> None:
        check()

    def export(self, *_: object, **__: object) -> None:
        submit()


def set_up(exercise: str) -> None:
    Notebook.exercise, sys.modules["otter"] = exercise, sys.modules[__name__]
    notebook.set_up(exercise)


def _tried(case: "Case", names: dict[str, Any], real: RealBuiltins) -> "Verdict":
    from gradelab.masters.cases import Effect, judge

    try:
        with redirect_stdout(StringIO()) as printed:
            run_test(case.form, case.code, names, real)
    except Exception as error:
        return judge(case, Effect(error=describe(error)))
    return judge(case, Effect(stdout=printed.getvalue()))


grader = Notebook()
