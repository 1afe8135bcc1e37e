"""A student's feedback as plain text, for platforms that take a comment rather than a page."""

from collections.abc import Iterator

from gradelab.classroom.batch.policy.findings import remarks_on_loading
from gradelab.classroom.batch.publish.pages import scaled_total
from gradelab.classroom.batch.publish.rows import Row
from gradelab.classroom.batch.roll import Roll
from gradelab.classroom.batch.scorecard import Scorecard
from gradelab.classroom.platforms.roster.cells import exact, plain, signed
from gradelab.engine.causes import causes
from gradelab.engine.report import ExerciseResult
from gradelab.support.text import printable


def feedback_text(roll: Roll, card: Scorecard, row: Row) -> str:
    """The total comes first, as a platform may cut the text short. Empty if there is no total."""
    if row.tally.total is None:
        return ""
    lines = [f"Total: {plain(row.tally.total)}{f' of {plain(row.maximum)}' if row.maximum else ''}"]
    if scaled := scaled_total(roll, row):
        lines[0] += f", which is {plain(scaled[0])} of {plain(scaled[1])} in the gradebook"
    lines += map(str, card.circumstances.steps(card.tally))
    lines += [str(card.circumstances.slip_days)] if card.circumstances.slip_days else []
    for exercise in card.report.exercises if card.work_status == "graded" else []:
        score = plain(row.scores[exercise.id]) if exercise.id in row.scores else "no file, 0"
        lines.append(f"{exercise.id}: {score} of {plain(exact(exercise.max_score))}")
        lines += (f"- {remark}" for remark in _remarks(card, exercise) if exercise.id in row.scores)
    return "\n".join(printable(" ".join(line.split())) for line in lines)


def _remarks(card: Scorecard, exercise: ExerciseResult) -> Iterator[str]:
    decisions = card.decisions
    for check in card.results[exercise.id].exercise.checks:
        if check.outcome == "unmarked" and (mark := decisions.mark_on(check)):
            items = (f"{item.wording} ({signed(item.points)})" for item in decisions.items_in(mark, check))
            yield f"Marked by hand: {'; '.join(items) or 'no points'}. {mark.comment}"
    unused = (
        "" if card.circumstances.given_score is None else " The total was set by hand, and does not add this."
    )
    for change in decisions.points:
        if change.exercise == exercise.id:
            yield f"Points changed by {signed(change.points)}. {change.reason}{unused}"
    for comment in decisions.comments:
        if comment.exercise == exercise.id:
            yield f"{comment.where}: {comment.text}" if comment.line else comment.text
    for check in causes(exercise):
        yield f"Not passed: {check.title}. {check.hint_line or check.message}"
    yield from remarks_on_loading(exercise, only_costly=True)
