"""What the screen says under an exercise: skipped lines, what marking refuses, and why checks failed."""

import shutil
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from click import style

from gradelab.engine.causes import SHOWN, causes, names_cause
from gradelab.engine.report import CheckResult, ExerciseResult, SkippedLine
from gradelab.findings import Kind
from gradelab.sandbox.loading.notebooks import SHELL_COMMAND
from gradelab.student.obstacles import Obstacle, lacks_package, refusal
from gradelab.student.scores import ESTIMATE
from gradelab.support.text import printable

FAILING = ("failed", "error", "timeout", "crashed")
OUTPUT_LINES = 12
MARGIN, INDENT = " " * 4, " " * 6
HELD = "In marking, the score would wait until your instructor has looked at this."
FINDING_ADVICE = {
    Kind.MERGE_CONFLICT: "Keep one side, and delete the lines of <<<<<<<, ======= and >>>>>>>.",
    Kind.TAMPERED: f"Take out any code that changes pytest or the functions that compare results. {HELD}",
    Kind.UNCONFIRMED: f"Return plain values, such as numbers, lists and arrays, if you can. {HELD}",
    Kind.RUN_ORDER: f"Make it work without `__main__`, and after Restart and Run All. {HELD}",
    Kind.STALLED: "Take out anything that sleeps or waits, and grade it again.",
}
# A skipped line, a load error or a failure's own message already says each of these.
TOLD_ELSEWHERE = (
    *(Kind.LOAD_ERROR, Kind.LOAD_LIMIT, Kind.MISSING_PACKAGES, Kind.OTHER_VERSION, Kind.OUT_OF_MEMORY),
    *(Kind.REUSED_NAME, Kind.SANDBOX_REFUSED, Kind.TIMEOUT, Kind.UNREADABLE),
)


def has_failure(exercise: ExerciseResult) -> bool:
    return any(check.outcome in FAILING for check in exercise.checks)


def loading_lines(exercise: ExerciseResult, skipped: Sequence[SkippedLine]) -> list[str]:
    lines = []
    if exercise.load_error:
        lines += [style(f"{MARGIN}x Your file could not be loaded", fg="red"), *wrap(exercise.load_error)]
    for line in skipped:
        if line.cost_points:
            lines.append(style(f"{MARGIN}x Skipped, and a check failed without it: {line.where}", fg="red"))
        elif line.reason == SHELL_COMMAND:  # These are common, and need no explaining.
            lines.append(style(f"{MARGIN}- Skipped, at no cost: {line.where}: {line.text}", dim=True))
            continue
        else:
            lines.append(style(f"{MARGIN}- Skipped, at no cost: {line.where}", fg="yellow"))
        lines += [style(f"{INDENT}> {line.text}", dim=True), *wrap(line.reason)]
    return lines


def loading_fault(exercise: ExerciseResult) -> str:
    """What must be mended before a hint or a trace is of use. Empty if the answer loads."""
    costly = [
        f"{each.where}: {each.text}\n{each.reason}" for each in exercise.skipped_lines if each.cost_points
    ]
    fault = exercise.load_error or "".join(costly[:1])
    return fault and f"Mend this first: it does not load.\n\n{fault}"


def failure_to_trace(exercise: ExerciseResult) -> CheckResult | None:
    """The first practice failure on the screen whose mistake has no name, or else the first of all."""
    shown = causes(exercise)
    failures = [each for each in exercise.checks if each.outcome in FAILING and not each.hidden]
    return min(failures, key=lambda each: each not in shown or names_cause(each), default=None)


def is_worth_tracing(exercise: ExerciseResult) -> bool:
    """Whether a failure has no named mistake, and one call is to blame for it, unlike for a low accuracy."""
    failure = failure_to_trace(exercise)
    if not failure or failure.outcome == "crashed" or loading_fault(exercise):
        return False
    return not names_cause(failure) and ESTIMATE not in failure.notes


def unreported(exercise: ExerciseResult, obstacles: Sequence[Obstacle]) -> list[Obstacle]:
    """The obstacles that grading did not run into, and so has not told of: the first of each cause."""
    met = {*exercise.missing_packages, *exercise.refused, *(line.where for line in exercise.skipped_lines)}
    first: dict[str, Obstacle] = {}
    for obstacle in obstacles:
        if obstacle.cause not in met and obstacle.where not in met:
            first.setdefault(obstacle.cause, obstacle)
    return list(first.values())


def marking_lines(root: Path, exercise: ExerciseResult, obstacles: Sequence[Obstacle]) -> list[str]:
    """What marking will refuse or doubt, and what to do instead."""
    advice = [lacks_package(root, name) for name in exercise.missing_packages]
    advice += map(refusal, exercise.refused)
    advice += [
        f"{printable(finding.detail)} {FINDING_ADVICE.get(finding.kind, HELD * finding.kind.holds)}"
        for finding in exercise.findings
        if finding.kind not in TOLD_ELSEWHERE
    ]
    lines = [style(line, fg="yellow") for text in advice for line in wrap(text, first=f"{MARGIN}! ")]
    for obstacle in obstacles:
        lines.append(
            style(f"{MARGIN}! This line cannot run in marking: {printable(obstacle.where)}", fg="yellow")
        )
        lines += [style(f"{INDENT}> {printable(obstacle.text, 160)}", dim=True), *wrap(obstacle.reason)]
    return lines


def note_lines(exercise: ExerciseResult) -> list[str]:
    """What the checks noted, such as a model's accuracy, whether or not they passed."""
    practice = [check for check in exercise.checks if not check.hidden]
    notes = {label: text for check in practice for label, text in check.notes.items()}
    notes.pop(ESTIMATE, None)  # It is shown as the score.
    return [line for label, text in notes.items() for line in wrap(f"{label}: {text}", first=MARGIN)]


def failure_lines(exercise: ExerciseResult, in_full: Sequence[str], how_to_see_all: str) -> list[str]:
    """One failure for each cause, those with an id in `in_full`, and a count of the rest."""
    failed = [
        check for check in exercise.checks if check.outcome in SHOWN and check.outcome != "grader_error"
    ]
    wanted = {*in_full, *(check.id for check in causes(exercise))}
    shown = [check for check in failed if check.id in wanted and check.message]
    distinct = {check.message if check.outcome == "missing" else check.id: check for check in shown}
    lines = [line for check in distinct.values() for line in failure_text(check)]
    # A failure without a message is explained by a skipped line, and so is one that repeats a missing name.
    told = {check.message for check in shown if check.outcome == "missing"} | {""}
    unshown = sum(check not in shown and check.message not in told for check in failed)
    counts = Counter(check.outcome for check in exercise.checks)
    summary = []
    if unshown:
        summary.append(
            f"{_count(unshown, 'more check')} failed, perhaps for the same reason. {how_to_see_all}"
        )
    if counts["blocked"] and failed:
        summary.append(f"{_count(counts['blocked'], 'check')} will run once the failing ones pass.")
    elif counts["blocked"]:
        reason = next(check.message for check in exercise.checks if check.outcome == "blocked")
        summary.append(f"{_count(counts['blocked'], 'check')} did not run. {reason}")
    return [*lines, *(style(line, dim=True) for text in summary for line in wrap(text, MARGIN))]


def by_hand_lines(exercise: ExerciseResult) -> Iterator[str]:
    for check in exercise.checks:
        if check.outcome == "unmarked":
            text = f"Marked by hand later, for up to {_count(check.max_points, 'point')}: {check.title}"
            yield from wrap(text, first=f"{MARGIN}- ")


def failure_text(check: CheckResult) -> list[str]:
    if check.outcome == "missing":
        lines = [style(line, fg="red") for line in wrap(check.message, first=f"{MARGIN}x ")]
    else:
        title = style(f"{MARGIN}x Failed: {check.title}{' (hidden)' * check.hidden}", fg="red")
        lines = [title, *wrap(check.message)]
    for label, text in check.notes.items() if check.hidden else ():  # Only --reveal gives it any.
        lines += wrap(f"{label}:\n{textwrap.indent(text, MARGIN)}")
    lines += [style(line, fg="cyan") for line in wrap(check.hint_line)]
    if printed := check.output.splitlines():
        lines.append(f"{INDENT}Your code printed:")
        lines += [style(f"{INDENT}| {printable(line, 160)}", dim=True) for line in printed[:OUTPUT_LINES]]
        if len(printed) > OUTPUT_LINES:
            lines.append(f"{INDENT}| ... and {_count(len(printed) - OUTPUT_LINES, 'more line')}")
    return lines


def paragraphs(texts: Iterable[str], colour: str | None = None) -> list[str]:
    return [line for text in texts for line in ("", *(style(each, fg=colour) for each in wrap(text, "")))]


def _count(number: float, noun: str) -> str:
    return f"{number:g} {noun}{'s' * (number != 1)}"


def wrap(text: str, indent: str = INDENT, first: str | None = None) -> list[str]:
    """A line that is indented by four spaces is code to paste, and stays whole."""
    width = min(max(shutil.get_terminal_size((100, 0)).columns, 60), 100)
    wrapper = textwrap.TextWrapper(width, indent if first is None else first, indent, break_on_hyphens=False)
    lines = []
    for paragraph in text.splitlines():
        lines += [indent + paragraph] if paragraph.startswith(MARGIN) else wrapper.wrap(paragraph)
        wrapper.initial_indent = indent
    return lines
