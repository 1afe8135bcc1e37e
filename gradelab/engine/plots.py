"""Draws a course's picture from the results of a student's functions."""

import io
import runpy
import sys
from contextlib import chdir, closing

import numpy as np
from matplotlib.figure import Figure
from msgspec.structs import replace

from gradelab.course.layout import Course
from gradelab.course.submission import Submission
from gradelab.engine.failures import explain_failure
from gradelab.sandbox.answer import Conditions, Stopped, open_answer
from gradelab.sandbox.launch import Sandbox
from gradelab.support.errors import InputError


def draw(
    course: Course, exercise: str, submission: Submission, sandbox: Sandbox, seed: int, kind: str = "png"
) -> bytes:
    """The picture. Raises InputError if the answer or the plot's script keeps it from being drawn."""
    if exercise not in submission.answers:
        raise InputError(f"There is no file named {exercise}.py to draw from.")
    if str(course.root) not in sys.path:
        sys.path.append(str(course.root))  # Plots may use graders.support.
    try:
        script = runpy.run_path(str(course.plot(exercise)))
    except Exception as error:
        raise InputError(f"plots/{exercise}.py does not load: {error!r}") from error
    limits = replace(sandbox.limits, cpu_seconds=script.get("CPU_SECONDS", sandbox.limits.cpu_seconds))
    figure, picture = Figure(figsize=(9, 4), layout="constrained"), io.BytesIO()
    with chdir(course.root), closing(open_answer(course, exercise, submission, sandbox)) as answer:
        try:
            answer.begin(Conditions(0, limits))
            script["draw"](answer.module, figure, np.random.default_rng(abs(seed)))
            figure.savefig(picture, format=kind, dpi=100)
        except (Exception, Stopped) as error:
            failure = explain_failure(error, answer, sandbox.limits)
            reason = answer.loading.error or failure.message
            raise InputError(f"{exercise} cannot be drawn yet. {reason}") from error
    return picture.getvalue()
