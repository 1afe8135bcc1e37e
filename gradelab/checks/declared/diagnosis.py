"""Puts a function's failed cases into words: which part is wrong, on which kind of input, in which call."""

from collections.abc import Mapping
from functools import partial

from gradelab import common
from gradelab.checks.calls import Function, on_fresh_copy
from gradelab.checks.compare import ValueMismatch, close, is_reordered
from gradelab.checks.declared import clues
from gradelab.checks.declared.cases import WHOLE, Attempt, Case, Suite, attempts_of
from gradelab.checks.declared.edges import KINDS, Edge, listed
from gradelab.checks.declared.recognition import Recognition, joined
from gradelab.checks.failure import CheckFailure
from gradelab.checks.literals import call_source, source_of
from gradelab.checks.stages import is_finite
from gradelab.common import Mistake


def call_text(suite: Suite, case: Case, function: Function) -> str:
    arguments = [
        f"{name}=" * name.isidentifier() + source_of(value) for name, value in case.arguments.items()
    ]
    if isinstance(function, partial):  # The check sees the function through another.
        return call_source(function.func.__name__, [suite.function, *arguments])
    return call_source(suite.function, arguments)


class Diagnosis:
    """Of attempts among which at least one has failed. They include every ordinary case."""

    def __init__(self, suite: Suite, function: Function, attempts: Mapping[Case, Attempt]) -> None:
        self._suite, self._function, self._attempts = suite, function, attempts
        self._differences = {
            case: {} if each.error else suite.comparison.differences(each.result, case.expected)
            for case, each in attempts.items()
        }
        failed = [case for case, each in attempts.items() if each.error or self._differences[case]]
        # Only one edge is blamed. Another that fails may well do so because it includes this one.
        blamed = min(failed, key=_rank).edge
        self._failed = [case for case in failed if case.edge == blamed]
        self._case = min(self._failed, key=lambda case: (not attempts[case].error, case.size))
        wrong_parts = (part for case in self._failed for part in self._differences[case])
        self._wrong_parts = list(dict.fromkeys(wrong_parts))

    def failure(self, earlier: CheckFailure | None = None) -> BaseException:
        """What the check should raise. An exception of the answer's own keeps its traceback."""
        case, attempt = self._case, self._attempts[self._case]
        text, error = call_text(self._suite, case, self._function), attempt.error
        if error:
            is_renamed = isinstance(error, TypeError) and "keyword argument" in str(error)
            named = (
                common.WRONG_SIGNATURE if is_renamed else self._unsteady() or self._edge_mistake(case.edge)
            )
            vars(error).update(failed_call=text, mistake=named)
        else:
            mistake = earlier.mistake if earlier else self._mistake()
            lines, heading = [self._statement()], "The smallest call that fails:"
            if mistake is common.STATE_KEPT:
                heading = "This call works by itself, and fails after other calls:"
            elif case.edge and not (mistake and case.edge.when in mistake.hint):
                lines.append(f"This happens when {case.edge.when}.")
            if attempt.changed and not self._suite.comparison.may_change_arguments:
                lines.append(f"The call also changed its argument {attempt.changed[0]}.")
            error = CheckFailure("\n".join([*lines, heading, f"    {text}"]), mistake, self._share())
        vars(error)["repeat"] = partial(case.call.on, self._function)
        return error

    def _share(self) -> float:
        """The fraction of the result's parts that are right in every case."""
        wrong = {part for differences in self._differences.values() for part in differences}
        if WHOLE in wrong or any(attempt.error for attempt in self._attempts.values()):
            return 0
        return 1 - len(wrong) / len(self._suite.comparison.parts(self._case.expected, self._case.expected))

    def _statement(self) -> str:
        case, result = self._case, self._attempts[self._case].result
        differences = self._differences[case]
        sentences = [str(failure) for failure in differences.values()][:4]
        if WHOLE not in differences:
            parts = self._suite.comparison.parts(result, case.expected)
            if right := [part for part in parts if part not in self._wrong_parts][:6]:
                sentences.append(f"{listed(right)} {'is' if len(right) == 1 else 'are'} right.")
        part, first = next(iter(differences.items()))
        found, due = (result, case.expected) if part == WHOLE else parts[part]
        if found is not None and first.mistake in (common.WRONG_TYPE, common.WRONG_SHAPE):
            sentences.append(f"\n    returned: {source_of(found, 7)}\n    expected: {source_of(due, 7)}")
        return " ".join(sentences).replace(" \n", "\n")

    def _mistake(self) -> Mistake | None:
        """The most specific account that the results bear out."""
        suite, attempts, parts = self._suite, self._attempts, self._wrong_parts
        if edge := self._case.edge:
            return Recognition(suite, attempts).single(WHOLE) or self._unsteady() or self._edge_mistake(edge)
        if all(is_reordered(attempts[it].result, it.expected, suite.comparison.tolerance) for it in attempts):
            return common.SWAPPED_RESULTS
        if suite.is_discrete:  # A few indices or labels can match by chance, so the edges must match too.
            edges = [case for case in suite.edges if not case.is_hidden_only]
            attempts = {**attempts, **attempts_of(self._function, edges)}
        recognition = Recognition(suite, attempts)
        if known := recognition.explanation(parts) or self._unsteady():
            return known
        patterns = {part: found for part in parts if (found := clues.pattern(suite, attempts, part))}
        known_parts = {part: found for part in parts if (found := recognition.single_or_pair(part))}
        if patterns and len(patterns | known_parts) == len(parts):
            return joined({part: known_parts.get(part) or patterns[part] for part in parts})
        attempts = {**attempts, **attempts_of(self._function, suite.clues)}
        rest = [part for part in parts if part not in patterns]
        facts = [joined(patterns) if patterns else None, clues.dependence(suite, attempts, rest)]
        if not (found_facts := [fact for fact in facts if fact]):
            return clues.what_works(suite, attempts, parts)
        return Mistake(found_facts[0].name, " ".join(fact.hint for fact in found_facts))

    def _edge_mistake(self, edge: Edge | None) -> Mistake | None:
        verdict = f"Your code gets {clues.subject_of(self._wrong_parts)} wrong"
        if any(self._attempts[case].error for case in self._failed):
            verdict = "It fails"
        elif all(not is_finite(self._attempts[case].result) for case in self._failed):
            verdict = "It gives NaN or infinity"
        return edge and Mistake(edge.name, f"{verdict} when {edge.when}, though ordinary inputs work.")

    def _unsteady(self) -> Mistake | None:
        """Whether the failure depends on something other than the arguments."""
        case, first, comparison = self._case, self._attempts[self._case], self._suite.comparison
        if not is_finite(first.result):
            return None  # Calling again would only repeat NumPy's warnings.
        # Several times, since a function that guesses at random could be right once.
        fresh = (on_fresh_copy(case.call, self._function) for _ in range(clues.ENOUGH_INPUTS))
        if all(result is not None and comparison.agrees(result, case.expected) for result in fresh):
            return common.STATE_KEPT
        if first.error or not isinstance(next(iter(self._differences[case].values())), ValueMismatch):
            return None
        again = case.attempt(self._function)
        is_same = again.error or close(again.result, first.result, comparison.tolerance)
        return None if is_same else common.NOT_REPEATABLE


def _rank(case: Case) -> tuple[bool, int]:
    """The lowest is blamed: an ordinary case, then an edge that practice has, in the order of KINDS."""
    return case.is_hidden_only, list(KINDS).index(case.edge.kind) if case.edge else -1
