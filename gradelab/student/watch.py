"""Grades an exercise again whenever it is saved, from processes that are already warm."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from itertools import chain
from pathlib import Path
from time import strftime

import click
from watchfiles import watch

from gradelab.course.layout import Course, words_in_imports
from gradelab.course.source import is_code
from gradelab.course.submission import Submission
from gradelab.engine.report import ExerciseResult, Report
from gradelab.intake.folder import SubmissionFolder
from gradelab.student.scores import score_of, sum_of
from gradelab.student.session import Session
from gradelab.support.files import write_atomically

QUIET_MS = 15  # An editor's steps of one save come closer together than this.
POLL_MS = 500  # Network drives and linked files send no events.


def watch_answers(session: Session) -> None:
    results: dict[str, ExerciseResult] = {}
    code: dict[str, dict[str, str]] = {}  # What each exercise ran when it was last graded, by path.
    grader = None  # The first screen may come from stored results, so it does not wait for one.
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        for submission, saved in _saves(session.answers):
            stale = [
                name
                for name in session.exercises
                if name not in code or _is_affected(code[name], submission.answers.get(name), saved)
            ]
            for name in stale:
                given = submission.for_exercise(session.course, name)  # Its checks may use other answers too.
                sources = map(given.readable_sources, [name, *given.answers])
                code[name] = {path: text for each in sources for path, text in each.items()}
            if stale:
                screen = session.only(*stale).grade(submission, grader=grader)
                results |= {each.id: each for each in screen.report.exercises}
                whole = Report.of(list(results.values()), screen.report.confinement, screen.report.files)
                write_atomically(session.report, whole.to_json())
                click.clear()
                click.echo(screen.text())
                click.echo(_footer(session.course, whole, screen.report))
                session.remember(screen)
            grader = grader or stack.enter_context(session.grader())
    click.echo("\nStopped watching.")


def _is_affected(code: Mapping[str, str], answer: str | None, saved: set[str]) -> bool:
    """Whether another file is now the answer, or the saved files are its code, named by it, or data."""
    if answer != next(iter(code), None) or not saved.isdisjoint(code):
        return True
    if not all(map(is_code, saved - {"."})):  # An answer may find data without naming it.
        return True
    text, files = "\n".join(code.values()), [Path(path) for path in saved - {"."}]
    return any(
        each.stem in text and (each.name in text or each.stem in words_in_imports(text)) for each in files
    )


def _saves(answers: SubmissionFolder) -> Iterator[tuple[Submission, set[str]]]:
    """The submission, and the paths saved, added or removed since last time. Events only say when to look."""
    events = watch(answers.path, step=QUIET_MS, rust_timeout=POLL_MS, yield_on_timeout=True)
    submission, before = Submission(), dict[str, tuple[int, int]]()
    for changes in chain([None], events):
        try:
            now = _states(answers.path, submission.files)
            if changes or now != before:  # Reading notebooks twice a second would keep a core busy.
                saved = {path for path, _ in now.items() ^ before.items()}
                touched = {answers.path / path for path in saved} | {Path(path) for _, path in changes or ()}
                old, submission = submission, _with_saved(submission, answers.path, touched) or answers.read()
                now = _states(answers.path, submission.files) | now
                yield submission, saved | {path for path, _ in old.files.items() ^ submission.files.items()}
                before = {path: now[path] for path in (".", *submission.files) if path in now}
        except (FileNotFoundError, PermissionError):
            if not before:
                raise
            # An editor is replacing a file, or on Windows still holds it. The next look will see it.


def _with_saved(submission: Submission, folder: Path, touched: set[Path]) -> Submission | None:
    """The usual save changes one undisputed answer, and then no other file need be read or parsed again."""
    if len(touched) == 1 and not submission.findings:
        for name, path in submission.answers.items():
            if (file := folder / path) in touched and file.is_file() and not submission.copies.get(name):
                return submission.with_answer(name, path, file.read_bytes())
    return None


def _states(folder: Path, paths: Iterable[str]) -> dict[str, tuple[int, int]]:
    """The folder's own time changes when a file is added or removed."""
    found = {path: (folder / path).stat() for path in (".", *paths) if (folder / path).exists()}
    return {path: (status.st_size, status.st_mtime_ns) for path, status in found.items()}


def _footer(course: Course, whole: Report, shown: Report) -> str:
    lines = [""]
    if whole.score is not None and len(whole.exercises) > len(shown.exercises):
        lines.append(f"All exercises: {sum_of(score_of(course, each) for each in whole.exercises)}")
        unfinished = [each for each in whole.exercises if not each.is_finished]
        if unfinished and not any(each in unfinished for each in shown.exercises):
            lines[-1] += f". Next: {unfinished[0].id}"
    lines.append(f"Graded at {strftime('%H:%M:%S')}. Save a file to grade it again; Ctrl-C stops watching.")
    return "\n".join(lines)
