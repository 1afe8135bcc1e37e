"""Runs one of Otter's tests on a notebook's variables: in the sandbox, or in a student's own kernel."""

import ast
import inspect
import linecache
import sys
import traceback
from contextlib import suppress
from typing import Any

TEST_FILE = "<test>"


def run_test(form: str, code: str, names: dict[str, Any]) -> None:
    """A doctest prints the value of each expression. A function gets the variables that it names."""
    linecache.cache[TEST_FILE] = (len(code), None, code.splitlines(keepends=True), TEST_FILE)
    if form == "doctest":
        hook, sys.displayhook = sys.displayhook, sys.__displayhook__
        try:
            exec(compile(ast.Interactive(ast.parse(code).body), TEST_FILE, "single"), dict(names))
        finally:
            sys.displayhook = hook
    else:
        exec(compile(code, TEST_FILE, "exec"), scope := dict[str, Any]())
        for test in [value for value in scope.values() if callable(value)]:
            wanted = inspect.signature(test).parameters
            test(**{name: names if name == "env" else names.get(name) for name in wanted})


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
