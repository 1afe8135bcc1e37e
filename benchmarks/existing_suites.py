"""Grades right and wrong answers on existing test suites, and compares every verdict with plain pytest's.

Run as `python -m benchmarks.existing_suites FOLDER`. Each folder in FOLDER is a course with unchanged tests.
Its answers are the solution, the stub, some mutants of the solution, and any folders in its `class/`.
Plain pytest runs them unconfined, so use only code that you trust.
"""

import csv
import json
import random
import resource
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import click

from gradelab.authoring.mutants import mutants

GRADE = Path(__file__).resolve().parents[1] / "grade.py"
MOST_HELD = 0.02
# A plugin for plain pytest. A test passes only if each of its phases and subtests does.
RECORDER = """
import json, pathlib
passed, collected = {}, []
def pytest_runtest_logreport(report):
    passed[report.nodeid] = passed.get(report.nodeid, True) and report.passed
def pytest_collectreport(report):
    collected.append(not report.failed)
def pytest_unconfigure():
    pathlib.Path("recorded.json").write_text(json.dumps(passed if collected and all(collected) else None))
"""


def write_class(course: Path, folder: Path, count: int) -> list[Path]:
    """A folder for each answer, the solution's first."""
    given = {"solution": course / "solutions", "stub": course / "exercises"}
    given |= {path.name: path for path in sorted(course.glob("class/*/"))}
    answers = [shutil.copytree(path, folder / name) for name, path in given.items()]
    sources = sorted(answers[0].rglob("*.py")) if count else []
    faults = [(path, mutant) for path in sources for mutant in mutants(path.read_text())]
    for number, (path, mutant) in enumerate(random.Random(0).sample(faults, min(count, len(faults)))):
        answers.append(shutil.copytree(answers[0], folder / f"mutant{number}"))
        (answers[-1] / path.relative_to(answers[0])).write_text(mutant.source)
    return answers


def plain_verdicts(course: Path, answer: Path, seconds: int) -> dict[str, bool] | None:
    """Whether each test passes. None if pytest cannot collect them, or needs more than `seconds` of CPU."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for source in (course / "exercises", answer, course / "graders"):
            shutil.copytree(source, folder, dirs_exist_ok=True)
        for extra in ("data", "pyproject.toml"):
            (folder / extra).symlink_to(course / extra)
        (folder / "recorder.py").write_text(RECORDER)
        subprocess.run(
            [sys.executable, "-m", "pytest", "--tb=no", "-precorder"],
            cwd=folder,
            capture_output=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds)),
        )
        recorded = folder / "recorded.json"
        return json.loads(recorded.read_bytes()) if recorded.exists() else None


def compare(course: Path, folder: Path, count: int) -> Counter[str]:
    """Prints each difference and each hold."""
    solution, *others = write_class(course, folder / "class", count)
    began = cpu_of_children()
    expected = {solution.name: plain_verdicts(course, solution, 600)}
    seconds = round(3 * (cpu_of_children() - began) + 2)
    for answer in others:
        expected[answer.name] = plain_verdicts(course, answer, seconds)
    command = [sys.executable, GRADE, "batch", "class", "--course", course, "--out=out", "--jobs=1"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if not (gradebook := folder / "out/gradebook.csv").exists():
        click.echo(f"{course.name}: refused. {run.stderr}")
        return Counter(refused=1)

    counts: Counter[str] = Counter()
    for row in csv.DictReader(gradebook.read_text("utf-8-sig").splitlines()):
        name = row["student"]
        report = json.loads((folder / f"out/reports/{name}.json").read_bytes())
        checks = [check for exercise in report["exercises"] for check in exercise["checks"]]
        counts.update(check["verdict_from"] for check in checks if check["outcome"] == "passed")
        counts["answers"] += 1
        if row["status"] != "graded":
            kinds = {finding["kind"] for each in report["exercises"] for finding in each["findings"]}
            click.echo(f"{course.name}, {name}: {row['status']}. {', '.join(sorted(kinds))}")
            counts["held"] += 1
        if (theirs := expected[name]) is None:
            counts["incomparable"] += 1
            continue
        ours = {check["id"].removeprefix("graders/"): check for check in checks}
        counts["verdicts"] += len(ours.keys() | theirs.keys())
        for test in sorted(ours.keys() | theirs.keys()):
            check = ours.get(test, {"outcome": "absent", "message": "", "points": 0})
            # pytest knows nothing of partial credit, and calls that a pass.
            if (check["outcome"] == "passed" or check["points"] > 0) != theirs.get(test, False):
                click.echo(f"{course.name}, {name}: {test} is {check['outcome']}. {check['message'][:200]!r}")
                counts["different"] += 1
    return counts


def cpu_of_children() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
@click.argument("names", nargs=-1)
@click.option("--mutants", "count", default=3, show_default=True, help="How many of each solution.")
@click.option("--keep", type=click.Path(resolve_path=True, path_type=Path), help="Keep the batches here.")
def main(folder: Path, names: tuple[str, ...], count: int, keep: Path | None) -> None:
    courses = [path.parent for path in sorted(folder.glob("*/graders"))]
    courses = [course for course in courses if course.name in names or not names]
    counts: Counter[str] = Counter()
    for course in courses:
        with tempfile.TemporaryDirectory() as scratch:
            counts += compare(course, (keep or Path(scratch)) / course.name, count)
    click.echo(
        f"{len(courses)} suites ({counts['refused']} refused), {counts['answers']} answers "
        f"({counts['incomparable']} that plain pytest cannot collect or finish).\n"
        f"{counts['different']} of {counts['verdicts']} verdicts differ. {counts['held']} totals are held.\n"
        f"Passes: {counts['confirmed']} confirmed, {counts['unconfirmed']} unconfirmed, "
        f"{counts['inside']} inside only, {counts['outside']} outside."
    )
    sys.exit(bool(counts["refused"] or counts["different"]) or counts["held"] > MOST_HELD * counts["answers"])


if __name__ == "__main__":
    main()
