"""The commands that course authors use."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from gradelab.cli import options

if TYPE_CHECKING:
    from gradelab.course.layout import Course


@click.command()
@options.exercises
@click.option(
    "--seeds", type=click.IntRange(min=1), default=3, metavar="N", help="Seeds to try. [default: 3]"
)
@click.option("--no-mutants", is_flag=True, help="Skip the mutants, which take longest.")
@click.option("--update", is_flag=True, help="First rewrite the practice examples in graders/examples.")
@options.jobs
@options.unconfined
@options.course
def audit(
    course: "Course",
    exercises: tuple[str, ...],
    seeds: int,
    no_mutants: bool,
    update: bool,
    jobs: int | None,
    unconfined: bool,
) -> None:
    """Prove that the graders pass right answers and fail wrong ones."""
    from gradelab.authoring.audit import run_audit

    chosen = course.select(exercises)
    raise SystemExit(run_audit(course, chosen, seeds, not no_mutants, jobs, unconfined, update))


@click.command()
@click.argument("exercise", metavar="ID")
@click.option("--course", "root", type=options.NEW_PATH, metavar="DIR", help="The course, made if need be.")
@click.pass_context
def new(ctx: click.Context, exercise: str, root: Path | None) -> None:
    """Start a new exercise."""
    from gradelab.authoring.scaffold import write_exercise

    click.echo(write_exercise(root or ctx.obj, exercise, options.command_names(ctx)))


@click.command()
@click.argument("folder", type=options.NEW_PATH, metavar="DIR")
@click.argument(
    "masters",
    nargs=-1,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="[--from MASTER.ipynb...]",
)
@click.option("--from", "from_masters", is_flag=True, help="Make exercises of nbgrader or Otter notebooks.")
def init(folder: Path, masters: tuple[Path, ...], from_masters: bool) -> None:
    """Write the regularization course into a new folder, or make a course of your notebooks."""
    from gradelab.authoring.from_masters import add_masters
    from gradelab.authoring.scaffold import write_course

    if from_masters != bool(masters) or folder.suffix == ".ipynb":
        raise click.UsageError("Name the course's folder, then --from, then the notebooks.")
    click.echo(add_masters(folder, masters) if masters else write_course(folder))
