"""IPython, fitted to a confined child. Importing this starts the shell, so a fork server can do it ahead."""

# mypy: allow-untyped-calls

import atexit
import sys
import tempfile
from importlib import import_module, invalidate_caches
from types import ModuleType
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magics import execution
from IPython.utils.text import SList
from traitlets.config import Config

from gradelab.sandbox.child.guard import GUARD
from gradelab.sandbox.loading.refusals import PROCESS

SCRIPT_MAGICS = ("script", "sh", "bash", "cmd", "perl", "ruby", "python", "python2", "python3", "pypy")
SETTINGS = {
    "HistoryManager": {"enabled": False},
    "InteractiveShell": {"xmode": "Minimal", "display_page": True},  # Full tracebacks are slow to format.
}


class Shell(InteractiveShell):
    shown_error: BaseException | None = None  # The latest. Magics such as %run show an error and carry on.

    def use(self, module: ModuleType) -> "Shell":
        """Makes `module` the namespace of the cells and magics that follow."""
        if self.user_module is not module:
            own = dict(vars(module))
            self.user_module, self.user_ns = module, vars(module)
            self.init_user_ns()
            for name in ("open", "exit", "quit"):  # IPython's `open` would escape a test that patches it.
                vars(module).pop(name, None)
            vars(module).update(own)
        invalidate_caches()  # So that a module which %%writefile has just made can be imported.
        return self

    def system(self, *_: object, **__: object) -> None:
        """Like any shell command that fails, a refused one raises nothing."""
        GUARD.on_refusal(PROCESS)
        print("Shell commands are not run in grading.")

    def getoutput(self, *_: object, **__: object) -> SList:
        self.system()
        return SList()

    def showtraceback(self, *arguments: Any, **keywords: Any) -> None:
        self.shown_error = sys.exc_info()[1]
        super().showtraceback(*arguments, **keywords)

    def enable_matplotlib(self, gui: str | None = None) -> tuple[None, str]:
        return None, "agg"  # There is no screen.

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def init_sys_modules(self) -> None:
        """IPython would replace `__main__`, which is the grader's own when an answer is debugged."""


class TimerThatRunsOnce(execution.Timer):
    """Spares %timeit its loops, which would use up the answer's time."""

    seconds = 0.0

    def timeit(self, number: int = 1) -> float:
        self.seconds = self.seconds or max(super().timeit(1), 1e-9)
        return self.seconds * number


def _start() -> Shell:
    with tempfile.TemporaryDirectory() as profile:
        shell: Shell = Shell.instance(config=Config(SETTINGS), ipython_dir=profile)
    atexit.unregister(shell.atexit_operations)
    shell.db = {}  # What %cd and %store remember. IPython would keep it in the profile's folder.
    shell.colors = "nocolor"
    vars(execution)["Timer"] = TimerThatRunsOnce
    for name in SCRIPT_MAGICS:
        shell.register_magic_function(lambda line, cell: shell.system(), "cell", name)
    # IPython loads much on first use, which every child would otherwise repeat.
    import_module("IPython.display")
    import_module("IPython.extensions.autoreload")
    shell.run_cell("%%capture\n%config InlineBackend.figure_format = 'png'\n%timeit pass", silent=True)
    return shell


SHELL = _start()
