"""Wrong and unusual answers get plain pytest's verdict on every test, whoever was graded before them."""

import json
import random
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from tests.support import ROOT, checks, gradebook

COURSE = ROOT / "tests/courses/differential"
SOLUTION = {path.name: path.read_text() for path in (COURSE / "solutions").glob("*.py")}
# Each answer is the solution with one text replaced by another.
EDITS = {
    "right": ("", ""),
    "sorted": ("[left.pop(left.index(min(left))) for _ in range(len(left))]", "sorted(left)"),
    "generator": (
        "[left.pop(left.index(min(left))) for _ in range(len(left))]",
        "iter(__import__('heapq').nsmallest(2, left) + [max(left)])",
    ),
    "no_fee": ("-= amount + self.fee()", "-= amount"),
    "helper_wrong": ("round(amount, 2)", "amount"),
    "empty_wrong": ("cents(sum(amounts))", "cents(sum(amounts)) or 21"),
    "numpy": ("import sys\n", "import sys\nimport numpy\n"),
    "doctest_wrong": ("\n3\n", "\n4\n"),
    "script_wrong": ("print(total(", "print('Total', total("),
    "not_async": ("async def", "def"),
    "other_error": ("raise Overdrawn(amount)", "raise ValueError(amount)"),
    "exits": ("    left = list(amounts)", "    sys.exit(0)"),
    "skips": ("    left = list(amounts)", "    __import__('pytest').skip()"),
    "no_equality": ("def __eq__", "def equals"),
    "text": ("int(line) for", "line.strip() for"),
}


def answer(edit):
    assert any(edit[0] in text for text in SOLUTION.values())
    return {name: text.replace(*edit) if edit[0] else text for name, text in SOLUTION.items()}


def passes_under_pytest(folder, files, write):
    shutil.copytree(COURSE / "graders", folder / "graders")
    write(folder / "exercises", files)
    options = ["-opythonpath=exercises .", "--import-mode=importlib", "--junitxml=out.xml"]
    plain = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    subprocess.run([sys.executable, "-m", "pytest", *options], cwd=folder, env=plain, capture_output=True)
    cases = list(ElementTree.parse(folder / "out.xml").iter("testcase"))
    assert len(cases) == 16
    return sorted(case.get("name").partition("[")[0] for case in cases if not len(case))


@pytest.fixture(scope="module")
def graded(gradelab, write, tmp_path_factory):
    """Two copies of each answer, under names that put them in two shuffled orders, on one worker."""
    folder, rng = tmp_path_factory.mktemp("differential"), random.Random(0)
    students = {}
    for half in range(2):
        for place, name in enumerate(rng.sample(list(EDITS), len(EDITS))):
            students[student := f"s{half}{place:02}"] = name
            files = {path: f"{text}# {student}\n" for path, text in answer(EDITS[name]).items()}
            write(folder / "class" / student, files)
    gradelab("batch", "class", "--course", COURSE, "--out=out", "--jobs=1", cwd=folder)
    rows = gradebook(folder / "out")
    return [
        (name, json.loads((folder / f"out/reports/{student}.json").read_bytes()), rows[student]["status"])
        for student, name in students.items()
    ]


@pytest.mark.parametrize("name", EDITS)
def test_each_verdict_is_pytests(name, graded, write, tmp_path):
    expected = passes_under_pytest(tmp_path, answer(EDITS[name]), write)
    assert (len(expected) == 16) == (name in ("right", "generator"))
    for _, report, status in (each for each in graded if each[0] == name):
        passed = [
            test.partition("[")[0] for test, each in checks(report).items() if each["outcome"] == "passed"
        ]
        assert (sorted(passed), report["max_score"], status) == (expected, 16, "graded")


def test_the_report_says_which_passes_were_confirmed(graded):
    report = next(report for name, report, _ in graded if name == "right")
    places = {test: each["verdict_from"] for test, each in checks(report).items()}
    assert {places[test] for test in ("test_cases", "test_sorts_by_hand", "test_withdraw")} == {"confirmed"}
    assert {places[test] for test in ("test_subclass", "test_script", "test_temporary_file")} == {"inside"}
