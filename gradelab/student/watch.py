"""Grades an exercise again whenever it is saved, from processes that are already warm."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from time import strftime

import click
from watchfiles import watch

from gradelab.course.submission import Files, Submission
from gradelab.engine.report import ExerciseResult, Report
from gradelab.intake.folder import SubmissionFolder
from gradelab.student.session import Session
from gradelab.support.files import write_atomically

QUIET_MS = 15  # An editor's steps of one save come closer together than this.
POLL_MS = 500  # Network drives and linked files send no events.


def watch_answers(session: Session, report_path: Path) -> None:
    results: dict[str, ExerciseResult] = {}
    graded: dict[str, Files] = {}
    with suppress(KeyboardInterrupt), session.grader() as grader:
        for submission, saved in _saves(session.answers):
            answers = {
                exercise: submission.for_exercise(session.answers.course, exercise).files
                for exercise in session.exercises
            }
            stale = [
                name for name in answers if answers[name] != graded.get(name) or saved & {*answers[name]}
            ]
            if stale:
                grading, graded = grader.grade(submission, session.seed, stale), answers
                report = grading.report
                results |= {each.id: each for each in report.exercises}
                whole = Report.of(list(results.values()), report.confinement, report.files)
                write_atomically(report_path, whole.to_json())
                click.clear()
                click.echo(session.screen(submission, grading).text())
                click.echo(_footer(whole, report))
    click.echo("\nStopped watching.")


def _saves(answers: SubmissionFolder) -> Iterator[tuple[Submission, set[str]]]:
    """The files, and the paths of those saved since last time. Events only say when to look."""
    events = watch(answers.path, step=QUIET_MS, rust_timeout=POLL_MS, yield_on_timeout=True)
    paths: list[str] = []
    before: dict[str, tuple[int, int]] | None = None
    for changes in chain([None], events):
        try:
            now = _states(answers.path, paths)
            if changes or now != before:  # Reading notebooks twice a second would keep a core busy.
                submission = answers.read()
                paths = list(submission.files)
                now = _states(answers.path, paths) | now
                yield submission, {path for path, _ in now.items() - (before or {}).items()}
                before = {path: now[path] for path in (".", *paths) if path in now}
        except (FileNotFoundError, PermissionError):
            if before is None:
                raise
            # An editor is replacing a file, or on Windows still holds it. The next look will see it.


def _states(folder: Path, paths: list[str]) -> dict[str, tuple[int, int]]:
    """The folder's own time changes when a file is added or removed."""
    found = {path: (folder / path).stat() for path in (".", *paths) if (folder / path).exists()}
    return {path: (status.st_size, status.st_mtime_ns) for path, status in found.items()}


def _footer(whole: Report, shown: Report) -> str:
    lines = [""]
    if whole.score is not None and len(whole.exercises) > len(shown.exercises):
        lines.append(f"All exercises: {whole.score:g}/{whole.max_score:g}")
        unfinished = [each for each in whole.exercises if not each.is_finished]
        if unfinished and not any(each in unfinished for each in shown.exercises):
            lines[-1] += f". Next: {unfinished[0].id}"
    lines.append(f"Graded at {strftime('%H:%M:%S')}. Save a file to grade it again; Ctrl-C stops watching.")
    return "\n".join(lines)
