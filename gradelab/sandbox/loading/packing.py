"""Gathers what a child needs to load one answer: its sources, its data files, and what marking lacks."""

import posixpath
import re
import sys

from gradelab.course.layout import Course
from gradelab.course.marking import read_marking
from gradelab.course.source import TOO_LARGE, size_limit
from gradelab.course.source_data import data_files, data_places
from gradelab.course.statements import Skipped, parse
from gradelab.course.submission import DATA_BYTES, Files, Submission
from gradelab.sandbox.loading.program import Program

ABSOLUTE_PATH = re.compile(
    r"""(?P<quote>["'])(?:/(?:content|home|Users|kaggle)\b|~|[A-Za-z]:)[^"'{}\n]{0,200}[/\\](?P<name>[^"'/\\\n]{1,100})(?P=quote)"""
)


def build_program(course: Course, exercise: str, submission: Submission) -> Program:
    """Raises InputError if the answer's file cannot be read."""
    submission = submission.for_exercise(course, exercise)
    sources = submission.sources(exercise)
    answers = {name: path for name, path in submission.answers.items() if path in sources}
    program = Program(exercise, sources, answers)
    _add_data(program, submission.files, course)
    if program.data:
        program.sources = {path: _with_local_paths(text, program) for path, text in sources.items()}
    if marking := read_marking(course.root):
        program.modules = marking.modules
        if sys.version_info[:2] > marking.python:
            program.banned = {path: _too_new(source, marking.python) for path, source in sources.items()}
    return program


def _add_data(program: Program, files: Files, course: Course) -> None:
    room = DATA_BYTES
    for place, path in data_places(program.folder, data_files(program.sources.values(), files)).items():
        data = files[path]
        if data != TOO_LARGE and len(data) <= min(size_limit(path), room):
            program.data[place] = data
            room -= len(data)
        elif not (course.data / posixpath.basename(path)).exists():  # Else the course's own copy serves.
            program.lacks_data = True


def _with_local_paths(source: str, program: Program) -> str:
    """A path on the student's own machine, such as Colab's "/content/x.csv", means their own file."""
    names = [posixpath.basename(place) for place in program.data]
    places = {name: place for name, place in zip(names, program.data, strict=True) if names.count(name) == 1}

    def local(match: re.Match[str]) -> str:
        place = places.get(match["name"], "")
        return f"{match['quote']}{place}{match['quote']}" if re.fullmatch(r"[\w ./-]+", place) else match[0]

    return ABSOLUTE_PATH.sub(local, source)


def _too_new(source: str, python: tuple[int, int]) -> dict[int, str]:
    """Why marking's Python cannot read a statement that this one can, by the statement's position."""
    from gradelab.course.marking_syntax import newer_syntax

    lines, reasons = source.split("\n"), {}
    for position, statement in enumerate(parse(source)):
        text = "\n".join(lines[statement.lineno - 1 : statement.end_lineno])
        if not isinstance(statement, Skipped) and (found := newer_syntax(text, python)):
            reasons[position] = f"SyntaxError: {found[1]}"
    return reasons
