"""Chooses the files of a handout: those that practice is seen to use. Secrets go by folder."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from gradelab.authoring.handout.trial import ANSWERS, answered, observe, solutions_as_answers
from gradelab.authoring.project import pyproject
from gradelab.course.concealed import left_behind, without_tests
from gradelab.course.imports import imported_modules, module_parts
from gradelab.course.layout import TEACHING_FOLDERS, Course
from gradelab.course.source import is_code, python_text
from gradelab.support.errors import InputError

LESSON = "exercises/README.md"
HIDDEN = ("graders/hidden/", "data/hidden/")
NEVER = re.compile(
    r"(graders/hidden|data/hidden|solutions|masters)/|(grade\.py|pyproject\.toml|.*(\.bak|\.orig|~))$"
)
FILE_NAME = re.compile(rb"[\w./-]+")
Files = dict[str, bytes]  # By path from the course's root.


def select_files(course: Course, exercises: Sequence[str]) -> tuple[Files, list[str]]:
    """The course's part of the handout, and the data that answers can read although it is left out."""
    available = course.files()
    solved = answered(available, solutions_as_answers(course))
    solved["pyproject.toml"] = pyproject(course.settings)
    allowed = {name: data for name, data in available.items() if not NEVER.match(name)}
    public = {name for name in allowed if any(fnmatchcase(name, each) for each in course.settings.public)}
    graders = _names(course, (path for each in course.exercises for path in course.graders(each)))
    own = _names(course, (path for each in exercises for path in [*course.graders(each), course.plot(each)]))
    own = [name for name in own if name in allowed]

    practice = observe(solved, "practice", own)
    # The hidden checks of every exercise count, since a later assignment's secrets are secret too.
    others = [name for name in graders if name in allowed and name not in own]
    marked = practice.marked | observe(solved, "practice", others, "--collect-only").marked
    hidden = observe(solved, "hidden", [name for name in graders if name in marked or name not in allowed])

    names = practice.used | practice.loaded | {LESSON, *own, *_parts_of(course, exercises, allowed)}
    files = {name: allowed[name] for name in sorted(names) if name in allowed}
    for name in filter(marked.get, list(files)):
        files[name] = without_tests(python_text(name, files[name]), marked[name]).encode()
    # A stub may import a module beside it that the solution does without.
    files |= {name: allowed[name] for name in _imported_by(files, allowed, "exercises.")}
    files |= {name: allowed[name] for name in _named_in(files, allowed)}

    # A check that stops early is not seen to use all that it would, so its text counts as well.
    ran = (hidden.used & available.keys()) - files.keys()
    sources = {name: available[name] for name in ran if not name.startswith(ANSWERS)}
    imported = _imported_by(sources, available, "") | _imported_by(sources, available, "graders.")
    secret = (hidden.used - marked.keys()) | imported | set(_named_in(sources, available))
    secret |= set(_named_in({name: available[name] for name in marked if name}, available)) - files.keys()
    secret = {name for name in secret - public if not (name.startswith("exercises/") and is_code(name))}
    shared = {name: "" for name in files if name in secret and files[name].strip()}
    for name in sorted((marked.keys() & files.keys()) - public - secret):
        if left := ", ".join(left_behind(python_text(name, allowed[name]), files[name].decode())):
            shared[name] = f" (its hidden tests use {left})"
    if listing := "".join(f"\n  {name}{shared[name]}" for name in sorted(shared)):
        why = "Students would get these files whole, and hidden checks use them too:"
        raise _refusal(why, listing, min(shared))
    files |= {name: allowed[name] for name in sorted(public) if not is_code(name)}
    _refuse_misplaced_secrets({name: files[name] for name in files.keys() - public}, available)
    beside = (f"exercises/{name}" for name in course.beside_stubs if not is_code(name))
    data = (name for name in allowed if name.startswith("data/"))
    return files, [name for name in (*data, *beside) if name not in files]


def _refuse_misplaced_secrets(files: Files, available: Files) -> None:
    """Such as data/week1/hidden/key.csv, a link to a secret, or a copy of one."""
    originals = {data: name for name, data in available.items() if name.startswith(HIDDEN)}
    stubs = {data for name, data in available.items() if name.startswith("exercises/")}
    solutions = (name for name in available if name.startswith("solutions/") and is_code(name))
    originals |= {available[name]: name for name in solutions if available[name] not in stubs}
    copies = (name for name in files if files[name].strip() and files[name] in originals)
    misplaced = {name: f"is a copy of {originals[files[name]]}" for name in copies}
    misplaced |= {name: "is in a folder named hidden" for name in files if "/hidden/" in name.lower()}
    if listing := "".join(f"\n  {name} {why}" for name, why in sorted(misplaced.items())):
        raise _refusal("Students would get these files, which look secret:", listing, min(misplaced))


def _refusal(why: str, listing: str, example: str) -> InputError:
    return InputError(
        f"No handout was written. {why}{listing}\n"
        "Move what is secret into graders/hidden/ or data/hidden/. If students may read all of a file, "
        f'say so under [tool.gradelab] in pyproject.toml: public = ["{example}"]'
    )


def _names(course: Course, paths: Iterable[Path]) -> list[str]:
    return [path.relative_to(course.root).as_posix() for path in paths]


def _parts_of(course: Course, exercises: Sequence[str], names: Collection[str]) -> Iterator[str]:
    """The stubs, the folders of tests, and what the engine reads for these exercises."""
    for exercise, stub in zip(exercises, _names(course, map(course.stub, exercises)), strict=True):
        stems = {f"{folder}/{exercise}" for folder in ("graders/examples", *TEACHING_FOLDERS)}
        folders = (f"graders/test_{exercise}/", stub.removesuffix("__init__.py"))
        yield from (name for name in names if name.rpartition(".")[0] in stems or name.startswith(folders))


def _imported_by(files: Files, available: Files, prefix: str) -> set[str]:
    """The modules that `files` import, directly or not, among those whose names start with `prefix`."""
    modules = {".".join(module_parts(name)): name for name in available if name.endswith(".py")}
    found, pending = set(), list(filter(is_code, files))
    for importer in pending:  # The list grows by each module found.
        package = ".".join(importer.split("/")[:-1])
        for module in imported_modules(python_text(importer, available[importer]), package):
            name = modules.get(prefix + module.removeprefix(prefix))
            if name and name not in found:
                found.add(name)
                pending.append(name)
    return found


def _named_in(files: Files, candidates: Collection[str]) -> Iterator[str]:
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
