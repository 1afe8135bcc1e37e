"""A kernel keeps the definition that ran last, and marking the one that is lowest. This says so."""

import ast
from collections.abc import Container, Iterator

from gradelab.course.source import place
from gradelab.course.statements import Definition, bound_names, parse


def redefinitions(path: str, source: str, skipped: Container[str]) -> Iterator[str]:
    """For each function, or value that a function reads, that two cells define differently.

    `skipped` has the places of the statements that were not run.
    """
    statements = [each for each in parse(source) if isinstance(each, Definition | ast.Assign)]
    wanted = set()
    for function in (each for each in statements if isinstance(each, Definition)):
        nodes = list(ast.walk(function))
        local = {each.arg for each in nodes if isinstance(each, ast.arg)}
        local |= {each.id for each in nodes if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
        wanted |= {function.name} | {each.id for each in nodes if isinstance(each, ast.Name)} - local
    for name in sorted(wanted):
        versions = {
            place(path, source, each.lineno).rpartition(",")[0]: ast.dump(each)
            for each in statements
            if name in bound_names(each) and place(path, source, each.lineno) not in skipped
        }
        cells = [cell for cell, code in versions.items() if "NotImplementedError" not in code]
        if len({versions[cell] for cell in cells}) > 1:
            yield (
                f"{name} is defined in {cells[-2]} and again in {cells[-1]}. The lower cell counts, "
                "whichever you ran last. Delete the one that you do not want."
            )
