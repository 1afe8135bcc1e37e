"""Reads an Otter Assign master notebook."""

import ast
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import yaml
from msgspec import Struct
from msgspec.structs import replace

from gradelab.masters.cases import Case
from gradelab.masters.model import ANSWER_TAG, Cell, Master, Question, WrittenQuestion, without_regions
from gradelab.support.errors import InputError

BOUNDARY = re.compile(r"(?i)#\s+(?:(begin|end)\s+(question|prompt|solution|tests)|assignment\s+config)")
FENCED = re.compile(r"(?ms)^[ \t]*```otter[ \t]*\n(.*?)^[ \t]*```[ \t]*$")
IGNORED_CELL = re.compile(r"(?i)##?\s*ignore")
DROPPED_LINE = r"(?m)^.*# (?:{})[ \t]*(?:\n|\Z)"
TARGET = r"[\w.]++(?:\[[^=\n]*\])?"
# A marked line, with its indent and with the left side of its assignment, if it is one.
SOLUTION_LINE = re.compile(rf"(?m)^(?=.*# ?SOLUTION)([ \t]*)({TARGET}(?:, *{TARGET})* *=(?!=))?.*")
TEST_CONFIG = re.compile(
    r"(?is)[^\n]*#\s*BEGIN\s*TEST\s*CONFIG[^\n]*\n(.*?)\n[^\n]*#\s*END\s*TEST\s*CONFIG[^\n]*"
)
HIDDEN = re.compile(r"(?i)[ \t]*#.*\bhidden\b.*")
# A visible test is handed out whole, so one with such a region is hidden.
SECRET_REGION = re.compile(r"(?i)#.*\bbegin (hidden test|solution)|# ?SOLUTION\s*$", re.MULTILINE)
FILE_LISTS = {"autograder_files": "grading", "student_files": "solution", "files": "students"}
TEXT_STUB = "_Type your answer here, replacing this text._"


class QuestionSettings(Struct):
    name: str | int | float
    points: float | list[float] | dict[str, float] | None = None
    manual: bool = False
    check_cell: bool = True
    all_or_nothing: bool = False


class Reader:
    """Goes through the cells once, building the released notebook and the solution side by side."""

    def __init__(self, folder: Path) -> None:
        self.master = Master(questions=[], written=[], files={})
        self._folder = folder
        self._settings: dict[str, Any] = {}
        self._blocks: list[str] = []  # Those that have begun and not ended.

    def read(self, cells: list[Cell]) -> Master:
        for number, whole in enumerate(cells):
            try:
                for cell in _unfenced(whole):
                    self._read_cell(cell)
            except (InputError, OSError, SyntaxError, ValueError, TypeError, yaml.YAMLError) as error:
                raise InputError(f"cell {number}: {error}") from error
        if self._blocks:
            raise InputError(
                f"# BEGIN {self._blocks[-1].upper()} has no # END in question {self._question.name}"
            )
        return self.master

    def _read_cell(self, cell: Cell) -> None:
        boundary = BOUNDARY.match(cell.text) if cell.cell_type == "raw" else None
        if boundary and not boundary[1]:
            self._configure(_mapping(cell.text))
        elif boundary:
            self._cross(boundary[1].lower(), boundary[2].lower(), cell)
        elif IGNORED_CELL.match(cell.text):
            return
        elif self._blocks[-1:] != ["tests"]:
            self._add(cell)
        elif cell.is_code and cell.words:
            self._cases.append(_case(cell, self._setting("tests", "ok_format") is not False))

    def _setting(self, table: str, name: str) -> Any:
        return self._settings[table].get(name) if isinstance(self._settings.get(table), dict) else None

    def _configure(self, settings: dict[str, Any]) -> None:
        if name := settings.get("config_file"):
            path = self._folder / name  # If that is outside the master's folder, `init` made a copy inside.
            path = path if path.is_file() else self._folder / path.name
            self._settings |= _mapping(path.read_text("utf-8-sig"))
        self._settings |= settings
        self.master.files = {
            posixpath.normpath(name): reader
            for key, reader in FILE_LISTS.items()
            for name in msgspec.convert(self._settings.get(key) or [], list[str])
        } | {name: "nobody" for name in [settings.get("config_file")] if name}
        seed, variable = self._setting("generate", "seed"), self._setting("generate", "seed_variable")
        if self._setting("seed", "variable"):
            seed, variable = self._setting("seed", "autograder_value"), self._setting("seed", "variable")
        if seed is not None:
            generators = f"__import__('numpy').random.seed({seed}); __import__('random').seed({seed})"
            self.master.seeding = f"{variable} = {seed}" if variable else generators

    def _cross(self, end: str, block: str, cell: Cell) -> None:
        inside = ["question"] * (block != "question") + [block] * (end == "end")
        if self._blocks != inside:
            raise InputError(f"# {end.upper()} {block.upper()} is out of turn")
        self._blocks = inside[:-1] if end == "end" else [*inside, block]
        if (end, block) == ("begin", "question"):
            self._question = msgspec.convert(_mapping(cell.text), QuestionSettings, strict=False)
            self._first, self._needs_text_stub = len(self.master.released), self._question.manual
            self._cases: list[tuple[Case, float | None]] = []
            self._scheme: list[Cell] = []
        elif block == "question":
            self._end_question()
        elif block == "prompt":
            self._needs_text_stub = False

    def _add(self, cell: Cell) -> None:
        text = without_regions(cell.text, r"(?i)^\s*#\s*BEGIN\s*IGNORE", r"# END IGNORE\s*$")
        cell = replace(cell, source=re.sub(DROPPED_LINE.format("IGNORE"), "", text))
        if self._blocks[1:]:
            tags = [*(cell.metadata.get("tags") or []), ANSWER_TAG]
            cell.metadata = cell.metadata | {"tags": list(dict.fromkeys(tags))}
        released = replace(cell, source=self._without_solution(cell.text)) if cell.is_code else cell
        if self._blocks[1:] == ["solution"] and not cell.has_tag("otter_include"):
            self._scheme.append(cell)
            if not cell.is_code:
                if not self._needs_text_stub:
                    return
                released = Cell("markdown", TEXT_STUB, metadata={"tags": [ANSWER_TAG]})
                self._needs_text_stub = False
        self.master.released.append(released)
        self.master.solution.append(cell)

    def _without_solution(self, code: str) -> str:
        code = re.sub(r"(?ms)^[ \t]*# BEGIN SOLUTION NO PROMPT.*?# END SOLUTION[ \t]*$\n?", "", code)
        code = without_regions(code, r"# BEGIN SOLUTION", r"# END SOLUTION", "...")
        code = re.sub(DROPPED_LINE.format("SOLUTION NO PROMPT|BEGIN PROMPT|END PROMPT|SEED"), "", code)
        code = SOLUTION_LINE.sub(lambda line: f"{line[1]}{line[2]} ..." if line[2] else f"{line[1]}...", code)
        if variable := self._setting("seed", "variable"):
            seed = self._setting("seed", "student_value")
            code = re.sub(rf"(?m)^([ \t]*{re.escape(variable)})\s*=.*", rf"\1 = {seed}", code)
        return code.rstrip("\n")

    def _end_question(self) -> None:
        question, master, name = self._question, self.master, str(self._question.name)
        if question.manual:
            points = question.points if isinstance(question.points, float) else 0
            last = len(master.released) - 1
            master.written.append(WrittenQuestion(name, points, self._first, last, self._scheme))
        if self._cases:
            shares = share_points(question.points, [points for _, points in self._cases])
            cases = [
                replace(case, points=share) for (case, _), share in zip(self._cases, shares, strict=True)
            ]
            if question.check_cell and not all(case.is_hidden for case in cases):
                self._add(Cell("code", f'grader.check("{name}")', metadata={"editable": False}))
            master.questions.append(Question(name, len(master.released) - 1, cases, question.all_or_nothing))


def share_points(
    total: float | list[float] | dict[str, float] | None, own: list[float | None]
) -> list[float]:
    """Each test's points, from the question's `points` and from those that the tests set themselves."""
    if isinstance(total, list):
        if len(total) != len(own):
            raise InputError(f"`points` lists {len(total)} numbers for {len(own)} tests")
        return total
    taken = sum(filter(None, own))
    if isinstance(total, dict):
        total = total.get("each", 1) * len(own)
    elif total is None:
        total = taken or 1
    if taken > total + 1e-9:
        raise InputError(f"the tests are worth {taken:g} points, and their question only {total:g}")
    return [max(total - taken, 0) / own.count(None) if points is None else points for points in own]


def _case(cell: Cell, is_doctest: bool) -> tuple[Case, float | None]:
    """The test, and the points that it sets itself."""
    heading = TEST_CONFIG.match(cell.text) or HIDDEN.match(cell.text)
    settings = {} if not heading else _mapping(heading[1]) if heading.groups() else {"hidden": True}
    code = cell.text[heading.end() if heading else 0 :].strip("\n")
    statements = ast.parse(code).body
    if not is_doctest:
        if not (statements and isinstance(statements[0], ast.FunctionDef)):
            raise InputError("with `ok_format: false`, a test must begin with `def`")
        code = ast.unparse(statements[0])
    # Warnings and figures are left out, as they are when the test runs.
    outputs = [each for each in cell.outputs if each.get("name") == "stdout" or "execution_count" in each]
    printed = ["".join(each.get("text") or each.get("data", {}).get("text/plain", "")) for each in outputs]
    case = Case(
        "doctest" if is_doctest else "function",
        code,
        "" if settings.get("hidden") or SECRET_REGION.search(code) else code,
        expected="".join(printed) * is_doctest,
        success_message=str(settings.get("success_message") or ""),
        failure_message=str(settings.get("failure_message") or ""),
    )
    return case, None if settings.get("points") is None else float(settings["points"])


def _unfenced(cell: Cell) -> Iterator[Cell]:
    """Where an editor has no raw cells, a boundary is a block in a text cell that is fenced as `otter`."""
    parts = FENCED.split(cell.text) if cell.cell_type == "markdown" else []
    if len(parts) < 2:
        yield cell
        return
    for index, part in enumerate(parts):
        if part.strip():
            yield Cell("raw" if index % 2 else "markdown", part.strip("\n"), attachments=cell.attachments)


def _mapping(text: str) -> dict[str, Any]:
    return msgspec.convert(yaml.safe_load(text) or {}, dict[str, Any])
