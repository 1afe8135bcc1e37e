"""Runs one of Otter's tests on a notebook's variables: in the sandbox, or in a student's own kernel."""

import ast
import builtins
import inspect
import linecache
import sys
import traceback
from collections.abc import Collection
from contextlib import suppress
from typing import Any

TEST_FILE = "<test>"
BUILTINS = "the builtins"  # With its space, no variable can have this name.


class RealBuiltins(ast.NodeTransformer):
    """Makes a test mean Python's own `sum` or `list`, whatever the student has given those names to."""

    def __init__(self, names: Collection[str]) -> None:
        self._names = self._free = set(names)
        setattr(builtins, BUILTINS, builtins)

    def visit_Module(self, test: ast.Module) -> ast.AST:
        # A name that the test binds itself is left as it is.
        self._free = self._names - {
            getattr(node, field, None)
            for node in ast.walk(test)
            if not isinstance(node, ast.keyword) and not isinstance(getattr(node, "ctx", None), ast.Load)
            for field in ("id", "arg", "name", "asname")
        }
        return ast.fix_missing_locations(self.generic_visit(test)) if self._free else test

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id not in self._free:
            return node
        return ast.copy_location(ast.Attribute(ast.Name(BUILTINS, ast.Load()), node.id, ast.Load()), node)


def run_test(form: str, code: str, names: dict[str, Any], real: RealBuiltins) -> None:
    """A doctest prints the value of each expression. A function gets the variables that it names."""
    linecache.cache[TEST_FILE] = (len(code), None, code.splitlines(keepends=True), TEST_FILE)
    if form == "doctest":
        hook, sys.displayhook = sys.displayhook, sys.__displayhook__
        try:
            test = ast.Interactive(real.visit(ast.parse(code)).body)
            exec(compile(test, TEST_FILE, "single"), dict(names))
        finally:
            sys.displayhook = hook
    else:
        exec(compile(code, TEST_FILE, "exec"), scope := dict[str, Any]())
        for function in filter(callable, list(scope.values())):
            wanted = inspect.signature(function).parameters
            function(**{name: names if name == "env" else names.get(name) for name in wanted})


def describe(error: BaseException) -> str:
    """The exception, then the line of the cell or test, then the line in the notebook that raised it."""
    frames = [
        (frame.f_code.co_name, linecache.getline(frame.f_code.co_filename, line).strip())
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename.startswith((TEST_FILE, "<ipython-input"))
    ]
    lines = [f"at: {text}" for _, text in frames[:1]]
    lines += [f"in {name}: {text}" for name, text in frames[1:][-1:]]
    if isinstance(error, SyntaxError):
        return f"{type(error).__name__}: {error.msg}\nat: {(error.text or '').strip()}"
    with suppress(Exception):
        return "\n".join([f"{type(error).__name__}: {error}".removesuffix(": ")[:2000], *lines])
    return type(error).__name__
