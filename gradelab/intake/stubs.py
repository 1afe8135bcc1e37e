"""What an exercise's stub defines, and whether a student has begun on it. Nothing is run."""

import ast
import re
from functools import cached_property, lru_cache

from gradelab.course.source import is_code, is_notebook, python_text
from gradelab.course.statements import Definition, Skipped, bound_names, is_empty, parse
from gradelab.course.submission import Files
from gradelab.support.errors import InputError

DEFINITION = re.compile(r"^(?:async +)?(?:def|class) +(\w+)", re.MULTILINE)
ASSIGNMENT = re.compile(r"^(\w+) *(?::[^=\n]*)?=", re.MULTILINE)
# Rich text, Word documents, PDFs and web pages that were only renamed.
_DOCUMENTS = (b"{\\rtf", b"PK\x03\x04", b"%PDF", b"\xd0\xcf\x11\xe0", b"<!DOCTYPE", b"<!doctype", b"<html")
_IMPORTS = (ast.Import, ast.ImportFrom)


def read_code(files: Files) -> tuple[dict[str, str], dict[str, str]]:
    """The Python text of each module and notebook that can be read, and why each other one cannot."""
    sources, faults = {}, {}
    for path in filter(is_code, files):
        try:
            if files[path].startswith(_DOCUMENTS):
                raise InputError(f"{path} is a document that was renamed, not Python.")
            sources[path] = python_text(path, files[path])
        except InputError as error:
            faults[path] = str(error)
    return sources, faults


class Stub:
    def __init__(self, files: Files, is_original: bool) -> None:
        """Files that are not original, such as the solution, say only which names an answer defines."""
        sources, _ = read_code(files)
        self.sources = list(sources.values()) if is_original else []
        self._text = "\n".join(sources.values())
        functions = {name for name in DEFINITION.findall(self._text) if is_original or name[0] != "_"}
        self.names: set[str] = functions or set(ASSIGNMENT.findall(self._text))
        self.pattern = DEFINITION if functions else ASSIGNMENT  # What finds those names in an answer.
        # In a notebook or a script, the work need not define anything that the stub does.
        self._is_free_form = not functions or (is_original and any(map(is_notebook, sources)))
        self.work_in = lru_cache(1024)(self._work_in)

    @cached_property
    def to_write(self) -> set[str]:
        """The functions and classes that are left empty. None are in an exercise to mend or extend."""
        return {name for each in self._statements if is_empty(each) for name in bound_names(each)}

    @property
    def due(self) -> set[str]:
        """The names that a whole answer has worked on."""
        return self.to_write or self.names

    @cached_property
    def _statements(self) -> list[ast.stmt]:
        return [each for each in parse(self._text) if not isinstance(each, _IMPORTS)]

    @cached_property
    def _given(self) -> tuple[set[str], set[str]]:
        """The names that the stub binds, and the statements that it hands out."""
        names = {name for each in self._statements for name in bound_names(each)}
        return names, set(map(_bare, self._statements)) if self.sources else set()

    def _work_in(self, source: str) -> int:
        """How many statements of `source` do a part of the exercise. Comments and layout are no work."""
        if source in self.sources:
            return 0
        names, given = self._given
        return sum(
            not is_empty(each) and _bare(each) not in given
            for each in parse(source)
            if names & _defined_by(each) or (self._is_free_form and not isinstance(each, _IMPORTS))
        )


def _defined_by(statement: ast.stmt) -> set[str]:
    """Also what is defined in a cell that only IPython can read, such as one that begins `%%writefile`."""
    text = statement.text if isinstance(statement, Skipped) else ""
    return bound_names(statement).union(DEFINITION.findall(text))


def _bare(statement: ast.stmt) -> str:
    """A statement without its comments, docstring or layout."""
    if isinstance(statement, Skipped):
        return statement.text.strip()
    if isinstance(statement, Definition) and ast.get_docstring(statement, clean=False) is not None:
        statement.body = statement.body[1:]
    try:
        return ast.dump(statement)
    except (RecursionError, ValueError):  # Nested too deeply, or a number with too many digits.
        return ""
