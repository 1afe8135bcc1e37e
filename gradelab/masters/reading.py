"""Reads a master, and sorts the files beside it by who may have them."""

import hashlib
import math
import re
import sys
from collections import Counter, defaultdict
from functools import lru_cache
from pathlib import Path, PurePosixPath

import msgspec
from msgspec.structs import replace

from gradelab.course.imports import imported_modules
from gradelab.masters import nbgrader
from gradelab.masters.model import Cell, Master, notebook_from
from gradelab.support.errors import InputError
from gradelab.support.text import decode

SET_UP = """\
# Run this cell first. In Colab or a hosted Jupyter, upload the handout's zip file before you do.
import glob, sys
sys.path += ["..", *glob.glob("*.zip")]
from gradelab.student.notebook.masters import check, grader, set_up, submit
set_up({exercise!r})
# check("NAME") tries one question, check() tries them all, and submit() packs your work."""
OTTER_QUESTION = re.compile(r"(?im)^#\s+begin\s+question")
MARKER = re.compile(rb"BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)|# ?SOLUTION\b")
IMPORT = re.compile(r"(?m)^[ \t]*((?:from [\w.]+ )?import (?:\([^)]*\)|[\w., *]+))")
DRAWING = re.compile(r"%matplotlib|%pylab|\.(plot|hist)[.(]")  # pandas imports Matplotlib only to draw.
# What follows a notebook's name in an export or a backup of it, or in the folder of an export's figures.
EXPORT = r"(\.slides)?\.(html?|md|pdf|py|tex|rst|docx|[Rq]md)|\.ipynb.*|_files/.*"
FOR_INSTRUCTORS = (nbgrader.CONFIG, "autotests.yml")


def read_master(path: Path) -> Master:
    return _read(path, path.read_bytes())


@lru_cache(32)
def _read(path: Path, data: bytes) -> Master:
    notebook = notebook_from(str(path), data)
    if "gradelab" in notebook.metadata:  # What a handout has of a master.
        return replace(msgspec.convert(notebook.metadata["gradelab"], Master), released=notebook.cells)
    kernel = notebook.metadata.get("kernelspec")
    language = str(kernel.get("language") or "python") if isinstance(kernel, dict) else "python"
    if not language.lower().startswith("python"):
        raise InputError(f"{path} is in {language}, and gradelab runs only Python.")
    return master_of(path, notebook.cells)


def master_of(path: Path, cells: list[Cell]) -> Master:
    """Our set-up cell comes first, so a cell's index is the number that its author would give it."""
    cells = [Cell("code", SET_UP.format(exercise=path.stem), "gradelab-set-up"), *cells]
    try:
        if any(OTTER_QUESTION.search(cell.text) for cell in cells if not cell.is_code):
            from gradelab.masters.otter import Reader  # It needs YAML, which students do not install.

            master = Reader(path.parent).read(cells)
        else:
            master = nbgrader.read_nbgrader(cells, path.parent)
    except InputError as error:
        raise InputError(f"{path}, {error}.") from error
    names = Counter(question.name for question in master.questions)
    names |= Counter(question.name for question in master.written)
    if not names:
        raise InputError(
            f"{path} has no questions. An nbgrader source has graded cells, and an Otter master has raw "
            "cells that start with # BEGIN QUESTION. A notebook that was released to students will not do."
        )
    if repeated := [name for name, count in names.items() if count > 1]:
        raise InputError(f"{path} has two questions named {repeated[0]}.")
    points = [(each.name, case.points) for each in master.questions for case in each.cases]
    points += [(each.name, each.points) for each in master.written]
    if odd := [name for name, number in points if not 0 <= number < math.inf]:
        raise InputError(f"{path} must give {odd[0]} a number of points, 0 or more.")
    _give_ids(master)
    return master


def _give_ids(master: Master) -> None:
    """Where the master has no ids, make some that stay the same while its other cells are edited."""
    used, context = set[str](), ""
    for released, solved in zip(master.released, master.solution, strict=True):
        context = context if released.is_answer else released.words
        new = str(released.id or "")
        while not new or new in used:
            new = hashlib.sha256(f"{new}{context}".encode()).hexdigest()[:12]
        released.id = solved.id = new
        used.add(new)


def files_beside(path: Path) -> dict[str, dict[str, Path]]:
    """The files in the master's folder, by their path from it, for "students", "grading" and "solution".

    nbgrader gives students every file. Otter gives those that are listed, and we add those that their
    notebook names. Files with a solution's markers are only for the solution, and notebooks for nobody.
    """
    master, found = read_master(path), defaultdict[str, dict[str, Path]](dict)
    text = "\n".join(cell.text for cell in master.released)
    imported = {name.partition(".")[0] for name in _imports(text)}
    # What an Otter master lists outside its folder, `init` has copied into it.
    listed = {
        PurePosixPath(name).name if name.startswith(("..", "/")) else name: who
        for name, who in (master.files or {}).items()
    }
    for name, file in without_exports(path, folder_files(path.parent)).items():
        if name in FOR_INSTRUCTORS:
            continue
        readers = [listed[each] for each in (name, *map(str, PurePosixPath(name).parents)) if each in listed]
        is_named = name in text and re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-]|\.\w)", text)
        if master.files is None or is_named or name.partition("/")[0].removesuffix(".py") in imported:
            readers.append("students")
        if readers:
            is_marked = file.suffix in (".py", ".md", ".Rmd", ".qmd") and MARKER.search(file.read_bytes())
            found["solution" if is_marked else readers[0]][name] = file
    return found


def without_exports(path: Path, files: dict[str, Path]) -> dict[str, Path]:
    """Leaves out notebooks and their exports, which show answers, unless the master lists or imports one."""
    master = read_master(path)
    wanted = {f"{name}.py" for cell in master.released for name in _imports(cell.text)}
    wanted.update(name for name in master.files or () if not name.endswith(".ipynb"))
    notebooks = "|".join(re.escape(name.removesuffix(".ipynb")) for name in files if name.endswith(".ipynb"))
    export = re.compile(f"({notebooks})({EXPORT})")
    return {name: file for name, file in files.items() if name in wanted or not export.fullmatch(name)}


def starter_modules(path: Path) -> dict[str, bytes]:
    """The modules beside an nbgrader master that students complete, with their solutions taken out."""
    files = files_beside(path)["solution"] if read_master(path).files is None else {}
    modules = {
        name: Cell("code", decode(file.read_bytes(), name))
        for name, file in files.items()
        if name.endswith(".py")
    }
    markers = nbgrader.read_markers(path.parent)
    starters = {name: nbgrader.released_text(cell, markers).encode() for name, cell in modules.items()}
    return {name: data for name, data in starters.items() if not MARKER.search(data)}


def folder_files(folder: Path) -> dict[str, Path]:
    files = {
        path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()
    }
    return {name: path for name, path in files.items() if not re.search(r"(^|/)(\.|__pycache__/)", name)}


def imported_packages(path: Path) -> list[str]:
    """The modules that the master and the files beside it import, less Python's own and those files."""
    master, beside = read_master(path), folder_files(path.parent)
    texts = [cell.text for cell in (master.solution or master.released)[1:] if cell.is_code]
    texts += [case.code for question in master.questions for case in question.cases]
    texts += [
        file.read_text("utf-8", "replace")
        for name, file in beside.items()
        if name.endswith(".py") and any(file.stem in text for text in texts)
    ]
    modules = {name for text in texts for name in _imports(text)}
    if any(DRAWING.search(text) for text in texts):
        modules.add("matplotlib.pyplot")
    files = [*beside, *(master.files or ())]  # In a handout they are listed, and lie elsewhere.
    own = {name.partition("/")[0].removesuffix(".py") for name in files} | {"otter", "gradelab", ""}
    return sorted(name for name in modules if name.partition(".")[0] not in own | sys.stdlib_module_names)


def _imports(code: str) -> set[str]:
    """Line by line, since a cell with magics does not parse."""
    return {name for line in IMPORT.findall(code) for name in imported_modules(line)}
