"""The command line. Commands declare options and hand over; they import late, so that each starts fast."""

import io
import os
import sys
from pathlib import Path
from typing import Any

import click

from gradelab import __version__
from gradelab.cli import instructor, student
from gradelab.cli.student import grade
from gradelab.sandbox.launch.process import tune_for_grading
from gradelab.support.errors import GraderFault, InputError
from gradelab.support.text import printable


class CommandLine(click.Group):
    """Grades unless the first word names another command."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        first = args[0] if args else ""
        start = 2 if first == "--course" else int(first.startswith("--course="))
        if set(args[start : start + 1]) & self.commands.keys():
            args = [args[start], *args[:start], *args[start + 1 :]]
        elif first not in ("--help", "--version"):
            args = [grade.name or "", *args]
        return super().parse_args(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        grade.format_options(ctx, formatter)
        self.format_commands(ctx, formatter)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (InputError, GraderFault) as error:
            message, status = str(error), error.exit_status
        except BrokenPipeError:
            raise
        except OSError as error:
            path = error.filename2 or error.filename
            message, status = f"{path}: {error.strerror}." if path else f"{error}.", InputError.exit_status
        except KeyboardInterrupt:
            message, status = "Interrupted.", 130
        click.echo(f"Error: {printable(message)}", err=True)
        ctx.exit(status)


@click.group(
    cls=CommandLine,
    commands=[*student.COMMANDS, *instructor.COMMANDS],
    subcommand_metavar="[EXERCISE]... | COMMAND [ARGS]...",
)
@click.version_option(__version__)
@click.pass_context
def command_line(ctx: click.Context) -> None:
    """Grade the named exercises, or all of them."""
    if ctx.invoked_subcommand != "canvas":
        os.environ.pop("CANVAS_API_TOKEN", None)  # An unconfined answer would inherit it.


def main(course: Path = Path()) -> None:
    """Run the command line, with `course` as the default of --course."""
    tune_for_grading()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    command_line(obj=course, color=False if os.environ.get("NO_COLOR") else None)
