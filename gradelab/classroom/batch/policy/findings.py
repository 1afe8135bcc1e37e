"""What an instructor should know about a student's results, and which of it holds their total."""

import re
from collections.abc import Iterator

from gradelab.classroom.batch import model
from gradelab.classroom.batch.model import Attention, Topic
from gradelab.classroom.batch.store import AnswerResult, StoredAnswer
from gradelab.engine.report import ExerciseResult
from gradelab.support.text import printable

_CHANGE_POINTS = "To give points anyway, use the review command or the adjustments."

# Findings about whose work a submission is. Only the roster or a match settles them, not a score.
ABOUT_IDENTITY = {"not-on-roster", "ambiguous-match", "name-mismatch", "other-roster", "groups", "anonymous"}

TOPICS = model.TOPICS | {
    "exercises-not-done": Topic(
        "No upload was written", "Run batch again, and say which exercises were set."
    ),
    "nothing-begun": Topic(
        "No upload was written",
        "Check that this is the right download for the assignment. If it is, give --accept all.",
    ),
    "unanswered": Topic(
        "Exercises that nobody handed in", "They count toward the maximum. Check that they were set."
    ),
    "terms-kept": Topic(
        "The course's terms differ from this folder's",
        "If the change is meant for this assignment, run batch again with --update-terms.",
    ),
    "grader-error": Topic("The grader failed", "Mend the grader or the machine, and run batch again."),
    "earlier-score-kept": Topic(
        "The grader failed, so earlier scores stand", "Mend the grader or the machine, and run batch again."
    ),
    "outdated": Topic(
        "Scores from earlier graders or settings", "Run batch without --student to renew them."
    ),
    "not-graded-yet": Topic(
        "Submissions that are not graded yet", "Run batch without --student to add them to the results."
    ),
    "gone": Topic(
        "Students who are no longer in the download",
        "If they should count, run batch on a download that holds everyone.",
    ),
    "missing-packages": Topic(
        "Answers that need a package which is not installed",
        "Install the package and run batch again. If it is the student's own module, ask them for the file.",
    ),
    "sandbox-refused": Topic(
        "Answers that tried something which the sandbox forbids",
        "Read the code. If it is right, give its points with the review command or the adjustments.",
    ),
    "unmarked": Topic("Answers to mark by hand", "Mark them with the review command."),
    "late-unknown": Topic(
        "Late work without a time", "Give the time in the submitted column of the adjustments."
    ),
    "late-free": Topic(
        "Late work that cost nothing", "To take points off, set a late policy, and give --update-terms."
    ),
    "untimed": Topic(
        "Work without a time", "If any was late, give its time in the submitted column of the adjustments."
    ),
    "timeout": Topic(
        "Answers that ran out of time", "If the limit is too tight, raise cpu_seconds and run batch again."
    ),
    "stalled": Topic(
        "Answers that waited too long", "A busy machine can cause this. Run batch again on a quiet one."
    ),
    "load-error": Topic("Answers that did not load", _CHANGE_POINTS),
    "skipped-lines": Topic("Answers with lines that were skipped", _CHANGE_POINTS),
    "skipped-freely": Topic(
        "Skipped lines that cost nothing", "Nothing. Each student's page lists the lines."
    ),
    "undefined": Topic("Answers that lack a function", _CHANGE_POINTS),
    "nothing-graded": model.TOPICS["no-files"],
    "plot": Topic("Plots that were not drawn", "No score is affected. Mend the script, and run batch again."),
    "answer-changed": Topic(
        "Decisions on answers that have since changed",
        "They no longer apply. Look at the new answers with the review command.",
    ),
    "score-changed": Topic(
        "Points that may count twice", "Undo the change of points with the review command."
    ),
    "work-changed": Topic(
        "Totals and times that were set for other work",
        "Undo the decision, or make it again, with the review command.",
    ),
    "decisions-unused": Topic(
        "Decisions about students who are not in the class",
        "They are not applied. Check that the files of decisions belong to this assignment.",
    ),
    "conflict": Topic("Markers who disagree", "Choose between their decisions with the review command."),
    "not-handed-back": Topic(
        "Feedback that is not in feedback.zip", "Send them their page from the feedback folder yourself."
    ),
    "adjustment-unmatched": Topic(
        "Adjustments that fit nobody",
        "Someone's total may lack this row, so no upload is written. "
        "Mend the row. If it is for nobody in this class, give --accept with the row's student.",
    ),
    "adjustment-unused": Topic("Adjustments that are not applied", "Mend the file, and run batch again."),
    "adjustments-replaced": Topic(
        "Adjustments that no longer apply", "To keep them, give --adjustments once for each file."
    ),
}


def topic_of(item: Attention) -> Topic:
    """A folder from an earlier release may hold kinds that this one does not know."""
    return TOPICS.get(item.kind) or Topic("Other notes", "Look at the submission.")


def findings_on(
    student: str, answer: StoredAnswer, result: AnswerResult, marked: ExerciseResult
) -> list[Attention]:
    """`marked` is the result's exercise with the marks that people gave."""
    found = list(_on_grading(answer, result))
    if answer.files and marked.score is not None:
        found += _on_answer(answer.files[0], marked)
    return [
        Attention(student, kind, printable(" ".join(detail.split()), 400), holds, (marked.id,))
        for kind, detail, holds in found
    ]


def _on_grading(answer: StoredAnswer, result: AnswerResult) -> Iterator[tuple[str, str, bool]]:
    if result.exercise.score is None:
        yield "grader-error", result.fault or f"{result.exercise.id} has no score.", False
    if answer.fault:
        yield "earlier-score-kept", answer.fault, False
    if result.plot_fault:
        yield "plot", result.plot_fault, False


def _on_answer(file: str, exercise: ExerciseResult) -> Iterator[tuple[str, str, bool]]:
    outcomes = {check.outcome for check in exercise.checks}
    if "unmarked" in outcomes:
        yield "unmarked", f"{exercise.id} has points that a person must give.", True
    if exercise.is_finished or exercise.score == exercise.max_score:
        if exercise.skipped_lines:
            yield "skipped-freely", f"Lines of the answer to {exercise.id} were skipped, at no cost.", False
        return
    if exercise.missing_packages:
        yield "missing-packages", f"{file} needs {', '.join(exercise.missing_packages)}.", True
    if exercise.refused:
        yield "sandbox-refused", f"{file} tried to {' and to '.join(exercise.refused)}.", True
    if exercise.stalled:
        yield "stalled", f"The wall clock ended a check of {file}.", True
    elif "timeout" in outcomes:
        yield "timeout", f"{file} used up its CPU time.", False
    if not (exercise.missing_packages or exercise.refused):  # Those already name the cause.
        yield from _on_loading(file, exercise)


def _on_loading(file: str, exercise: ExerciseResult) -> Iterator[tuple[str, str, bool]]:
    costly = [line for line in exercise.skipped_lines if line.cost_points]
    absences = (check.message for check in exercise.checks if check.outcome == "missing")
    names = dict.fromkeys(name for text in absences for name in re.findall(r"does not define `?(\w+)", text))
    if costly:
        yield "skipped-lines", f"{costly[0].where} was skipped, which cost points. {costly[0].reason}", False
    elif exercise.load_error:
        yield "load-error", f"{file} did not load. {exercise.load_error}", False
    elif exercise.skipped_lines:
        yield "skipped-freely", f"Lines of the answer to {exercise.id} were skipped, at no cost.", False
    if names:
        yield "undefined", f"{file} does not define {', '.join(f'`{name}`' for name in names)}.", False
