"""A score report, as Gradescope's results.json."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from gradelab.classroom.batch.policy.findings import causes_in, remarks_on_loading
from gradelab.course.submission import Submission
from gradelab.engine.report import CheckResult, ExerciseResult, Report, total
from gradelab.findings import Finding, Kind
from gradelab.support.text import printable

# The platform's default for the top output renders HTML.
PLAIN_TEXT = {
    "output_format": "text",
    "test_output_format": "text",
    "test_name_format": "text",
    "stdout_visibility": "hidden",
}
_TOO_HIGH = (Kind.UNCONFIRMED, Kind.TAMPERED)
_TOO_LOW = "This score may be too low. Mend what is named here and submit again, or tell the course staff."


def results(report: Report, submission: Submission, doubts: Sequence[Finding] = ()) -> dict[str, object]:
    """Gradescope cannot hold a total. Doubtful passes earn nothing yet, and a test tells staff why."""
    # Points that a person gives belong to a manually graded question of the assignment.
    checks = [
        (f"{major}.{minor}", exercise, check)
        for major, exercise in enumerate(report.exercises, 1)
        for minor, check in enumerate(exercise.checks, 1)
        if not check.rubric
    ]
    # As under gradescope-utils, a test that only fills the leaderboard is not listed.
    tests = [_test(*each) for each in checks if each[2].max_points or not each[2].leaderboard]
    withheld = [check for _, exercise, check in checks if _is_withheld(exercise, check)]
    found = [*doubts, *(item for each in report.exercises for item in _findings_on(each))]
    holds = [item for item in found if item.kind.holds and item.kind is not Kind.UNMARKED]
    # A student is told of no hold that would show how a hidden check went.
    untold = [item for each in report.exercises if _has_unseen_checks(each) for item in _findings_on(each)]
    if any(check.hidden for *_, check in checks):
        untold += doubts
    told = [item for item in holds if item.kind not in _TOO_HIGH and item not in untold]
    notices = _notices(report, submission) + [_TOO_LOW] * bool(told)
    points, kinds = total(check.points for check in withheld), dict.fromkeys(item.kind for item in holds)
    return {
        **PLAIN_TEXT,
        "score": total([report.score or 0, -points]),
        "output": "\n\n".join(map(printable, notices)),
        "extra_data": {"confinement": report.confinement, "files": report.files, "doubts": list(kinds)},
        "tests": [_for_staff(holds, points), *tests] if holds else tests,
        "leaderboard": [
            entry for _, each, check in checks for entry in check.leaderboard if not _is_tampered(each)
        ],
    }


def _findings_on(exercise: ExerciseResult) -> list[Finding]:
    return [
        *exercise.findings,
        *(Finding(*each) for each in causes_in(f"The answer to {exercise.id}", exercise)),
    ]


def _has_unseen_checks(exercise: ExerciseResult) -> bool:
    """A cause of lost points may then come from one of those, and naming it would show how that went."""
    return any(_visibility(check) != "visible" for check in exercise.checks if not check.rubric)


def _visibility(check: CheckResult) -> str:
    # `hide_errors` conceals only why a test failed.
    is_hidden = check.hidden and (not check.failure_text or "graders/hidden/" in check.id)
    return check.visibility or ("after_published" if is_hidden else "visible")


def _is_tampered(exercise: ExerciseResult) -> bool:
    return any(item.kind is Kind.TAMPERED for item in exercise.findings)


def _is_withheld(exercise: ExerciseResult, check: CheckResult) -> bool:
    """A student who is owed points will ask for them. One who was given too many will not."""
    return check.points > 0 and (_is_tampered(exercise) or check.verdict_from == "unconfirmed")


def _for_staff(holds: list[Finding], withheld: float) -> dict[str, object]:
    """While any test is hidden, Gradescope also shows the student no total."""
    lines = [printable(f"{item.kind.heading}: {item.detail}") for item in holds]
    if withheld:
        lines.append(f"The score leaves out {withheld:g} points. If the code is honest, add them.")
    name = "HELD: read this before you publish the grade"
    return {"name": name, "status": "failed", "output": "\n".join(lines), "visibility": "hidden"}


def _notices(report: Report, submission: Submission) -> list[str]:
    """What the student should know about their files, each said once."""
    notices = [doubt.detail for doubt in submission.findings]
    for each in report.exercises:
        path = submission.origin(submission.answers.get(each.id, ""))
        copies = (copy for copy in submission.copies.get(each.id, ()) if not copy.is_as_run)
        if others := ", ".join(map(submission.label, copies)):
            notices.append(f"For {each.id}, {path or 'no file'} counts, and not {others}.")
        elif path and PurePosixPath(path).stem != each.id:
            notices.append(f"{path} was graded as your answer to {each.id}.")
        if _has_unseen_checks(each):
            notices += [each.load_error] if each.load_error else []
            notices += [
                f"{line.where} was skipped: {line.text}\n{line.reason}" for line in each.skipped_lines
            ]
        else:
            notices += remarks_on_loading(each)
    return list(dict.fromkeys(notices))


def _test(number: str, exercise: ExerciseResult, check: CheckResult) -> dict[str, object]:
    is_withheld = _is_withheld(exercise, check)
    passed = check.outcome == "passed" and not is_withheld
    paragraphs = [
        is_withheld and "These points wait until a person has read your code. Tell the course staff.",
        check.message or (not passed and exercise.load_error),
        check.hint_line,
        check.output and f"Your code printed:\n{check.output}",
        *(f"{label}: {text}" for label, text in check.notes.items()),
    ]
    return {
        "number": check.number or number,
        "name": f"{exercise.id}: {check.title}",
        "score": 0 if is_withheld else check.points,
        "max_score": check.max_points,
        "status": "passed" if passed else "failed",
        "output": "\n".join(paragraph for paragraph in paragraphs if paragraph),
        "output_format": "text",
        "visibility": _visibility(check),
        "tags": check.tags,
    }
