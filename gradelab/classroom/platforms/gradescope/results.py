"""A score report, as Gradescope's results.json."""

from pathlib import PurePosixPath

from gradelab.course.submission import Submission
from gradelab.engine.report import CheckResult, ExerciseResult, Report
from gradelab.support.text import printable

# The platform's default for the top output renders HTML.
PLAIN_TEXT = {
    "output_format": "text",
    "test_output_format": "text",
    "test_name_format": "text",
    "stdout_visibility": "hidden",
}


def results(report: Report, submission: Submission) -> dict[str, object]:
    # Points that a person gives belong to a manually graded question of the assignment.
    tests = [
        _test(f"{major}.{minor}", exercise, check)
        for major, exercise in enumerate(report.exercises, 1)
        for minor, check in enumerate(exercise.checks, 1)
        if not check.rubric
    ]
    doubts = [doubt.kind.value for doubt in submission.findings if doubt.kind.holds] + _unfair_losses(report)
    return {
        **PLAIN_TEXT,
        "score": report.score,
        "output": "\n\n".join(printable(notice) for notice in _notices(report, submission)),
        "extra_data": {"confinement": report.confinement, "files": report.files, "doubts": doubts},
        "tests": tests,
    }


def _unfair_losses(report: Report) -> list[str]:
    """The kinds of finding on the answers for which `batch` would hold the total."""
    causes = (
        {"missing-packages": each.missing_packages, "sandbox-refused": each.refused, "stalled": each.stalled}
        for each in report.exercises
        if not each.is_finished
    )
    return list(dict.fromkeys(kind for found in causes for kind, cause in found.items() if cause))


def _notices(report: Report, submission: Submission) -> list[str]:
    """What the student should know about their files, each said once."""
    notices = [doubt.detail for doubt in submission.findings]
    if any(doubt.kind.holds for doubt in submission.findings):
        notices.append("This score may be too low. Submit again, with one file named after each exercise.")
    elif _unfair_losses(report):
        notices.append("This score may be too low, as your code could not run to its end here. Submit again.")
    for each in report.exercises:
        path = submission.origin(submission.answers.get(each.id, ""))
        if path and PurePosixPath(path).stem != each.id:
            notices.append(f"{path} was graded as your answer to {each.id}.")
        notices += [each.load_error] if each.load_error else []
        notices += [
            f"Your answer imports {name}, which the grader does not have." for name in each.missing_packages
        ]
        notices += [f"Your answer tried to {what}, which the grader does not allow." for what in each.refused]
        for line in each.skipped_lines:
            cost = "That cost points." if line.cost_points else "That cost no points."
            notices.append(f"Skipped {line.where}: {line.text}\n{line.reason}\n{cost}")
    return list(dict.fromkeys(notices))


def _test(number: str, exercise: ExerciseResult, check: CheckResult) -> dict[str, object]:
    passed = check.outcome == "passed"
    paragraphs = [
        check.message or (not passed and exercise.load_error),
        check.hint_line,
        check.output and f"Your code printed:\n{check.output}",
        *(f"{label}: {text}" for label, text in check.notes.items()),
    ]
    return {
        "number": check.number or number,
        "name": f"{exercise.id}: {check.title}",
        "score": check.points,
        "max_score": check.max_points,
        "status": "passed" if passed else "failed",
        "output": "\n".join(paragraph for paragraph in paragraphs if paragraph),
        "output_format": "text",
        "visibility": check.visibility or ("after_published" if check.hidden else "visible"),
    }
