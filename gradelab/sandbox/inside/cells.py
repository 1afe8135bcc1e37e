"""Runs a notebook's cells and its tests in a child, one to a request. Importing it readies a fork server."""

import ast
import builtins
import io
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout, suppress
from functools import partial
from itertools import islice
from logging import ERROR, LogRecord
from traceback import walk_stack
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any, NoReturn, cast

import numpy.testing  # noqa: F401  It brings unittest along, and the watch sees only what is imported.
from IPython.core.error import StdinNotImplementedError
from msgspec import msgpack

from gradelab.course.limits import MIB
from gradelab.masters.otter_tests import RealBuiltins, describe, run_test
from gradelab.sandbox.child.guard import GUARD
from gradelab.sandbox.child.left_out import watch_for
from gradelab.sandbox.inside.tampering import FrameworkWatch, has_lying_class
from gradelab.sandbox.loading import libraries, shell
from gradelab.sandbox.loading.workspace import WORKING_FOLDER
from gradelab.sandbox.wire.operations import OPERATIONS

SHELL: Any = shell.SHELL  # IPython has few annotations.
MOST_FIGURES = 8
IDLE_MODULES = ("otter", "gradelab.student.notebook", "gradelab.student.notebook.masters")


class Capture(io.StringIO):
    encoding = "utf-8"

    def write(self, text: str) -> int:
        if self.tell() < MIB:
            super().write(text[:MIB])
        return len(text)

    def take(self) -> str:
        text = self.getvalue()
        self.truncate(self.seek(0))
        return text


class ErrorCapture(Capture):
    """Drops progress bars and logged warnings: whatever else a test writes here fails it."""

    def write(self, text: str) -> int:
        for frame, _ in islice(walk_stack(sys._getframe(1)), 2):  # IPython's own `write` may stand between.
            package = str(frame.f_globals.get("__name__")).partition(".")[0]
            record = frame.f_locals.get("record") if package == "logging" else None
            if package == "tqdm" or (isinstance(record, LogRecord) and record.levelno < ERROR):
                return len(text)
        return super().write(text)


class Idle:
    """Stands for Otter and for our own notebook functions. They do nothing: tests come from the master."""

    def __getattr__(self, name: str) -> "Idle":
        if name.startswith("_"):
            raise AttributeError(name)
        return self

    def __call__(self, *_: object, **__: object) -> "Idle":
        return self


class Kernel:
    """Does what a Jupyter kernel does for a notebook that nobody is watching."""

    def __init__(self) -> None:
        self._effect: dict[str, Any] = {}  # The fields of a `masters.cases.Effect`.
        self._is_for_marker = False
        self._stdout, self._stderr = Capture(), ErrorCapture()
        # Formatting values and tracebacks takes longer than most cells do, and nobody would see them.
        SHELL.display_formatter.active_types = ["text/plain"]
        SHELL.displayhook.compute_format_data = lambda _: ({}, {})
        SHELL.displayhook.write_output_prompt = SHELL.display_pub.publish = lambda *_, **__: None
        SHELL.showtraceback = SHELL.showsyntaxerror = self._note_error
        transformer = SHELL.input_transformer_manager
        transformer.transform_cell = partial(_as_python, transformer.transform_cell)
        # Python rewrites code that has run a few times, and should do so before the forks.
        for _ in range(8):
            SHELL.use(ModuleType("rehearsal")).run_cell("def f(x):\n    return [x]\nassert f(1) == 2")
        libraries.patch("matplotlib.pyplot", self._fit_pyplot)

    def open(self, files: bytes, trusted: list[str], real: list[str], left_out: list[str]) -> None:
        """Tests get Python's own builtins for the `real` names. No answer need define the `trusted` ones."""
        os.makedirs(WORKING_FOLDER, exist_ok=True)
        os.chdir(WORKING_FOLDER)
        for name, data in msgpack.decode(files).items():
            with suppress(OSError):  # One of the course's large files may be linked there already.
                os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
                with open(name, "xb") as file:
                    file.write(data)
        # As in Jupyter, a module beside the notebook comes after Python's own and before installed ones.
        sys.path.insert(
            next((at for at, path in enumerate(sys.path) if path.endswith("-packages")), 0), os.getcwd()
        )
        sys.modules["__main__"] = self._module = ModuleType("__main__")
        sys.modules.update(dict.fromkeys(IDLE_MODULES, cast(ModuleType, Idle())))
        sys.stdout, sys.stderr, sys.argv = self._stdout, self._stderr, ["notebook"]
        builtins.input = _no_keyboard
        warnings.showwarning = lambda *_, **__: None
        GUARD.on_refusal = lambda _: self._effect.update(was_refused=True)
        if left_out:
            watch_for(left_out, lambda: self._effect.update(sought_left_out=True))
        self._trusted, self._real = trusted, RealBuiltins(real)

    def run(self, form: str, code: str, seeding: str, is_for_marker: bool) -> bytes:
        """What the code did, encoded. `form` is that of a test, or empty for an ordinary cell."""
        self._effect, self._is_for_marker = {"figures": []}, is_for_marker
        names = vars(SHELL.use(self._module).user_module)
        replaced = self._replaced(names) if form else []
        try:
            exec(seeding, names)
            if form in ("doctest", "function"):
                with redirect_stdout(self._stdout):
                    run_test(form, code, names, self._real)
            else:
                with _transforming(self._real) if form else nullcontext():
                    result = SHELL.run_cell(code)
                result.raise_error()
                if result.result is not None and (form or is_for_marker) and not _is_silenced(code):
                    self._effect["value"] = SHELL.display_formatter.formatters["text/plain"](result.result)
        except BaseException:
            self._note_error()
        self._show_figures()
        self._effect |= {"stdout": self._stdout.take(), "stderr": self._stderr.take()}
        for field in {"error", "stdout", "stderr", "value"}.intersection(self._effect):
            self._effect[field] = str(self._effect[field])[:MIB].encode(errors="replace").decode()
        if form:
            self._effect["shadowed"] = [name for name in vars(builtins) if name in names]
        if form and "error" not in self._effect:
            self._effect["replaced"] = replaced + self._replaced(names)
        return msgpack.encode(self._effect)

    def _note_error(self, *_: object, **__: object) -> None:
        """Magics such as %run show an error and carry on, and that fails a test too."""
        if error := sys.exc_info()[1]:
            self._effect["error"] = describe(error)

    def _replaced(self, names: dict[str, Any]) -> list[str]:
        made = [name for name in self._trusted if _is_home_made(name, names)]
        # With a function's code, since the master has home-made ones too, and only a different one matters.
        shadows = [
            f"{name} {value.__code__.co_code.hex()}"
            if type(value := names.get(name)) is FunctionType
            else name
            for name in made
        ]
        return WATCH.changes() + shadows + ["=="] * has_lying_class(["__main__"])

    def _fit_pyplot(self, pyplot: Any) -> None:
        pyplot.show = partial(self._show_figures)  # Choosing a backend sets an attribute on it.
        # The first drawing loads modules, which no child should repeat. It has no text, since Matplotlib
        # would keep the font's file open, and a child starts with its files closed.
        figure = pyplot.Figure()
        figure.subplots().set_axis_off()
        figure.savefig(io.BytesIO(), format="png", dpi=10)

    def _show_figures(self, *_: object, **__: object) -> None:
        """Jupyter closes the figures that it has shown. Drawing is slow, and only a marker looks at them."""
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            for number in pyplot.get_fignums() if self._is_for_marker else ():
                if len(self._effect["figures"]) < MOST_FIGURES:
                    with suppress(Exception):
                        pyplot.figure(number).savefig(
                            picture := io.BytesIO(), format="png", dpi=80, bbox_inches="tight"
                        )
                        self._effect["figures"].append(picture.getvalue())
            pyplot.close("all")


def _as_python(transform: Callable[[str], str], cell: str) -> str:
    """A cell that parses has no magics. IPython would take longer to look for them than to run it."""
    with suppress(SyntaxError, ValueError):
        ast.parse(cell)
        return cell.rstrip("\n") + "\n"
    return transform(cell)


@contextmanager
def _transforming(transformer: ast.NodeTransformer) -> Iterator[None]:
    others, SHELL.ast_transformers = SHELL.ast_transformers, [transformer]
    try:
        yield
    finally:
        SHELL.ast_transformers = others


def _no_keyboard(*_: object) -> NoReturn:
    raise StdinNotImplementedError("input() waits for the keyboard, and nobody is there during grading.")


def _is_silenced(code: str) -> bool:
    with suppress(Exception):
        return bool(SHELL.displayhook.semicolon_at_end_of_expression(code))
    return False


def _is_home_made(dotted: str, names: dict[str, Any]) -> bool:
    """Whether the notebook made the thing with this name, such as `helpers.check`, or what holds it."""
    name, _, rest = dotted.partition(".")
    if type(value := names.get(name)) is ModuleType:
        return bool(rest) and _is_home_made(rest, vars(value))
    owner = value if isinstance(value, type | FunctionType) else type(value)
    return getattr(owner, "__module__", "") == "__main__" or owner is SimpleNamespace


KERNEL = Kernel()
WATCH = FrameworkWatch(__name__, run_test.__module__)
OPERATIONS.update(open_notebook=KERNEL.open, run_cell=KERNEL.run)
