"""Makes an exercise's notebook from its stub and the lesson, so that the course keeps no second copy."""

import ast
import base64
import json
import mimetypes
import re
from collections.abc import Iterator, Mapping
from typing import Any

from gradelab.authoring.handout.selection import LESSON
from gradelab.course.layout import Course
from gradelab.course.stubs import is_main_block
from gradelab.support.errors import InputError
from gradelab.support.text import decode

SET_UP = """\
# Run this cell first. In Colab or a hosted Jupyter, upload the handout's zip file before you do.
import glob, sys
sys.path += ["..", *glob.glob("*.zip")]
from gradelab import check, show_plot, submit
from gradelab.student.notebook import set_up
set_up("{exercise}")"""
FORWARDING = '''\
"""A notebook runs in this folder. This file passes its `%run grade.py` on to the real one, a folder up."""

import os
import sys

if __name__ == "__main__":
    course = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    sys.path.insert(0, course)
    from gradelab.bootstrap import run_in_subprocess

    run_in_subprocess(os.path.join(course, "grade.py"), folder=course)
'''
METADATA = {
    "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
    "language_info": {"name": "python"},
}
SECTION = re.compile(r"^(?=## )", re.MULTILINE)
SECTION_EXERCISES = re.compile(r"<!--\s*exercises:(.*?)-->\n?", re.DOTALL)
PICTURE = re.compile(r"(!\[[^\]]*\])\(([^)\s]+)\)")
TERMINAL_LINE = re.compile(r"^.*python grade\.py.*\n?", re.MULTILINE)
CODE_OR_MARKUP = re.compile(r"(`[^`]*`)|([*_<$\\~])")
Cell = dict[str, Any]


def notebook_of(
    course: Course, exercise: str, stub: bytes, files: Mapping[str, bytes], questions: str
) -> bytes:
    """`files` hold the lesson and its pictures. `questions` is Markdown."""
    source = decode(stub, f"{exercise}.py").replace("\r\n", "\n")
    tree = ast.parse(source)
    title, _, task = (ast.get_docstring(tree) or exercise).partition("\n")
    lesson = list(_lesson_cells(exercise, files))
    cells = [
        _code(SET_UP.format(exercise=exercise)),
        _markdown(f"# {_as_markdown(title)}"),
        *lesson,
        _markdown(f"## Your task\n\n{_as_markdown(TERMINAL_LINE.sub('', task))}"),
        *map(_code, _code_blocks(source, tree)),
        _markdown(_check_text(course, exercise)),
        _code(f'check("{exercise}")'),
    ]
    for block in filter(is_main_block, tree.body):
        # The tag lets "Run all" carry on while the functions that it calls are unwritten.
        example = _code(ast.get_source_segment(source, block) or "") | {
            "metadata": {"tags": ["raises-exception"]}
        }
        cells += [_markdown("## Try it\n\nThis runs here, and grading skips it."), example]
    if course.plot(exercise).is_file():
        cells += [
            _markdown("## See it\n\nYour functions draw this picture."),
            _code(f'show_plot("{exercise}")'),
        ]
    if questions:
        how = "Put your letter between the quotation marks below. This carries no points."
        cells += [
            _markdown(f"## Explain it\n\n{_escaped(questions)}\n\n{how}"),
            _code(f'check("{exercise}", choice="")'),
        ]
    cells += [
        _markdown("## Hand in\n\nSave the notebook, then run this cell."),
        _code(f'submit("{exercise}")'),
    ]
    cells = [{"id": f"cell-{number}"} | cell for number, cell in enumerate(cells, 1)]
    return _encoded({"cells": cells, "metadata": METADATA, "nbformat": 4, "nbformat_minor": 5})


def without_outputs(name: str, data: bytes) -> bytes:
    """What a cell printed when the instructor last ran it may be the answer."""
    try:
        notebook = json.loads(data)
        notebook.get("metadata", {}).pop("widgets", None)
        for cell in (cell for cell in notebook["cells"] if "outputs" in cell):
            cell.update(outputs=[], execution_count=None)
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(f"{name} is not a current notebook. Open it in Jupyter and save it.") from error
    return _encoded(notebook)


def _encoded(notebook: dict[str, Any]) -> bytes:
    return (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode()


def _code(source: str) -> Cell:
    lines = source.strip("\n").splitlines(keepends=True)
    return {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": [], "source": lines}


def _markdown(text: str) -> Cell:
    return {"cell_type": "markdown", "metadata": {}, "source": text.strip().splitlines(keepends=True)}


def _check_text(course: Course, exercise: str) -> str:
    text = "## Check it\n\nAfter you change a function, run its cell, and then this one."
    has_hints = (course.root / "hints" / f"{exercise}.toml").is_file()
    return text + f' If you are stuck, run `check("{exercise}", hint=True)`.' * has_hints


def _code_blocks(source: str, tree: ast.Module) -> Iterator[str]:
    """One block for each function or class, and one for each run of other statements. Comments go along."""
    lines, start = source.split("\n"), 0
    block: list[str] = []
    for index, node in enumerate(tree.body):
        text, start = lines[start : node.end_lineno], node.end_lineno or start
        is_docstring = not index and ast.get_docstring(tree) is not None
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield from ("\n".join(each) for each in (block, text) if each)
            block = []
        elif not is_docstring and not is_main_block(node):
            block += text
    block += lines[start:]
    if any(block):
        yield "\n".join(block)


def _lesson_cells(exercise: str, files: Mapping[str, bytes]) -> Iterator[Cell]:
    """The sections that name the exercise in a comment, or all of a lesson that has no such comments."""
    lesson = decode(files.get(LESSON, b""), LESSON).replace("\r\n", "\n")
    for section in filter(str.strip, SECTION.split(lesson)):
        named = " ".join(SECTION_EXERCISES.findall(section)).split()
        if exercise in named or not SECTION_EXERCISES.search(lesson):
            text = re.sub(r"\A# ", "## ", SECTION_EXERCISES.sub("", section))
            yield _markdown(PICTURE.sub(lambda match: _embedded(match, files), text))


def _embedded(picture: re.Match[str], files: Mapping[str, bytes]) -> str:
    """A picture goes into the notebook, since Colab cannot show one that lies beside it."""
    data, kind = files.get(f"exercises/{picture[2]}"), mimetypes.guess_type(picture[2])[0]
    return f"{picture[1]}(data:{kind};base64,{base64.b64encode(data).decode()})" if data else picture[0]


def _as_markdown(text: str) -> str:
    """A docstring's prose and lists, with its indented formulas and examples as preformatted blocks."""
    paragraphs = []
    for paragraph in re.split(r"\n\s*\n", text.strip("\n")):
        is_preformatted = paragraph.startswith(("    ", ">>>"))
        paragraphs.append(f"```text\n{paragraph.rstrip()}\n```" if is_preformatted else _escaped(paragraph))
    return "\n\n".join(paragraphs)


def _escaped(text: str) -> str:
    """Or `w**2 + b**2` would turn bold."""
    return CODE_OR_MARKUP.sub(lambda match: match[1] or f"\\{match[2]}", text)
