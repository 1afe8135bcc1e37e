"""Gathers what a child needs to load one answer: its text, the student's files, and what marking has."""

import os
import posixpath
import re
from collections.abc import Container, Mapping
from contextlib import suppress

from gradelab.course.layout import Course
from gradelab.course.limits import SCRATCH_FILES
from gradelab.course.marking import read_marking
from gradelab.course.source import TOO_LARGE, is_code, is_hidden, python_text
from gradelab.course.submission import DATA_BYTES, Submission
from gradelab.sandbox.loading.notebooks import FROM_A_NOTEBOOK
from gradelab.sandbox.loading.program import Program, seen_from
from gradelab.support.errors import InputError

FILES_WRITTEN = SCRATCH_FILES - 50  # With their folders. The rest is for what the answer writes.
PATH_STRING = re.compile(r"""(?<=["'])[^"'\n{}*\0]{1,200}\.\w+(?=["'])""")
OUT_OF_REACH = re.compile(r"/(?:content|home|Users|kaggle)\b|~|[A-Za-z]:|\.\./\.\./")


def build_program(course: Course, exercise: str, submission: Submission) -> Program:
    """Raises InputError if the answer's file cannot be read."""
    submission = submission.for_exercise(course, exercise)
    program = Program(exercise, submission.sources(exercise), dict(submission.answers))
    program.answers = {name: path for name, path in program.answers.items() if path in program.sources}
    program.files, left_out = fitted(submission.files, program.folder, program.sources)
    program.left_out = [
        each for each in left_out if not os.path.exists(course.data / posixpath.basename(each))
    ]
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


def fitted(
    files: Mapping[str, bytes], folder: str, first: Container[str] = (), most: int = FILES_WRITTEN
) -> tuple[dict[str, bytes], list[str]]:
    """The files that fit into a scratch folder, and the data that does not, by path from `folder`.

    After those in `first` come the smallest, and hidden files come last.
    """
    kept, left_out = dict[str, bytes](), list[str]()
    room, entries = DATA_BYTES, set[str]()
    for path in sorted(files, key=lambda path: (path not in first, is_hidden(path), len(files[path]), path)):
        place, data = seen_from(folder, path), files[path]
        # Nothing can lie above the scratch folder.
        place = re.sub(r"^(\.\./)+", "../", place).encode(errors="replace").decode()
        if data != TOO_LARGE and len(data) <= room and len(entries) < most:
            kept.setdefault(place, data)
            room -= len(data)
            entries.update((place, *(place[: slash.start()] for slash in re.finditer("/", place))))
        elif not is_code(path) or is_hidden(path):
            left_out.append(place)
    # A zip that holds code was opened, and a folder has its name.
    return kept, left_out + sorted(each for each in entries - kept.keys() if each.lower().endswith(".zip"))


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
        namesakes = [each for each in namesakes if not is_hidden(each)] or namesakes  # Not one in the trash.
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
