"""The command that grades a class."""

from pathlib import Path
from typing import Any

import click

from gradelab.cli import options
from gradelab.support.errors import InputError
from gradelab.support.text import printable


@click.command()
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@click.option("--out", type=options.NEW_PATH, required=True, metavar="DIR", help="The folder of results.")
@options.assignment
@click.option(
    "--exercise", "exercises", multiple=True, metavar="ID,ID", help="The exercises that were set, or all."
)
@click.option("--update-terms", is_flag=True, help="Take the deadline and other terms anew from the course.")
@click.option("--roster", type=options.FILE, help="The platform's gradebook export, or a plain list.")
@click.option("--column", metavar="NAME", help="The roster's column to fill in.")
@click.option(
    "--adjustments", type=options.FILE, multiple=True, help="A CSV of extensions and points. May be repeated."
)
@click.option(
    "--accept", multiple=True, metavar="STUDENT|KIND|all", help="Let held totals count as they are."
)
@click.option("--late-by", type=click.Choice(["gradelab", "platform"]), help="Who takes the late penalty.")
@click.option("--student", "students", multiple=True, metavar="ID", help="Regrade only this student.")
@click.option("--plots/--no-plots", default=None, help="Draw each student's plots into their feedback.")
@click.option(
    "--seed", type=int, metavar="N", help="Seeds the inputs. [default: a secret, drawn once and kept in DIR]"
)
@options.jobs
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
@options.unconfined
@options.course
def batch(**arguments: Any) -> None:
    """Grade a class, from a platform's download to a gradebook.

    An output folder belongs to one assignment. It remembers the exercises, deadline, roster, column,
    adjustments and plots for later runs.
    """
    from gradelab.classroom.batch.request import Request
    from gradelab.classroom.batch.run import run_batch
    from gradelab.classroom.term.slip_days import update_term_of

    status = run_batch(Request(**arguments))
    try:
        update_term_of(arguments["out"])
    except InputError as error:  # This folder is done, whatever is wrong with another.
        click.echo(printable(str(error)), err=True)
    raise SystemExit(status)
