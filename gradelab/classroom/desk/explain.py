"""Why a student lost points, with the hidden checks unsealed. It reads stored results and runs nothing."""

import textwrap
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import click

from gradelab.classroom.batch.decisions.log import LogLine
from gradelab.classroom.batch.graded_folder import GradedFolder
from gradelab.classroom.batch.policy.findings import remarks_on_loading
from gradelab.classroom.batch.scorecard import Scorecard
from gradelab.classroom.desk.groups import unsealed_checks
from gradelab.classroom.platforms.roster.cells import exact, plain
from gradelab.engine.report import CheckResult, ExerciseResult
from gradelab.support.errors import InputError
from gradelab.support.text import printable

_LONGEST = 20_000  # Characters of one message, note or output.


def explain(out: Path, name: str, only: str | None) -> str:
    """`name` is a student's id, login, email address or name. `only` is an exercise."""
    with closing(GradedFolder(out)) as folder:
        exercises = folder.roll.terms.exercises
        if only and only not in exercises:
            raise InputError(f"{out} has no exercise {only!r}. It has {', '.join(exercises)}.")
        [person] = folder.roll.find([name])
        card = folder.scorecard(person.id)
        standing = folder.row(card).standing
    who = f"{person.name} ({person.id})" if person.name else person.id
    lines = [_styled(f"{who}: {standing}", bold=True), *_on_total(card)]
    for exercise in card.report.exercises:
        if only in (None, exercise.id):
            lines += ["", *_on_exercise(card, exercise)]
    if decided := [line for found in folder.roll.lines_on(person.id).values() for line in found]:
        lines += ["", _styled("Decisions", bold=True)]
        lines += (_on_decision(card, line) for line in decided)
    return "\n".join(lines)


def _on_total(card: Scorecard) -> Iterator[str]:
    if submitted := card.circumstances.submitted_at:
        yield _indented(f"Submitted {submitted}", 2)
    for step in card.circumstances.steps(card.tally):
        yield _indented(str(step), 2)
    for item in card.findings:
        yield _indented(f"{'Held' if item.kind.holds else 'Note'}: {item.detail}", 2)


def _on_exercise(card: Scorecard, exercise: ExerciseResult) -> Iterator[str]:
    result, files = card.results[exercise.id], card.work.answers[exercise.id].files
    if not files:
        yield _styled(f"{exercise.id}: no file", bold=True)
        return
    score = "no score" if exercise.score is None else _out_of(exercise.score, exercise.max_score)
    yield _styled(f"{exercise.id}: {score}", bold=True) + printable(
        f"  (from {card.work.origins.get(files[0], files[0])})"
    )
    yield from (_indented(remark, 2) for remark in remarks_on_loading(exercise))
    if exercise.load_error:
        return
    if inside := sum(each.outcome == "passed" and each.verdict_from == "inside" for each in exercise.checks):
        yield _indented(f"{inside} passed in the answer's own process, with no repeat outside it.", 2)
    for check, marked in zip(unsealed_checks(result), exercise.checks, strict=True):
        if check.outcome != "passed" or check.verdict_from == "unconfirmed":
            yield from _on_check(check, marked)


def _on_check(check: CheckResult, marked: CheckResult) -> Iterator[str]:
    """`marked` is `check` with the points that a person gave, if it is marked by hand."""
    outcome = "marked by hand" if marked.outcome != check.outcome else check.outcome.replace("_", " ")
    facts = [outcome, _out_of(marked.points, check.max_points), *(["hidden"] if check.hidden else [])]
    facts += [check.verdict_from] if check.verdict_from in ("inside", "unconfirmed") else []
    is_failure = check.outcome not in ("blocked", "not_started", "unmarked")
    yield ""
    yield _styled(f"  {check.title}", fg="red" if is_failure else None) + f"  ({', '.join(facts)})"
    if check.outcome != "unmarked" and check.message:
        yield _indented(check.message, 4)
    for label, text in {**check.notes, "The code printed": check.output}.items():
        if text.strip():
            yield _indented(f"{label}:", 4) + "\n" + _indented(text.rstrip(), 6)
    if check.mistake:
        yield _indented(check.hint_line, 4)


def _on_decision(card: Scorecard, line: LogLine) -> str:
    assert line.decision
    text = f"{line.at:%Y-%m-%d %H:%M}, {line.by}: {line.decision}"
    if why := card.why_unused(line.decision):
        text += f" (Does not count: {why}.)"
    return _indented(text, 2)


def _out_of(points: float, maximum: float) -> str:
    return f"{plain(exact(points))} of {plain(exact(maximum))}"


def _indented(text: str, columns: int) -> str:
    return textwrap.indent(printable(text, _LONGEST), " " * columns)


def _styled(text: str, bold: bool | None = None, fg: str | None = None) -> str:
    return click.style(printable(text), bold=bold, fg=fg)
