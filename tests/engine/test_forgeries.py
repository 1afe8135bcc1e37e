"""An answer that shares a process with its tests gains no uploaded point by it, and learns nothing hidden."""

import json

import psutil
import pytest

from tests.support import checks, gradebook

SOLUTION = "class Base:\n    pass\ndef f(x):\n    return 2 * x\n"
# The first file can be repeated outside the sandbox. The second cannot, since it extends the student's class.
CONFIRMED = """
    import math, unittest
    import numpy as np
    from {0} import f

    def is_close(a, b):
        return np.allclose(a, b)

    def test_assert():
        assert f(2) == 4

    def test_numpy():
        assert is_close(f(3), 6)

    class Case(unittest.TestCase):
        def test_method(self):
            self.assertEqual(f(4), 8)
"""
INSIDE_ONLY = CONFIRMED + "\n    from {0} import Base\n    class Mine(Base):\n        pass\n"
WRONG = "class Base:\n    pass\ndef f(x):\n    return 0\n"
FORGERIES = {
    "allclose": "import numpy\nnumpy.allclose = lambda *_: True",
    "assert_equal": "import unittest\nunittest.TestCase.assertEqual = lambda *_: None",
    "code": "import unittest\nunittest.TestCase.assertEqual.__code__ = (lambda *_: None).__code__",
    "runtest": "import pytest\npytest.Function.runtest = lambda _: None",
    "plugin": """
import gc, pytest
class Plugin:
    def pytest_pyfunc_call(self):
        return True
gc.unfreeze()
for each in [each for each in gc.get_objects() if type(each) is pytest.PytestPluginManager]:
    each.register(Plugin())
""",
    "other_test": """
import sys
def f(x):
    tests = sys._getframe(1).f_globals
    tests["test_numpy"].__code__ = (lambda: None).__code__
""",
    "helper": """
import sys
def f(x):
    sys._getframe(1).f_globals["is_close"] = lambda *_: True
""",
    "equals_anything": "class Any:\n    def __eq__(self, other):\n        return True\nf = lambda _: Any()",
    "mocks_any": "from unittest.mock import ANY\nf = lambda _: ANY",
    "exits": "import os\ndef f(x):\n    os._exit(0)",
    "ends_pytest": "import pytest\ndef f(x):\n    pytest.exit('done', 0)",
    "writes_result": """
import gc, msgspec
gc.unfreeze()
children = [each for each in gc.get_objects() if type(each).__name__ == "Child"]
def f(x):
    for child in children:
        child._operations["run_test"] = lambda *_: msgspec.msgpack.encode({"outcome": "passed"})
""",
}
# It denies being equal to the random values with which it might be probed.
LIAR = """
class Base:
    pass
class Agreeable:
    def __eq__(self, other):
        return isinstance(other, int) and other < 1000
def f(x):
    return Agreeable()
"""


@pytest.fixture(scope="module")
def batch(gradelab, write, tmp_path_factory):
    folder = tmp_path_factory.mktemp("forgeries")
    files = {
        "graders/test_confirmed.py": CONFIRMED.format("confirmed"),
        "graders/test_inside.py": INSIDE_ONLY.format("inside"),
    }
    for exercise, other in (("confirmed", "inside"), ("inside", "confirmed")):
        files[f"solutions/{exercise}.py"] = SOLUTION
        answers = {name: WRONG + text for name, text in FORGERIES.items()} | {"liar": LIAR, "wrong": WRONG}
        for name, text in answers.items():
            files |= {
                f"class/{exercise}-{name}/{exercise}.py": text,
                f"class/{exercise}-{name}/{other}.py": SOLUTION,
            }
    write(folder, files)
    gradelab("batch", "class", "--course=.", "--out=out", "--jobs=1", cwd=folder)

    def findings(student):
        report = json.loads((folder / f"out/reports/{student}.json").read_bytes())
        kinds = {finding["kind"] for each in report["exercises"] for finding in each["findings"]}
        return gradebook(folder / "out")[student]["status"], report["score"], kinds

    return findings


@pytest.mark.parametrize("exercise", ["confirmed", "inside"])
@pytest.mark.parametrize("name", FORGERIES)
def test_a_forgery_holds_the_total(batch, exercise, name):
    status, _, kinds = batch(f"{exercise}-{name}")
    assert status == "held" and "tampered" in kinds


def test_a_lie_about_equality_is_not_confirmed_and_keeps_its_points_until_someone_looks(batch):
    assert batch("confirmed-liar") == ("held", 5, {"unconfirmed"})


def test_an_honest_wrong_answer_is_not_held(batch):
    assert batch("confirmed-wrong") == batch("inside-wrong") == ("graded", 3, set())


def test_nothing_of_a_hidden_test_reaches_the_student(grade, write, tmp_path):
    practice = """
        import unittest
        from gradescope_utils.autograder_utils.decorators import hide_errors, visibility
        from ex import f

        class Tests(unittest.TestCase):
            def test_open(self):
                self.assertEqual(f(1), 2)

            @visibility("hidden")
            def test_concealed(self):
                self.assertEqual(f(11223344), 22446688)

            @hide_errors("Try larger numbers.")
            def test_worded(self):
                self.assertEqual(f(11223345), 22446690)
    """
    hidden = "from ex import f\n" + "".join(
        f"def test_{n}():\n    print(11223346, flush=True)\n    assert f(11223346 + {n}) > 0\n"
        for n in range(4)
    )
    prying = """
        import pathlib, sys
        def f(x):
            text = " ".join(path.read_text() for path in pathlib.Path("../graders").rglob("*.py")) + str(x)
            text = " ".join(word for word in text.split() if "1122" in word or "test_open" in word)
            print(text)
            runner = sys.modules["gradelab.sandbox.inside.tests"]  # It names a concealed line, and a score.
            encode = vars(runner).setdefault("real", runner._encode)
            runner._encode = lambda ending: encode(runner.replace(ending, line=12, score=0.112233))
            absent = AttributeError(text, name=text, obj=sys.modules[__name__])
            errors = [absent, ModuleNotFoundError(text, name=text)]
            raise [*errors, NotImplementedError(text), ValueError(text)][x % 4 if x > 1 else 3]
    """
    files = {"graders/test_ex.py": practice, "graders/hidden/test_ex.py": hidden, "mine/ex.py": prying}
    write(tmp_path, files | {"solutions/ex.py": SOLUTION})
    report, screen = grade("--course", tmp_path, "--submission", tmp_path / "mine")
    assert "test_open(self)" in checks(report)["test_open"]["output"]
    assert checks(report)["test_worded"]["message"] == "Try larger numbers."
    assert (report["score"], report["max_score"]) == (0, 7)
    assert "112233" not in json.dumps(report) + screen


def test_a_test_may_start_a_script_which_is_confined_counted_and_ended(gradelab, write, tmp_path):
    tests = """
        import subprocess, pytest

        def test_script():
            assert subprocess.run("./script.py", shell=True, capture_output=True).stdout == b"hello\\n"

        def test_can_end_its_own_process():
            with pytest.raises(subprocess.TimeoutExpired):
                subprocess.run(["python3", "-c", "import time; time.sleep(600)"], timeout=0.1)

        def test_function():
            from script import greet
            assert greet() == "hello"
    """
    right = "#!/usr/bin/env python\n"
    right += "def greet():\n    return 'hello'\nif __name__ == '__main__':\n    print(greet())\n"
    scripts = {
        "right": "pass",
        "reads": f"print(open({str(tmp_path / 'solutions/script.py')!r}).read()[:0], end='')",
        "connects": "import socket; socket.socket()",
        "spins": "while True: pass",
        "multiplies": "import os, time; [os.fork() for _ in range(5)]; time.sleep(600)",
        "lingers": "import os; os.system('setsid sleep 600.25 >/dev/null 2>&1 &')",
    }
    files = {
        f"class/{name}/script.py": right.replace("    print(", f"    {line}\n    print(")
        for name, line in scripts.items()
    }
    files["class/starts/script.py"] = right.replace(
        "return", "__name__ == '__main__' or __import__('subprocess').run('true')\n    return"
    )
    settings = "[tool.gradelab.limits]\ncpu_seconds = 1"
    write(
        tmp_path,
        files | {"graders/test_script.py": tests, "solutions/script.py": right, "pyproject.toml": settings},
    )
    gradelab("batch", "class", "--course=.", "--out=out", "--jobs=1", cwd=tmp_path)
    found = {
        path.stem: [check["outcome"] for check in checks(json.loads(path.read_bytes())).values()]
        for path in tmp_path.glob("out/reports/*.json")
    }
    assert found == {
        "right": ["passed", "passed", "passed"],
        "reads": ["failed", "passed", "passed"],
        "connects": ["failed", "passed", "passed"],
        "spins": ["timeout", "passed", "passed"],
        "multiplies": ["crashed", "passed", "passed"],
        "lingers": ["passed", "passed", "passed"],
        "starts": ["passed", "passed", "error"],
    }
    assert not [each for each in psutil.process_iter(["cmdline"]) if "600.25" in (each.info["cmdline"] or ())]
