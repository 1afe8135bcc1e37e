"""The commands that span a term: Canvas without files, and slip days."""

import sys
from importlib.util import find_spec
from pathlib import Path

import click

from gradelab.cli import options
from gradelab.support.errors import InputError


@click.command()
@click.argument("directory", type=options.FOLDER, metavar="DIR")
def term(directory: Path) -> None:
    """Spend slip days across a term, and write term.csv.

    DIR holds the folders that batch wrote, one for each assignment.
    """
    from gradelab.classroom.term.slip_days import run_term

    click.echo(run_term(directory))


@click.group()
def canvas() -> None:
    """Fetch submissions from Canvas, and post grades to it.

    The access token is read from the environment variable CANVAS_API_TOKEN.
    """
    if not find_spec("canvasapi"):
        install = f"{sys.executable} -m pip install canvasapi"
        raise InputError(f"canvas needs canvasapi. Install gradelab with its canvas extra, or run: {install}")


@canvas.command()
@click.argument("assignment_url")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), metavar="DIR")
def pull(assignment_url: str, folder: Path) -> None:
    """Fetch an assignment into DIR, for batch to grade."""
    from gradelab.classroom.term.canvas.pull import pull

    raise SystemExit(pull(assignment_url, folder))


@canvas.command()
@click.argument("out", type=options.FOLDER)
@click.option("--yes", is_flag=True, help="Post without asking first.")
def push(out: Path, yes: bool) -> None:
    """Post the totals and feedback that batch wrote to OUT."""
    from gradelab.classroom.term.canvas.push import push

    raise SystemExit(push(out, ask=not yes))
