"""Loads an answer from its text, one top-level statement at a time, so that a bad one loses only itself."""

import __future__

import ast
import linecache
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from inspect import CO_COROUTINE
from pathlib import Path
from random import seed as seed_python
from types import FunctionType, ModuleType

from numpy.random import seed as seed_numpy

from gradelab.course.imports import imports_in, package_of
from gradelab.course.source import python_text
from gradelab.course.statements import Definition, Skipped, parse, parse_piece
from gradelab.sandbox.loading import libraries, notebooks
from gradelab.sandbox.loading.mishaps import LoadRecord
from gradelab.sandbox.loading.own_modules import OwnModules
from gradelab.sandbox.loading.program import Loaded, Need, Program
from gradelab.sandbox.loading.refusals import PROCESS
from gradelab.sandbox.loading.steps import (
    Step,
    is_instant,
    what_each_makes,
    what_each_name_needs,
    with_all_they_need,
)
from gradelab.sandbox.wire.exceptions import describe

OUT_OF_TIME = "Earlier lines used up the time for loading."


def seed_globals(seed: int) -> None:
    """Seeds the global generators, or an answer that uses one would score differently from run to run."""
    seed_python(seed)
    seed_numpy(seed)
    libraries.seed(seed)


class Loader:
    """`home` is the answer's folder on disk. `folder` is the submission's, if tracebacks should name it."""

    # The exceptions that end a load instead of skipping a line.
    interruptions: tuple[type[BaseException], ...] = (KeyboardInterrupt,)

    def __init__(self, program: Program, home: str, folder: str = "") -> None:
        self._program, self._home, self._folder = program, home, folder
        self.filenames = set(map(self._filename, program.sources))
        self.modules = OwnModules(program, home, self._run_file)
        self.record = LoadRecord(self.modules.by_path)
        self.running: list[Step] = []  # The latest is running. Those before it imported its file.
        self.announce: Callable[[Step], None] = lambda step: None  # Told of a statement that might never end.
        self._steps: dict[str, list[Step]] = {}

    def load(self) -> tuple[ModuleType, Loaded]:
        """Runs the answer's file. `modules` must be installed."""
        module = self.modules.by_path[self._program.path] = self._new_module()
        if not self._program.writes_own_module:
            sys.modules.setdefault(self._program.name, module)
        self._run_answer(module)
        self._import_the_rest()
        functions = frozenset(name for name, value in vars(module).items() if type(value) is FunctionType)
        return module, Loaded(functions, *self.record.conclude())

    def fresh_module(self) -> ModuleType:
        """A second copy of the answer's module, which no call has touched."""
        self._run_answer(module := self._new_module())
        return module

    def note_refusal(self, what: str) -> None:
        """The sandbox has refused the running statement something."""
        mishap = self.record.mishap(step := self.running[-1])
        mishap.refused = tuple(dict.fromkeys([*mishap.refused, what]))
        if what == PROCESS and step.command:
            mishap.reason = notebooks.SHELL_COMMAND

    def given_names(self, source: str, module: ModuleType) -> dict[str, object]:
        """What a module holds before its first statement runs."""
        return notebooks.kernel_names(source, module)

    def _filename(self, path: str) -> str:
        return os.path.normpath(f"{self._folder}/{path}") if self._folder else path

    def _new_module(self) -> ModuleType:
        module = ModuleType(self._program.name)
        spec = self.modules.spec(self._program.name, self._program.path)
        vars(module).update(__spec__=spec, __loader__=spec.loader, __package__=spec.parent)
        return module

    def _run_answer(self, module: ModuleType) -> None:
        self._run_file(module, self._program.path)
        if self._program.writes_own_module:  # What the notebook itself does not define is in that file.
            vars(module).update(vars(import_module(self._program.name)) | vars(module))

    def _source(self, path: str) -> str:
        """From disk if the answer has written the file, or led Python to it through sys.path."""
        place, known = self._program.place_of(path), self._program.sources.get(path)
        if path == self._program.path or not os.path.isfile(file := os.path.join(self._home, place)):
            return known or ""
        data = Path(file).read_bytes()
        return known if known and data == self._program.files.get(place) else python_text(path, data)

    def _steps_of(self, path: str, source: str) -> list[Step]:
        if path not in self._steps:
            self._steps[path] = [Step(path, *each) for each in enumerate(parse(source))]
        return self._steps[path]

    def _run_file(self, module: ModuleType, path: str) -> None:
        source, filename = self._source(path), self._filename(path)
        # For inspect.getsource and the debugger, since a notebook's file holds JSON.
        lines = [f"{line}\n" for line in source.split("\n")]
        linecache.cache[filename] = len(source), None, lines, filename
        module.__file__ = os.path.normpath(os.path.join(self._home, self._program.place_of(path)))
        if module.__spec__ and module.__spec__.submodule_search_locations is not None:
            module.__path__ = [os.path.dirname(module.__file__)]
        vars(module).update(self.given_names(source, module))
        steps, has_cells = self._steps_of(path, source), notebooks.FROM_A_NOTEBOOK.search(source)
        if not has_cells and self._ran_at_once(steps, module, filename):
            self.record.steps += steps
            return
        for step in steps:
            self.record.steps.append(step)
            if reason := self._limit_on(step):
                self._skip(step, module, reason)
                self.record.mishap(step).is_over_limit = True
            elif has_cells and self._would_undo_work(step, module):
                above = [each.statement for each in steps[: step.position] if each.binds & step.binds]
                if list(map(ast.dump, above[-1:])) != [ast.dump(step.statement)]:  # Not just pasted twice.
                    self.record.mishap(step).reason = notebooks.STILL_THE_STUB
            else:
                self._run(step, module)
        if self.running:
            self.announce(self.running[-1])  # The statement that imported this file carries on.

    def _ran_at_once(self, steps: list[Step], module: ModuleType, filename: str) -> bool:
        """Most files only define things, and compile faster whole. If that fails, it has done no harm."""
        statements = [step.statement for step in steps]
        if not self._program.banned and all(map(is_instant, statements)):
            with suppress(Exception):
                exec(compile(ast.Module(statements, []), filename, "exec", dont_inherit=True), vars(module))
                return True
        return False

    def _limit_on(self, step: Step) -> str:
        if (least := self._program.least_need) > Need.SCRATCH:
            is_essential = step.is_definition or step.is_import or is_instant(step.statement)
            if not is_essential and (least > Need.USED or step not in self._used_by_definitions):
                return OUT_OF_TIME
        return self._program.banned.get(step.path, {}).get(step.position, "")

    @cached_property
    def _used_by_definitions(self) -> set[Step]:
        sources = self._program.sources
        made = what_each_makes([step for path in sources for step in self._steps_of(path, sources[path])])
        # A definition may stand inside an `if` or a `try`.
        names = {
            name
            for step in made
            if any(isinstance(node, Definition) for node in ast.walk(step.statement))
            for name in made[step]
        }
        needed = with_all_they_need(names, what_each_name_needs(made))
        return {step for step in made if made[step] & needed}

    def _would_undo_work(self, step: Step, module: ModuleType) -> bool:
        """Whether it is a copy of the stub, below the student's own version."""
        earlier = [vars(module)[name] for name in step.binds if name in vars(module)]
        if step.is_definition:  # One that replaces a library's function undoes nobody's work.
            own = {each.__name__ for each in self.modules.by_path.values()}
            earlier = [
                value for value in earlier if callable(value) and getattr(value, "__module__", "") in own
            ]
        return bool(earlier) and notebooks.is_still_the_stub(step.statement, self._program.stub)

    def _run(self, step: Step, module: ModuleType) -> None:
        self.running.append(step)
        try:
            if not is_instant(step.statement):
                self.announce(step)
            if step.command:
                self._run_command(step, module)
            else:
                self._execute(step.statement, step, module)
        except self.interruptions:
            raise
        except BaseException as error:
            self._skip(step, module, "")
            self.record.mishap(step).raised = describe(error, self.filenames)
        finally:
            self.running.pop()

    def _run_command(self, step: Step, module: ModuleType) -> None:
        """Has IPython turn its own syntax into Python, and runs that. Other text has a syntax error."""
        statements, shell = [step.statement], None
        if notebooks.IPYTHON_SYNTAX.search(step.command) and not step.command[0].isspace():
            shell = notebooks.shell_for(module)
            shell.shown_error = None
            if isinstance(step.statement, Skipped):
                statements = parse_piece(shell.transform_cell(step.command), step.statement.lineno - 1)
        for statement in statements:
            if isinstance(statement, Skipped):
                self._skip(step, module, statement.reason)
                self.record.mishap(step).line = statement.fault_line
            else:
                self._execute(statement, step, module)
        if shell and shell.shown_error:
            raise shell.shown_error

    def _execute(self, statement: ast.stmt, step: Step, module: ModuleType) -> None:
        def run(flags: int) -> None:
            code = compile(ast.Module(body, []), self._filename(step.path), "exec", flags, dont_inherit=True)
            result = eval(code, vars(module))
            if code.co_flags & CO_COROUTINE:  # A notebook may `await` outside a function.
                import_module("asyncio").run(result)

        body, late_annotations = [statement], __future__.annotations.compiler_flag
        if step.position and isinstance(statement, ast.Expr):  # Only the first statement is a docstring.
            body.insert(0, ast.copy_location(ast.Pass(), statement))
        is_late = vars(module).get("annotations") is __future__.annotations
        try:
            run(ast.PyCF_ALLOW_TOP_LEVEL_AWAIT | (late_annotations if is_late else 0))
        except Exception:
            if not isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
                raise
            # An annotation may name what is defined later, as Python 3.14 and a notebook's history allow.
            run(late_annotations)

    def _skip(self, step: Step, module: ModuleType, reason: str) -> None:
        self.record.mishap(step).reason = reason
        for name in step.binds if step.is_definition else ():
            vars(module).pop(name, None)  # The student meant to replace the earlier version.

    def _import_the_rest(self) -> None:
        """Loads the student's modules that only functions import, while a bad line can still be skipped."""
        if self._program.sources.keys() <= self.modules.by_path.keys():
            return
        for step in self.record.steps:  # The list grows by the steps of each module loaded.
            for name in imports_in(step.statement, package_of(step.path)) if step.is_definition else ():
                if (path := self.modules.path_of(name)) and path not in self.modules.by_path:
                    with suppress(ImportError):  # The function that imports it will say why.
                        import_module(name)
