"""Master notebooks beside nbgrader and Otter: python -m benchmarks.masters FOLDER --peers VENV

Each folder in FOLDER is one assignment. It has master/, with the notebook and its files; submissions/NAME/,
each with a student's notebook; and expected.json, with "tool", "notebook" and, under "questions", the points
that the tool gives each submission by question. A class repeats the submissions, each with a cell added.
Times are CPU seconds on one core, from the start of each command. Notebooks may try to download things, and
the peers confine nothing, so run this without a network.
"""

import json
import os
import shutil
import statistics
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from typing import Any

import click

from benchmarks.harness import GRADE, Table, one_core, run, scratch

TARGET = 20
NBGRADER_SETTINGS = 'c.CourseDirectory.course_id = "course"\nc.Execute.kernel_name = "python3"\n'
# One process for the class, which is Otter's fastest way without Docker.
OTTER = """
import glob, sys
from otter.api import grade_submission
for notebook in glob.glob("class/*/*.ipynb")[: int(sys.argv[1])]:
    grade_submission(notebook, glob.glob("dist/autograder/*.zip")[0], quiet=True)
"""


def write_class(assignment: Path, name: str, folder: Path, size: int, inside: str = "") -> dict[str, str]:
    """By student: the submission that they repeat. No two are the same, so no result can be reused."""
    kinds = dict(
        zip((f"s{n}" for n in range(size)), cycle(sorted(os.listdir(assignment / "submissions"))[::-1]))
    )
    for student, kind in kinds.items():
        notebook = json.loads((assignment / "submissions" / kind / name).read_bytes())
        own = {
            "cell_type": "code",
            "metadata": {},
            "source": f"student = {student!r}",
            "outputs": [],
            "execution_count": None,
        }
        notebook["cells"].insert(0, own | ({"id": "own"} if notebook["nbformat_minor"] >= 5 else {}))
        (folder / student / inside).mkdir(parents=True)
        (folder / student / inside / name).write_text(json.dumps(notebook))
    return kinds


def ours(assignment: Path, expected: dict[str, Any], work: Path, size: int) -> tuple[float, list[str]]:
    """The time, and each question whose points differ from the tool's."""
    name = expected["notebook"]
    run(*GRADE, "init", work / "course", "--from", assignment / "master" / name)
    kinds = write_class(assignment, name, work / "ours", size)
    options = ("--course", work / "course", "--out", work / "out", "--jobs", 1)
    cost = run(*GRADE, "batch", work / "ours", *options, statuses=(0, 1, 3))
    return cost.cpu_seconds, sorted(set(differences(expected, kinds, work / "out")))


def differences(expected: dict[str, Any], kinds: dict[str, str], out: Path) -> Iterator[str]:
    for student, kind in kinds.items():
        checks = json.loads((out / "reports" / f"{student}.json").read_bytes())["exercises"][0]["checks"]
        for question, points in expected["questions"][kind].items():
            own = [check["points"] for check in checks if check["number"] == question]
            if not own or abs(sum(own) - points) > 1e-4:
                yield f"{kind} {question}: {sum(own):g} for {points:g}"


def theirs(
    assignment: Path, expected: dict[str, Any], work: Path, peers: Path, size: int, sample: int
) -> float:
    """With a `sample`, the tool's start-up counts once, and the rest is scaled up to the class."""
    name, course, count = expected["notebook"], work / "peer", sample or size
    options: dict[str, Any] = {
        "cwd": course,
        "env": {"PATH": f"{peers / 'bin'}:{os.defpath}", "OPENBLAS_NUM_THREADS": "1"},
    }
    if expected["tool"] == "nbgrader":
        shutil.copytree(assignment / "master", course / "source/hw")
        (course / "nbgrader_config.py").write_text(NBGRADER_SETTINGS)
        run("nbgrader", "update", "source", **options)
        run("nbgrader", "generate_assignment", "hw", **options)
        start_up = run("nbgrader", "autograde", "hw", statuses=(0, 1), **options) if sample else None
        write_class(assignment, name, course / "submitted", count, "hw")
        whole = run("nbgrader", "autograde", "hw", **options)
    else:
        shutil.copytree(assignment / "master", course)
        # With this setting alone, Otter 7 refuses the notebook that it has released.
        (course / name).write_bytes((course / name).read_bytes().replace(b" assignment_name:", b" # name:"))
        run("otter", "assign", "--no-pdfs", "--no-run-tests", name, "dist", **options)
        write_class(assignment, name, course / "class", count)
        start_up = run("python", "-c", OTTER, 0, **options) if sample else None
        whole = run("python", "-c", OTTER, count, **options)
    fixed = start_up.cpu_seconds if start_up else 0
    return fixed + (whole.cpu_seconds - fixed) * size / count


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path, resolve_path=True))
@click.option(
    "--peers",
    type=click.Path(exists=True, path_type=Path, resolve_path=True),
    help="A venv with both tools. Without it, only scores are compared.",
)
@click.option("--students", default=100, show_default=True, help="The size of each class.")
@click.option(
    "--sample", default=0, help="Let the peers grade only this many students, and scale their time."
)
@click.option("--only", default="*", help="A pattern for the names of the assignments.")
def main(folder: Path, peers: Path | None, students: int, sample: int, only: str) -> None:
    table, ratios = Table("Master", "Points that differ", "gradelab", "Its own tool", "Ratio"), []
    for file in sorted(folder.glob(f"{only}/expected.json")):
        expected, peer = json.loads(file.read_bytes()), ("", "")
        with scratch() as work, one_core():
            seconds, differing = ours(file.parent, expected, work, students)
            try:
                if peers:
                    ratios.append(theirs(file.parent, expected, work, peers, students, sample) / seconds)
                    peer = f"{ratios[-1] * seconds:.0f} s", f"{ratios[-1]:.1f}x"
            except click.ClickException:
                peer = "It failed", ""
        row = file.parent.name, "; ".join(differing) or "None", f"{seconds:.1f} s", *peer
        table.row(*row, target="1x" * bool(peer[1]), met=not peer[1] or ratios[-1] >= 1)
    if ratios:
        median = statistics.median(ratios)
        table.row("Median", "", "", "", f"{median:.1f}x", target=f"{TARGET}x", met=median >= TARGET)
    table.finish()


if __name__ == "__main__":
    main()
