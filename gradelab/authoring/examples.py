"""Writes an exercise's practice examples from its declared inputs, its solution and its wrong variants."""

import ast
import doctest
import inspect
import io
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from gradelab.checks.calls import Function, call
from gradelab.checks.compare import close
from gradelab.checks.declared.cases import Case, Recognizer, Suite
from gradelab.checks.declared.contract import Contract, mistaken_results, positional_count
from gradelab.checks.declared.edges import edge_of
from gradelab.checks.declared.examples import (
    Examples,
    StoredCase,
    StoredMistake,
    decode_examples,
    encode_examples,
)
from gradelab.checks.declared.key import AnswerKey
from gradelab.checks.declared.recognition import digests
from gradelab.checks.literals import evaluate, literal
from gradelab.common import Mistake
from gradelab.engine.exercise import answer_key
from gradelab.support.errors import GraderFault
from gradelab.support.files import write_atomically
from gradelab.support.text import decode

if TYPE_CHECKING:
    from gradelab.engine.grader import Grader

DRAWS = 20
NUDGE = 1e-12  # Relative. It is more than rounding ever changes a value by, and less than any tolerance.


@dataclass(frozen=True)
class ExamplesTask:
    """Brings an exercise's examples up to date, or says that they are not. Returns the problem, if any."""

    exercise: str
    may_write: bool

    def __call__(self, grader: "Grader") -> str:
        key = answer_key(grader.course.root, grader.reference, self.exercise)
        try:
            due = dict(self._examples(grader, key))
        except GraderFault as fault:
            return str(fault)
        with suppress(FileNotFoundError, msgspec.DecodeError):
            stored = decode_examples(key.examples_path.read_bytes())
            is_current = stored.keys() == due.keys() and all(
                _are_alike(stored[name], due[name]) for name in due
            )
            if is_current and not self.may_write:
                return ""
        if due and not self.may_write:
            name = key.examples_path.relative_to(grader.course.root).as_posix()
            return f"{name} is out of date. Run `audit {self.exercise} --update`."
        if due:
            key.examples_path.parent.mkdir(exist_ok=True)
            write_atomically(key.examples_path, encode_examples(due))
        return ""

    def _examples(self, grader: "Grader", key: AnswerKey) -> Iterator[tuple[str, Examples]]:
        tests = [
            vars(each.item.function) for each in grader.checks if each.item and each.exercise == self.exercise
        ]
        contracts = {
            test["contract"].function: test["contract"] for test in reversed(tests) if "contract" in test
        }
        for name in (test["examples_of"] for test in tests if "examples_of" in test):
            if name not in contracts:
                raise GraderFault(
                    self._load_fault(grader)
                    or f'example_checks("{name}") needs a line in graders/hidden such as:\n'
                    f'test_{name}, test_{name}_edges = random_checks("{name}", ...)'
                )
            stub = decode(grader.course.stub(self.exercise).read_bytes(), "The stub")
            suite = _practice_suite(contracts[name], key, stub)
            examples = _stored(suite)
            if self.may_write and not suite.is_discrete:
                twice = key.mistaken_twice(name, contracts.keys() - {name})
                examples.pairs = _pairs(suite, examples.mistakes, twice, contracts[name].through)
            yield name, examples

    def _load_fault(self, grader: "Grader") -> str:
        """Why one of the exercise's grader files cannot be imported, if there is such a file."""
        broken = (
            each for each in grader.checks if each.exercise == self.exercise and each.fault and not each.item
        )
        return next((f"{each.id} does not load.\n{each.fault}" for each in broken), "")


def _practice_suite(contract: Contract, key: AnswerKey, stub: str) -> Suite:
    reference, mistaken = contract.reference(key.solution), partial(key.mistaken, contract.function)
    refused: list[Case] = []

    def is_fair(case: Case) -> bool:
        """Values with few digits can land on a corner, where rounding decides which result is right."""
        with np.errstate(all="ignore"), suppress(Exception):
            nudged = (call(**_nudged(case.arguments, size)).on(reference) for size in (NUDGE, -NUDGE))
            if all(contract.comparison.agrees(result, case.expected) for result in nudged):
                return True
        refused.append(case)
        return False

    for draw in range(DRAWS):
        refused.clear()
        rng = np.random.default_rng([draw, zlib.crc32(contract.function.encode())])
        suite = contract.suite(key.solution, mistaken, rng, is_readable=True, is_fair=is_fair)
        if all(case.edge for case in refused):
            shown = [] if contract.through else _docstring_cases(contract.function, reference, stub, key)
            return Suite(suite.function, suite.comparison, [*suite.cases, *shown], suite.recognizers)
    case = next(case for case in refused if not case.edge)
    if not contract.comparison.agrees(case.call.on(reference), case.expected):
        raise GraderFault(
            f"Two equal calls of the solution's {contract.function} give results that do not compare equal, "
            "as random values and generators do. Use `through`, or write its checks by hand."
        )
    raise GraderFault(
        f"Rounding decides the result of {contract.function} on its ordinary inputs. Change them."
    )


def _nudged(value: Any, size: float) -> Any:
    """Whole numbers stay as they are and equal values stay equal, so exact zeros and ties are kept."""
    if isinstance(value, dict):
        return {key: _nudged(item, size) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(_nudged(item, size) for item in value)
    if isinstance(value, float) or (isinstance(value, np.ndarray) and value.dtype == float):
        return value * (1 + size * np.sin(1e4 * np.abs(value)) * (value % 1 != 0))
    return value


def _docstring_cases(name: str, reference: Function, stub: str, key: AnswerKey) -> list[Case]:
    """The calls that the examples in the function's docstring make."""
    signature, cases = inspect.signature(reference), []

    def record(*args: Any, **keywords: Any) -> Any:
        given = call(*args, **keywords).copy()
        arguments = dict(signature.bind(*given.args, **given.keywords).arguments)
        edge = edge_of("docstring", "it is called as in its docstring")
        positional = positional_count(arguments, signature.parameters)
        cases.append(Case(arguments, positional, edge, expected=given.on(reference)))
        return reference(*args, **keywords)

    names = vars(key.solution) | {name: record}
    for node in ast.parse(stub).body:
        if isinstance(node, ast.FunctionDef) and node.name == name:
            with redirect_stdout(io.StringIO()):
                for example in doctest.DocTestParser().get_examples(ast.get_docstring(node) or ""):
                    with suppress(Exception):  # An example may well show an exception.
                        exec(example.source, names)
    return cases


def _stored(suite: Suite) -> Examples:
    digits = 10 if suite.comparison.tolerance >= 1e-7 else 17
    values: dict[str, int] = {}
    cases = []
    for case in suite.cases:
        sources = {name: _checked(literal(value), suite) for name, value in case.arguments.items()}
        places = {name: values.setdefault(source, len(values)) for name, source in sources.items()}
        cases.append(
            StoredCase(places, case.positional, _checked(literal(case.expected, digits), suite), case.edge)
        )
    mistakes: list[StoredMistake] = []
    for recognizer in suite.recognizers():
        mistake = StoredMistake(recognizer.mistake.name, recognizer.mistake.hint, _results(suite, recognizer))
        if mistake.results and mistake not in mistakes:
            mistakes.append(mistake)
    return Examples(suite.comparison, list(values), cases, mistakes)


def _pairs(
    suite: Suite,
    mistakes: list[StoredMistake],
    twice: Iterator[tuple[Mistake, Mistake, Function]],
    through: Function | None,
) -> dict[str, tuple[int, int]]:
    """The places of two mistakes, by each digest that no other pair gives, nor one mistake, nor none."""

    def digests_of(result_on: Callable[[Case], Any]) -> list[str]:
        return sorted(digests(suite, [result_on(case) for case in suite.ordinary]).values())

    places = {Mistake(each.name, each.hint): place for place, each in enumerate(mistakes)}
    simpler = [lambda case: case.expected, *(each.result_on for each in suite.recognizers())]
    taken = {digest for result_on in simpler for digest in digests_of(result_on)}
    found: dict[str, set[tuple[int, int]]] = {}
    for one, other, function in twice:
        if one in places and other in places:
            for digest in digests_of(mistaken_results(function, through)):
                found.setdefault(digest, set()).add((places[one], places[other]))
    return {digest: pairs.pop() for digest, pairs in found.items() if len(pairs) == 1 and digest not in taken}


def _results(suite: Suite, recognizer: Recognizer) -> dict[int, str]:
    """Where a mistake's results differ from the right ones, on the cases that recognition looks at."""
    tolerance = suite.comparison.tolerance

    def wrong_among(cases: list[Case]) -> list[Case]:
        return [case for case in cases if not close(recognizer.result_on(case), case.expected, tolerance)]

    wrong = wrong_among(suite.ordinary)
    if suite.is_discrete or not wrong:
        wrong += wrong_among(suite.edges)
    if all(recognizer.result_on(case) is None for case in wrong):
        return {}
    digits = 8 if tolerance >= 1e-6 else 17
    return {suite.cases.index(case): _compact(recognizer.result_on(case), digits) for case in wrong}


def _compact(result: Any, digits: int) -> str:
    """Its literal, without spaces in arrays."""
    return re.sub(
        r"np\.array\((\[[^()]+\])\)", lambda array: array[0].replace(" ", ""), literal(result, digits)
    )


def _checked(source: str, suite: Suite) -> str:
    try:
        evaluate(source)
    except SyntaxError:
        raise GraderFault(
            f"An example of {suite.function} holds {source[:80]}, which has no literal. Use numbers, text, "
            "arrays, lists, tuples, dicts and sets, or write its practice checks by hand."
        ) from None
    return source


def _are_alike(stored: Examples, due: Examples) -> bool:
    """Equal but for the last digits, which differ between machines."""
    if stored.comparison != due.comparison:
        return False
    return close(_outline(stored), _outline(due), max(due.comparison.tolerance, 1e-5))


def _outline(examples: Examples) -> list[Any]:
    suite = examples.suite("")
    cases = [(_comparable(case.arguments), case.positional, case.edge, case.expected) for case in suite.cases]
    mistakes = {(each.name, each.hint) for each in examples.mistakes}
    return [cases, sorted(mistakes)]


def _comparable(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if not isinstance(value, np.random.Generator)}
