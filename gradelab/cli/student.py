"""The commands that students use."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gradelab.cli import hint, options
from gradelab.support.errors import GraderFault, InputError

if TYPE_CHECKING:
    from gradelab.course.layout import Course


@click.command(hidden=True)
@options.exercises
@options.submission
@options.seed
@click.option(
    "--json",
    "report",
    type=options.NEW_FILE,
    default="report.json",
    help="The report. [default: report.json]",
)
@click.option("--watch", is_flag=True, help="Grade an exercise again whenever its file is saved.")
@click.option("--all", "shows_all", is_flag=True, help="Show every failure, not just one for each cause.")
@click.option("--reveal", is_flag=True, help="Show why hidden checks failed, if you have those checks.")
@click.option(
    "--fail-under",
    type=click.FloatRange(0, 100),
    default=0,
    metavar="PERCENT",
    help="Exit with 1 below this.",
)
@options.unconfined
@options.course
def grade(
    course: "Course",
    exercises: tuple[str, ...],
    submission: Path | None,
    seed: int,
    report: Path,
    watch: bool,
    shows_all: bool,
    reveal: bool,
    fail_under: float,
    unconfined: bool,
) -> None:
    """Grade the named exercises, or all of them."""
    from gradelab.intake.folder import SubmissionFolder
    from gradelab.student.session import Session
    from gradelab.support.files import write_atomically

    if exercises[:1] == ("watch",) and "watch" not in course.exercises:
        raise InputError(
            f"Watching is an option. Run: python grade.py --watch {' '.join(exercises[1:])}".strip()
        )
    if report.suffix.lower() != ".json" and report.is_file() and report.stat().st_size:
        raise InputError(f"{report} exists, and is left as it is. Give --json a name that ends in .json.")
    chosen = course.select(exercises)
    session = Session(
        SubmissionFolder(course, submission, chosen), chosen, seed, unconfined, reveal, shows_all, report
    )
    if watch:
        from gradelab.student.watch import watch_answers

        return watch_answers(session)
    screen = session.grade(session.answers.read(), afresh=bool(exercises))
    click.echo(screen.text())
    session.remember(screen)
    write_atomically(report, (result := screen.report).to_json())
    if result.score is None:
        raise SystemExit(GraderFault.exit_status)
    if round(100 * result.score - fail_under * result.max_score, 9) < 0:
        raise SystemExit(1)


@click.command()
@options.exercise
@click.option("--out", type=options.NEW_FILE, help="A .png or .svg file. [default: EXERCISE.png]")
@options.submission
@options.seed
@options.unconfined
@options.course
def plot(
    course: "Course", exercise: str, out: Path | None, submission: Path | None, seed: int, unconfined: bool
) -> None:
    """Draw what your functions do."""
    from gradelab.intake.folder import SubmissionFolder
    from gradelab.student.plot import save_plot
    from gradelab.student.session import Session

    exercise = course.find(exercise)
    out = out or Path(f"{exercise}.png")
    save_plot(
        Session(SubmissionFolder(course, submission, [exercise]), [exercise], seed, unconfined), exercise, out
    )
    click.echo(f"Wrote {click.format_filename(out)}")


@click.command()
@options.exercise
@click.option("--trace", is_flag=True, help="Print each line that ran, with the values that it made.")
@options.seed
@options.course
def debug(course: "Course", exercise: str, trace: bool, seed: int) -> None:
    """Look inside a failing practice check, with the debugger or a trace."""
    from gradelab.intake.folder import SubmissionFolder
    from gradelab.student.debugging.commands import debug_exercise, trace_exercise
    from gradelab.student.session import Session

    session = Session(SubmissionFolder(course, None), [course.find(exercise)], seed)
    if trace:
        return click.echo(trace_exercise(session, session.answers.read()))
    debug_exercise(session, session.answers.read())


@click.command()
@options.exercise
@options.course
def reset(course: "Course", exercise: str) -> None:
    """Restore a stub, and keep your version as a backup."""
    from gradelab.student.reset import reset_exercise

    click.echo(reset_exercise(course, course.find(exercise)))


@click.command()
@click.option("--out", type=options.NEW_FILE, default="submission.zip", help="[default: submission.zip]")
@click.option("--anyway", is_flag=True, help="Write it even if it scores less than you have seen before.")
@options.course
def submit(course: "Course", out: Path, anyway: bool) -> None:
    """Pack your answers into a zip to hand in."""
    from gradelab.student.submit import write_submission

    text, is_written = write_submission(course, out, anyway, "add --anyway")
    click.echo(text)
    if not is_written:
        raise SystemExit(1)


@click.command()
def setup() -> None:
    """Install the packages that grade.py needs, into .venv."""
    # grade.py acts on this word before it imports anything, so only the installed command gets here.
    click.echo("gradelab is installed already. In a handout, run: python grade.py setup")


@click.command(hidden=True)
@options.course
def from_kernel(course: "Course") -> None:
    """Serve a notebook's `check`, `show_plot` or `submit`, whose request comes on standard input."""
    from gradelab.student.notebook.requests import serve

    click.echo(b"\n" + serve(course, sys.stdin.buffer.read()))


COMMANDS = [grade, plot, *hint.COMMANDS, debug, reset, submit, setup, from_kernel]
NAMES = {command.name for command in COMMANDS}
