"""Practice examples as stored in graders/examples/<id>.json: literal calls and results, and no code."""

from functools import cache, partial
from typing import Any

import msgspec
from msgspec import Struct

from gradelab.checks.declared.cases import Case, Comparison, Recognizer, Suite
from gradelab.checks.declared.edges import Edge
from gradelab.checks.literals import evaluate
from gradelab.common import Mistake


class StoredCase(Struct, array_like=True):
    arguments: dict[str, int]  # Places in `values`, since most cases share most of their arguments.
    positional: int
    expected: str
    edge: Edge | None


class StoredMistake(Struct, array_like=True):
    name: str
    hint: str
    results: dict[int, str]  # By the place of the case. Where it has none, its result is the expected one.


class Examples(Struct):
    """Those of one function."""

    comparison: Comparison
    values: list[str]
    cases: list[StoredCase]
    mistakes: list[StoredMistake]
    # Two places in `mistakes`, by a digest of what they give together.
    pairs: dict[str, tuple[int, int]] = {}

    def suite(self, function: str) -> Suite:
        values = evaluate(f"[{', '.join(self.values)}]")
        results = evaluate(f"[{', '.join(stored.expected for stored in self.cases)}]")
        cases = []
        for each, result in zip(self.cases, results, strict=True):
            arguments = {name: values[at] for name, at in each.arguments.items()}
            cases.append(Case(arguments, each.positional, each.edge, expected=result))

        def result_on(results: dict[int, str], case: Case) -> Any:
            source = results.get(cases.index(case))
            return evaluate(source) if source else case.expected

        named = [Mistake(each.name, each.hint) for each in self.mistakes]
        recognizers = [
            Recognizer(mistake, cache(partial(result_on, each.results)))
            for mistake, each in zip(named, self.mistakes, strict=True)
        ]
        pairs = {digest: (named[one], named[other]) for digest, (one, other) in self.pairs.items()}
        return Suite(function, self.comparison, cases, lambda: recognizers, pairs)


def decode_examples(data: bytes) -> dict[str, Examples]:
    return msgspec.json.decode(data, type=dict[str, Examples])


def encode_examples(examples: dict[str, Examples]) -> bytes:
    """JSON with a line for each function."""
    lines = [msgspec.json.encode({name: each})[1:-1] for name, each in examples.items()]
    return b"{" + b",\n".join(lines) + b"}\n"
