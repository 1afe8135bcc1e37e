"""What the class got wrong: the figures of class.html."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from decimal import Decimal

from gradelab.classroom.batch.publish.rows import (
    BLOCKED,
    FAILED,
    NOT_STARTED,
    PASSED,
    PASSED_INSIDE,
    UNKNOWN,
    Outline,
    Row,
)

BINS = 10
_ONE_IF_FAILED = str.maketrans(FAILED + PASSED + PASSED_INSIDE + BLOCKED + NOT_STARTED + UNKNOWN, "100000")


@dataclass
class Rate:
    """How one check went, among the students who handed in its exercise."""

    exercise: str
    title: str
    hidden: bool
    passed: int = 0
    passed_inside: int = 0  # Those of `passed` that were not confirmed outside the answer's process.
    blocked: int = 0
    not_started: int = 0
    who_failed: int = 0  # One bit for each row of the gradebook, the first row lowest.

    @property
    def failed(self) -> int:
        return self.who_failed.bit_count()

    @property
    def students(self) -> int:
        return self.passed + self.failed + self.blocked + self.not_started


@dataclass
class CommonMistake:
    """A mistake of one name, in however many exercises it was made."""

    name: str
    exercises: Counter[str] = field(default_factory=Counter)
    hints: Counter[str] = field(default_factory=Counter)
    who: int = 0  # One bit for each row of the gradebook, the first row lowest.
    first: list[Row] = field(default_factory=list)


def percent(count: int, whole: int) -> int:
    """Rounded, but never to 0 or 100 unless it is that."""
    rounded = round(100 * count / whole)
    return rounded if count in (0, whole) else min(99, max(1, rounded))


def check_rates(rows: list[Row], outlines: dict[str, Outline]) -> list[Rate]:
    rates: dict[tuple[str, str, bool, int], Rate] = {}
    for name, checks in sorted(outlines.items()):
        joined = "".join(row.outcomes if row.outline == name else UNKNOWN * len(checks) for row in rows)
        seen: Counter[tuple[str, str, bool]] = Counter()  # Titles may repeat.
        for place, check in enumerate(checks):
            seen[check] += 1
            rate = rates.setdefault((*check, seen[check]), Rate(*check))
            column = joined[place :: len(checks)]
            rate.passed += column.count(PASSED) + column.count(PASSED_INSIDE)
            rate.passed_inside += column.count(PASSED_INSIDE)
            rate.blocked += column.count(BLOCKED)
            rate.not_started += column.count(NOT_STARTED)
            rate.who_failed |= int(column.translate(_ONE_IF_FAILED)[::-1], 2)
    return [rate for rate in rates.values() if rate.students]


def hardest(rates: list[Rate]) -> list[Rate]:
    """The most failed check of each exercise, worst first. One slip tends to fail its neighbours too."""
    worst: dict[str, Rate] = {}
    for rate in sorted((rate for rate in rates if rate.failed), key=lambda rate: -rate.failed):
        worst.setdefault(rate.exercise, rate)
    return sorted(worst.values(), key=lambda rate: rate.passed / rate.students)


def common_mistakes(rows: list[Row], named: int) -> list[CommonMistake]:
    """Commonest first, each with the first `named` students who made it."""
    found: dict[str, CommonMistake] = {}
    for place, row in enumerate(rows):
        for exercise, name, hint in row.mistakes:
            mistake = found.get(name) or found.setdefault(name, CommonMistake(name))
            mistake.exercises[exercise] += 1
            mistake.hints[hint] += 1
            mistake.who |= 1 << place
            if len(mistake.first) < named and row not in mistake.first[-1:]:
                mistake.first.append(row)
    return sorted(found.values(), key=lambda mistake: (-mistake.who.bit_count(), mistake.name))


def own_words(rows: list[Row]) -> dict[tuple[str, str], list[tuple[Row, str]]]:
    """What students wrote, by exercise and label."""
    found = defaultdict(list)
    for row in rows:
        for exercise, label, text in row.notes:
            if text.strip():
                found[exercise, label].append((row, text))
    return dict(sorted(found.items(), key=lambda item: -len(item[1])))


def question_points(rows: list[Row]) -> dict[tuple[str, str, float], list[float]]:
    """What each student earned, by exercise, question and its maximum."""
    found = defaultdict(list)
    for row in sorted(rows, key=lambda row: -len(row.questions)):  # The fullest row sets the order.
        for exercise, name, points, maximum in row.questions:
            found[exercise, name, maximum].append(points)
    return found


def histogram(totals: list[Decimal], maximum: Decimal | None) -> list[int]:
    """Students in each tenth of the maximum. The last tenth includes full marks."""
    counts = Counter(min(int(total * BINS / maximum), BINS - 1) for total in totals if maximum)
    return [counts[tenth] for tenth in range(BINS)]
