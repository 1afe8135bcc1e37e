"""The commands for after a batch: answering a dispute, and marking by hand."""

from pathlib import Path

import click

from gradelab.cli import options

_folder = click.argument("out", type=options.FOLDER, metavar="DIR")


@click.command()
@_folder
@click.argument("student")
@click.argument("exercise", required=False)
def explain(out: Path, student: str, exercise: str | None) -> None:
    """Show why a student lost points, hidden checks included.

    DIR is a folder that batch wrote. STUDENT is an id, a login, an email address or a name.
    """
    from gradelab.classroom.desk.explain import explain

    click.echo(explain(out, student, exercise))


@click.command()
@_folder
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="The port to listen on. [default: a free one]",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option("--marker", metavar="NAME", help="Who is deciding. [default: your login]")
def review(out: Path, port: int, no_browser: bool, marker: str | None) -> None:
    """Comment, mark by hand and settle held totals, in a browser.

    DIR is a folder that batch wrote. Ctrl+C closes the desk.
    """
    from gradelab.classroom.desk.server import serve

    serve(out, port, marker, open_browser=not no_browser)


@click.command()
@_folder
def similar(out: Path) -> None:
    """Rank pairs of answers that are unusually alike.

    DIR is a folder that batch wrote. The pairs go into DIR/similar.csv, and review shows them side by side.
    """
    from gradelab.classroom.term.similar.pairs import write_similar

    click.echo(write_similar(out))
