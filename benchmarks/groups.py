"""How much of a real class's wrong answers the largest groups cover.

    python -m benchmarks.groups FOLDER [--keep DIR] [--show N]

FOLDER holds tasks of the Refactory data set (Hu, Ahmed, Mechtaev, Leong and Roychoudhury, ASE 2019), each in
a folder named question_N. Each of a task's own tests becomes one hidden check, and no mistake is named.
"""

import re
import sys
from contextlib import closing
from pathlib import Path

import click

from benchmarks.measure import Table, run, scratch
from gradelab.classroom.batch.graded_folder import GradedFolder
from gradelab.classroom.desk.groups import Group, find_groups

GRADE = Path(__file__).resolve().parents[1] / "grade.py"
LARGEST, TARGET = 20, 0.75
SETTINGS = "[tool.gradelab.limits]\ncpu_seconds = 0.2\n"


def write_class(task: Path, room: Path) -> None:
    """A course of one exercise in `room`, and a student for each wrong answer."""
    preamble = "".join(path.read_text() + "\n" for path in task.glob("code/global.py"))
    solution = preamble + (task / "code/reference/reference.py").read_text()
    checks = ""
    for number, path in enumerate(sorted(task.glob("ans/input_*.txt")), 1):
        call, expected = path.read_text().strip(), path.with_name(path.name.replace("in", "out", 1))
        checks += f"def test_{number}(student):\n    {call!r}\n"
        checks += f"    assert student.{call} == {expected.read_text().strip()}\n"
    stubs = [f"{line}\n    raise NotImplementedError\n" for line in re.findall("(?m)^def .*", solution)]
    files = {
        "pyproject.toml": SETTINGS,
        "exercises/task.py": "".join(stubs),
        "solutions/task.py": solution,
        "graders/test_task.py": checks.partition("def test_2(")[0],
        "graders/hidden/test_task.py": checks[checks.index("def test_2(") :],
    }
    files |= {
        f"class/{path.stem}/task.py": preamble + path.read_text() for path in task.glob("code/wrong/*.py")
    }
    for name, text in files.items():
        (room / name).parent.mkdir(parents=True, exist_ok=True)
        (room / name).write_text(text)


def print_members(folder: GradedFolder, group: Group, count: int) -> None:
    print(f"\n==== {len(group.members)} answers: {group.title}", file=sys.stderr)
    for student in list(group.members)[:: max(1, len(group.members) // count)][:count]:
        source = folder.store.content(folder.scorecard(student).work.files["task.py"])
        print(f"-- {student}\n{source.decode().strip()}", file=sys.stderr)


@click.command()
@click.argument("tasks", metavar="FOLDER", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--keep", type=click.Path(path_type=Path), metavar="DIR", help="Keep the results here.")
@click.option("--show", default=0, metavar="N", help="Print N members of each of the largest groups.")
def main(tasks: Path, keep: Path | None, show: int) -> None:
    table = Table("Task", "Wrong answers", "Groups", f"In the largest {LARGEST}", "Of those, same results")
    with scratch() as temporary:
        for task in sorted(tasks.glob("question_*")):
            room = (keep or temporary) / task.name
            write_class(task, room)
            run(sys.executable, GRADE, "batch", "class", "--out=out", "--course=.", cwd=room)
            with closing(GradedFolder(room / "out", {})) as folder:
                groups = find_groups(folder)["task"]
                for group in groups[:LARGEST] if show else ():
                    print_members(folder, group, show)
            wrong = sum(len(group.members) for group in groups)
            covered = sum(len(group.members) for group in groups[:LARGEST])
            alike = sum(len(group.members) for group in groups[:LARGEST] if group.same_results)
            shares = f"{covered / wrong:.0%}", f"{alike / covered:.0%}"
            table.row(
                task.name, wrong, len(groups), *shares, target=f"{TARGET:.0%}", met=covered / wrong >= TARGET
            )
    table.finish()


if __name__ == "__main__":
    main()
