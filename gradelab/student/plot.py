"""The plot command."""

from pathlib import Path

from gradelab.course.submission import Submission
from gradelab.student.session import Session
from gradelab.support.errors import InputError
from gradelab.support.files import write_atomically

FORMATS = ("png", "svg")


def save_plot(session: Session, exercise: str, out: Path) -> None:
    if (kind := out.suffix[1:].lower()) not in FORMATS:
        raise InputError(f"{out} must end in .png or .svg.")
    write_atomically(out, draw_plot(session, exercise, session.answers.read(), kind))


def draw_plot(session: Session, exercise: str, submission: Submission, kind: str) -> bytes:
    course = session.answers.course
    if not course.plot(exercise).is_file():
        drawn = [name for name in course.exercises if course.plot(name).is_file()]
        raise InputError(f"{exercise} has no plot. These have one: {', '.join(drawn) or 'none'}.")
    with session.answers.sandbox(session.unconfined) as sandbox:
        from gradelab.engine.plots import draw  # Loads matplotlib while the sandbox starts.

        return draw(course, exercise, submission, sandbox, session.seed, kind)
