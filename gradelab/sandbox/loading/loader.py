"""Loads an answer from its text, one top-level statement at a time, so that a bad one loses only itself."""

import __future__

import ast
import linecache
import os
import sys
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from inspect import CO_COROUTINE
from random import seed as seed_python
from types import CodeType, FunctionType, ModuleType

from numpy.random import seed as seed_numpy

from gradelab.course.imports import imports_in, package_of
from gradelab.course.statements import Definition, Skipped, parse
from gradelab.sandbox.loading import libraries
from gradelab.sandbox.loading.dependence import Dependence, LoadStep, is_instant
from gradelab.sandbox.loading.mishaps import LoadRecord
from gradelab.sandbox.loading.notebook_names import notebook_names
from gradelab.sandbox.loading.own_modules import OwnModules
from gradelab.sandbox.loading.program import Loaded, Need, Program
from gradelab.sandbox.wire.exceptions import describe

OUT_OF_TIME = "Earlier lines used up the time for loading."


def seed_globals(seed: int) -> None:
    """Seeds the global generators, or an answer that uses one would score differently from run to run."""
    seed_python(seed)
    seed_numpy(seed)
    libraries.seed(seed)


class Loader:
    """`folder` is where the submission is, if tracebacks should name its real files.

    `home` is the folder in which the answer finds itself through `__file__`.
    """

    # The exceptions that end a load instead of skipping a line.
    interruptions: tuple[type[BaseException], ...] = (KeyboardInterrupt,)

    def __init__(self, program: Program, home: str, folder: str = "") -> None:
        self._program, self._home = program, home
        self._filenames = {
            path: os.path.normpath(f"{folder}/{path}") if folder else path for path in program.sources
        }
        self.filenames = frozenset(self._filenames.values())
        self.modules = OwnModules(program, self._run_file)
        self.record = LoadRecord(program.sources, self.modules.by_path)
        self.running: list[
            LoadStep
        ] = []  # The statement that is running is last, after those that imported it.
        self._steps: dict[str, list[LoadStep]] = {}
        self._compiled: dict[LoadStep, CodeType] = {}

    def load(self) -> tuple[ModuleType, Loaded]:
        """Runs the answer's file. `modules` must be installed."""
        module = self.modules.by_path[self._program.path] = self._new_module()
        sys.modules.setdefault(self._program.name, module)
        self._run_file(module, self._program.path)
        self._import_the_rest()
        functions = frozenset(name for name, value in vars(module).items() if type(value) is FunctionType)
        return module, Loaded(functions, self.record.conclude())

    def fresh_module(self) -> ModuleType:
        """A second copy of the answer's module, which no call has touched."""
        module = self._new_module()
        self._run_file(module, self._program.path)
        return module

    def announce(self, step: LoadStep) -> None:
        """Called before a statement that might never end."""

    def given_names(self, source: str) -> dict[str, object]:
        """What a module holds before its first statement runs."""
        return notebook_names(source)

    @cached_property
    def dependence(self) -> Dependence:
        return Dependence(step for path in self._program.sources for step in self._steps_of(path))

    def _new_module(self) -> ModuleType:
        module = ModuleType(self._program.name)
        spec = self.modules.spec(self._program.name, self._program.path)
        vars(module).update(__spec__=spec, __loader__=spec.loader, __package__=spec.parent)
        return module

    def _steps_of(self, path: str) -> list[LoadStep]:
        if path not in self._steps:
            self._steps[path] = [
                LoadStep(path, *each) for each in enumerate(parse(self._program.sources[path]))
            ]
        return self._steps[path]

    def _run_file(self, module: ModuleType, path: str) -> None:
        source, filename = self._program.sources[path], self._filenames[path]
        # For inspect.getsource and the debugger. A notebook's file holds JSON, and a child has no files.
        linecache.cache[filename] = (
            len(source),
            None,
            [f"{line}\n" for line in source.split("\n")],
            filename,
        )
        module.__file__ = os.path.normpath(os.path.join(self._home, self._program.place_of(path)))
        if module.__spec__ and module.__spec__.submodule_search_locations is not None:
            module.__path__ = [os.path.dirname(module.__file__)]
        vars(module).update(self.given_names(source))
        if self._run_at_once(module, path):
            return
        for step in self._steps_of(path):
            self.record.steps.append(step)
            if reason := self._reason_to_skip(step):
                self.record.mishap(step).reason = reason
            else:
                self._run(step, module)
        if self.running:
            self.announce(self.running[-1])  # The statement that imported this file carries on.

    def _run_at_once(self, module: ModuleType, path: str) -> bool:
        """Most files only define things, and compile faster whole. If that fails, it has done no harm."""
        steps = self._steps_of(path)
        statements = [step.statement for step in steps]
        if self._program.banned or not all(map(is_instant, statements)):
            return False
        try:
            exec(
                compile(ast.Module(statements, []), self._filenames[path], "exec", dont_inherit=True),
                vars(module),
            )
        except Exception:
            return False
        self.record.steps += steps
        return True

    def _reason_to_skip(self, step: LoadStep) -> str:
        if isinstance(step.statement, Skipped):
            if step.statement.written_module:
                self.modules.aliases[step.statement.written_module] = step.path
            return step.statement.reason
        if self._program.least_need > Need.SCRATCH and self.dependence.need(step) < self._program.least_need:
            return OUT_OF_TIME
        return self._program.banned.get(step.path, {}).get(step.position, "")

    def _run(self, step: LoadStep, module: ModuleType) -> None:
        self.running.append(step)
        try:
            if not is_instant(step.statement):
                self.announce(step)
            code = self._compiled.get(step) or self._compile(step, module)
            result = eval(code, vars(module))
            if code.co_flags & CO_COROUTINE:  # A notebook may `await` outside a function.
                import_module("asyncio").run(result)
        except self.interruptions:
            raise
        except BaseException as error:
            if not self._ran_without_annotations(step, module):
                self.record.mishap(step).raised = describe(error, self.filenames)
        finally:
            self.running.pop()

    def _ran_without_annotations(self, step: LoadStep, module: ModuleType) -> bool:
        """An annotation may name what is defined later, as Python 3.14 and a notebook's history allow."""
        if isinstance(step.statement, ast.FunctionDef | ast.AsyncFunctionDef):
            with suppress(Exception):
                exec(self._compile(step, module, defers_annotations=True), vars(module))
                return True
        return False

    def _compile(self, step: LoadStep, module: ModuleType, defers_annotations: bool = False) -> CodeType:
        flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        if defers_annotations or vars(module).get("annotations") is __future__.annotations:
            flags |= __future__.annotations.compiler_flag
        # Only a file's first statement can be its docstring.
        body = [step.statement]
        if step.position and isinstance(step.statement, ast.Expr):
            body.insert(0, ast.copy_location(ast.Pass(), step.statement))
        code: CodeType = compile(
            ast.Module(body, []), self._filenames[step.path], "exec", flags, dont_inherit=True
        )
        self._compiled[step] = code
        return code

    def _import_the_rest(self) -> None:
        """Loads the student's modules that only functions import, while a bad line can still be skipped."""
        if len(self.modules.by_path) == len(self._program.sources):
            return
        for step in self.record.steps:  # The list grows by the steps of each module loaded.
            if isinstance(step.statement, Definition):
                for name in imports_in(step.statement, package_of(step.path)):
                    if (path := self.modules.path_of(name)) and path not in self.modules.by_path:
                        with suppress(ImportError):  # The function that imports it will say why.
                            import_module(name)
