"""The commands that teach rather than grade: hints, and questions about why."""

import re
import shutil
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gradelab.cli import options
from gradelab.support.errors import InputError
from gradelab.support.text import printable

if TYPE_CHECKING:
    from gradelab.course.layout import Course

LIST_MARKER = re.compile(r"(- [A-Z]\. |\d+\. )?")


@click.command()
@click.argument("exercise", required=False)
@options.submission
@options.seed
@options.unconfined
@options.course
def hint(
    course: "Course", exercise: str | None, submission: Path | None, seed: int, unconfined: bool
) -> None:
    """Get the next hint for the function that is failing."""
    from gradelab.intake.folder import SubmissionFolder
    from gradelab.student.hints import has_hints, next_hint
    from gradelab.student.session import Session

    named = (course.find(exercise),) if exercise else course.exercises
    if not (hinted := [each for each in named if has_hints(course, each)]):
        raise InputError(f"{named[0] if exercise else 'This course'} has no hints.")
    session = Session(SubmissionFolder(course, submission), hinted, seed, unconfined)
    results = session.grade(session.answers.read()).report.exercises
    _echo_wrapped(next_hint(course, min(results, key=lambda result: result.is_finished)))


@click.command()
@options.exercise
@click.argument("letters", nargs=-1, metavar="[LETTER]...")
@options.course
def why(course: "Course", exercise: str, letters: tuple[str, ...]) -> None:
    """See the questions about an exercise, or answer them."""
    from gradelab.student.questions import ask, explain

    exercise = course.find(exercise)
    if letters:
        return _echo_wrapped(explain(course, exercise, " ".join(letters)))
    if not (questions := ask(course, exercise)):
        raise InputError(f"{exercise} has no questions.")
    if course.plot(exercise).is_file():
        click.echo(f"Draw the picture first: python grade.py plot {exercise}\n")
    _echo_wrapped(questions)
    click.echo(f"\nAnswer, for no points, with: python grade.py why {exercise} LETTER")


def _echo_wrapped(text: str) -> None:
    """Wrap to the terminal, indenting the later lines of a list item."""
    width = min(max(shutil.get_terminal_size().columns, 60), 100)
    for line in text.splitlines():
        indent = " " * len(LIST_MARKER.findall(line)[0])
        click.echo(textwrap.fill(printable(line), width, subsequent_indent=indent, break_on_hyphens=False))


COMMANDS = [hint, why]
