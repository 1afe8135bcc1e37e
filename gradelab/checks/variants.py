"""Reads solutions/variants/<id>.py into complete answers, without running any of them."""

import ast
from collections.abc import Collection, Iterator
from dataclasses import astuple, dataclass, field
from itertools import combinations
from pathlib import Path
from typing import Any

from gradelab import common
from gradelab.common import Mistake
from gradelab.support.errors import InputError
from gradelab.support.text import decode


@dataclass
class Variant:
    label: str
    is_right: bool
    mistake: str | None = None  # The name that the checks must give it.
    also: tuple[str, ...] = ()
    old: str = ""
    new: str = ""
    recognizes: Mistake | None = None  # What an answer is told if it gives this variant's results.
    source: str = ""

    def __call__(self, definition: Any) -> Any:
        """So that a variants file is also valid Python."""
        return definition


@dataclass
class Excuse:
    mutant: str
    reason: str

    def covers(self, name: str) -> bool:
        return name == self.mutant or (self.mutant.endswith("*") and name.startswith(self.mutant[:-1]))


def right(label: str, old: str = "", new: str = "") -> Variant:
    """Another right answer, which must get full marks."""
    return Variant(label, True, old=old, new=new)


def wrong(
    mistake: Mistake | str | None, label: str, old: str = "", new: str = "", *, also: tuple[str, ...] = ()
) -> Variant:
    """A wrong answer, which must lose points and be named as `mistake`.

    Given a `Mistake` rather than a name, it also recognizes that mistake in students' answers.
    """
    if isinstance(mistake, Mistake):
        return Variant(label, False, mistake.name, tuple(also), old, new, recognizes=mistake)
    return Variant(label, False, mistake, tuple(also), old, new)


def equivalent(mutant: str, reason: str) -> Excuse:
    """A mutant of the solution that is still a right answer. A final * stands for any ending."""
    return Excuse(mutant, reason)


DECLARATIONS = {"right": right, "wrong": wrong, "equivalent": equivalent}


@dataclass
class Variants:
    solution: str
    variants: list[Variant] = field(default_factory=list)
    excuses: list[Excuse] = field(default_factory=list)

    def pairs(self, untouched: Collection[str]) -> Iterator[tuple[Mistake, Mistake, str]]:
        """The solution with two known mistakes at once, for any two edits outside the functions named."""
        kept = (each for each in ast.parse(self.solution).body if getattr(each, "name", "") in untouched)
        texts = [ast.get_source_segment(self.solution, each) or "" for each in kept]
        edits = [
            (each.recognizes, each)
            for each in self.variants
            if each.recognizes and each.old and not any(each.old.strip() in text for text in texts)
        ]
        for (one, first), (other, second) in combinations(sorted(edits, key=lambda it: astuple(it[0])), 2):
            # An edit may rewrite the text that the other looks for, so both orders are tried.
            for edited, edit in (first, second), (second, first):
                if one != other and edited.source.count(edit.old) == 1:
                    yield one, other, edited.source.replace(edit.old, edit.new)
                    break


def read_variants(root: Path, exercise: str) -> Variants:
    solution, name = f"solutions/{exercise}.py", f"solutions/variants/{exercise}.py"
    texts = (
        decode((root / each).read_bytes(), each) if (root / each).is_file() else ""
        for each in (name, solution)
    )
    text, source = (each.replace("\r\n", "\n") for each in texts)
    return parse(text, name, source)


def parse(text: str, filename: str, solution: str) -> Variants:
    try:
        statements = ast.parse(text, filename).body
    except SyntaxError as error:
        raise InputError(f"{filename}, line {error.lineno}: {error.msg}") from error
    found, shared, bodies = Variants(solution), [], []
    names: dict[str, Any] = {**DECLARATIONS, "Mistake": Mistake, "common": common}
    for statement in statements:
        try:
            if _defines_mistakes(statement):
                exec(compile(ast.Module([statement], []), filename, "exec"), names)
                continue
            declared, body = _declared(statement, names)
        except Exception as error:
            raise InputError(
                f"{filename}, line {statement.lineno}: {type(error).__name__}: {error}"
            ) from error
        if isinstance(declared, Excuse):
            found.excuses.append(declared)
        elif declared:
            if not body and solution.count(declared.old) != 1:
                raise InputError(
                    f"{filename}, line {statement.lineno}: `old` must occur once in the solution, "
                    f"and it occurs {solution.count(declared.old)} times."
                )
            found.variants.append(declared)
            bodies.append(body)
        else:
            shared.append(ast.unparse(statement))
    for variant, body in zip(found.variants, bodies, strict=True):
        edited = solution.replace(variant.old, variant.new) if variant.old else solution
        variant.source = "\n".join([edited, *shared, *map(ast.unparse, body)])
    return found


def _defines_mistakes(statement: ast.stmt) -> bool:
    """Whether a statement is for the declarations to use, and so is no part of any variant."""
    if isinstance(statement, ast.ImportFrom):
        return (statement.module or "").partition(".")[0] in ("gradelab", "graders")
    return isinstance(statement, ast.Assign) and _called(statement.value) == "Mistake"


def _declared(statement: ast.stmt, names: dict[str, Any]) -> tuple[Variant | Excuse | None, list[ast.stmt]]:
    """What a statement declares, if anything, and the definitions that come with it."""
    if isinstance(statement, ast.Expr):
        return _evaluate(statement.value, names), []
    if isinstance(statement, ast.FunctionDef | ast.ClassDef) and statement.decorator_list:
        declared = _evaluate(statement.decorator_list[0], names)
        if declared:
            del statement.decorator_list[0]
            is_container = isinstance(statement, ast.ClassDef) and statement.name.startswith("_")
            return declared, statement.body if is_container else [statement]
    return None, []


def _evaluate(node: ast.expr, names: dict[str, Any]) -> Any:
    return eval(compile(ast.Expression(node), "", "eval"), names) if _called(node) in DECLARATIONS else None


def _called(node: ast.expr) -> str:
    return node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else ""
