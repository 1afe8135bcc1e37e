"""The top-level statements of an answer, and which names each makes and reads."""

import ast
import re
import sys
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from gradelab.course.statements import Definition, Skipped, bound_names


def is_instant(statement: ast.stmt) -> bool:
    """Whether a statement plainly runs none of the student's code and imports nothing new."""
    match statement:
        case ast.FunctionDef(decorator_list=[], args=arguments):
            return all(map(_is_literal, filter(None, [*arguments.defaults, *arguments.kw_defaults])))
        case ast.Import([ast.alias(module)]) | ast.ImportFrom(str(module), level=0):
            return module in sys.modules
        case ast.Expr(value) | ast.Assign([ast.Name()], value) | ast.AnnAssign(value=ast.expr() as value):
            return _is_literal(value)
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]), orelse=[]):
            return True
    return False


def _is_literal(value: ast.expr) -> bool:
    match value:
        case ast.UnaryOp(operand=ast.Constant()):
            return True
        case ast.Tuple(items) | ast.List(items):
            return all(map(_is_literal, items))
    return isinstance(value, ast.Constant | ast.Name | ast.Lambda)


class Step:
    """A top-level statement of the file at `path`."""

    def __init__(self, path: str, position: int, statement: ast.stmt) -> None:
        self.path, self.position, self.statement = path, position, statement
        self.is_import = isinstance(statement, ast.Import | ast.ImportFrom)
        # A function or a class, even one that does not parse.
        self.is_definition = isinstance(statement, Definition) or getattr(statement, "is_definition", False)

    @property
    def is_main_block(self) -> bool:
        nodes = ast.walk(self.statement.test) if isinstance(self.statement, ast.If) else ()
        return any(isinstance(node, ast.Constant) and node.value == "__main__" for node in nodes)

    @cached_property
    def command(self) -> str:
        """Its text, if it is not plain Python: a line that does not parse, or an exported magic."""
        if isinstance(self.statement, Skipped):
            return self.statement.text
        is_exported = isinstance(self.statement, ast.Expr) and "get_ipython" in _read_names(self.statement)
        return ast.unparse(self.statement).replace("\\n", "\n") if is_exported else ""

    @cached_property
    def binds(self) -> set[str]:
        return bound_names(self.statement)

    @cached_property
    def reads(self) -> set[str]:
        if isinstance(self.statement, ast.ImportFrom):
            return {alias.name for alias in self.statement.names} - {"*"}
        return set(re.findall(r"\w+", self.command)) or _read_names(self.statement)


def _read_names(statement: ast.stmt) -> set[str]:
    """The module-level names that a statement reads, now or when what it defines is called."""
    nodes = list(ast.walk(statement))
    local = {node.arg for node in nodes if isinstance(node, ast.arg)}
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
        local |= {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
        local -= {node.id for node in ast.walk(statement.args) if isinstance(node, ast.Name)}  # `rate=rate`
    read = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
    return (read - local).union(*(node.names for node in nodes if isinstance(node, ast.Global)))


def _changed_names(statement: ast.stmt) -> set[str]:
    """The names of objects that a statement may change in place: `TABLE[key] = 1`, `TABLE.update(more)`."""
    targets = []
    for node in ast.walk(statement):
        match node:
            case ast.Expr(ast.Call(ast.Attribute(target))):
                targets.append(target)
            case ast.Attribute(target, ctx=ast.Store()) | ast.Subscript(target, ctx=ast.Store()):
                targets.append(target)
    return {node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)}


def what_each_makes(steps: list[Step]) -> dict[Step, set[str]]:
    """`TABLE.update(more)` helps to make TABLE, but only an import or a `def` makes `plt` or a function."""
    modules = {name for step in steps if step.is_import for name in step.binds}
    functions = {name for step in steps if step.is_definition for name in step.binds}
    return {
        step: step.binds
        if step.is_definition or step.is_import
        else (step.binds | (_changed_names(step.statement) - modules)) - functions
        for step in steps
    }


def what_calls_change(steps: list[Step]) -> dict[str, set[str]]:
    """By function or class, the top-level names that it assigns as `global`, or changes in place."""
    modules = {name for step in steps if step.is_import for name in step.binds}
    changes: dict[str, set[str]] = defaultdict(set)
    for step in (step for step in steps if step.is_definition):
        assigned = (node.names for node in ast.walk(step.statement) if isinstance(node, ast.Global))
        for name in step.binds:
            changes[name].update(_changed_names(step.statement) & (step.reads - modules), *assigned)
    return changes


def what_each_name_needs(made: dict[Step, set[str]]) -> dict[str, set[str]]:
    """By name, those that are read in making or calling it. All of an answer's files count as one."""
    needs: dict[str, set[str]] = defaultdict(set)
    has_helpers = len({step.path for step in made}) > 1
    for step, names in made.items():
        nodes = ast.walk(step.statement) if has_helpers else ()  # For `helpers.TABLE`.
        reads = step.reads | {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        for name in names:
            needs[name] |= reads
    return dict(needs)


def with_all_they_need(names: Iterable[str], needs: dict[str, set[str]]) -> set[str]:
    found = set(names)
    pending = list(found)
    for name in pending:  # The list grows by each name that is found to be needed.
        pending += needs.get(name, set()) - found
        found.update(needs.get(name, ()))
    return found
