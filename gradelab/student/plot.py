"""Draws a course's picture from the results of a student's functions."""

import io
import runpy
import sys
from contextlib import closing
from pathlib import Path

from gradelab.course import Course
from gradelab.errors import InputError
from gradelab.files import write_atomically
from gradelab.sandbox import Sandbox
from gradelab.submission import Answers, Files, sources_of

FORMATS = ("png", "svg")


def save_plot(
    course: Course, exercise: str, folder: Path | None, seed: int, unconfined: bool, out: Path
) -> None:
    if not course.plot(exercise).is_file():
        drawn = [name for name in course.exercises if course.plot(name).is_file()]
        raise InputError(f"{exercise} has no plot. These have one: {', '.join(drawn) or 'none'}.")
    if (kind := out.suffix[1:].lower()) not in FORMATS:
        raise InputError(f"{out} must end in .png or .svg.")
    answers = Answers(course, folder)
    with answers.sandbox(unconfined) as sandbox:
        write_atomically(out, draw(course, exercise, answers.read(), sandbox, seed, kind))


def draw(
    course: Course, exercise: str, files: Files, sandbox: Sandbox, seed: int, kind: str = "png"
) -> bytes:
    """The picture, or an InputError that says what in the answer keeps it from being drawn."""
    import numpy as np
    from matplotlib.figure import Figure

    from gradelab.grading.verdict import judge, narrate
    from gradelab.sandbox.answer import RemoteAnswer
    from gradelab.sandbox.connection import Stopped

    if f"{exercise}.py" not in files:
        raise InputError(f"There is no file named {exercise}.py to draw from.")
    if str(course.root) not in sys.path:
        sys.path.append(str(course.root))  # Plots may use graders.support.
    script = runpy.run_path(str(course.plot(exercise)))
    figure, picture = Figure(figsize=(9, 4), layout="constrained"), io.BytesIO()
    with closing(RemoteAnswer(sandbox, exercise, sources_of(exercise, files))) as answer:
        try:
            answer.begin(0, hidden=False)
            script["draw"](answer.module, figure, np.random.default_rng(abs(seed)))
            figure.savefig(picture, format=kind, dpi=100)
        except (Exception, Stopped) as error:
            verdict = judge(error, answer, sandbox.limits)
            reason = narrate(answer.load_error, answer.sources) if answer.load_error else verdict.message
            raise InputError(f"{exercise} cannot be drawn yet. {reason}") from error
    return picture.getvalue()
