"""Serves a kernel's request. It runs in `grade.py`, and replies with the output to display."""

import base64
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import msgspec
from click import style

from gradelab.course.layout import Course
from gradelab.engine.report import ExerciseResult
from gradelab.intake.folder import SubmissionFolder
from gradelab.student.details import has_failure
from gradelab.student.hints import has_hints, next_hint
from gradelab.student.notebook import display
from gradelab.student.notebook.drafts import Unsaved
from gradelab.student.questions import explain, has_open_questions
from gradelab.student.reset import back_up
from gradelab.student.scores import score_of
from gradelab.student.screen import fault_lines
from gradelab.student.session import Session
from gradelab.student.submit import write_submission
from gradelab.support.errors import InputError
from gradelab.support.files import write_atomically

EMPTY_NOTEBOOK = b'{"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": []}'
GAP = r"(?:\s|\x1b\[\d+m)+"  # Between two words, where the text may have been wrapped and coloured.


class KernelRequest(msgspec.Struct):
    action: Literal["check", "answer", "plot", "submit"]
    name: str  # Of an exercise, or of a question in this notebook, or empty.
    unsaved: Unsaved
    folder: str  # Where the kernel started.
    seed: int = 0
    hint: bool = False
    trace: bool = False
    show_all: bool = False
    anyway: bool = False
    choice: str = ""


def serve(course: Course, data: bytes) -> bytes:
    try:
        request = msgspec.json.decode(data, type=KernelRequest)
    except msgspec.DecodeError as error:
        raise InputError(f"That is not an argument that this function takes: {error}") from error
    work = KernelWork(course, request)
    action = {"check": work.check, "answer": work.answer, "plot": work.plot, "submit": work.submit}
    return msgspec.json.encode({"exercise": work.exercise} | action[request.action]())


class KernelWork:
    """One exercise, as it stands in the notebook that a kernel belongs to."""

    def __init__(self, course: Course, request: KernelRequest) -> None:
        self._course, self._request, unsaved = course, request, request.unsaved
        answers = SubmissionFolder(course, None)
        self._submission = answers.read()
        self.exercise, self._question = self._meant(answers.path)
        self._session = Session(answers, [self.exercise], request.seed, shows_all=request.show_all)
        # Where a notebook has no file, as in Colab, the cells that were run go into the handout's.
        name = f"{self.exercise}.ipynb"
        self._file = Path(unsaved.path) if unsaved.path else answers.path / name
        saved = self._file.read_bytes() if unsaved.path else course.stub_files(self.exercise).get(name)
        self._draft = unsaved.draft_of(saved or EMPTY_NOTEBOOK)
        own_cells = self._draft if unsaved.path else unsaved.draft_of(EMPTY_NOTEBOOK)
        self._is_answer = self._session.is_answered_by(self.exercise, own_cells.notebook)
        if self._is_answer:
            path = self._session.path_of(self.exercise, self._file)
            self._submission = self._submission.with_answer(self.exercise, path, self._draft.notebook)

    def _meant(self, folder: Path) -> tuple[str, str]:
        """The exercise that the request is about, and the question if it names one."""
        course, name, unsaved = self._course, self._request.name, self._request.unsaved
        answered = [
            each for each, path in self._submission.answers.items() if folder / path == Path(unsaved.path)
        ]
        known = [unsaved.exercise, *answered, *course.exercises[: len(course.exercises) == 1]]
        own = next((each for each in known if each in course.exercises), "")
        if own and (not name or (own in course.masters and name not in course.exercises)):
            return own, name
        if not name:
            raise InputError(f'Name the exercise, as in check("{course.exercises[0]}").')
        return course.find(name), ""

    def check(self) -> dict[str, Any]:
        screen = replace(
            self._session.grade(self._submission, afresh=True),
            how_to_see_all="Add show_all=True to see each.",
            how_to_trace='check("{}", trace=True)',
        )
        (result,) = screen.report.exercises
        questions = dict.fromkeys(check.number for check in result.checks)
        if self._question and self._question not in questions:
            raise InputError(f"There is no question {self._question!r}. Choose from: {', '.join(questions)}.")
        self._session.remember(screen, self._file if self._is_answer else None)
        heading = f"{self._question or self.exercise} {score_of(self._course, result, self._question)}"
        shown = [check for check in result.checks if self._question in ("", check.number)]
        result = msgspec.structs.replace(result, checks=shown)
        lines = [*screen.question_lines(result), *screen.details(result), *fault_lines(screen.faults)]
        if self._request.trace:
            from gradelab.student.debugging.commands import trace_exercise

            lines = [trace_exercise(self._session, self._submission)]
        footer = [*self._next_steps(result), *(style(each, dim=True) for each in screen.practice_notice())]
        details = self._renumbered("\n".join(lines)).splitlines()
        footer = list(map(self._renumbered, footer))
        return {"display": display.verdict(result, heading, screen.status(result), details, footer)}

    def answer(self) -> dict[str, Any]:
        if choice := self._request.choice.strip():
            return {"display": display.text(explain(self._course, self.exercise, choice))}
        return {"display": display.text("Put your letter between the quotation marks, and run this again.")}

    def plot(self) -> dict[str, Any]:
        from gradelab.student.plot import draw_plot

        try:
            picture = base64.b64encode(draw_plot(self._session, self.exercise, self._submission, "png"))
        except InputError as error:
            return {"display": display.text(self._renumbered(str(error)))}
        return {"display": {"image/png": picture.decode(), "text/plain": f"Plot of {self.exercise}"}}

    def submit(self) -> dict[str, Any]:
        course, file, out = self._course, self._file, self._course.root / "submission.zip"
        kept = ""
        if self._is_answer and not self._request.unsaved.path:  # This is its only way of being saved.
            if file.is_file() and file.read_bytes() != course.stub_files(self.exercise).get(file.name):
                kept = f"The earlier {file.name} is kept as {back_up(course, file.name)}.\n\n"
            write_atomically(file, self._draft.notebook)
        beside = {name: Path(self._request.folder, f"{name}.ipynb").resolve() for name in course.exercises}
        notebooks = {name: path for name, path in beside.items() if path.is_file()}
        notebooks |= {self.exercise: file} if self._is_answer else {}
        anyway = self._request.anyway
        text, is_written = write_submission(course, out, anyway, "run submit(anyway=True)", notebooks)
        return {"display": display.text(kept + self._renumbered(text)), "written": str(out) * is_written}

    def _next_steps(self, result: ExerciseResult) -> Iterator[str]:
        if not self._is_answer:
            path = self._submission.answers.get(self.exercise)
            graded = f", so this is for exercises/{path}" if path else ""
            yield style(f"No cell that defines the answer has been run{graded}.", fg="yellow")
        elif self._draft.notice and self._request.unsaved.path:
            yield style(f"{self._draft.notice} Save before you submit.", fg="yellow")
        if self._request.hint:
            yield next_hint(self._course, result)
        elif has_hints(self._course, result.id) and has_failure(result):
            yield f'Stuck? check("{result.id}", hint=True)'
        elif result.is_finished and has_open_questions(self._course, result.id):
            yield "Now draw the picture, and say why it looks as it does."

    def _renumbered(self, text: str) -> str:
        """Name this notebook's cells by the number that it shows beside them, where they have one."""
        notebook = self._draft.notebook
        if self._request.action == "submit":  # It speaks of the saved file, which may have fewer cells.
            with suppress(OSError):
                notebook = self._file.read_bytes()
        cells = json.loads(notebook)["cells"] if self._is_answer else []
        counts = {str(at): each.get("execution_count") for at, each in enumerate(cells, 1)}
        pattern = rf"{re.escape(self._session.path_of(self.exercise, self._file))},{GAP}cell{GAP}(\d+)"
        return re.sub(pattern, lambda it: f"cell [{counts[it[1]]}]" if counts.get(it[1]) else it[0], text)
