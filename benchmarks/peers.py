"""Time gradelab beside other graders on one core, on the same checks and the same distinct submissions.

Slow graders take the first few of the class. Any score that differs from gradelab's fails the run,
but for the last release's on the course, whose checks are weighted differently.
"""

import csv
import json
import math
import os
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks.harness import Cost, Table, installed_version, one_core, programs, run, scratch
from benchmarks.workloads import (
    ORIGINAL,
    ROUND,
    STUB,
    Scores,
    batch_command,
    batch_scores,
    draw_class,
    gradescope_module,
    nbgrader_notebook,
    otter_test_file,
    released_course,
    write_class,
    write_course,
    write_files,
)
from gradelab.course.layout import Course

Result = tuple[list[Cost], Scores]
Grader = Callable[[Course, Path, Path], Result]

OTTER = """\
import json, pathlib, sys
from otter.api import grade_submission
for folder in pathlib.Path(sys.argv[1]).iterdir():
    results = grade_submission(str(folder / "hw.py"), "autograder.zip", quiet=True)
    pathlib.Path(f"{folder.name}.json").write_text(json.dumps([results.total, results.summary()]))
"""


def gradelab_batch(course: Course, source: Path, work: Path) -> Result:
    cost = run(*batch_command(course, source, work / "out"), "--jobs=1")
    return [cost], batch_scores(work / "out")


def release_batch(course: Course, source: Path, work: Path) -> Result:
    """The last release. It has its own graders for the regularization course."""
    own = released_course(course.root.parent) if course.root.name == "course" else course
    return [run(*batch_command(own, source, work / "out", "release"), "--jobs=1")], batch_scores(work / "out")


def pytest_plain(course: Course, source: Path, work: Path) -> Result:
    files = {"test_hw.py": ORIGINAL} if course.exercises == ("hw",) else course.read("graders")
    tests = _once(course.root.with_suffix(".pytest"), {**files, "pytest.ini": ""})

    def grade(folder: Path, report: Path) -> Cost:
        return _pytest(tests, report, f"-opythonpath={folder}")

    return _one_process_each(source, work, grade, lambda report: report["summary"].get("passed", 0))


def gradescope_utils(course: Course, source: Path, work: Path) -> Result:
    tests = _once(course.root.parent / "gradescope", {"checks.py": gradescope_module()})

    def grade(folder: Path, report: Path) -> Cost:
        command = [programs("gradescope-utils") / "python", "-c", "import checks; checks.main()", report]
        return run(*command, cwd=tests, env={"PYTHONPATH": str(folder)})

    return _one_process_each(source, work, grade, lambda report: report["score"])


def otter(course: Course, source: Path, work: Path) -> Result:
    """Through its API, in one process and without Docker."""
    tools, options = programs("otter-grader"), _jupyter_options("otter-grader", work)
    write_files(work, {"tests/hw.py": otter_test_file()})
    run(tools / "otter", "generate", **options)
    cost = run(tools / "python", "-c", OTTER, source, **options)
    return [cost], {path.stem: json.loads(path.read_text())[0] for path in work.glob("sample-*.json")}


def nbgrader(course: Course, source: Path, work: Path) -> Result:
    """One `autograde` for the whole class, without the feedback pages."""
    program, options = programs("nbgrader") / "nbgrader", _jupyter_options("nbgrader", work)
    answers = {f"submitted/{folder.name}": (folder / "hw.py").read_text() for folder in source.iterdir()}
    answers["source"] = STUB
    write_files(work, {f"{name}/hw/hw.ipynb": nbgrader_notebook(text) for name, text in answers.items()})
    run(program, "generate_assignment", "hw", **options)
    cost = run(program, "autograde", "hw", **options)
    run(program, "export", **options)
    rows = csv.DictReader((work / "grades.csv").read_text().splitlines())
    return [cost], {row["student_id"]: float(row["score"]) for row in rows}


def _one_process_each(
    source: Path, work: Path, grade: Callable[[Path, Path], Cost], score: Callable[[dict], float]
) -> Result:
    reports = {folder: work / f"{folder.name}.json" for folder in source.iterdir()}
    costs = [grade(folder, report) for folder, report in reports.items()]
    return costs, {folder.name: score(json.loads(report.read_bytes())) for folder, report in reports.items()}


def _pytest(folder: Path, report: Path, *arguments: str) -> Cost:
    """With short tracebacks, and without the plugins that other packages bring along."""
    options = ["-q", "--tb=short", "-pno:cacheprovider", "-ppytest_jsonreport.plugin", "--json-report"]
    command = [sys.executable, "-m", "pytest", *options, f"--json-report-file={report}", *arguments]
    return run(*command, cwd=folder, env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}, statuses=(0, 1))


def _once(folder: Path, files: dict[str, str]) -> Path:
    """Writing a file again would throw away its bytecode."""
    return folder if folder.exists() else write_files(folder, files)


def _jupyter_options(environment: str, work: Path) -> dict[str, object]:
    """The kernel is that of the grader's environment, and none of the user's Jupyter settings apply."""
    path = f"{programs(environment)}{os.pathsep}{os.defpath}"
    return {"cwd": work, "env": {"PATH": path, "HOME": str(work.parent)}}


class Row(NamedTuple):
    workload: str
    peer: Grader
    size: str  # The option that says how many submissions the peer takes.
    target: float | None = None
    package: str = ""  # Of a peer with an environment of its own.


ROWS = {
    "gradescope-utils": Row("small", gradescope_utils, "batch", 5, "gradescope-utils"),
    "pytest": Row("small", pytest_plain, "pytest_batch", 10),
    "otter": Row("small", otter, "slow_batch", 20, "otter-grader"),
    "nbgrader": Row("small", nbgrader, "slow_batch", 20, "nbgrader"),
    "existing": Row("existing", pytest_plain, "pytest_batch", 4),
    "pandas": Row("tables", pytest_plain, "slow_batch", 5),
    "torch": Row("networks", pytest_plain, "slow_batch", 5),
    "fixed": Row("fixed", release_batch, "batch", 2),
    "course": Row("course", release_batch, "course_batch", 1),
}


def time_grader(grader: Grader, course: Course, size: int, cpu: bool) -> tuple[float, Scores]:
    """Milliseconds a submission, and the scores. A first, untimed class of one compiles the checks."""
    # The course's answers are the last release's, which today's graders were not written around.
    answers = released_course(course.root.parent) if course.root.name == "course" else course
    for count in (1, size):
        work = Path(tempfile.mkdtemp(dir=course.root.parent))
        source = write_class(work / "class", draw_class(answers, count))
        with one_core():
            costs, scores = grader(course, source, work)
    if len(scores) != size or None in scores.values():
        raise click.ClickException(f"{grader.__name__} did not score all {size} submissions.")
    return 1000 * sum(cost.cpu_seconds if cpu else cost.seconds for cost in costs) / size, scores


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("names", nargs=-1, type=click.Choice(list(ROWS)))
@click.option("--batch", default=200, help="Submissions for gradelab, gradescope-utils and the last release.")
@click.option("--course-batch", default=ROUND, help="Submissions of the course.")
@click.option("--pytest-batch", default=ROUND, help="Submissions for pytest.")
@click.option(
    "--slow-batch", default=10, help="Submissions for Otter, nbgrader, and pytest with large packages."
)
@click.option("--cpu", is_flag=True, help="Count CPU time, which a busy machine distorts less.")
def main(names: tuple[str, ...], cpu: bool, **sizes: int) -> None:
    rows = {name: ROWS[name] for name in names or ROWS}
    for environment in {"gradelab", *(row.package for row in rows.values() if row.package)}:
        programs(environment)
    unit = "CPU ms" if cpu else "ms"
    table = Table("Row", "Against", f"Their {unit}", f"Our {unit}", "Speed-up", "Equal scores")
    differences = []
    with scratch() as folder:

        @cache
        def course(workload: str) -> Course:
            return write_course(workload, folder / workload)

        @cache
        def timed(grader: Grader, workload: str, size: int) -> tuple[float, Scores]:
            return time_grader(grader, course(workload), size, cpu)

        for name, row in rows.items():
            size = sizes["course_batch" if row.workload == "course" else "batch"]
            our_ms, expected = timed(gradelab_batch, row.workload, size)
            their_ms, scores = timed(row.peer, row.workload, min(size, sizes[row.size]))
            unequal = [
                f"{name}: {student} scored {score}, and {expected[student]} with gradelab."
                for student, score in scores.items()
                if not math.isclose(score, expected[student]) and row.workload != "course"
            ]
            differences += unequal
            version = installed_version(row.package) if row.package else ""
            table.row(
                name,
                f"{row.peer.__name__} {version}".strip(),
                f"{their_ms:.1f}",
                f"{our_ms:.1f}",
                f"{their_ms / our_ms:.2f}x",
                "-" if row.workload == "course" else f"{len(scores) - len(unequal)} of {len(scores)}",
                target=f"{row.target}x" if row.target else "",
                met=their_ms / our_ms >= (row.target or 0),
            )
    if differences:
        raise click.ClickException("\n".join(["The graders disagree.", *differences]))
    table.finish()


if __name__ == "__main__":
    main()
