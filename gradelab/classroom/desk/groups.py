"""An exercise's wrong answers, grouped by how they behave.

Everyone in a class is checked on the same inputs, so answers with the same fault fail the same checks with
the same results, however differently they are written. No grader has to name the fault.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from gradelab import common
from gradelab.classroom.batch.graded_folder import GradedFolder
from gradelab.classroom.batch.store import AnswerResult
from gradelab.engine.causes import SHOWN
from gradelab.engine.report import CheckResult
from gradelab.support.text import natural_order
from gradelab.workers.versions import fingerprint

# Answers with the same results are a group of their own if they are this share of the wrong answers.
# Rarer ones are pooled with the others that fail the same checks, or a large class would have hundreds.
OWN_GROUP_SHARE = 0.015
_STUDENTS_NAME = re.compile(r"(?<=name )'\w+'|(?<=variable )'\w+'")
_EXCEPTION = re.compile(r"\b(\w+(?:Error|Exception|Exit))\b")
_NOT_WRITTEN = ("not_started", "missing")

Members = dict[str, str]  # The key of each student's answer, by their id.


class Behaviour(NamedTuple):
    failures: str  # A fingerprint of the title, and of which checks fail with what points and mistakes.
    results: str  # A fingerprint of that, and of what the answer gave in each of those checks.
    title: str  # The failures in a few words.
    symptom: str  # The first result in a few words.
    score: float


@dataclass
class Group:
    """Its members fail the same checks, and have the same score."""

    id: str
    title: str
    score: float
    members: Members = field(default_factory=dict)
    # For each different set of results, commonest first: its symptom, and how many members have it.
    # `members` is in the same order.
    variants: list[tuple[str, int]] = field(default_factory=list)

    @property
    def same_results(self) -> bool:
        return len(self.variants) == 1


def unsealed_checks(result: AnswerResult) -> list[CheckResult]:
    """Every check, with what the student is not shown of the hidden ones."""
    checks = (result.unsealed.get(check.id, check) for check in result.exercise.checks)
    return [_without_repeats(check) if check.outcome == "error" else check for check in checks]


def _without_repeats(check: CheckResult) -> CheckResult:
    """The message of an exception may already show the call."""
    return replace(
        check, notes={label: text for label, text in check.notes.items() if text not in check.message}
    )


def find_groups(folder: GradedFolder) -> dict[str, list[Group]]:
    """By exercise, the largest group first."""
    behaviours: dict[str, Behaviour | None] = {}  # By the hash of a result, which many students share.
    alike: defaultdict[str, defaultdict[Behaviour, Members]] = defaultdict(lambda: defaultdict(dict))
    store = folder.store
    for student in sorted(folder.roll.people, key=natural_order):
        work = store.work(student)
        work = work and work.choosing(folder.roll.decisions_on(student).files)
        for exercise, answer in work.answers.items() if work else ():
            if answer.result not in behaviours:
                behaviours[answer.result] = _behaviour_of(store.result(answer.result))
            if answer.files and (behaviour := behaviours[answer.result]):
                behaviour = behaviour if answer.is_begun else behaviour._replace(title="Not written")
                alike[exercise][behaviour][student] = answer.key
    return {exercise: _pooled(found) for exercise, found in alike.items()}


def _pooled(alike: dict[Behaviour, Members]) -> list[Group]:
    smallest = max(2, OWN_GROUP_SHARE * sum(map(len, alike.values())))
    groups: dict[str, Group] = {}
    for behaviour, members in sorted(alike.items(), key=lambda item: -len(item[1])):
        id = behaviour.results if len(members) >= smallest else behaviour.failures
        group = groups.setdefault(id, Group(id, behaviour.title, behaviour.score))
        group.members |= members
        group.variants.append((behaviour.symptom, len(members)))
    return sorted(groups.values(), key=lambda group: (-len(group.members), group.id))


def _behaviour_of(result: AnswerResult) -> Behaviour | None:
    """None if the answer is right, or has no score."""
    exercise = result.exercise
    if exercise.score is None or exercise.is_finished:
        return None
    failed = [check for check in unsealed_checks(result) if check.outcome not in ("passed", "unmarked")]
    pattern = [(each.id, each.points, each.outcome in _NOT_WRITTEN, _own_mistake(each)) for each in failed]
    title = _title(failed, exercise.checks)
    failures, results = fingerprint(pattern, title), [_result_of(check) for check in failed]
    symptom = next((text for text in results if text), "").partition("\n")[0]
    return Behaviour(failures[:16], fingerprint(failures, results)[:16], title, symptom, exercise.score)


def _own_mistake(check: CheckResult) -> str:
    """The mistake that the course's grader named. gradelab's general names only describe a result."""
    return check.mistake if check.mistake and check.mistake not in common.ALL else ""


def _result_of(check: CheckResult) -> str:
    """What the answer gave, without what differs between two ways of writing the same fault."""
    if _own_mistake(check):
        return check.hint  # It says what the results amount to, even where they differ by chance.
    if check.outcome == "error":  # The lines after the first quote the student's code.
        return _STUDENTS_NAME.sub("'...'", check.message.partition("\n")[0])
    return check.message if check.outcome in SHOWN else ""


def _title(failed: list[CheckResult], checks: list[CheckResult]) -> str:
    if mistakes := dict.fromkeys(filter(None, map(_own_mistake, failed))):
        return ", ".join(mistakes)
    if all(check.outcome in (*_NOT_WRITTEN, "blocked") for check in failed):
        return f"Not written: {failed[0].title}" if len(failed) < len(checks) else "Not written"
    if not any(check.outcome == "passed" for check in checks):
        # Passing nothing is no likeness in itself, so these answers are told apart by how they first fail.
        raised = _EXCEPTION.search(failed[0].message) if failed[0].outcome == "error" else None
        how = raised[1] if raised else "wrong result" if failed[0].outcome == "failed" else failed[0].outcome
        return f"Passes no check: {how}"
    others = f" and {len(failed) - 1} more" if len(failed) > 1 else ""
    return f"Fails \u201c{failed[0].title}\u201d{others}"
