"""Describes code by small traits, most of which survive renaming, reordering and rewritten loops.

A trait is the hash of an expression, a statement, or two related statements. Forms that mean the same get the
same hash: `x += 1` and `x = x + 1`, `a > b` and `not a <= b`, a `for` and the `while` that counts like it.
"""

import ast
from bisect import bisect
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable

from gradelab.course.notebook import CELL_MARK
from gradelab.course.statements import bound_names, parse

Lines = tuple[int, ...]
Traits = dict[int, Lines]
# An expression is hashed twice: with its variables blanked, and with each known by where it got its value.
Shape = tuple[int, int]
UNORDERED = {"Add", "Mult", "Eq", "Is", "BoolOp"}
OPPOSITES = {"NotEq": "Eq", "IsNot": "Is", "NotIn": "In", "GtE": "Lt", "LtE": "Gt"}
VARIABLE, ZERO, ONE = hash("variable"), ast.Constant(0), ast.Constant(1)


def traits_of(source: str) -> list[Traits]:
    """The traits of each part that could be copied alone: a function, a method, or a cell's other code."""
    statements = list(parse(source))
    top_names = {name for statement in statements for name in bound_names(statement)}
    cells = [number for number, line in enumerate(source.split("\n")) if CELL_MARK.match(line + "\n")]
    parts: dict[object, list[ast.stmt]] = defaultdict(list)
    for node in statements:  # The list grows by each class's members.
        if isinstance(node, ast.ClassDef):
            statements += node.body
        else:
            parts[node if isinstance(node, ast.FunctionDef) else bisect(cells, node.lineno)].append(node)
    return [PartReader(part, top_names).traits for part in parts.values()]


class PartReader:
    def __init__(self, statements: list[ast.stmt], top_names: Collection[str]) -> None:
        self.traits: Traits = {}
        names = [node for each in statements for node in ast.walk(each) if isinstance(node, ast.Name)]
        self._assignments = Counter(name.id for name in names if isinstance(name.ctx, ast.Store))
        self._used = {name.id for name in names if isinstance(name.ctx, ast.Load)}.union(top_names)
        self._top_names = top_names
        self._origins: dict[str, int] = {}  # By variable: what first gave it a value.
        self._lines: Lines = ()
        self._recent: deque[tuple[int, Lines]] = deque(maxlen=8)  # The last statements read.
        self._block(statements, 0, ())

    def _block(self, statements: Iterable[ast.stmt], owner: int, owner_lines: Lines) -> None:
        """`owner` is the shape of the loop or condition that holds the block."""
        for node in statements:
            last = node.lineno if hasattr(node, "body") else node.end_lineno or node.lineno
            self._lines = tuple(range(node.lineno, last + 1))
            if shape := self._statement(node):
                self.traits.setdefault(hash(("inside", owner, shape)), owner_lines + self._lines)
                for earlier, lines in self._recent:  # In either order, since they may have been swapped.
                    self.traits.setdefault(hash(frozenset((earlier, shape))), lines + self._lines)
                self._recent.append((shape, self._lines))
            header = (shape, self._lines) if shape else (owner, owner_lines)
            for field in ("body", "handlers", "orelse", "finalbody"):
                self._block(getattr(node, field, ()), *header)

    def _statement(self, node: ast.stmt) -> int:
        """Its shape, without the blocks in it. 0 if it says nothing about its author."""
        match node:
            case ast.FunctionDef(args=args):
                self._origins |= {each.arg: hash(("argument", at)) for at, each in enumerate(args.args)}
            case ast.Assign([ast.Name(name)]) if name not in self._used:
                pass
            case ast.Assign([target, *_], value) | ast.AnnAssign(target, _, ast.expr() as value):
                return self._assign(target, value)
            case ast.AugAssign(target, operator, value):
                return self._assign(target, ast.BinOp(target, operator, value))
            case ast.For(target, values):
                return self._loop(target, values)
            case ast.If(test) | ast.While(test):
                return self._join("test", test)[0]
            case ast.Expr(value) | ast.Return(ast.expr() as value) | ast.Raise(ast.expr() as value):
                is_docstring = isinstance(node, ast.Expr) and isinstance(value, ast.Constant)
                return 0 if is_docstring else self._join(type(node).__name__, value)[0]
            case ast.Break() | ast.Continue():
                return hash(type(node).__name__)
        return 0

    def _assign(self, target: ast.expr, value: ast.expr, is_counter: bool = False) -> int:
        blanked, traced = shape = self._shape(value)
        for position, name in enumerate(getattr(target, "elts", [target])):
            if isinstance(name, ast.Name):
                # A variable that only names an expression is read as that expression.
                is_alias = name is target and self._assignments[name.id] == 1 and not is_counter
                is_alias &= not isinstance(value, ast.Constant | ast.List)
                self._origins.setdefault(name.id, traced if is_alias else hash((position, blanked)))
        return self._joined("assign", [self._shape(target), shape])[0]

    def _loop(self, target: ast.expr, values: ast.expr) -> int:
        match values:
            case ast.Call(ast.Name("range"), [_, *_] as bounds):
                counter = target
                start, stop, step, *_ = [ZERO, *bounds, ONE] if len(bounds) == 1 else [*bounds, ONE]
            case _:
                counter = ast.Name("a counter")
                start, stop, step = ZERO, ast.Call(ast.Name("len"), [values], []), ONE
        self._assign(counter, start, is_counter=True)
        if counter is not target:
            self._assign(target, ast.Subscript(values, counter))
        self._assign(counter, ast.BinOp(counter, ast.Add(), step))
        return self._join("test", ast.Compare(counter, [ast.Lt()], [stop]))[0]

    def _shape(self, node: ast.AST) -> Shape:
        match node:
            case ast.Name(name) if name in self._origins or name in self._top_names:
                return VARIABLE, self._origins.get(name, VARIABLE)
            case ast.Name(text) | ast.Constant(text):
                return hash(text), hash(text)
            case ast.UnaryOp(ast.Not(), operand) | ast.Call(ast.Name("list"), [operand]):
                return self._shape(operand)
            case ast.Compare(left, [comparison], [right]):
                kind = OPPOSITES.get(type(comparison).__name__, type(comparison).__name__)
                return self._join("Lt", right, left) if kind == "Gt" else self._join(kind, left, right)
            case ast.BinOp(left, operator, right):
                return self._join(type(operator).__name__, left, right)
            case ast.Attribute(value, label) | ast.keyword(label, value):
                return self._join(f".{label}", value)
            case ast.Lambda(args):
                self._origins |= {each.arg: VARIABLE for each in args.args}
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                for clause in node.generators:
                    self._loop(clause.target, clause.iter)
        operands = [each for each in ast.iter_child_nodes(node) if each._fields]
        return self._join(type(node).__name__, *operands)

    def _join(self, kind: str, *operands: ast.AST) -> Shape:
        return self._joined(kind, [self._shape(operand) for operand in operands])

    def _joined(self, kind: str, shapes: list[Shape]) -> Shape:
        blanked, traced = [each[0] for each in shapes], [each[1] for each in shapes]
        if kind in UNORDERED:
            blanked, traced = sorted(blanked), sorted(traced)
        shape = hash((kind, *blanked)), hash((kind, *traced))
        for trait in shape:
            self.traits.setdefault(trait, self._lines)
        return shape
