"""Once the answers are graded, says which doubts about the files could have cost the student points."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Protocol

from msgspec.structs import replace

from gradelab.course.submission import Copy, Submission
from gradelab.findings import Finding, Kind
from gradelab.intake.doubts import listing

_CUT_SHORT = (Kind.LOAD_LIMIT, Kind.OTHER_VERSION, Kind.RUN_ORDER)


class Check(Protocol):
    id: str

    @property
    def outcome(self) -> str: ...


class Result(Protocol):
    """The part of the engine's `ExerciseResult` that is needed here."""

    id: str
    score: float | None
    findings: list[Finding]
    missing_packages: list[str]
    refused: list[str]
    stalled: bool

    @property
    def checks(self) -> Sequence[Check]: ...

    @property
    def is_finished(self) -> bool: ...


def weigh(
    submission: Submission, results: Iterable[Result], grade: Callable[[str, Copy], Result]
) -> list[Finding]:
    """The findings that stand. `grade` is asked for the other copies of each answer that lacks full marks."""
    imperfect = {result.id: result for result in results if not result.is_finished}
    standing = [
        replace(finding, exercises=doubted)
        for finding in submission.findings
        if (doubted := tuple(name for name in finding.exercises if name in imperfect))
        or not finding.exercises
    ]
    for name, result in imperfect.items():
        rivals = {copy: grade(name, copy) for copy in submission.copies.get(name, ())}
        standing += _on_rivals(submission, result, rivals)
    return standing


def _on_rivals(submission: Submission, result: Result, rivals: Mapping[Copy, Result]) -> Iterator[Finding]:
    better = [copy for copy, rival in rivals.items() if _may_beat(copy, rival, result)]
    if result.score is None or not better:
        return
    answer = submission.answers.get(result.id)
    graded = [submission.origin(answer)] if answer else []
    scores = listing(f"{submission.label(copy)} {_outcome(rivals[copy], result)}" for copy in better)
    detail = f"For {result.id}, {listing(graded) or 'no file'} was graded, but {scores}."
    is_aside = any(copy.path in submission.set_aside for copy in better)
    kind = Kind.SET_ASIDE if is_aside else Kind.AMBIGUOUS
    yield Finding(kind, detail, (result.id,), (*graded, *map(submission.label, better)))


def _may_beat(copy: Copy, rival: Result, result: Result) -> bool:
    limits = _limits_met(rival)
    if copy.is_as_run:  # It shares the answer's limits, and its repeated cells look like a wrong order.
        limits -= {Kind.RUN_ORDER, *_limits_met(result)}
    if rival.score is None or limits:
        return True
    if _fills_a_gap(rival, result):
        return True
    # Practice checks may carry no points, and nor do those that a person has yet to mark.
    return rival.score > (result.score or 0) or (rival.is_finished and not result.score)


def _limits_met(result: Result) -> set[str]:
    """What kept it from running as it may have on the student's own machine."""
    kinds = (finding.kind for finding in result.findings if finding.kind in _CUT_SHORT)
    return {*kinds, *result.missing_packages, *result.refused, *[Kind.STALLED] * result.stalled}


def _fills_a_gap(rival: Result, result: Result) -> bool:
    """Whether it has a right function that the answer leaves unwritten, as when work is split over files."""
    unwritten = {check.id for check in result.checks if check.outcome in ("missing", "not_started")}
    return any(check.outcome == "passed" and check.id in unwritten for check in rival.checks)


def _outcome(rival: Result, result: Result) -> str:
    if rival.score and rival.score > (result.score or 0):
        return f"scores more ({rival.score:g} against {result.score:g})"
    if rival.is_finished:
        return "passes every check"
    return "has a part that it lacks" if _fills_a_gap(rival, result) else "could not be graded to its end"
