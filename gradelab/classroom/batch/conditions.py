"""What an exercise's result depends on besides the answer, so that a change regrades only what it touches."""

from functools import cache
from pathlib import PurePosixPath

from msgspec.structs import replace

from gradelab.classroom.batch.store import content_hash
from gradelab.course.imports import imported_among
from gradelab.course.layout import Course
from gradelab.workers.versions import fingerprint


def conditions_of(
    course: Course,
    exercises: tuple[str, ...],
    with_plots: bool,
    unconfined: bool,
    seed: int,
    versions: dict[str, str],
) -> dict[str, str]:
    """A fingerprint for each of `exercises`. `course` is the whole course.

    A module named after an exercise counts for that exercise, and for any whose modules import it.
    Every other file of the course counts for all, since a grader could read it by any means.
    """
    files = {
        path: data
        for path, data in course.grading_files().items()
        if with_plots or not path.startswith("plots/")
    }
    stems = {path: PurePosixPath(path).stem for path in files if path.endswith(".py")}
    owned = {path for path, stem in stems.items() if stem.removeprefix("test_") in course.exercises}
    hashes = {path: content_hash(data) for path, data in files.items()}

    @cache
    def imports(path: str) -> list[str]:
        return imported_among(set(stems.values()), files[path])

    def reached(exercise: str) -> set[str]:
        names = [exercise, f"test_{exercise}", "conftest", "__init__"]
        for name in names:  # The list grows by what each module imports.
            wanted = {module for path in stems if stems[path] == name for module in imports(path)}
            names += wanted.difference(names)
        return {path for path in stems if stems[path] in names}

    settings = replace(course.settings, title="", order=[], late={}, assignments={})
    shared = files.keys() - owned
    return {
        exercise: fingerprint(
            {path: hashes[path] for path in shared | reached(exercise)},
            settings,
            with_plots,
            unconfined,
            str(seed),
            versions,
        )
        for exercise in exercises
    }
