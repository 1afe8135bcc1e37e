"""The small workload in each grader's own form, all derived from small/test_hw.py."""

import ast
import json
import re
import textwrap
from pathlib import Path

SMALL = Path(__file__).with_name("small")
ORIGINAL = (SMALL / "test_hw.py").read_text()
IMPORT = "from hw import dropout, train"
SETUP, _, _functions = ORIGINAL.partition(IMPORT)
CHECKS = {node.name: ast.unparse(node.body) for node in ast.parse(_functions).body}
STUB = """\
def dropout(a, p=0.5, training=True, *, rng):
    raise NotImplementedError

def train(X, y, lam, lr, epochs):
    raise NotImplementedError
"""


def _as_functions(parameters: str, decorator: str = "") -> str:
    return "".join(
        f"\n{decorator}\ndef {name}({parameters}):\n{textwrap.indent(body, '    ')}\n"
        for name, body in CHECKS.items()
    )


def gradelab_course() -> dict[str, str]:
    return {
        "exercises/hw.py": STUB,
        "graders/test_hw.py": SETUP + re.sub(r"\b(dropout|train)\b", r"student.\1", _as_functions("student")),
        "solutions/hw.py": (SMALL / "hw.py").read_text(),
        "solutions/variants/hw.py": (SMALL / "variants.py").read_text(),
    }


def gradescope_module() -> str:
    return f"""{SETUP}{IMPORT}
import sys, unittest
from gradescope_utils.autograder_utils.decorators import weight
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner

class Checks(unittest.TestCase):{textwrap.indent(_as_functions("self", "@weight(1)"), "    ")}

def main():
    with open(sys.argv[1], "w") as results:
        JSONTestRunner(stream=results).run(unittest.defaultTestLoader.loadTestsFromTestCase(Checks))
"""


def otter_test_file() -> str:
    cases = _as_functions("dropout, train", "@test_case(points=1)")
    return f"{SETUP}from otter.test_files import test_case\nOK_FORMAT = False\nname = 'hw'\n{cases}"


def nbgrader_notebook(answer: str) -> str:
    cells = [_cell("answer", answer, solution=True), _cell("setup", SETUP, locked=True)]
    cells += [_cell(name, body, grade=True, locked=True, points=1) for name, body in CHECKS.items()]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return json.dumps(
        {"nbformat": 4, "nbformat_minor": 5, "metadata": {"kernelspec": kernel}, "cells": cells}
    )


def _cell(name: str, source: str, **settings: object) -> dict[str, object]:
    defaults = {"schema_version": 3, "grade_id": name, "grade": False, "locked": False, "solution": False}
    cell = {"id": name, "cell_type": "code", "source": source, "outputs": [], "execution_count": None}
    return cell | {"metadata": {"nbgrader": defaults | settings}}
