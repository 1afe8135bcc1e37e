"""Small automatic faults in a solution, which good graders notice."""

import ast
from collections import Counter
from collections.abc import Iterator
from copy import copy
from typing import Any, NamedTuple

SWAPS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div,),
    ast.Div: (ast.Mult, ast.FloorDiv),
    ast.FloorDiv: (ast.Div,),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
}


class Mutant(NamedTuple):
    name: str
    line: int
    source: str


def mutants(source: str) -> Iterator[Mutant]:
    """Each is named by its function and its change, so that an excuse survives edits elsewhere."""
    tree = ast.parse(source)
    seen: Counter[str] = Counter()
    for statement in tree.body:
        scope = getattr(statement, "name", "module")
        for parent, holder, slot, node in list(_places(statement)):
            shown = parent if isinstance(node, ast.Constant) and _is_one_line(parent) else node
            before = ast.unparse(shown)
            for replacement in _replacements(node):
                holder[slot] = replacement
                name = f"{scope}: {before} -> {ast.unparse(replacement if shown is node else shown)}"
                mutated = ast.unparse(tree)
                holder[slot] = node
                seen[name] += 1
                yield Mutant(name + (f" #{seen[name]}" if seen[name] > 1 else ""), node.lineno, mutated)


def _is_one_line(node: ast.AST) -> bool:
    return not hasattr(node, "body") or isinstance(node, ast.expr)


def _places(parent: ast.AST) -> Iterator[tuple[ast.AST, Any, Any, Any]]:
    """Every node below `parent`, with its own parent and the container and key that hold it."""
    for name, value in ast.iter_fields(parent):
        if name in ("annotation", "returns") or isinstance(parent, ast.Raise | ast.Assert):
            continue
        holder: Any
        holder, slots = (value, range(len(value))) if isinstance(value, list) else (vars(parent), [name])
        for slot in slots:
            if isinstance(node := holder[slot], ast.AST):
                if isinstance(node, ast.expr | ast.AugAssign):
                    yield parent, holder, slot, node
                yield from _places(node)


def _replacements(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, ast.BinOp | ast.BoolOp | ast.AugAssign):
        for operator in SWAPS.get(type(node.op), ()):
            yield _with(node, op=operator())
    elif isinstance(node, ast.Compare):
        for index, old in enumerate(node.ops):
            for operator in SWAPS[type(old)]:
                yield _with(node, ops=[*node.ops[:index], operator(), *node.ops[index + 1 :]])
    elif isinstance(node, ast.UnaryOp):
        yield node.operand
    elif isinstance(node, ast.Constant) and isinstance(node.value, bool):
        yield _with(node, value=not node.value)
    elif isinstance(node, ast.Constant) and isinstance(node.value, int | float):
        yield _with(node, value=node.value * 1.5 if 0 < node.value < 1 else node.value + 1)
    elif isinstance(node, ast.Call):
        name = getattr(node.func, "attr", getattr(node.func, "id", ""))
        if name in ("copy", "deepcopy") and node.args:
            yield node.args[0]
        elif name in ("copy", "astype") and isinstance(node.func, ast.Attribute):
            yield node.func.value


def _with(node: ast.AST, **fields: object) -> ast.AST:
    changed = copy(node)
    vars(changed).update(fields)
    return changed
