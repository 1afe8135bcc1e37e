"""Grade real first-year students' attempts: against their labels, and into the review desk's groups.

FOLDER holds tasks of the Refactory data set (Hu, Ahmed, Mechtaev, Leong and Roychoudhury, ASE 2019), each in
a folder named question_N. Each attempt there is labelled correct or wrong by its course's own tests.
"""

import json
import re
from collections import Counter
from contextlib import closing
from pathlib import Path

import click

from benchmarks.harness import GRADE, Table, run, scratch
from benchmarks.workloads import write_files
from gradelab.classroom.batch.graded_folder import GradedFolder
from gradelab.classroom.desk.groups import find_groups

LARGEST, TARGET = 20, 0.75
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


def grade(task: Path, checks: str, labels: str, room: Path) -> Path:
    """Grade the attempts whose label matches the pattern `labels`, and return the output folder."""
    preamble = "".join(path.read_text() + "\n" for path in task.glob("code/global.py"))
    solution = preamble + (task / "code/reference/reference.py").read_text()
    stubs = [f"{line}\n    raise NotImplementedError\n" for line in re.findall("(?m)^def .*", solution)]
    files = {
        "pyproject.toml": "[tool.gradelab.limits]\ncpu_seconds = 0.3\n",
        "exercises/task.py": "".join(stubs),
        "solutions/task.py": solution,
        "graders/hidden/test_task.py": checks,
    }
    for path in task.glob(f"code/{labels}/*.py"):
        files[f"class/{path.stem}/task.py"] = preamble + path.read_text()
    command = [*GRADE, "batch", "class", "--out=out", "--course=.", "--seed=0"]
    run(*command, cwd=write_files(room, files))
    return room / "out"


def own_tests(task: Path) -> str:
    """Each of the task's own tests as one check, which names no mistake."""
    checks = ""
    for number, path in enumerate(sorted(task.glob("ans/input_*.txt")), 1):
        call, expected = path.read_text().strip(), path.with_name(path.name.replace("in", "out", 1))
        checks += f"def test_{number}(student):\n    {call!r}\n"
        checks += f"    assert student.{call} == {expected.read_text().strip()}\n"
    return checks


FOLDER = click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
main = click.Group(help=__doc__)


@main.command()
@FOLDER
def labels(folder: Path) -> None:
    """Compare the verdicts of short graders with the labels."""
    for name, checks in GRADERS.items():
        verdicts: Counter[str] = Counter()
        with scratch() as room:
            for path in sorted(grade(folder / name, checks, "[cw]*", room).glob("reports/*.json")):
                report, label = json.loads(path.read_bytes()), path.stem.partition("_")[0]
                is_accepted = report["score"] == report["max_score"]
                verdicts[f"labelled {label}, {'accepted' if is_accepted else 'rejected'}"] += 1
                if is_accepted != (label == "correct"):
                    click.echo(f"{path.stem}: {report['score']} of {report['max_score']}")
        click.echo(f"{name}, with a grader of {len(checks.splitlines())} lines: {dict(verdicts)}")


@main.command()
@FOLDER
def groups(folder: Path) -> None:
    """Count the wrong answers that the largest groups cover."""
    table = Table("Task", "Wrong answers", "Groups", f"In the largest {LARGEST}", "Of those, same results")
    for task in sorted(folder.glob("question_*")):
        with scratch() as room, closing(GradedFolder(grade(task, own_tests(task), "wrong", room))) as graded:
            found = find_groups(graded)["task"]
        wrong = sum(len(group.members) for group in found)
        covered = sum(len(group.members) for group in found[:LARGEST])
        alike = sum(len(group.members) for group in found[:LARGEST] if group.same_results)
        shares = f"{covered / wrong:.0%}", f"{alike / covered:.0%}"
        table.row(
            task.name, wrong, len(found), *shares, target=f"{TARGET:.0%}", met=covered / wrong >= TARGET
        )
    table.finish()


if __name__ == "__main__":
    main()
