"""Hints on request: each time one more, for the mistake just named or the first function that is failing."""

from collections.abc import Container, Iterable

from gradelab.course.layout import Course
from gradelab.engine.causes import causes, names_cause
from gradelab.engine.report import CheckResult, ExerciseResult
from gradelab.student.details import loading_fault
from gradelab.student.hint_files import read_progress, read_toml, write_progress

# A check with one of these outcomes says nothing against the functions that it called.
NOT_FAILING = ("passed", "unmarked", "blocked", "grader_error")


def has_hints(course: Course, exercise: str) -> bool:
    return (course.root / "hints" / f"{exercise}.toml").is_file()


def read_hints(course: Course, exercise: str) -> dict[str, list[str]]:
    """The hints for each function or named mistake, gentlest first. Functions are in the order of writing."""
    hints = read_toml(course, f"hints/{exercise}.toml", dict[str, list[str]])
    return {
        function: [" ".join(text.split()) for text in texts] for function, texts in hints.items() if texts
    }


def next_hint(course: Course, result: ExerciseResult) -> str:
    """The mistake that grading named, the hints on it that the student has already seen, and one more."""
    hints = read_hints(course, result.id)
    if not hints:
        return f"{result.id} has no hints."
    if result.is_finished:
        return f"{result.id} passes its checks, so there is nothing to give a hint on."
    if fault := loading_fault(result):
        return fault
    named = next(filter(names_cause, causes(result)), None)
    failing = _failing_functions([named] if named else [], hints) or _failing_functions(result.checks, hints)
    function = next((name for name in hints if name in failing), "")
    start = [f"Start from what the check found. {named.hint}"] if named else []
    topic = named.mistake if named and named.mistake in hints else function
    if not topic:
        return (
            "".join(start)
            or f"There are no hints for what is failing. Grade {result.id}, and read why it fails."
        )

    progress = read_progress(course)
    seen = progress.hints_seen.setdefault(result.id, {})
    texts = hints[topic] + (hints.get(function, []) if topic != function else [])
    count = seen[topic] = min(max(seen.get(topic, 0), 0) + 1, len(texts))
    write_progress(course, progress)
    shown = [f"{number}. {text}" for number, text in enumerate(texts[:count], 1)]
    ending = (
        "Try it, and ask again if you are still stuck." if count < len(texts) else "That is the last hint."
    )
    return "\n\n".join([*start, f"Hint {count} of {len(texts)} for {function or result.id}", *shown, ending])


def _failing_functions(checks: Iterable[CheckResult], with_hints: Container[str]) -> set[str]:
    """For each failing check, the last function that it called among those with hints."""
    failing = set()
    for check in checks:
        if check.outcome not in NOT_FAILING:
            failing.update([name for name in check.functions if name in with_hints][-1:])
    return failing
