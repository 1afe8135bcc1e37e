"""Tells a student what works at home and will not in marking, also where no practice check leads."""

import ast
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from gradelab.course.imports import module_parts
from gradelab.course.marking import Marking, declared_packages, describe_marking, looks_newer, read_marking
from gradelab.course.source import place
from gradelab.course.statements import Definition, parse
from gradelab.course.submission import Submission
from gradelab.sandbox.loading.refusals import ADVICE


class Obstacle(NamedTuple):
    where: str
    text: str
    reason: str  # With what to do instead.
    cause: str  # The package, as a report's `missing_packages` would name it, or "syntax".


def find_obstacles(root: Path, exercise: str, submission: Submission) -> list[Obstacle]:
    """Only a handout knows what marking has. Loading reports the imports at the top of a file."""
    if not (marking := read_marking(root)):
        return []
    known = marking.modules.union(["exercises"], submission.answers, *map(module_parts, submission.files))
    too_new = "Marking has Python {}.{}, which cannot read it. Write it more plainly.".format(*marking.python)
    found = []
    for path, source in submission.readable_sources(exercise).items():
        missing = {line: package for line, package in _late_imports(source) if package not in known}
        for line, text in enumerate(source.split("\n"), 1):
            if package := missing.get(line):
                found.append(
                    Obstacle(place(path, source, line), text.strip(), lacks_package(root, package), package)
                )
            elif sys.version_info[:2] > marking.python and looks_newer(text, marking.python):
                found.append(Obstacle(place(path, source, line), text.strip(), too_new, "syntax"))
    return found


def _late_imports(source: str) -> Iterator[tuple[int, str]]:
    """The line and the package of each import in a function, but for those that a `try` may catch."""
    nodes: list[ast.AST] = [statement for statement in parse(source) if isinstance(statement, Definition)]
    for node in nodes:  # The list grows.
        if isinstance(node, ast.Import):
            yield from ((node.lineno, alias.name.partition(".")[0]) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.lineno, node.module.partition(".")[0]
        elif not isinstance(node, ast.Try | ast.expr):
            nodes += ast.iter_child_nodes(node)


@cache
def marking_at(root: Path) -> Marking:
    """Outside a handout, marking is taken to have what the course declares."""
    return read_marking(root) or describe_marking(declared_packages(root))


def lacks_package(root: Path, package: str) -> str:
    marking = marking_at(root)
    if package == "IPython":
        return "Notebook commands need IPython, which is not installed here. Run: pip install ipython"
    if package in marking.modules:
        return f"{package} is not installed here, though marking has it. Run: python grade.py setup"
    return (
        f"Marking has no {package}. Write this with {', '.join(marking.packages)} or the standard library. "
        "If it is a module of your own, put it in the exercises folder."
    )


def refusal(operation: str) -> str:
    return f"Marking does not let an answer {operation}. {ADVICE.get(operation, '')}".strip()
