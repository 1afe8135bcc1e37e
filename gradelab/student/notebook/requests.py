"""Serves a kernel's request. It runs in `grade.py`, and replies with the output to display."""

import ast
import base64
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import msgspec
from click import style

from gradelab.course.imports import imported_modules
from gradelab.course.layout import Course
from gradelab.course.notebook import make_notebook
from gradelab.course.source import source_of
from gradelab.course.statements import bound_names, defined_names, definitions, parse
from gradelab.course.stubs import is_untouched, original_answer, original_stub
from gradelab.course.submission import Submission
from gradelab.engine.report import ExerciseResult, Report
from gradelab.intake.folder import SubmissionFolder
from gradelab.student.details import FAILING
from gradelab.student.hints import has_hints, next_hint
from gradelab.student.notebook import display
from gradelab.student.questions import explain, has_open_questions
from gradelab.student.reset import back_up
from gradelab.student.screen import fault_lines
from gradelab.student.session import Session
from gradelab.student.submit import write_submission
from gradelab.support.errors import InputError
from gradelab.support.files import write_atomically

if TYPE_CHECKING:
    from gradelab.engine.grader import Grader

NOT_SAVED = "Your latest changes are not saved yet. The saved notebook is what gets marked."
SAVED_DIFFERS = (
    "The saved notebook is what gets marked, and it gives other results than the code that you have run. "
    "Save it. If this message stays, restart the kernel and run all cells."
)


class KernelRequest(msgspec.Struct):
    action: Literal["check", "answer", "plot", "submit"]
    exercise: str
    cells: list[tuple[int, str, float]]  # Each cell that was run: its `In [n]`, its code, and when.
    notebook: str | None  # Where the notebook is saved, if on this machine.
    folder: str  # Where the kernel started.
    seed: int = 0
    hint: bool = False
    show_all: bool = False
    choice: str = ""


def serve(course: Course, data: bytes) -> bytes:
    try:
        request = msgspec.json.decode(data, type=KernelRequest)
    except msgspec.DecodeError as error:
        raise InputError(f"That is not an argument that this function takes: {error}") from error
    work = KernelWork(course, request)
    action = {"check": work.check, "answer": work.answer, "plot": work.plot, "submit": work.submit}
    return msgspec.json.encode(action[request.action]())


class KernelWork:
    """One exercise, as it stands in a kernel and as it is saved."""

    def __init__(self, course: Course, request: KernelRequest) -> None:
        self._course, self._request = course, request
        self._exercise = course.find(request.exercise)
        self._name = f"{self._exercise}.ipynb"
        self._session = Session(
            SubmissionFolder(course, None), [self._exercise], request.seed, shows_all=request.show_all
        )
        self._folder = self._session.answers.read()
        self._saved = Path(request.notebook).read_bytes() if request.notebook else None
        self._live = make_notebook(text for _, text, _ in request.cells)

    def check(self) -> dict[str, Any]:
        submission = self._current_files()
        with self._session.grader() as grader:
            grading = grader.grade(submission, self._request.seed)
            notice = self._difference_from_marking(grader, grading.report)
        screen = replace(
            self._session.screen(submission, grading), how_to_see_all="Add show_all=True to see each."
        )
        (result,) = grading.report.exercises
        details = self._renumbered("\n".join([*screen.details(result), *fault_lines(grading.faults)]))
        footer = [style(notice, fg="yellow")] if notice else []
        footer += map(self._renumbered, self._next_steps(result))
        footer += [style(each, dim=True) for each in screen.practice_notice()]
        return {"display": display.verdict(result, screen.status(result), details.splitlines(), footer)}

    def _difference_from_marking(self, grader: "Grader", report: Report) -> str:
        """What to say if `report` is not on the kernel's code, or if the saved notebook would get another."""
        if not self._answers(self._live):
            path = self._folder.answers.get(self._exercise)
            graded = f", so this is for exercises/{path}" if path else ""
            return f"No cell that defines the answer has been run{graded}."
        if not self._saved or not self._saved_code_differs():
            return ""
        if self._has_unsaved_work():
            return NOT_SAVED
        saved = grader.grade(self._files_with(self._saved), self._request.seed).report
        return SAVED_DIFFERS if _outcomes(saved) != _outcomes(report) else ""

    def answer(self) -> dict[str, Any]:
        if not self._request.choice.strip():
            return {
                "display": display.text("Put your letter between the quotation marks, and run this again.")
            }
        return {"display": display.text(explain(self._course, self._exercise, self._request.choice))}

    def plot(self) -> dict[str, Any]:
        from gradelab.student.plot import draw_plot

        try:
            picture = draw_plot(self._session, self._exercise, self._current_files(), "png")
        except InputError as error:
            return {"display": display.text(self._renumbered(str(error)))}
        return {
            "display": {
                "image/png": base64.b64encode(picture).decode(),
                "text/plain": f"Plot of {self._exercise}",
            }
        }

    def submit(self) -> dict[str, Any]:
        notebooks = dict(self._notebooks_beside())
        chosen, notice = self._to_hand_in()
        if chosen:
            notebooks[self._exercise] = chosen
        if chosen is self._live and not self._saved:
            self._keep_live_code()
        out = self._course.root / "submission.zip"
        text = write_submission(self._course, out, notebooks)
        notices = [style(notice, fg="yellow")] * bool(notice)
        return {"display": display.text("\n".join([*notices, text])), "written": str(out)}

    def _to_hand_in(self) -> tuple[bytes | None, str]:
        """The notebook to pack for this exercise, if not the file in `exercises/`, and what to say of it."""
        saved = self._saved if self._saved and self._answers(self._saved) else None
        if not self._answers(self._live) or self._is_untouched(self._live):
            return saved, ""
        if saved and not self._saved_code_differs():
            return saved, ""
        choices = self._files_with(self._live), self._files_with(saved) if saved else self._folder
        with self._session.grader() as grader:
            live, on_disk = (_outcomes(grader.grade(each, 0).report).count("passed") for each in choices)
        is_whole = definitions(_source(saved or b"")).keys() <= definitions(_source(self._live)).keys()
        if live > on_disk or (live == on_disk and is_whole and (not saved or self._has_unsaved_work())):
            return self._live, "For this exercise, the code that you have run is packed."
        if saved and _values(self._live).items() <= _values(saved).items():
            return saved, ""
        return (
            saved,
            "The saved file is packed, and it differs from what you have run. Save, and submit again.",
        )

    def _has_unsaved_work(self) -> bool:
        """Whether a cell that was run since the last save defines something that the file does not."""
        saved_at = Path(self._request.notebook).stat().st_mtime if self._request.notebook else 0
        since = make_notebook(text for _, text, ran_at in self._request.cells if not 0 < ran_at < saved_at)
        current = _values(since).items() & _values(self._live).items()
        return not current <= _values(self._saved or b"").items()

    def _keep_live_code(self) -> None:
        """Without a saved file, the next notebook's `submit` would pack this exercise's stub."""
        path = self._session.answers.path / self._name
        if path.is_file() and not is_untouched(self._course, self._name, path.read_bytes()):
            back_up(self._course, self._name)
        write_atomically(path, self._live)

    def _notebooks_beside(self) -> Iterator[tuple[str, bytes]]:
        """In a hosted Jupyter, the other notebooks may lie beside the handout and not inside it."""
        for exercise in self._course.exercises:
            beside, inside = Path(self._request.folder, f"{exercise}.ipynb"), self._course.stub(exercise)
            if beside.is_file() and inside.is_file():
                originals = original_answer(self._course, exercise).values()
                if inside.read_bytes() in originals:
                    yield exercise, beside.read_bytes()

    def _current_files(self) -> Submission:
        return self._files_with(self._live) if self._answers(self._live) else self._folder

    def _files_with(self, notebook: bytes) -> Submission:
        return self._folder.with_answer(self._exercise, self._name, notebook)

    def _stub(self) -> str:
        path = self._course.stub(self._exercise)
        data = original_stub(self._course, self._exercise) or (path.read_bytes() if path.is_file() else b"")
        return source_of("stub.py", data)

    def _answers(self, notebook: bytes) -> bool:
        """Whether it defines any of the stub's functions, rather than importing them from their file."""
        source, wanted = _source(notebook), definitions(self._stub()).keys()
        if self._exercise in imported_modules(source):
            return bool(wanted & definitions(source).keys())
        return not wanted or bool(wanted & defined_names(source))

    def _is_untouched(self, notebook: bytes) -> bool:
        stub = make_notebook([self._stub()])
        return _values(notebook).items() <= _values(stub).items()

    def _saved_code_differs(self) -> bool:
        return _code(self._saved or b"") != _code(self._live)

    def _next_steps(self, result: ExerciseResult) -> Iterator[str]:
        can_hint = has_hints(self._course, result.id)
        if self._request.hint:
            yield next_hint(self._course, result)
        elif can_hint and any(check.outcome in FAILING for check in result.checks):
            yield f'Stuck? check("{result.id}", hint=True)'
        elif result.is_finished and has_open_questions(self._course, result.id):
            yield "Now draw the picture, and say why it looks as it does."

    def _renumbered(self, text: str) -> str:
        """Name cells by the number that the notebook shows beside them."""
        if not self._answers(self._live):
            return text
        numbers = {str(place): number for place, (number, *_) in enumerate(self._request.cells, 1)}
        pattern = rf"{re.escape(self._name)},\s+cell\s+(\d+)"
        return re.sub(pattern, lambda match: f"cell [{numbers.get(match[1], '?')}]", text)


def _outcomes(report: Report) -> list[str]:
    return [check.outcome for exercise in report.exercises for check in exercise.checks]


def _source(notebook: bytes) -> str:
    try:
        return source_of("notebook.ipynb", notebook)
    except InputError:
        return ""


def _code(notebook: bytes) -> list[str]:
    return [ast.dump(statement) for statement in parse(_source(notebook))]


def _values(notebook: bytes) -> dict[str, str]:
    """The last statement that defines each name, imports aside."""
    statements = [
        each for each in parse(_source(notebook)) if not isinstance(each, ast.Import | ast.ImportFrom)
    ]
    return {name: ast.dump(statement) for statement in statements for name in bound_names(statement)}
