"""How many totals of some invented classes are held for their files, and how many wrong ones are uploaded.

    python -m benchmarks.holds [--students N] [--classes N] [--against CLONE]

Each student has an intended answer to each exercise: the solution, one of its wrong variants, or the stub.
They hand those in with the habits below, whose rates are estimates and not measurements. A total is wrong if
it differs from the one for the intended answers alone. CLONE is another release, to grade the same classes.
"""

import csv
import random
import sys
from pathlib import Path

import click

from benchmarks.harness import ROOT, Table, run, scratch
from gradelab.checks.variants import read_variants
from gradelab.course.layout import Course
from gradelab.course.notebook import make_notebook
from gradelab.support.files import write_atomically, zipped

EXERCISES = ("l2_regularization", "early_stopping", "l1_vs_l2")
TARGET = 0.03
RIGHT, WRONG = 0.7, 0.23  # The other answers are untouched stubs.
PACKINGS = {"submit": 45, "loose": 25, "handout": 12, "notebooks": 9, "one notebook": 4, "folder": 5}
# Each is drawn by itself, so a student may have several.
HABITS = {
    "report": 0.08,
    "scratch script": 0.05,
    "draft beside": 0.04,
    "draft in a folder": 0.03,
    "notebook and export": 0.04,
    "renamed by the browser": 0.03,
    "final copy numbered": 0.01,
    "final copy named so": 0.01,
    "rar": 0.005,
    "pasted into Word": 0.003,
}
Files = dict[str, bytes]


def packed(answers: Files, packing: str, course: Course) -> Files:
    if packing == "notebooks":
        return {f"{name}.ipynb": make_notebook([code.decode()]) for name, code in answers.items()}
    if packing == "one notebook":
        return {"Untitled3.ipynb": make_notebook(code.decode() for code in answers.values())}
    files = {f"{name}.py": code for name, code in answers.items()}
    if packing == "handout":
        rest = {name: data for name, data in course.files().items() if not name.startswith("solutions/")}
        files = {name: data for name, data in rest.items() if "hidden" not in name} | {
            f"exercises/{name}": code for name, code in files.items()
        }
    return {f"hw3/{name}": data for name, data in files.items()} if packing == "folder" else files


def with_habit(files: Files, habit: str, exercise: str, final: bytes, draft: bytes) -> Files:
    path = next((name for name in files if name.endswith(f"{exercise}.py") and files[name] == final), "")
    stem, others = path.removesuffix(".py"), {name: data for name, data in files.items() if name != path}
    anywhere = {
        "report": files | {"report.pdf": b"%PDF-1.7"},
        "scratch script": files | {"plot.py": b"def show(losses):\n    print(losses)\n"},
        "rar": {"homework.rar": b"Rar!"},
    }
    on_a_module = {
        "draft beside": files | {f"{stem}_v1.py": draft},
        "draft in a folder": files | {f"old/{exercise}.py": draft},
        "notebook and export": files | {f"{stem}.ipynb": make_notebook([final.decode()])},
        "renamed by the browser": others | {f"{stem} (1).py.txt": final},
        "final copy numbered": others | {path: draft, f"{stem} (1).py": final},
        "final copy named so": others | {path: draft, f"{stem}_final.py": final},
        "pasted into Word": others | {f"{stem}.docx": b"PK"},
    }
    return (anywhere | (on_a_module if path else {})).get(habit, files)


def write_classes(room: Path, numbers: range, rng: random.Random) -> None:
    """`intended` holds only each student's intended answers, and `messy` what they hand in."""
    course = Course.load(ROOT)
    with course.importable():
        variants = {name: read_variants(ROOT, name).variants for name in EXERCISES}
    wrong = {
        name: [each.source.encode() for each in own if not each.is_right] for name, own in variants.items()
    }
    for student in (f"sample{number}" for number in numbers):
        answers = {}
        for name in EXERCISES:
            options = (
                course.solution(name).read_bytes(),
                rng.choice(wrong[name]),
                course.stub(name).read_bytes(),
            )
            (answers[name],) = rng.choices(options, (RIGHT, WRONG, 1 - RIGHT - WRONG))
        (packing,) = rng.choices(list(PACKINGS), list(PACKINGS.values()))
        files = packed(answers, packing, course)
        for habit in (habit for habit, rate in HABITS.items() if rng.random() < rate):
            name = rng.choice(EXERCISES)
            if answers[name] != course.stub(name).read_bytes() or habit in ("report", "scratch script"):
                files = with_habit(files, habit, name, answers[name], rng.choice(wrong[name]))
        for name, data in (
            {"submission.zip": zipped(files)} if packing in ("submit", "handout") else files
        ).items():
            write_atomically(room / "messy" / student / name, data)
        for name, code in answers.items():
            write_atomically(room / "intended" / student / f"{name}.py", code)


def gradebook(release: Path, source: Path, out: Path) -> dict[str, dict[str, str]]:
    options = f"--exercise={','.join(EXERCISES)}", "--seed=0", f"--out={out}"
    run(sys.executable, release / "grade.py", "batch", source, *options)
    with (out / "gradebook.csv").open(encoding="utf-8-sig") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


@click.command()
@click.option("--students", default=400)
@click.option("--classes", default=3)
@click.option("--against", type=click.Path(exists=True, file_okay=False, path_type=Path), metavar="CLONE")
def main(students: int, classes: int, against: Path | None) -> None:
    table = Table(
        "Release", "Students", "Held", "Held though right", "Too low, not held", "Too high, not held"
    )
    with scratch() as room:
        for seed in range(classes):
            write_classes(room, range(seed * students, (seed + 1) * students), random.Random(seed))
        for label, release in [*([("other", against.resolve())] if against else []), ("this", ROOT)]:
            due, got = (
                gradebook(release, room / name, room / f"{label}-{name}") for name in ("intended", "messy")
            )
            held = {id for id, row in got.items() if row["status"] == "held"}
            errors = {id: float(row["total"] or 0) - float(due[id]["total"]) for id, row in got.items()}
            unnoticed = [error for id, error in errors.items() if id not in held]
            low, high = sum(error < 0 for error in unnoticed), sum(error > 0 for error in unnoticed)
            share, target = len(held) / len(got), f"under {TARGET:.0%} held, none too low" * (release == ROOT)
            cells = f"{len(held)} ({share:.2%})", sum(not errors[id] for id in held), low, high
            table.row(label, len(got), *cells, target=target, met=not target or (share < TARGET and not low))
    table.finish()


if __name__ == "__main__":
    main()
