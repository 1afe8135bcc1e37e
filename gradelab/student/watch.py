"""Grades an exercise again whenever it is saved, from processes that are already warm."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import chain
from time import strftime

import click
from msgspec.structs import replace
from watchfiles import watch

from gradelab.files import write_atomically
from gradelab.report import Report, total, total_score
from gradelab.student.session import Session, modules_of
from gradelab.submission import Answers, Files

QUIET_MS = 15  # An editor's steps of one save come closer together than this.
POLL_MS = 500  # Network drives and linked files send no events.


def watch_answers(session: Session) -> None:
    latest: dict[str, Report] = {}
    with suppress(KeyboardInterrupt):
        for files, saved in _saves(session.answers):
            stale = [
                exercise
                for exercise in session.exercises
                if exercise not in latest or saved & {f"{exercise}.py", *_modules(exercise, files, saved)}
            ]
            if stale:
                report = session.grader.grade(files, session.seed, stale)
                latest |= dict.fromkeys(stale, report)
                whole = _merged(latest, report)
                write_atomically(session.report_path, whole.to_json())
                click.clear()
                session.show(report)
                click.echo(_footer(whole, report))
    click.echo("\nStopped watching.")


def _modules(exercise: str, files: Files, saved: set[str]) -> list[str]:
    """A helper that was just deleted counts too."""
    return modules_of(exercise, {**dict.fromkeys(saved, b""), **files})


def _saves(answers: Answers) -> Iterator[tuple[Files, set[str]]]:
    """The files, and the names of those saved since last time. Events only say when to look."""
    events = watch(
        answers.folder, step=QUIET_MS, rust_timeout=POLL_MS, yield_on_timeout=True, recursive=False
    )
    before: set[tuple[str, int, int]] | None = None
    for _ in chain([None], events):
        try:
            files = answers.read()
            now = {(name, hash(files[name]), (answers.folder / name).stat().st_mtime_ns) for name in files}
        except (FileNotFoundError, PermissionError):
            if before is None:
                raise
            continue  # An editor is replacing a file, or on Windows still holds it.
        if now != before:
            yield files, {name for name, _, _ in now ^ (before or set())}
        before = now


def _merged(latest: Mapping[str, Report], newest: Report) -> Report:
    results = [
        each for exercise, report in latest.items() for each in report.exercises if each.id == exercise
    ]
    return replace(
        newest,
        score=total_score(results),
        max_score=total(result.max_score for result in results),
        stalled=any(report.stalled for report in latest.values()),
        exercises=results,
    )


def _footer(whole: Report, shown: Report) -> str:
    lines = [""]
    if whole.score is not None and len(whole.exercises) > len(shown.exercises):
        lines.append(f"All exercises: {whole.score:g}/{whole.max_score:g}")
        unfinished = [each for each in whole.exercises if not each.is_finished]
        if unfinished and not any(each in unfinished for each in shown.exercises):
            lines[-1] += f". Next: {unfinished[0].id}"
    lines.append(f"Graded at {strftime('%H:%M:%S')}. Save a file to grade it again; Ctrl-C stops watching.")
    return "\n".join(lines)
