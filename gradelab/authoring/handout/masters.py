"""The part of a handout that comes from nbgrader's and Otter's masters."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from gradelab.course.layout import Course
from gradelab.course.submission import Submission
from gradelab.engine.report import ExerciseResult
from gradelab.masters.suite import MasterSuite
from gradelab.sandbox.launch import Sandbox
from gradelab.support.errors import InputError

OTTER = b'''\
"""Lets a notebook that Otter released use `grader.check` here, without Otter."""

import os
import sys

sys.path.append(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
from gradelab.student.notebook.masters import Notebook
'''


class MastersPart(NamedTuple):
    files: dict[str, bytes]
    stubs: list[ExerciseResult]  # What each released notebook earns as it is.
    warnings: list[str]


def masters_part(course: Course, exercises: Sequence[str]) -> MastersPart:
    part = MastersPart({}, [], [])
    for exercise in exercises:
        with Sandbox.for_course(course, "best") as sandbox:
            suite = MasterSuite(course.masters[exercise], sandbox)
            files, name = suite.handout_files(), f"{exercise}.ipynb"
            stub = suite.run(Submission.of({name: files[f"exercises/{name}"]}), 0, suite.checks)
            solved = suite.run(Submission.of(course.solution_files()), 0, suite.checks)
        if clashes := [path for path in files if part.files.get(path, files[path]) != files[path]]:
            advice = "Rename one of them, or hand the exercises out separately."
            raise InputError(f"No handout was written. Two masters have different {clashes[0]}. {advice}")
        part.files.update(files | ({"exercises/otter.py": OTTER} if suite.master.files is not None else {}))
        # Written questions go into the handout, so their points are not among those that it withholds.
        part.stubs.append(
            stub.scored([replace(each, hidden=each.hidden and not each.rubric) for each in stub.checks])
        )
        if failing := [each.title for each in solved.checks if each.outcome not in ("passed", "unmarked")]:
            part.warnings.append(
                f"The master {name} fails its own {', '.join(failing)}. Until that is mended, a student who "
                f"fails it too gets no score. See `audit {exercise}`."
            )
    return part
