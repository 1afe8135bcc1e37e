"""Packs the answers into the zip that `batch` reads, and says what would cost points."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from zlib import crc32

from click import style

from gradelab.course.layout import Course
from gradelab.course.marking import read_marking
from gradelab.course.source import TOO_LARGE, is_code
from gradelab.course.source_data import data_files
from gradelab.course.stubs import is_untouched
from gradelab.course.submission import Files, Submission
from gradelab.engine.report import ExerciseResult
from gradelab.intake.folder import SubmissionFolder
from gradelab.student import details
from gradelab.student.screen import Screen, fault_lines, has_no_file
from gradelab.student.session import Session
from gradelab.support.errors import InputError
from gradelab.support.files import write_atomically, zipped
from gradelab.support.text import printable

NOT_STARTED = "is not started."
MAY_BE_WORK = re.compile(r"(?!grade\.py$)^.*\.(py|ipynb)\b", re.IGNORECASE)  # Such as recall.py.txt.


def write_submission(course: Course, out: Path, notebooks: Files | None = None) -> str:
    """`notebooks`, by exercise, are handed in instead of the answers in `exercises/`."""
    if out.suffix.lower() != ".zip":
        raise InputError(f"{out} must end in .zip.")
    session = Session(SubmissionFolder(course, None), course.exercises)
    folder, given = session.answers.path, {f"{name}.ipynb": data for name, data in (notebooks or {}).items()}
    submission = session.answers.read()
    for path, data in given.items():
        submission = submission.with_answer(path.removesuffix(".ipynb"), path, data)
    files, origins = submission.files, submission.origins
    paths = sorted({path for exercise in course.exercises for path in submission.readable_sources(exercise)})
    paths += [path for path in files if paths and not is_code(path)]
    if not paths:
        raise InputError(f"{folder} holds none of the exercises, so there is nothing to hand in.")
    too_large = [path for path in paths if files[path] == TOO_LARGE and not is_code(path)]
    # Read again, since grading does not keep a notebook's outputs.
    packed = {
        path: given.get(path) or (folder / origins.get(path, path)).read_bytes()
        for path in paths
        if path not in too_large
    }
    if own_data := _own_course_data(course, submission):
        packed = {f"exercises/{path}": data for path, data in packed.items()} | own_data
    # Written first, so that nothing an answer does can keep it from being handed in.
    write_atomically(out, zipped(packed))
    screen = session.screen(submission, session.grade(submission))

    untouched = [each for each in screen.report.exercises if _problem(screen, each) == NOT_STARTED]
    untouched = untouched if len(untouched) > 1 else []  # Many share one line.
    others = [each for each in screen.report.exercises if each not in untouched]
    lines = [line for exercise in others for line in _exercise_lines(screen, exercise)]
    if untouched:
        lines.append(_warning(f"These are not started: {', '.join(each.id for each in untouched)}."))
    lines += map(_warning, screen.doubts())
    lines += [_warning(f"{path} is left out: it is too large for marking to read.") for path in too_large]
    lines += [
        _warning(f"{origins.get(path, path)} is left out: no graded answer is in it or uses it.")
        for path, data in files.items()
        if path not in paths and MAY_BE_WORK.search(path) and not is_untouched(course, path, data)
    ]
    lines += fault_lines(screen.faults)
    if screen.report.score is not None:
        kind = "Practice checks" if course.settings.withheld_points else "Checks"
        lines.append(f"{kind}: {screen.report.score:g}/{screen.report.max_score:g}.")
    lines.append(style(f"Wrote {printable(str(out.resolve()))}. Upload that file to hand in.", bold=True))
    return "\n".join(lines)


def _own_course_data(course: Course, submission: Submission) -> dict[str, bytes]:
    """What the student added to the course's `data/` or changed there, if an answer may read it."""
    marking = read_marking(course.root)
    if not marking:
        return {}
    own = {path: data for path, data in course.public_data().items() if marking.data.get(path) != crc32(data)}
    sources: list[str] = []
    for exercise in course.exercises if own else ():
        with suppress(InputError):
            sources += submission.sources(exercise).values()
    return {path: own[path] for path in data_files(sources, own)}


def _warning(text: str) -> str:
    return style("Warning: ", fg="yellow") + printable(text).replace("\n", "\n  ")


def _exercise_lines(screen: Screen, exercise: ExerciseResult) -> Iterator[str]:
    name = screen.submission.answers.get(exercise.id) or f"{exercise.id}.py"
    marking = screen.marking_lines(exercise)
    loading = details.loading_lines(exercise, screen.skipped_lines(exercise))
    if problem := "uses something that marking will refuse." if marking else _problem(screen, exercise):
        yield _warning(f"{name} {problem}")
    elif loading:
        yield f"{printable(name)} passes its checks."
    yield from (*loading, *marking)


def _problem(screen: Screen, exercise: ExerciseResult) -> str:
    outcomes = {check.outcome for check in exercise.checks} - {"unmarked"}
    unwritten = [check for check in exercise.checks if check.outcome in ("not_started", "missing")]
    functions = dict.fromkeys(check.functions[-1] for check in unwritten if check.functions)
    broken = [check for check in exercise.checks if check.outcome in ("error", "timeout", "crashed")]
    if exercise.load_error:
        return "does not load."
    if any(line.cost_points for line in exercise.skipped_lines):
        return "has a line that cannot be run."
    if has_no_file(exercise):
        return f"is missing. `reset {exercise.id}` brings back its stub."
    if outcomes == {"not_started"} or screen.is_waiting(exercise):
        return NOT_STARTED
    if broken:
        return f"raises an error or does not finish. {broken[0].message}"
    if functions:
        return f"is not finished. Still to write: {', '.join(functions)}."
    return "does not pass all of its checks yet." if outcomes - {"passed", "grader_error"} else ""
