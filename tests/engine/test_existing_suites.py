"""Suites that were written for plain pytest or unittest get the same results, with the answer confined."""

import json
import shutil
import subprocess
import sys
from importlib.util import find_spec
from xml.etree import ElementTree

import pytest

from tests.support import ROOT, checks, need

COURSES = ROOT / "tests/courses"


def outcomes_of(report):
    return {name: check["outcome"] for name, check in checks(report).items()}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """The course, with its solution as the student's answer. Two of its tests fail on purpose."""
    course = shutil.copytree(COURSES / "existing", tmp_path_factory.mktemp("shop") / "course")
    (course / "solutions").rename(course / "exercises")
    return course


@pytest.fixture(scope="module")
def plain_outcomes(shop, tmp_path_factory):
    folder = shutil.copytree(shop / "graders", tmp_path_factory.mktemp("plain") / "suite")
    shutil.copy(shop / "exercises/shop.py", folder)
    subprocess.run([sys.executable, "-m", "pytest", "--junitxml=out.xml"], cwd=folder, capture_output=True)
    cases = ElementTree.parse(folder / "out.xml").iter("testcase")
    endings = {case.get("name"): {child.tag for child in case} for case in cases}
    return {name: "failed" if tags else "passed" for name, tags in endings.items() if "skipped" not in tags}


@pytest.mark.parametrize("options", [[], ["--unconfined"]], ids=["forked", "spawned"])
def test_each_test_ends_as_under_plain_pytest(shop, plain_outcomes, grade, options):
    report, screen = grade("--course", shop, *options)
    assert outcomes_of(report) == plain_outcomes, screen
    failed = [name for name, outcome in plain_outcomes.items() if outcome == "failed"]
    assert failed == ["test_fails", "test_fails_in_one_subtest"]
    assert report["max_score"] == len(plain_outcomes) > 35


@pytest.mark.parametrize("options", [[], ["--in-process"]], ids=["confined", "in-process"])
def test_pytest_with_the_plugin_agrees(shop, plain_outcomes, tmp_path, options):
    arguments = ["-pgradelab.plugin", "--import-mode=importlib", "graders", "--json-report", *options]
    command = [sys.executable, "-m", "pytest", *arguments, f"--json-report-file={tmp_path}/out.json"]
    run = subprocess.run(command, cwd=shop, capture_output=True, text=True)
    assert outcomes_of(json.loads((tmp_path / "out.json").read_bytes())["gradelab"]) == plain_outcomes, (
        run.stdout
    )


def test_one_student_leaves_nothing_for_the_next(shop, plain_outcomes, gradelab, write, tmp_path):
    source = (shop / "exercises/shop.py").read_text()
    write(tmp_path, {f"class/s{number}/shop.py": f"{source}# {number}" for number in range(3)})
    gradelab("batch", tmp_path / "class", "--course", shop, "--out", tmp_path / "out", "--jobs=1")
    reports = [json.loads(path.read_bytes()) for path in tmp_path.glob("out/reports/*.json")]
    assert [outcomes_of(report) for report in reports] == [plain_outcomes] * 3


@pytest.mark.parametrize(("name", "package", "points"), [("tables", "sklearn", 6), ("networks", "torch", 7)])
def test_a_course_on_a_library_of_machine_learning(name, package, points, gradelab, write, tmp_path):
    need(find_spec(package), package)
    course = COURSES / name
    (solution,) = course.glob("solutions/*.py")
    slips = {"median()": "min()", 'if "weight" in name': ""}
    wrong = solution.read_text()
    for old, new in slips.items():
        wrong = wrong.replace(old, new)
    answers = {
        "right": solution.read_text(),
        "wrong": wrong,
        "stub": (course / "exercises" / solution.name).read_text(),
    }
    write(tmp_path, {f"class/{student}/{solution.name}": text for student, text in answers.items()})
    gradelab("batch", tmp_path / "class", "--course", course, "--out", tmp_path / "out", "--jobs=1")
    scores = {
        path.stem: json.loads(path.read_bytes())["score"] for path in tmp_path.glob("out/reports/*.json")
    }
    assert scores == {"right": points, "wrong": points - 1, "stub": 0}


IMPORTS = {
    "plain": "import plain\ndef test_it():\n    assert plain.f() == 1",
    "named": "from named import f\ndef test_it():\n    assert f() == 1",
    "starred": "from starred import *\ndef test_it():\n    assert f() == 1",
    "dotted": "from exercises.dotted import f\ndef test_it():\n    assert f() == 1",
    "member": "from exercises import member\ndef test_it():\n    assert member.f() == 1",
    "aliased": "import exercises.aliased as m\ndef test_it():\n    assert m.f() == 1",
    "inside": "def test_it():\n    from exercises.inside import f\n    assert f() == 1",
    "early": "from early import f\nRESULT = f()\ndef test_it():\n    assert RESULT == 1",
    "dynamic": "import importlib\ndef test_it():\n    assert importlib.import_module('dynamic').f() == 1",
}


@pytest.mark.parametrize("returned", [1, 2])
def test_every_import_means_the_students_module(grade, write, tmp_path, returned):
    for name, grader in IMPORTS.items():
        right, answer = "def f():\n    return 1", f"def f():\n    return {returned}"
        files = {f"graders/test_{name}.py": grader, f"mine/{name}.py": answer}
        write(tmp_path, files | {f"exercises/{name}.py": right, f"solutions/{name}.py": right})
    report, _ = grade("--course", tmp_path, "--submission", tmp_path / "mine")
    assert {each["id"]: each["score"] for each in report["exercises"]} == dict.fromkeys(
        IMPORTS, returned == 1
    )


def test_an_exercise_may_be_a_package(grade, write, tmp_path):
    grader = """
        import nn.layers
        from nn import losses
        from nn.layers import Linear

        def test_it():
            assert isinstance(Linear(), nn.layers.Linear) and losses.zero() == 0
    """
    package = {"__init__": "", "layers": "class Linear: pass", "losses": "def zero(): return 0"}
    write(tmp_path, {"graders/test_nn.py": grader})
    write(
        tmp_path,
        {f"{top}/nn/{name}.py": package[name] for name in package for top in ("exercises", "solutions")},
    )
    report, screen = grade("--course", tmp_path)
    assert report["score"] == 1, screen


def test_a_check_sees_a_librarys_classes_among_the_ancestors(grade, write, tmp_path):
    rules = "import argparse\ndef is_banned(cls):\n    return issubclass(cls, argparse.ArgumentParser)"
    grader = """
        import argparse
        from rules import is_banned

        def test_subclass(student):
            assert not is_banned(type(student.thing))

        def test_ancestors(student):
            assert argparse.ArgumentParser not in type(student.thing).__mro__
    """
    answer = "import argparse\nclass Mine(argparse.ArgumentParser): pass\nthing = Mine()"
    files = {"graders/test_ex.py": grader, "graders/rules.py": rules, "exercises/ex.py": answer}
    assert set(outcomes_of(grade("--course", write(tmp_path, files))[0]).values()) == {"failed"}


SHARED_STATE = """
    import functools, io, unittest
    import numpy as np
    from bank import Account, square

    CASES, SEEN, TEXT = zip([2, 3], [4, 9]), [], io.StringIO("ab")
    RESULTS = (square(x) for x in [5])
    RNG = np.random.default_rng(0)

    @functools.cache
    def remembered():
        return square(4)

    def test_iterator():
        assert all(square(x) == expected for x, expected in CASES)

    def test_generator():
        assert all(result == 25 for result in RESULTS)

    def test_cache():
        assert remembered() == 16

    def test_state():
        SEEN.append(RNG.random())
        assert (SEEN, TEXT.read()) == ([np.random.default_rng(0).random()], "ab")

    class Steps(unittest.TestCase):
        @classmethod
        def setUpClass(cls):
            cls.account = Account()

        def test_1(self):
            self.account.balance += 5

        def test_2(self):
            self.assertEqual(square(self.account.balance), 25)
"""


def test_a_grader_files_variables_start_afresh_for_each_student(gradelab, write, tmp_path):
    right = "class Account:\n    balance = 0\ndef square(x):\n    return x * x"
    answers = {"a": right, "b": right.replace("x * x", "0"), "c": f"{right}\n# Again."}
    write(tmp_path, {f"class/{student}/bank.py": text for student, text in answers.items()})
    write(tmp_path, {"graders/test_bank.py": SHARED_STATE, "solutions/bank.py": right})
    gradelab("batch", "class", "--course=.", "--out=out", "--jobs=1", cwd=tmp_path)
    scores = {
        path.stem: json.loads(path.read_bytes())["score"] for path in tmp_path.glob("out/reports/*.json")
    }
    assert scores == {"a": 6, "b": 2, "c": 6}
