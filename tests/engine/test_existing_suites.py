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


def test_what_cannot_work_is_refused_with_the_reason(grade, write, tmp_path):
    graders = {
        "module": "import os\ndef test_it(student):\n    student.f(os)",
        "marked": "import pytest\n@pytest.mark.hidden\ndef test_it(): pass",
        "returns": "def test_it(student):\n    return student.f(1) == 2",
        "inside": "from inside import f\ndef test_it():\n    return f(1) == 2",
        "twice": "def test_it(student): pass",
        "method": "import unittest\nclass T(unittest.TestCase):\n    def test_it(self): return False",
    }
    for name, grader in graders.items():
        write(
            tmp_path,
            {f"graders/test_{name}.py": grader}
            | {f"{folder}/{name}.py": "def f(x): pass" for folder in ("exercises", "solutions")},
        )
    write(tmp_path, {"graders/test_twice/test_more.py": graders["twice"]})
    report, _ = grade("--course", tmp_path, status=3)
    messages = {
        each["id"]: each["checks"][0]["message"] for each in report["exercises"] if each["score"] is None
    }
    reasons = {
        "inside": "should return None",
        "module": "passes a module",
        "marked": "Move the check to graders/hidden",
        "returns": "returns a value",
        "twice": "a folder of its name",
        "method": "to return a value",
    }
    assert {name: reason for name, reason in reasons.items() if reason in messages[name]} == reasons


def test_a_hidden_mark_is_refused_in_any_other_folder_named_hidden(grade, write, tmp_path):
    grader = """
        import pytest
        from ex import f

        @pytest.mark.hidden
        def test_it():
            assert f(8675309) == 1
    """
    files = {"solutions/ex.py": "def f(x): return 1", "exercises/ex.py": "def f(x): return 0"}
    write(tmp_path, files | {"graders/test_ex/hidden/test_more.py": grader})
    report, screen = grade("--course", tmp_path, status=3)
    assert "Move the check to graders/hidden" in checks(report)["test_it"]["message"]
    assert "8675309" not in json.dumps(report) + screen


GRADESCOPE = """
    import unittest
    from gradescope_utils.autograder_utils.decorators import number, partial_credit, visibility, weight
    from sums import total

    class TestSums(unittest.TestCase):
        @weight(2.5)
        @number("1.1")
        def test_weighted(self):
            self.assertEqual(total([]), 0)

        @weight(1)
        @visibility("after_published")
        def test_concealed(self):
            self.assertEqual(total([8675309]), 8675309)

        @partial_credit(4)
        def test_partial(self, set_score=None):
            if total([1]):
                set_score(sum(total([n]) == n for n in range(4)))
            else:
                self.fail()

        def test_unweighted(self):
            pass
"""
OURS = """
    import pytest

    @pytest.mark.points(3)
    def test_award(student, award):
        award(1.5 if student.total([2]) != 2 else 99)

    def test_source(source):
        assert "min(" not in source

    @pytest.mark.by_hand({"Names the cause": 2, "Gives evidence": 1})
    def test_essay(student, note):
        note("Essay", student.total.__name__)
"""


def test_weights_partial_credit_and_marks_by_hand(gradelab, write, tmp_path):
    answers = {"a": "def total(x):\n    return min(sum(x), 1)", "b": "def total(x):\n    return 0"}
    files = {"graders/test_sums.py": GRADESCOPE, "graders/test_ours.py": OURS}
    for name in ("sums", "ours"):
        files |= {f"solutions/{name}.py": "def total(x):\n    return sum(x)"}
        files |= {f"class/{student}/{name}.py": text for student, text in answers.items()}
    write(tmp_path, files)
    gradelab("batch", "class", "--course=.", "--out=out", "--jobs=1", cwd=tmp_path)
    text, other = ((tmp_path / f"out/reports/{student}.json").read_text() for student in answers)
    found = checks(json.loads(text))
    assert {
        name: (check["outcome"], check["points"], check["max_points"]) for name, check in found.items()
    } == {
        "test_weighted": ("passed", 2.5, 2.5),
        "test_concealed": ("failed", 0, 1),
        "test_partial": ("failed", 2, 4),
        "test_unweighted": ("passed", 0, 0),
        "test_award": ("failed", 1.5, 3),
        "test_source": ("failed", 0, 1),
        "test_essay": ("unmarked", 0, 3),
    }
    assert (found["test_weighted"]["number"], found["test_concealed"]["visibility"]) == (
        "1.1",
        "after_published",
    )
    assert "8675309" not in text
    assert checks(json.loads(other))["test_partial"]["points"] == 0


def test_a_failure_shows_the_test_up_to_the_line_that_failed(grade, write, tmp_path):
    grader = """
        import unittest
        from stack import Stack, LIMIT, mean

        def test_assert():
            result = mean([1, 2], weights=None)
            assert result == 1.5

        def test_raises():
            mean([])

        def test_method():
            assert Stack().size() == 1

        def test_constant():
            assert LIMIT + 1 == 3

        class T(unittest.TestCase):
            def test_unittest(self):
                self.assertEqual(mean([4]), 4)
    """
    answer = (
        "LIMIT = 'a'\nclass Stack:\n    def size(self): return 0\ndef mean(x, weights=None): return x[0] - 1"
    )
    report, _ = grade(
        "--course", write(tmp_path, {"graders/test_stack.py": grader, "exercises/stack.py": answer})
    )
    messages = {name: check["message"] for name, check in checks(report).items()}
    assert messages["test_assert"].endswith(
        "    result = mean([1, 2], weights=None)\n    assert result == 1.5"
    )
    assert messages["test_raises"].startswith("mean raised IndexError")
    assert "stack.py, line 4: def mean" in messages["test_raises"]
    assert messages["test_unittest"].endswith("there:\n    self.assertEqual(mean([4]), 4)")
    assert "0x" not in messages["test_method"]
    assert messages["test_constant"].startswith("With your code, the test raised TypeError")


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


# By exercise: its tests, its solution, an answer that is right in part, and the tests that this one passes.
HABITS = {
    "package": (
        """
        from package.sub import f, g
        def test_f(): assert f() == 1
        def test_g(): assert g() == 2
        def test_unwritten(): import package.other
        """,
        "def f(): return 1\ndef g(): return 2",
        "def f(): return 1",
        {"test_f"},
    ),
    "program": (
        """
        import builtins, importlib
        def test_runs_on_import(capsys, monkeypatch):
            monkeypatch.setattr(builtins, "input", lambda: "7")
            importlib.import_module("program")
            assert capsys.readouterr().out == "7\\n"
        def test_leaves_its_patch_when_it_fails():
            real, builtins.print = print, lambda *_: None
            importlib.import_module("program").f()
            builtins.print = real
        """,
        "print(input())\ndef f(): pass",
        "max = max(int(input()), 0)\nprint(max)",
        {"test_runs_on_import"},
    ),
    "files": (
        """
        import pathlib, files
        from gradescope_utils.autograder_utils.files import check_submitted_files
        def test_submitted(): assert check_submitted_files(["files.py", "absent.py"]) == ["absent.py"]
        def test_touch(tmp_path):
            (tmp_path / "new").touch()
            assert (tmp_path / "new").exists()
        def test_large(): assert len(pathlib.Path(__file__).with_name("large.bin").read_bytes()) > files.N
        def test_expected(): assert str(files.N) == open("graders/expected.txt").read()
        def test_source(): assert "import" not in open("exercises/files.py").read()
        """,
        "N = 1",
        "N = 2",
        {"test_submitted", "test_touch", "test_large", "test_source"},
    ),
    "slow": (
        """
        import time, pytest, slow
        @pytest.fixture(scope="module", autouse=True)
        def trained(): time.sleep(0.5)
        @pytest.mark.limits(wait_seconds=0.2)
        class TestSlow:
            def test_first(self): pass
            def test_hangs(self): slow.f()
            def test_after_a_hang(self): pass
        """,
        "def f(): pass",
        "import time\ndef f(): time.sleep(600)",
        {"test_first", "test_after_a_hang"},
    ),
    "copied": (
        """
        import copied, reference
        def test_agrees(): assert copied.f() == reference.f()
        """,
        "def f(): return 1",
        "def f():\n    import reference\n    return reference.f()",
        set(),
    ),
}


@pytest.fixture(scope="module")
def habits(gradelab, write, tmp_path_factory):
    """Each exercise's checks by name, for the student who is right in part."""
    folder = tmp_path_factory.mktemp("habits")
    for name, (tests, solution, answer, _) in HABITS.items():
        file = "package/sub.py" if name == "package" else f"{name}.py"
        write(
            folder, {f"graders/test_{name}.py": tests, f"solutions/{file}": solution, f"mine/{file}": answer}
        )
    write(folder, {f"{top}/package/__init__.py": "" for top in ("solutions", "mine")})
    write(folder, {"solutions/package/other.py": ""})
    write(folder, {"graders/expected.txt": "1", "mine/graders/expected.txt": "2", "exercises/files.py": ""})
    (folder / "graders/large.bin").write_bytes(bytes(9 << 20))
    write(folder, {"graders/reference.py": "def f(): return 2 - 1"})
    gradelab("--course=.", "--submission=mine", "--json=report.json", cwd=folder)
    return {each["id"]: each for each in json.loads((folder / "report.json").read_bytes())["exercises"]}


@pytest.mark.parametrize("name", HABITS)
def test_habits_of_real_suites_cost_nothing_and_hold_nobody(habits, name):
    passed = {test for test, each in checks({"exercises": [habits[name]]}).items() if each["points"]}
    assert (passed, habits[name]["score"], habits[name]["findings"]) == (HABITS[name][3], len(passed), [])
    assert habits[name]["missing_packages"] == ["reference"] * (name == "copied")


def test_a_test_that_would_read_the_stub_outside_confirms_nothing(habits):
    assert checks({"exercises": [habits["files"]]})["test_source"]["verdict_from"] == "inside"
