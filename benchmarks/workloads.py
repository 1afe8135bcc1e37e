"""Courses to grade, classes of sample students, and the small workload in each grader's own form."""

import ast
import json
import random
import re
import shutil
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path

from benchmarks.harness import GRADE, ROOT, programs, run
from gradelab.checks.variants import parse
from gradelab.course.layout import Course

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


WORKLOADS = ("small", "core", "course")
FIXED_EXERCISES = 12
CORE = ("dropout_mask", "early_stopping", "l1_vs_l2", "debug_eval_dropout")
CAPSTONE = "tame_overfitting"  # Left out: its time is the student's own training.
MIX = {"solution": 30, "right": 30, "wrong": 32, "stub": 8}  # Percent of a class's files.
# A few answers cost a hundred times the usual. The draw repeats, so that classes of any multiple of this size
# hold the same share of them.
ROUND = 50
SEED = 1

Submission = tuple[str, dict[str, str]]  # A student's id, and their files by name.
Scores = dict[str, float | None]


def write_course(workload: str, root: Path) -> Course:
    if workload == "small":
        return Course.load(write_files(root, gradelab_course()))
    if workload == "existing":
        return Course.load(write_files(root, gradelab_course() | {"graders/test_hw.py": ORIGINAL}))
    if workload == "fixed":
        return Course.load(write_files(root, _trivial_course()))
    if (ROOT / "tests/courses" / workload).is_dir():
        return Course.load(shutil.copytree(ROOT / "tests/courses" / workload, root))
    for folder in ("exercises", "graders", "solutions", "plots", "data"):
        shutil.copytree(ROOT / folder, root / folder, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", root)
    whole = Course.load(root)
    for exercise in set(whole.exercises).difference(CORE) if workload == "core" else [CAPSTONE]:
        for path in (whole.stub(exercise), *whole.graders(exercise)):
            path.unlink()
    return Course.load(root)


def _trivial_course() -> dict[str, str]:
    """One check that costs nothing in each exercise, so that only the fixed cost is left."""
    texts = {
        "exercises/{}.py": "def f(x):\n    raise NotImplementedError\n",
        "solutions/{}.py": "import numpy as np\n\ndef f(x):\n    return x + 1\n",
        "graders/test_{}.py": "def test_it(student):\n    assert student.f(1) == 2\n",
    }
    files = {path.format(f"e{n}"): text for path, text in texts.items() for n in range(FIXED_EXERCISES)}
    return files | {"data/points.csv": "1,2\n"}


@cache
def released_course(folder: Path) -> Course:
    """The last release's own graders for the same exercises."""
    run(programs("release") / "gradelab", "init", root := folder / "released")
    for path in root.glob(f"graders/**/test_{CAPSTONE}.py"):
        path.unlink()
    return Course.load(root)


def draw_class(course: Course, size: int) -> Iterator[Submission]:
    """No two files are equal, so no stored result helps. A smaller class is the start of a larger one."""
    rng = random.Random(SEED)
    pools = {f"{exercise}.py": _answers(course, exercise) for exercise in course.exercises}

    def draw(pool: dict[str, list[str]]) -> str:
        [kind] = rng.choices(list(MIX), list(MIX.values()))
        return rng.choice(pool[kind] or pool["solution"])

    draws = [{name: draw(pool) for name, pool in pools.items()} for _ in range(ROUND)]
    for number in range(size):
        student = f"sample-{number:06}"
        yield student, {name: signed(source, student) for name, source in draws[number % ROUND].items()}


def signed(source: str, student: str) -> str:
    return f"{source}\nAUTHOR = {student!r}\n"


def _answers(course: Course, exercise: str) -> dict[str, list[str]]:
    solution = course.solution(exercise).read_text()
    path = course.root / "solutions" / "variants" / f"{exercise}.py"
    variants = parse(path.read_text(), path.name, solution).variants if path.exists() else []
    return {
        "solution": [solution],
        "right": [variant.source for variant in variants if variant.is_right],
        "wrong": [variant.source for variant in variants if not variant.is_right],
        "stub": [course.stub(exercise).read_text()],
    }


def write_files(folder: Path, files: Mapping[str, str | bytes]) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def write_class(folder: Path, submissions: Iterable[Submission]) -> Path:
    for student, files in submissions:
        write_files(folder / student, files)
    return folder


def batch_command(course: Course, source: Path, out: Path, environment: str = "gradelab") -> list[object]:
    is_heavy = course.root.name in ("tables", "networks")  # Only this Python has the packages for those.
    gradelab = GRADE if is_heavy else [programs(environment) / "gradelab"]
    return [*gradelab, "batch", source, f"--out={out}", f"--course={course.root}", f"--seed={SEED}"]


def batch_scores(out: Path) -> Scores:
    return {path.stem: json.loads(path.read_bytes())["score"] for path in out.glob("reports/*.json")}
