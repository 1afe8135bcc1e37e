"""Finds the known mistakes whose results are the answer's, in every wrong part and on every case tried."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from gradelab.checks.compare import close
from gradelab.checks.declared.cases import WHOLE, Attempt, Case, Recognizer, Suite
from gradelab.checks.declared.edges import listed
from gradelab.checks.failure import CheckFailure, only
from gradelab.checks.stages import as_array, is_finite
from gradelab.common import Mistake

# Results that are both barely wrong agree with each other by chance. This many tolerances is clearly wrong.
CLEARLY = 20


class Recognition:
    def __init__(self, suite: Suite, attempts: Mapping[Case, Attempt]) -> None:
        self._suite, self._tolerance = suite, suite.comparison.tolerance
        self._attempts = {case: each for case, each in attempts.items() if not case.is_hidden_only}
        self._singles: dict[str, Mistake | None] = {}

    def explanation(self, parts: list[str]) -> Mistake | None:
        """The simplest account of the whole result, or else of each of these parts. None if any is left."""
        for explain in self.single, self.single_or_pair:
            if whole := explain(WHOLE):
                return whole
            by_part = {part: mistake for part in parts if (mistake := explain(part))}
            if by_part and len(by_part) == len(parts):
                return joined(by_part)
        return None

    def single(self, part: str) -> Mistake | None:
        if part not in self._singles:
            results = {case: self._part(each.result, case, part) for case, each in self._attempts.items()}
            fitting = (each for each in self._suite.recognizers() if self._fits(each, part, results))
            self._singles[part] = only(each.mistake for each in fitting)
        return self._singles[part]

    def single_or_pair(self, part: str) -> Mistake | None:
        if (single := self.single(part)) or not self._suite.pairs:
            return single
        results = {case: self._attempts[case].result for case in self._suite.ordinary}
        if _is_zero([self._part(result, case, part) for case, result in results.items()]):
            return None
        pair = self._suite.pairs.get(digests(self._suite, list(results.values())).get(part, ""))
        return pair and Mistake(pair[0].name, f"{pair[0].hint} Also: {pair[1].hint}")

    def _fits(self, recognizer: Recognizer, part: str, results: Mapping[Case, Any]) -> bool:
        matched = []
        for case, actual in results.items():
            if (result := recognizer.result_on(case)) is None:
                if case.edge and (self._attempts[case].error or not is_finite(actual)):
                    continue  # Both break down on this edge, which is evidence neither way.
                return False
            mistaken = self._part(result, case, part)
            if isinstance(actual, Mapping) and isinstance(mistaken, Mapping):
                actual = {key: actual[key] for key in actual if key in mistaken}
            if mistaken is None or not close(actual, mistaken, self._tolerance):
                return False
            matched.append((mistaken, self._part(case.expected, case, part)))
        # Too many faults give nothing but zeros for those to be evidence.
        return any(not close(it, due, CLEARLY * self._tolerance) and not _is_zero(it) for it, due in matched)

    def _part(self, result: Any, case: Case, part: str) -> Any:
        with suppress(CheckFailure, KeyError):
            return result if part == WHOLE else self._suite.comparison.parts(result, case.expected)[part][0]
        return None


def _is_zero(value: Any) -> bool:
    if isinstance(value, Mapping | list | tuple):
        return all(map(_is_zero, value.values() if isinstance(value, Mapping) else value))
    return isinstance(value, np.ndarray | float) and not np.any(value)


def digests(suite: Suite, results: Sequence[Any]) -> dict[str, str]:
    """A short hash of each part of the results on the ordinary cases, and of the whole, to five decimals.

    There are too many pairs of mistakes to store their results. Empty unless the results are numbers.
    """
    texts: dict[str, str] = defaultdict(str)
    try:
        for case, result in zip(suite.ordinary, results, strict=True):
            for part, (values, _) in suite.comparison.parts(result, case.expected).items():
                # Times pi, so that no short decimal lies where rounding could go either way. -0.0 + 0 is 0.0.
                rounded = np.round(np.pi * as_array(values, np.shape(values), part), 5) + 0
                for name in {part, WHOLE}:
                    texts[name] += f"{name}{rounded.tolist()}"
    except (CheckFailure, ValueError):
        return {}
    return {name: hashlib.sha256(text.encode()).hexdigest()[:10] for name, text in texts.items()}


def joined(by_part: Mapping[str, Mistake]) -> Mistake:
    """One hint that says which mistake is in which part. It goes by the name of the first."""
    hints = []
    for mistake in dict.fromkeys(by_part.values()):
        parts = [part for part in by_part if by_part[part] == mistake and part != WHOLE]
        hints.append(f"In {listed(parts)}: {mistake.hint}" if parts else mistake.hint)
    return Mistake(next(iter(by_part.values())).name, " ".join(hints))
