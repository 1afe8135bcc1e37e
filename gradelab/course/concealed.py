"""Takes the tests that are marked hidden out of a file that also holds visible ones."""

import ast
import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import takewhile

from gradelab.course.statements import bound_names

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def without_tests(source: str, names: Collection[str]) -> str:
    """`source` with blank lines in place of the named definitions, their decorators and their comments.

    A name is like "test_x" or "TestY.test_x". One that `source` does not define, as with an inherited test,
    changes nothing. Raises SyntaxError.
    """
    lines = re.split(r"\r\n?|\n", source)
    kept = list(lines)
    for block, prefix in _blocks(ast.parse(source), ""):
        named = [node for node in block if isinstance(node, DEFINITIONS) and prefix + node.name in names]
        for node in named:
            for index in _extent(node, block, lines):
                kept[index] = ""
        # A class or an `if` cannot be empty. Inside a class that was itself named, nothing is left to fill.
        if named == block and named[0].col_offset and not _is_within(prefix, names):
            kept[named[0].lineno - 1] = lines[named[0].lineno - 1][: named[0].col_offset] + "pass"
    return "\n".join(kept)


def left_behind(source: str, rest: str) -> list[str]:
    """The variables, attributes and helpers that `rest` defines and that the tests taken out of it use."""
    nodes = list(ast.walk(ast.parse(rest)))
    blocks = (node.body for node in nodes if isinstance(node, ast.Module | ast.ClassDef))
    defined = {name for block in blocks for statement in block for name in bound_names(statement)}
    defined |= {
        node.attr for node in nodes if isinstance(node, ast.Attribute) and type(node.ctx) is ast.Store
    }
    defined -= {name for node in nodes if isinstance(node, ast.alias) for name in bound_names(node)}
    return sorted(defined.intersection(Counter(_names_used(source)) - Counter(_names_used(rest))))


def _names_used(source: str) -> Iterator[str]:
    """A fixture is asked for by a parameter, or by a string."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Name(name) | ast.Attribute(attr=name) | ast.arg(name) | ast.Constant(str(name)):
                yield name


def _is_within(prefix: str, names: Collection[str]) -> bool:
    return any(prefix.startswith(f"{name}.") for name in names)


def _blocks(node: ast.AST, prefix: str) -> Iterator[tuple[list[ast.stmt], str]]:
    """Each run of statements outside functions, with the names of the classes around it."""
    if isinstance(node, ast.ClassDef):
        prefix += f"{node.name}."
    for _, value in ast.iter_fields(node):
        if isinstance(value, list) and value and isinstance(value[0], ast.stmt):
            yield value, prefix
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.expr):
            yield from _blocks(child, prefix)


def _extent(
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef, block: list[ast.stmt], lines: list[str]
) -> range:
    """The indexes of its lines, with the comments right above it and those that trail its body."""
    start, end = node.lineno - 1, node.end_lineno or node.lineno
    if node.decorator_list:
        start = node.decorator_list[0].lineno - 1
        while not lines[start].lstrip().startswith("@"):  # A decorator in brackets may start a line later.
            start -= 1
    # The last line of a string above may look like a comment.
    previous_end = max((each.end_lineno or 0 for each in block[: block.index(node)]), default=0)
    above = takewhile(lambda line: line.lstrip().startswith("#"), reversed(lines[previous_end:start]))
    trailing = re.compile(rf"\s{{{node.col_offset + 1},}}#|\s*$")
    below = takewhile(trailing.match, lines[end:])
    return range(start - len(list(above)), end + len(list(below)))
