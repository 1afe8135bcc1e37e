"""Chooses the files of a handout: those that practice is seen to use. Secrets go by folder."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from gradelab.authoring.handout.trial import answered, observe, solutions_as_answers
from gradelab.authoring.project import pyproject
from gradelab.course.concealed import without_tests
from gradelab.course.imports import imported_among, imported_modules, module_parts
from gradelab.course.layout import TEACHING_FOLDERS, Course
from gradelab.course.source import is_code, python_text
from gradelab.support.errors import InputError

LESSON = "exercises/README.md"
NEVER = re.compile(
    r"(graders/hidden|data/hidden|solutions|masters)/|(grade\.py|pyproject\.toml|.*(\.bak|\.orig|~))$"
)
FILE_NAME = re.compile(rb"[\w./-]+")


def select_files(course: Course, exercises: Sequence[str]) -> tuple[dict[str, bytes], list[str]]:
    """The course's part of the handout, and the files of data/ that only hidden checks use."""
    available = course.files()
    solved = answered(available, solutions_as_answers(available)) | {
        "pyproject.toml": pyproject(course.settings)
    }
    open_files = {name: data for name, data in available.items() if not NEVER.match(name)}
    public = {name for name in open_files if any(fnmatchcase(name, each) for each in course.settings.public)}
    graders = {each: _names(course, course.graders(each)) for each in course.exercises}
    chosen = [name for each in exercises for name in graders[each] if name in open_files]
    others = [name for each in graders.values() for name in each if name in open_files and name not in chosen]
    plots = [name for name in _names(course, map(course.plot, exercises)) if name in open_files]

    practice = observe(solved, "practice", *chosen, *plots)
    marked = practice.marked | (observe(solved, "practice", "--co", *others).marked if others else {})
    names = practice.used | practice.loaded | {LESSON, *chosen, *_parts_of(course, exercises, open_files)}
    files = {name: open_files[name] for name in sorted(names) if name in open_files}
    for name in filter(marked.get, list(files)):
        files[name] = without_tests(python_text(name, files[name]), marked[name]).encode()
    files |= _imported_stubs(files, open_files)
    files |= {name: open_files[name] for name in _named_in(files, open_files)}

    # The hidden checks of every exercise count, since a later assignment's secrets are secret too.
    hidden = [name for each in graders.values() for name in each if name in marked or name not in open_files]
    used = observe(solved, "hidden", *hidden).used if hidden else set()
    sources = {name: available[name] for name in available if name in used and name not in files}
    used |= set(_named_in(sources, available))
    used |= set(_named_in({name: available[name] for name in marked if name}, available)) - files.keys()
    used = {name for name in used - public if not (name.startswith("exercises/") and is_code(name))}
    shared = {name: "" for name in files if name in used - marked.keys() and files[name].strip()}
    for name in (marked.keys() & files.keys()) - public:
        if any(imported_among([Path(name).stem], each) for each in sources.values()):
            shared[name] = ""
        elif left := ", ".join(_left_by_hidden_tests(python_text(name, open_files[name]), files[name])):
            shared[name] = f" (its hidden tests use {left})"
    if shared:
        listing = "".join(f"\n  {name}{detail}" for name, detail in sorted(shared.items()))
        raise InputError(
            f"No handout was written. Students would get these files whole, and hidden checks use them too:"
            f"{listing}\nMove what is secret into graders/hidden/ or data/hidden/. If students may read all "
            f'of a file, say so under [tool.gradelab] in pyproject.toml: public = ["{min(shared)}"]'
        )
    data = [name for name in open_files if name.startswith("data/") or (name in public and not is_code(name))]
    files |= {name: open_files[name] for name in data if name not in used}
    return files, [name for name in data if name not in files]


def _names(course: Course, paths: Iterable[Path]) -> list[str]:
    return [path.relative_to(course.root).as_posix() for path in paths]


def _parts_of(course: Course, exercises: Sequence[str], names: Collection[str]) -> Iterator[str]:
    """The stubs, the folders of tests, and what the engine reads for these exercises."""
    for exercise, stub in zip(exercises, _names(course, map(course.stub, exercises)), strict=True):
        stems = {f"{folder}/{exercise}" for folder in ("graders/examples", *TEACHING_FOLDERS)}
        folders = (f"graders/test_{exercise}/", stub.removesuffix("__init__.py"))
        yield from (name for name in names if name.rpartition(".")[0] in stems or name.startswith(folders))


def _imported_stubs(files: Mapping[str, bytes], available: Mapping[str, bytes]) -> dict[str, bytes]:
    """The modules in exercises/ that `files` import. A stub may import one that the solution does not."""
    modules = {".".join(module_parts(name)): name for name in available if name.endswith(".py")}
    found, pending = {}, list(filter(is_code, files))
    for importer in pending:  # The list grows by each module found.
        package = ".".join(importer.split("/")[:-1])
        for module in imported_modules(python_text(importer, available[importer]), package):
            name = modules.get(f"exercises.{module.removeprefix('exercises.')}")
            if name and name not in pending:
                pending.append(name)
                found[name] = available[name]
    return found


def _named_in(files: Mapping[str, bytes], candidates: Collection[str]) -> Iterator[str]:
    """The data files that code or the lesson names. Observing misses pictures, and what C libraries open."""
    text = b"\n".join(data for name, data in files.items() if is_code(name) or name == LESSON)
    words = {word.decode().strip("./") for word in FILE_NAME.findall(text)}
    endings: dict[str, list[str]] = {}
    for name in (name for name in candidates if not is_code(name)):
        parts = name.split("/")
        for start in range(len(parts)):
            endings.setdefault("/".join(parts[start:]), []).append(name)
    for word in sorted(words & endings.keys()):
        beside_stub = [name for name in endings[word] if name == f"exercises/{word}"]
        yield from endings[word] if len(endings[word]) == 1 else beside_stub


def _left_by_hidden_tests(whole: str, shipped: bytes) -> list[str]:
    """What hidden tests use that stays in their file: its variables, and helpers that nothing else uses."""
    text = shipped.decode()
    before, after = (Counter(re.findall(r"\w+", each)) for each in (whole, text))
    variables = re.findall(r"^(\w+)(?::.*?)? *=", text, re.MULTILINE)
    helpers = re.findall(r"^\s*(?:def |class |(?:self\.|cls\.)?(?=\w+ = ))(\w+)", text, re.MULTILINE)
    return [name for name in before - after if name in variables or (name in helpers and after[name] == 1)]
