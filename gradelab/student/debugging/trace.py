"""Recorded calls as text: each line that ran beside the values that it made, with long loops folded."""

import linecache
import os
from collections.abc import Iterator, Sequence
from itertools import groupby
from types import CodeType

from click import style

from gradelab.course.source import place
from gradelab.student.debugging.recording import Call, Step
from gradelab.support.text import printable

CODE_WIDTH = 50  # Values begin in this column.
MAX_LINES = 300
# How many of a loop's first rounds are shown, and how many of an inner loop's.
FIRST_ROUNDS, FIRST_INNER_ROUNDS = 4, 2


def trace_text(calls: Sequence[Call]) -> str:
    lines = [line for call in calls for line in ("", *_call_lines(call, set()))]
    if (extra := len(lines) - MAX_LINES) > 0:
        lines[MAX_LINES // 2 : -MAX_LINES // 2] = [
            style(f"      ... {extra} lines are left out ...", dim=True)
        ]
    return "\n".join(lines)


def _call_lines(call: Call, opened: set[CodeType]) -> Iterator[str]:
    """`opened` holds the helpers that have been shown line by line, which is done once for each."""
    yield style(f"{call.code.co_name} ({_place(call.code, call.code.co_firstlineno)}) starts with", bold=True)
    yield from (style(f"      {printable(each)}", fg="cyan") for each in call.given or ["no values"])
    yield from _block_lines(call, call.steps, 0, opened)


def _block_lines(call: Call, steps: Sequence[Step], depth: int, opened: set[CodeType]) -> Iterator[str]:
    for loop, group in groupby(steps, lambda step: step.statement.loops[depth : depth + 1]):
        if loop:
            yield from _loop_lines(call, list(group), depth, opened)
        else:
            yield from (line for step in group for line in _step_lines(call, step, opened))


def _loop_lines(call: Call, steps: list[Step], depth: int, opened: set[CodeType]) -> Iterator[str]:
    """The first rounds, the last, and each that takes a new way through the loop's lines."""
    starts = [index for index, step in enumerate(steps) if step.statement.line == step.statement.loops[depth]]
    rounds = [steps[start:end] for start, end in zip([0, *starts[1:]], [*starts[1:], None], strict=True)]
    if len(rounds) > 1 and len(rounds[-1]) == 1 < len(rounds[-2]):
        rounds.pop()  # Python returns to the loop's first line once more, to find that it has ended.
    first_with_way = {
        frozenset(step.statement.line for step in each): number
        for number, each in reversed(list(enumerate(rounds, 1)))
    }
    first = FIRST_INNER_ROUNDS if depth else FIRST_ROUNDS
    kept = {*range(1, first + 1), *first_with_way.values(), len(rounds)}
    previous, margin = 0, " " * (6 + 4 * depth)
    for number, each in enumerate(rounds, 1):
        if number in kept or {number - 1, number + 1} <= kept:
            if number > previous + 1:
                yield style(f"{margin}... rounds {previous + 1} to {number - 1} are left out ...", dim=True)
            yield style(f"{margin}# round {number} of {len(rounds)}", dim=True)
            yield from _block_lines(call, each, depth + 1, opened)
            previous = number


def _step_lines(call: Call, step: Step, opened: set[CodeType]) -> Iterator[str]:
    statement, outermost = step.statement, call.steps[0].statement.text
    indent = outermost.removesuffix(outermost.lstrip())
    number = _place(call.code, statement.line).rpartition(" ")[2]
    code = f"{number:>4}  {printable(statement.text.removeprefix(indent), 160)}"
    helpers = []
    for helper in step.calls:
        if helper.code not in opened:
            opened.add(helper.code)
            helpers += [f"      | {line}" for line in _call_lines(helper, opened)]
    if helpers or len(code) >= CODE_WIDTH - 1 or not step.effects:
        yield from (code, *helpers)
        code = ""
    for effect in step.effects:
        yield code.ljust(CODE_WIDTH) + style(printable(effect), fg="cyan")
        code = ""


def _place(code: CodeType, line: int) -> str:
    source = "".join(linecache.getlines(code.co_filename))
    return printable(place(os.path.basename(code.co_filename), source, line))
