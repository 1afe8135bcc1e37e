"""The commands that instructors and course authors use."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gradelab.cli import options

if TYPE_CHECKING:
    from gradelab.course import Course


@click.command()
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@click.option("--out", type=options.NEW_PATH, required=True, metavar="DIR", help="The folder of results.")
@click.option("--roster", type=options.FILE, help="The platform's gradebook export, or a plain list.")
@click.option("--column", metavar="NAME", help="The roster's column to fill in.")
@click.option("--adjustments", type=options.FILE, help="A CSV of extensions and manual points.")
@click.option(
    "--exercise", "exercises", multiple=True, metavar="ID,ID", help="Grade only these. [default: all]"
)
@click.option("--student", "students", multiple=True, metavar="ID", help="Regrade only this student.")
@click.option("--plots/--no-plots", default=None, help="Draw each student's plots into their feedback.")
@click.option("--seed", type=int, metavar="N", help="[default: a secret, drawn once and kept in DIR]")
@options.jobs
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
@options.unconfined
@options.course
def batch(**arguments: Any) -> None:
    """Grade a class, from a platform's download to a gradebook.

    The output folder remembers the roster, adjustments, exercises and plots for later runs.
    """
    from gradelab.batch.run import Request, run_batch

    raise SystemExit(run_batch(Request(**arguments)))


@click.command()
@options.exercises
@click.option("--out", type=options.NEW_PATH, required=True, help="A new folder, or a .zip file.")
@options.course
def handout(course: "Course", exercises: tuple[str, ...], out: Path) -> None:
    """Build what students get: no solutions and no hidden checks."""
    from gradelab.authoring.handout import write_handout

    click.echo(write_handout(course, course.select(exercises), out))


@click.command()
@options.exercises
@click.option("--out", type=options.NEW_FILE, required=True, metavar="ZIP", help="The autograder to upload.")
@click.option("--seed", type=int, metavar="N", help="[default: a secret, drawn now]")
@options.course
def gradescope(course: "Course", exercises: tuple[str, ...], out: Path, seed: int | None) -> None:
    """Build a Gradescope autograder."""
    from gradelab.gradescope.build import write_autograder

    click.echo(write_autograder(course, course.select(exercises), out, seed))


@click.command()
@options.exercises
@click.option(
    "--seeds", type=click.IntRange(min=1), default=3, metavar="N", help="Seeds to try. [default: 3]"
)
@click.option("--no-mutants", is_flag=True, help="Skip the mutants, which take longest.")
@options.jobs
@options.unconfined
@options.course
def audit(
    course: "Course",
    exercises: tuple[str, ...],
    seeds: int,
    no_mutants: bool,
    jobs: int | None,
    unconfined: bool,
) -> None:
    """Prove that the graders pass right answers and fail wrong ones."""
    from gradelab.authoring.audit import run_audit

    raise SystemExit(run_audit(course, course.select(exercises), seeds, not no_mutants, jobs, unconfined))


@click.command()
@click.argument("exercise", metavar="ID")
@click.option("--course", "root", type=options.NEW_PATH, metavar="DIR", help="The course, made if need be.")
@click.pass_obj
def new(default_root: Path, exercise: str, root: Path | None) -> None:
    """Start a new exercise."""
    from gradelab.authoring.scaffold import write_exercise

    click.echo(write_exercise(root or default_root, exercise))


@click.command()
@click.argument("folder", type=options.NEW_PATH, metavar="DIR")
def init(folder: Path) -> None:
    """Write the regularization course into a new folder."""
    from gradelab.authoring.scaffold import write_course

    click.echo(write_course(folder))


COMMANDS = [batch, handout, gradescope, audit, new, init]
