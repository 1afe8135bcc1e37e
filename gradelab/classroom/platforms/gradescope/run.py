"""Grades the one submission in Gradescope's folder layout. `run_autograder` starts it."""

import sys
from pathlib import Path

import msgspec

from gradelab.classroom.platforms.gradescope.results import results
from gradelab.course.autograder import PLAN, AutograderPlan
from gradelab.course.layout import Course
from gradelab.course.submission import Submission
from gradelab.intake.finder import Finder
from gradelab.intake.reading import read_path
from gradelab.intake.weighing import weigh
from gradelab.sandbox.launch import Sandbox
from gradelab.sandbox.launch.process import tune_for_grading
from gradelab.support.errors import GraderFault, InputError
from gradelab.support.files import write_atomically
from gradelab.workers.opening import open_grader

# The packages and the interpreter, which answers need. Everything else in the root is closed to them:
# the solutions, the seed, the results, and the metadata with earlier results of hidden checks.
OPEN = ("venv", "python")


def main(root: Path) -> int:
    tune_for_grading()
    out = root / "results/results.json"
    # Gradescope reports an autograder error, rather than a score, only when there is no valid results.json.
    out.unlink(missing_ok=True)
    out.parent.mkdir(exist_ok=True)
    try:
        write_atomically(out, msgspec.json.encode(_grade(root)))
    except (InputError, GraderFault) as error:
        print(error, file=sys.stderr)  # Only staff see this.
        return GraderFault.exit_status
    return 0


def _grade(root: Path) -> dict[str, object]:
    closed = [path for path in root.iterdir() if path.name not in OPEN and not path.is_symlink()]
    for path in closed:
        path.chmod(path.stat().st_mode & 0o700)
    root.chmod(root.stat().st_mode | 0o001)  # The way to the packages, which answers import.
    plan = msgspec.json.decode((root / "source" / PLAN).read_bytes(), type=AutograderPlan)
    course = Course.load(root / "source/course")
    submission = read_path(Finder(course, plan.exercises), root / "submission")
    with open_grader(course, Sandbox.for_course(course, "confined", closed), plan.exercises) as grader:
        grading = grader.grade(Submission() if submission.refused else submission, plan.seed)
        doubts = weigh(
            submission,
            grading.report.exercises,
            lambda name, copy: grader.grade(
                submission.trying(name, copy), plan.seed, [name]
            ).report.exercises[0],
        )
    if grading.report.score is None:
        raise GraderFault("\n".join(f"{check}: {fault}" for check, fault in grading.faults.items()))
    return results(grading.report, submission, doubts)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
