"""Gathers what a child needs to load one answer: its text, the student's files, and what marking has."""

import posixpath
import re
from collections.abc import Mapping
from contextlib import suppress

from gradelab.course.layout import Course
from gradelab.course.limits import SCRATCH_FILES
from gradelab.course.marking import read_marking
from gradelab.course.source import TOO_LARGE, is_code, python_text
from gradelab.course.submission import DATA_BYTES, Submission
from gradelab.sandbox.loading.notebooks import FROM_A_NOTEBOOK
from gradelab.sandbox.loading.program import Program
from gradelab.support.errors import InputError

FILES_WRITTEN = SCRATCH_FILES - 50  # With their folders. The rest is for what the answer writes.
PATH_STRING = re.compile(r"""(?<=["'])[^"'\n{}*\0]{1,200}\.\w+(?=["'])""")
OUT_OF_REACH = re.compile(r"/(?:content|home|Users|kaggle)\b|~|[A-Za-z]:|\.\./\.\./")


def build_program(course: Course, exercise: str, submission: Submission) -> Program:
    """Raises InputError if the answer's file cannot be read."""
    submission = submission.for_exercise(course, exercise)
    program = Program(exercise, submission.sources(exercise), dict(submission.answers))
    program.answers = {name: path for name, path in program.answers.items() if path in program.sources}
    _add_files(program, submission.files, course)
    if not all(map(is_code, program.files)):
        _mend_paths(program)
    for name, path in program.answers.items():  # So that plain Python, too, imports each by its name.
        if path.endswith(".py") and not path.endswith("/__init__.py"):
            program.files[f"{name}.py"] = program.files.get(program.place_of(path), submission.files[path])
    if FROM_A_NOTEBOOK.search(program.sources[program.path]):
        with suppress(InputError):
            program.stub = "\n".join(python_text(*each) for each in course.stub_files(exercise).items())
    if marking := read_marking(course.root):
        program.modules = marking.modules
    return program


def _add_files(program: Program, files: Mapping[str, bytes], course: Course) -> None:
    """All that fit: the answer's modules first, then the smallest."""
    room, entries = DATA_BYTES, set[str]()
    for path in sorted(files, key=lambda path: (path not in program.sources, len(files[path]), path)):
        place, data = program.place_of(path), files[path]
        place = re.sub(r"^(\.\./)+", "../", place)  # Nothing can lie above the scratch folder.
        if data != TOO_LARGE and len(data) <= room and len(entries) < FILES_WRITTEN:
            program.files.setdefault(place.encode(errors="replace").decode(), data)
            room -= len(data)
            entries.update((place, *(place[: slash.start()] for slash in re.finditer("/", place))))
        elif not is_code(path) and not (course.data / posixpath.basename(path)).exists():
            program.left_out.append(place)  # Otherwise the course's own copy serves.


def _mend_paths(program: Program) -> None:
    """Makes a path lead to the student's file, where it did so only on their own machine.

    "/content/x.csv" is rewritten. For "Data\\X.csv", or a path from another folder, a copy is put there.
    """
    places: dict[str, list[str]] = {}
    for place in (place for place in program.files if not is_code(place)):
        places.setdefault(posixpath.basename(place).casefold(), []).append(place)
    room = DATA_BYTES - sum(map(len, program.files.values()))

    def mended(match: re.Match[str]) -> str:
        nonlocal room
        written = match[0].replace("\\\\", "\\")
        plain = "/" + written.replace("\\", "/").casefold().lstrip("./")
        namesakes = places.get(posixpath.basename(plain), [])
        if OUT_OF_REACH.match(written):
            is_certain = len(namesakes) == 1 and re.fullmatch(r"[\w ./-]+", namesakes[0])
            return namesakes[0] if is_certain else match[0]
        leads_nowhere = written[0] != "/" and posixpath.normpath(written) not in program.files
        for place in namesakes if leads_nowhere else ():
            own, data = "/" + place.casefold().lstrip("./"), program.files[place]
            if (own.endswith(plain) or plain.endswith(own)) and (room := room - len(data)) >= 0:
                program.files.setdefault(posixpath.normpath(written), data)
        return match[0]

    for path, source in program.sources.items():
        program.sources[path] = PATH_STRING.sub(mended, source)
        if program.sources[path] != source and path.endswith(".py"):
            program.files[program.place_of(path)] = program.sources[path].encode()
