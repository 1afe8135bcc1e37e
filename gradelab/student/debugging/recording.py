"""Records each statement of the student's code that runs, with the variables that it changed."""

import ast
import dis
import linecache
import pickle
import sys
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from types import FrameType
from typing import Any, NamedTuple, TypeGuard

from gradelab.course.statements import parse
from gradelab.student.debugging.values import is_data, shown

MAX_STEPS = 30_000  # In one call by the check.
CALLS_KEPT = 4


class Quit(KeyboardInterrupt):
    """Ends the check. Checks catch ordinary exceptions and would call the answer again."""


class Statement(NamedTuple):
    line: int
    text: str
    loops: tuple[int, ...]  # The first line of each loop that it is in or begins, outermost first.
    assigned: frozenset[str]


@dataclass
class Step:
    statement: Statement
    effects: list[str] = field(default_factory=list)  # Such as "x = 3" and "returns 6".
    calls: list["Call"] = field(default_factory=list)


class Call:
    """One call of a function of the student's."""

    def __init__(self, frame: FrameType) -> None:
        self.code, self._frame, self.steps = frame.f_code, frame, list[Step]()
        self._contents: dict[str, object] = {}
        self.given = self._changes(frozenset())  # Its arguments, and the outer variables that it mentions.

    def reach(self, statement: Statement) -> None:
        if not self.steps or self.steps[-1].statement is not statement:  # A statement may span lines.
            self.finish_step()
            self.steps.append(Step(statement))

    def finish_step(self) -> None:
        for step in self.steps[-1:]:
            is_failed = any(effect.startswith("raises ") for effect in step.effects)
            step.effects[:0] = self._changes(frozenset() if is_failed else step.statement.assigned)

    def _changes(self, assigned: frozenset[str]) -> list[str]:
        """Every variable is looked at, so that a change made through another name for an array shows too."""
        outer = self._frame.f_globals
        variables = {
            **self._frame.f_locals,
            **{name: outer[name] for name in self.code.co_names if name in outer},
        }
        variables = {name: value for name, value in variables.items() if is_data(value)}
        before, self._contents = self._contents, {name: _content(each) for name, each in variables.items()}
        changed = (name for name in variables if name in assigned or before.get(name) != self._contents[name])
        return [f"{name} = {shown(variables[name])}" for name in changed]


class Recorder:
    """Records what runs inside its `with` block. It raises Quit if a call runs past MAX_STEPS lines."""

    def __init__(self, is_own: Callable[[FrameType], bool]) -> None:
        self._is_own = is_own
        self.calls = deque[Call](maxlen=CALLS_KEPT)  # The latest that the check made.
        self.call_count = self._step_count = 0
        self._running: list[Call] = []

    @property
    def is_cut_short(self) -> bool:
        return self._step_count > MAX_STEPS

    def __enter__(self) -> None:
        sys.settrace(self._enter)

    def __exit__(self, *error: object) -> None:
        sys.settrace(None)

    def _enter(self, frame: FrameType, event: str, value: object) -> Any:
        if not self._is_own(frame) or frame.f_code.co_name.startswith("<"):  # As a comprehension's does.
            return None
        call = Call(frame)
        if not self._running:
            self.calls.append(call)
            self.call_count, self._step_count = self.call_count + 1, 0
        elif steps := self._running[-1].steps:
            steps[-1].calls.append(call)
        self._running.append(call)
        return self._follow

    def _follow(self, frame: FrameType, event: str, value: Any) -> Any:
        call = self._running[-1]
        if event == "line" and (statement := _statements(call.code.co_filename).get(frame.f_lineno)):
            call.reach(statement)
            self._step_count += 1
            if self.is_cut_short:
                raise Quit
        elif event == "exception" and call.steps and not issubclass(value[0], StopIteration):
            call.steps[-1].effects.append(f"raises {value[0].__name__}")
        elif event == "return":
            # Python sends this event also when an exception leaves the function.
            verb = dis.opname[call.code.co_code[frame.f_lasti]].partition("_")[0].lower()
            if call.steps and verb in ("return", "yield"):
                call.steps[-1].effects.append(f"{verb}s {shown(value)}")
            self._running.pop().finish_step()
        return self._follow


def _content(value: object) -> object:
    """Something that differs after `value` has been changed in place."""
    try:
        return hash(pickle.dumps(value))
    except Exception:
        return shown(value)


@cache
def _statements(filename: str) -> dict[int, Statement]:
    """The innermost statement that each line of a file belongs to."""
    lines = linecache.getlines(filename)
    found: dict[int, Statement] = {}

    def visit(node: ast.AST, loops: tuple[int, ...]) -> None:
        body = node.body if isinstance(node, ast.For | ast.While) else []
        if isinstance(node, ast.stmt | ast.ExceptHandler):
            targets = getattr(node, "targets", None) or [getattr(node, "target", ast.Pass())]
            names = {each.id for target in targets for each in ast.walk(target) if _is_assigned(each)}
            inside = (*loops, node.lineno) if body else loops
            end = node.end_lineno or node.lineno
            text = lines[node.lineno - 1].rstrip() + " ..." * (
                end > node.lineno and not hasattr(node, "body")
            )
            statement = Statement(node.lineno, text, inside, frozenset(names))
            found.update(dict.fromkeys(range(node.lineno, end + 1), statement))
        for child in ast.iter_child_nodes(node):
            visit(child, inside if child in body else loops)

    for top in parse("".join(lines)):
        visit(top, ())
    return found


def _is_assigned(node: ast.AST) -> TypeGuard[ast.Name]:
    return isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
