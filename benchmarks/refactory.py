"""Grades real first-year students' attempts with short graders, and compares the verdicts with their labels.

    python -m benchmarks.refactory FOLDER

FOLDER holds question_1 and question_3 of the Refactory data set (Hu, Ahmed, Mechtaev, Leong and
Roychoudhury, ASE 2019). Each attempt there is labelled correct or wrong by its course's own tests.
"""

import tempfile
from collections import Counter
from pathlib import Path

import click

from gradelab.course.layout import Course
from gradelab.course.submission import Submission
from gradelab.intake.folder import SubmissionFolder
from gradelab.workers.opening import open_grader

SEARCH = """\
from gradelab import Inputs, choice, integer, random_checks, sequence

SEARCH = Inputs(
    x=integer(-12, 12),
    values=sequence(integer(-9, 9)).then(sorted),
    kind=choice(list, tuple),
    seq=lambda values, kind: kind(values),
).without("names", "changes")
test_ordinary, test_edges = random_checks("search", SEARCH)
"""
REMOVE_EXTRAS = """\
from gradelab import Inputs, integer, random_checks, sequence

# The task says nothing of the argument's name, or of leaving it unchanged.
LISTS = Inputs(lst=sequence(integer(-2, 5))).without("names", "changes")
test_ordinary, test_edges = random_checks("remove_extras", LISTS, exact_type=True)
"""
GRADERS = {"question_1": SEARCH, "question_3": REMOVE_EXTRAS}


def write_course(root: Path, task: Path) -> Course:
    files = {
        "pyproject.toml": "[tool.gradelab.limits]\ncpu_seconds = 0.5\n",
        f"exercises/{task.name}.py": "",
        f"solutions/{task.name}.py": (task / "code/reference/reference.py").read_text(),
        f"graders/hidden/test_{task.name}.py": GRADERS[task.name],
    }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return Course.load(root)


def compare(task: Path, root: Path, seed: int) -> None:
    course, preamble = write_course(root, task), task / "code/global.py"
    start = preamble.read_bytes() + b"\n" if preamble.exists() else b""
    verdicts: Counter[str] = Counter()
    with open_grader(course, SubmissionFolder(course, None).sandbox(), [task.name]) as grader:
        for path in sorted([*task.glob("code/correct/*.py"), *task.glob("code/wrong/*.py")]):
            grading = grader.grade(Submission.of({f"{task.name}.py": start + path.read_bytes()}), seed)
            label, is_accepted = path.parent.name, grading.report.score == grading.report.max_score
            verdicts[f"labelled {label}, {'accepted' if is_accepted else 'rejected'}"] += 1
            if is_accepted != (label == "correct"):
                reason = next((check.message for check in grading.unsealed.values()), "It passes.")
                click.echo(f"{path.name}: {' '.join(reason.split())}")
    click.echo(f"{task.name}, with a grader of {len(GRADERS[task.name].splitlines())} lines:")
    for verdict, count in sorted(verdicts.items()):
        click.echo(f"  {verdict}: {count}")


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--seed", default=0)
def main(folder: Path, seed: int) -> None:
    for name in GRADERS:
        with tempfile.TemporaryDirectory() as root:
            compare(folder / name, Path(root), seed)


if __name__ == "__main__":
    main()
