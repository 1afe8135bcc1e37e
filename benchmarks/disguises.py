"""The ways in which the benchmark of `similar` disguises a copy. Each changes a syntax tree in place."""

import ast
import random
from collections.abc import Iterator

DEAD_CODE = [
    "{0} = {1}",
    "{0} = [{1}, {2}]",
    "{0} = len(str({1})) * {2}",
    "if {1} > 100:\n    print('{0}')",
    "for {0} in range(0):\n    pass",
    "{0} = {{}}\n{0}[{1}] = None",
]
MIRRORED = {ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.LtE: ast.GtE, ast.GtE: ast.LtE, ast.Eq: ast.Eq}


def rename(tree: ast.Module, rng: random.Random) -> None:
    nodes = list(ast.walk(tree))
    names = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    names |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    new = {name: _fresh(rng) for name in sorted(names)}
    for node in nodes:
        if isinstance(node, ast.Name):
            node.id = new.get(node.id, node.id)
        elif isinstance(node, ast.arg):
            node.arg = new[node.arg]


def reorder(tree: ast.Module, rng: random.Random) -> None:
    """Shuffles the functions, and swaps neighbouring assignments that share no variable."""
    rng.shuffle(tree.body)
    for block in _blocks(tree):
        for at in range(len(block) - 1):
            pair = block[at : at + 2]
            names = [{node.id for node in ast.walk(each) if isinstance(node, ast.Name)} for each in pair]
            if any(isinstance(each, ast.Assign | ast.AugAssign) for each in pair) and not names[0] & names[1]:
                block[at : at + 2] = reversed(pair)


def add_dead_code(tree: ast.Module, rng: random.Random) -> None:
    """About one useless statement for every two real ones."""
    for block in _blocks(tree):
        for at in reversed(range(len(block))):
            if rng.random() < 0.5:
                text = rng.choice(DEAD_CODE).format(_fresh(rng), rng.randrange(99), rng.randrange(99))
                block[at:at] = ast.parse(text).body


def rewrite_loops(tree: ast.Module, rng: random.Random) -> None:
    """Rewrites each loop, condition and `+=` in another form."""
    _Rewriter(rng).visit(tree)
    ast.fix_missing_locations(tree)


class _Rewriter(ast.NodeTransformer):
    def __init__(self, rng: random.Random) -> None:
        self._rng = rng

    def visit_For(self, node: ast.For) -> list[ast.stmt]:
        self.generic_visit(node)
        item, values = ast.unparse(node.target), ast.unparse(node.iter)
        at, kept = _fresh(self._rng), _fresh(self._rng)
        forms = [
            f"{at} = 0\nwhile {at} < len({values}):\n    {item} = ({values})[{at}]\n    {at} += 1",
            f"{kept} = list({values})\n{at} = 0\nwhile {at} < len({kept}):\n"
            f"    {item} = {kept}[{at}]\n    {at} += 1",
            f"for {at} in range(len({values})):\n    {item} = ({values})[{at}]",
        ]
        if values.startswith("range(") and len(bounds := node.iter.args) < 3:
            start, stop = ["0", *map(ast.unparse, bounds)][-2:]
            forms = [forms[1], f"{item} = {start}\nwhile {item} < {stop}:\n    {item} += 1"]
        statements = ast.parse(self._rng.choice(forms)).body
        end = -1 if isinstance(statements[-1], ast.While) else 1
        statements[-1].body[end:end] = node.body
        return statements

    def visit_While(self, node: ast.While) -> ast.While:
        self.generic_visit(node)
        leave = ast.If(ast.UnaryOp(ast.Not(), node.test), [ast.Break()], [])
        return ast.While(ast.Constant(True), [leave, *node.body], [])

    def visit_If(self, node: ast.If) -> ast.If:
        self.generic_visit(node)
        return ast.If(ast.UnaryOp(ast.Not(), node.test), node.orelse, node.body) if node.orelse else node

    def visit_Compare(self, node: ast.Compare) -> ast.Compare:
        mirrored = len(node.ops) == 1 and MIRRORED.get(type(node.ops[0]))
        return ast.Compare(node.comparators[0], [mirrored()], [node.left]) if mirrored else node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.Assign:
        return ast.Assign([node.target], ast.BinOp(node.target, node.op, node.value))


def _blocks(tree: ast.Module) -> Iterator[list[ast.stmt]]:
    for node in list(ast.walk(tree))[1:]:
        if isinstance(node, ast.stmt):
            yield from filter(None, (getattr(node, "body", None), getattr(node, "orelse", None)))


def _fresh(rng: random.Random) -> str:
    return "v" + "".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=4))
