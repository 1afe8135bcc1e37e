"""What a submitted file defines, and which of that is the student's work. Nothing is run."""

import ast
import re
from collections.abc import Collection
from functools import cached_property

from gradelab.course.source import source_of
from gradelab.course.statements import Definition, Skipped, bound_names, parse, used_names
from gradelab.support.errors import InputError

_DEFINITION = (re.compile(r"def\s+(\w+)"), re.compile(r"class\s+(\w+)"))
# Rich text, Word documents and PDFs that were only renamed.
_DOCUMENTS = (b"{\\rtf", b"PK\x03\x04", b"%PDF", b"\xd0\xcf\x11\xe0", b"<!DOCTYPE", b"<!doctype", b"<html")
_IMPORTS = (ast.Import, ast.ImportFrom)


class Code:
    """A module or a notebook. It is parsed only on demand, since most submissions leave nothing to decide."""

    def __init__(self, path: str, data: bytes) -> None:
        self.source = self.fault = ""
        if data.startswith(_DOCUMENTS):
            self.fault = f"{path} is a document that was renamed, not Python."
        else:
            try:
                self.source = source_of(path, data)
            except InputError as error:
                self.fault = str(error)
        # A quick superset of the functions and classes that the file defines.
        self.likely_names = {name for pattern in _DEFINITION for name in pattern.findall(self.source)}
        self._parts: dict[ast.stmt, tuple[str, set[str]]] = {}

    @cached_property
    def statements(self) -> list[ast.stmt]:
        return parse(self.source)

    @property
    def has_placeholder(self) -> bool:
        return any(map(_is_unfinished, self.definitions.values()))

    @cached_property
    def definitions(self) -> dict[str, ast.stmt]:
        """The last function or class of each name, also one with a syntax error."""
        return {name: each for each in self.statements if _is_definition(each) for name in bound_names(each)}

    @cached_property
    def bindings(self) -> dict[str, ast.stmt]:
        """The statement that gives each name its meaning. A line such as `loss = loss(X)` does not."""
        found: dict[str, ast.stmt] = {}
        for statement in self.statements:
            is_scratch = not _is_definition(statement) and not isinstance(statement, _IMPORTS)
            for name in bound_names(statement):
                if not (
                    is_scratch
                    and name in found
                    and name in self.definitions
                    and name in used_names(statement)
                ):
                    found[name] = statement
        return found

    def parameters(self, name: str) -> tuple[str, ...] | None:
        function = self.definitions.get(name)
        if not isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef):
            return None
        args = function.args
        return tuple(each.arg.casefold() for each in (*args.posonlyargs, *args.args, *args.kwonlyargs))

    def meaning(self, statement: ast.stmt) -> frozenset[str]:
        """A statement and all that it uses, without comments, docstrings or layout."""
        reached, seen = [statement], {statement}
        for each in reached:  # The list grows by each statement found.
            if each not in self._parts:
                self._parts[each] = self._comparable(each), used_names(each)
            used = {self.bindings[name] for name in self._parts[each][1] if name in self.bindings}
            reached += used - seen
            seen |= used
        return frozenset(self._parts[each][0] for each in reached)

    def _comparable(self, statement: ast.stmt) -> str:
        if not isinstance(statement, Skipped):
            if isinstance(statement, Definition) and ast.get_docstring(statement, clean=False) is not None:
                statement.body = statement.body[1:]
            try:
                return ast.dump(statement)
            except (RecursionError, ValueError):  # Nested too deeply, or a number with too many digits.
                pass
        return "\n".join(self.source.split("\n")[statement.lineno - 1 : statement.end_lineno])


class Stub:
    """An exercise as it was handed out."""

    def __init__(self, exercise: str, code: Code) -> None:
        self.exercise, self.code = exercise, code
        self.functions = set(code.definitions)
        self.to_write = {
            name for name, each in code.definitions.items() if _is_unfinished(each)
        } or self.functions
        self._given = {name: each for name, each in code.bindings.items() if not isinstance(each, _IMPORTS)}

    def worked_on(self, code: Code, modules: Collection[str]) -> dict[str, ast.stmt]:
        """The statements in which `code` does a part of this exercise, by name. The stub itself has none.

        `modules` are the names of the submission's modules, from which an answer may import its functions.
        """
        if code.source == self.code.source:
            return {}
        if not self._given:  # Nothing says what an answer defines, so every statement counts.
            return {str(number): statement for number, statement in enumerate(code.statements)}
        found = {name: code.bindings.get(name) or code.bindings.get("*") for name in self._given}
        return {
            name: each
            for name, each in found.items()
            if each and not self._is_foreign(each, modules) and self._is_work(name, code, each)
        }

    def _is_work(self, name: str, code: Code, statement: ast.stmt) -> bool:
        if _is_unfinished(statement):
            return False
        given = self._given[name]
        # A stub may hand out working code, or code with a bug to mend.
        return _is_unfinished(given) or (
            _without_imports(code.meaning(statement)) != _without_imports(self.code.meaning(given))
        )

    def _is_foreign(self, statement: ast.stmt, modules: Collection[str]) -> bool:
        """Whether it imports from another copy of this answer, or everything from a library."""
        if not isinstance(statement, ast.ImportFrom):
            return False
        module = (statement.module or "").rpartition(".")[2]
        return module == self.exercise or (statement.names[0].name == "*" and module not in modules)


def _is_definition(statement: ast.stmt) -> bool:
    return isinstance(statement, Definition) or (isinstance(statement, Skipped) and statement.is_definition)


def _is_unfinished(statement: ast.stmt) -> bool:
    """Whether it is a function whose body is a placeholder, or a class of such functions."""
    match statement:
        case ast.FunctionDef(body=body) | ast.AsyncFunctionDef(body=body) | ast.ClassDef(body=body):
            return all(map(_is_unfinished, body))
        case ast.Raise(ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError"))):
            return True
        case ast.Pass() | ast.Expr(ast.Constant()):
            return True
    return False


def _without_imports(meaning: frozenset[str]) -> set[str]:
    return {part for part in meaning if not part.startswith("Import")}
