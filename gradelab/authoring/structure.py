"""The part of an audit that needs no grading: files, signatures and fixtures."""

import ast
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gradelab.course.layout import Course
from gradelab.support.text import decode

if TYPE_CHECKING:
    from gradelab.engine.grader import Grader


def is_existing_suite(course: Course, exercise: str) -> bool:
    """Whether its tests were written without gradelab's fixtures, and so cannot be held to its rules."""
    sources = (path.read_bytes() for path in course.graders(exercise))
    return not any(re.search(rb"\bgradelab\b|def \w+\([^)]*\b(student|exercise)\b", each) for each in sources)


def file_problems(course: Course, exercise: str) -> Iterator[str]:
    if exercise in course.masters:  # Its stub and its solution are made from one file.
        return
    signatures = []
    for path in (course.stub(exercise), course.solution(exercise)):
        name = path.relative_to(course.root).as_posix()
        try:
            signatures.append(dict(_signatures(ast.parse(decode(path.read_bytes(), name)))))
        except FileNotFoundError:
            yield f"There is no {name}. Write it."
        except SyntaxError as error:
            yield f"{name}, line {error.lineno}: {error.msg}."
    if len(signatures) == 2 and not is_existing_suite(course, exercise):
        stub, solution = signatures
        for name, arguments in stub.items():
            if name not in solution:
                yield f"The stub defines {name} and the solution does not. Add it to the solution."
            elif solution[name] != arguments:
                both = f"The stub has {name}({arguments}), the solution {name}({solution[name]})."
                yield f"{both} Make them agree."


def check_problems(grader: "Grader") -> list[tuple[str, str]]:
    """Problems with the collected checks, each with its exercise."""
    problems = []
    for check in grader.checks:
        if check.item and not check.hidden and "solution" in check.item.fixturenames:
            advice = "uses the solution, which a handout lacks. Move it to graders/hidden."
            problems.append((check.exercise, f"{check.id} {advice}"))
    return problems


def _signatures(scope: ast.Module | ast.ClassDef, prefix: str = "") -> Iterator[tuple[str, str]]:
    for node in scope.body:
        if isinstance(node, ast.ClassDef):
            yield from _signatures(node, f"{prefix}{node.name}.")
        elif isinstance(node, ast.FunctionDef):
            for argument in ast.walk(node.args):
                if isinstance(argument, ast.arg):
                    argument.annotation = None
            yield prefix + node.name, ast.unparse(node.args)
