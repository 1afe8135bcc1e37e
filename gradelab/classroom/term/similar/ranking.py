"""Finds the pairs among a class's answers to one exercise that share much which few others wrote."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import combinations
from typing import NamedTuple

from gradelab.classroom.term.similar.traits import Traits, traits_of

LOWEST_SCORE = 5  # Honest pairs often score less, so those are not listed.
FEWEST_TRAITS = 50  # About five lines. Honest students who write less often write the very same.
SMALL_CLASS = 40  # Among fewer answers, it is less of a surprise that only two have a trait.
PartPair = tuple[int, int]


class Match(NamedTuple):
    score: float
    lines: tuple[list[int], list[int]]  # Of each answer: where the rare traits are that they share.


def rare_among(students: int) -> int:
    """The most students who can share something that is still rare."""
    return min(max(students // 5, min(students // 2, 4), 2), 30)


class Comparison:
    def __init__(self, sources: Mapping[str, str], stub: str = "") -> None:
        """`sources` are the answers, by student."""
        given = {trait for part in traits_of(stub) for trait in part}

        @cache
        def own_parts(source: str) -> list[Traits]:
            try:
                return [{trait: each[trait] for trait in each.keys() - given} for each in traits_of(source)]
            except RecursionError:
                return []

        self._parts = [(student, part) for student in sources for part in own_parts(sources[student])]
        counts: Counter[int] = Counter()
        for source in sources.values():
            counts.update(set().union(*own_parts(source)))
        size, most = len(sources), rare_among(len(sources))
        # The evidence that a rare trait gives is shared out among the others who have it.
        self._evidence = {trait: 1 / max(count - 1, 1) for trait, count in counts.items() if count <= most}
        self._weights = {trait: math.log((size + 1) / max(count, 2)) for trait, count in counts.items()}
        self._sizes = [sum(map(self._weights.__getitem__, part)) for _, part in self._parts]
        self._scale = min(size / SMALL_CLASS, 1)

    def matches(self) -> dict[tuple[str, str], Match]:
        holders: dict[int, dict[str, int]] = defaultdict(dict)  # By rare trait: one part of each student.
        for index, (student, part) in enumerate(self._parts):
            for trait in part.keys() & self._evidence.keys():
                holders[trait].setdefault(student, index)
        shared: dict[PartPair, float] = defaultdict(float)
        for trait, parts in holders.items():
            for pair in combinations(parts.values(), 2):
                shared[pair] += self._evidence[trait]
        by_students = defaultdict(list)
        for a, b in (pair for pair, evidence in shared.items() if evidence >= 1):
            by_students[self._parts[a][0], self._parts[b][0]].append((a, b))
        return {students: match for students, pairs in by_students.items() if (match := self._match(pairs))}

    def unjudgeable(self) -> int:
        """How many answers are so short or so common that even an exact copy would not be listed."""
        with_itself = defaultdict(list)
        for index, (student, _) in enumerate(self._parts):
            with_itself[student].append((index, index))
        return sum(not self._match(pairs) for pairs in with_itself.values())

    def _match(self, pairs: Iterable[PartPair]) -> Match | None:
        """Scores the best of these pairs of parts. No part counts twice, nor a trait that parts repeat."""
        score, taken, counted = 0.0, set[int](), set[int]()
        lines = set[int](), set[int]()
        for _, overlap, pair, traits in sorted(map(self._compare, pairs), reverse=True):
            if taken.isdisjoint(pair):
                score += self._scale * overlap * self._evidence_of(traits - counted)
                taken.update(pair)
                counted |= traits
                for index, marked in zip(pair, lines, strict=True):
                    marked.update(*map(self._parts[index][1].__getitem__, traits & self._evidence.keys()))
        is_telling = score >= LOWEST_SCORE and len(counted) >= FEWEST_TRAITS
        return Match(score, (sorted(lines[0]), sorted(lines[1]))) if is_telling else None

    def _compare(self, pair: PartPair) -> tuple[float, float, PartPair, set[int]]:
        """Rare traits count for less if the rest differs. The smaller part decides, so padding is no use."""
        traits = self._parts[pair[0]][1].keys() & self._parts[pair[1]][1].keys()
        overlap = sum(map(self._weights.__getitem__, traits)) / (min(self._sizes[each] for each in pair) or 1)
        return overlap * self._evidence_of(traits), overlap, pair, traits

    def _evidence_of(self, traits: set[int]) -> float:
        return sum(self._evidence.get(trait, 0) for trait in traits)
