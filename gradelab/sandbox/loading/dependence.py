"""Works out which of an answer's top-level statements depend on which, from the names in them.

It is a guess that errs on the side of dependence. Names are matched across all of the answer's files.
"""

import ast
import sys
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from gradelab.course.statements import Definition, Skipped, bound_names, changed_names, used_names
from gradelab.sandbox.loading.program import Need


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


class LoadStep:
    """A top-level statement of the file at `path`."""

    def __init__(self, path: str, position: int, statement: ast.stmt) -> None:
        self.path, self.position, self.statement = path, position, statement

    @cached_property
    def is_import(self) -> bool:
        return isinstance(self.statement, ast.Import | ast.ImportFrom)

    @cached_property
    def is_definition(self) -> bool:
        """Whether it is a function or a class, even one that does not parse."""
        return isinstance(self.statement, Definition) or getattr(self.statement, "is_definition", False)

    @cached_property
    def binds(self) -> set[str]:
        return bound_names(self.statement)

    @cached_property
    def changes(self) -> set[str]:
        return changed_names(self.statement)

    @cached_property
    def uses(self) -> set[str]:
        if isinstance(self.statement, ast.ImportFrom):
            return {alias.name for alias in self.statement.names} - {"*"}
        return set() if isinstance(self.statement, Skipped) else used_names(self.statement)

    @cached_property
    def attributes(self) -> set[str]:
        return {node.attr for node in ast.walk(self.statement) if isinstance(node, ast.Attribute)}


class Dependence:
    def __init__(self, steps: Iterable[LoadStep]) -> None:
        self._steps = list(steps)
        modules = {name for step in self._steps if step.is_import for name in step.binds}
        functions = {name for step in self._steps if step.is_definition for name in step.binds}
        # A call such as `plt.show()` does not change `plt`, and `loss = loss(X)` does not make the function.
        self.makes = {
            step: step.binds
            if step.is_definition or step.is_import
            else (step.binds | (step.changes - modules)) - functions
            for step in self._steps
        }
        self._users: dict[str, list[LoadStep]] = defaultdict(list)
        self._attribute_users: dict[str, list[LoadStep]] = defaultdict(list)
        for step in self._steps:
            for name in step.uses:
                self._users[name].append(step)
            for name in step.attributes:
                self._attribute_users[name].append(step)

    def _users_of(self, name: str, path: str) -> list[LoadStep]:
        """The steps that use a name from the file at `path`. Other files may write it as `helpers.name`."""
        return self._users[name] + [step for step in self._attribute_users[name] if step.path != path]

    def need(self, step: LoadStep) -> Need:
        if step.is_definition or step.is_import or is_instant(step.statement):
            return Need.DEFINITION
        return Need.USED if step in self._used else Need.SCRATCH

    @cached_property
    def _used(self) -> set[LoadStep]:
        makers: dict[str, list[LoadStep]] = defaultdict(list)
        for step, names in self.makes.items():
            for name in names:
                makers[name].append(step)
        # A definition may stand inside an `if` or a `try`.
        users = [
            step
            for step in self._steps
            if any(isinstance(node, Definition) for node in ast.walk(step.statement))
        ]
        used = set(users)
        for user in users:  # The list grows by each step that is found to be used.
            found = {step for name in user.uses for step in makers.pop(name, ())}
            found |= {
                step for name in user.attributes for step in makers.get(name, ()) if step.path != user.path
            }
            users += found - used
            used |= found
        return used

    def affected(self, names: set[str], path: str) -> frozenset[str]:
        """These names from the file at `path`, and every name that is made from them."""
        pending = [(name, path) for name in names]
        seen = set(pending)
        for name, source in pending:  # The list grows by each name that is found to be affected.
            found = {(made, step.path) for step in self._users_of(name, source) for made in self.makes[step]}
            pending += found - seen
            seen |= found
        return frozenset(name for name, _ in seen)
