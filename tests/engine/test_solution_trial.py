"""What the solution's own run says about a test, and about the process that it runs in."""

import subprocess
import sysconfig
import venv
from pathlib import Path

from tests.support import ROOT, checks, outcomes

FILES = {"solutions/ex.py": "def f(x):\n    return 2 * x\n", "mine/ex.py": "def f(x):\n    return x\n"}


def graded(grade, write, folder, tests, **options):
    write(folder, FILES | {"graders/test_ex.py": tests, "graders/.saved/test_ex-old.py": "1 / 0"})
    return grade("--course", folder, "--submission", folder / "mine", **options)[0]


def test_a_test_may_give_the_solution_a_part_of_its_points(grade, write, tmp_path):
    tests = """
        import unittest
        from gradescope_utils.autograder_utils.decorators import partial_credit
        from ex import f

        class Tests(unittest.TestCase):
            @partial_credit(10)
            def test_size(self, set_score=None):
                set_score(f(3))
    """
    assert graded(grade, write, tmp_path, tests)["score"] == 3


def test_a_test_that_an_earlier_one_spoils_costs_no_point(grade, write, tmp_path):
    tests = """
        from ex import f
        seen = []
        def test_first():
            seen.append(f(0))
        def test_second():
            assert f(0) == len(seen)
    """
    report = graded(grade, write, tmp_path, tests, status=3)
    assert (report["score"], outcomes(report)) == (None, ["passed", "grader_error"])


def test_a_test_that_calls_nothing_outside_confirms_nothing(grade, write, tmp_path):
    tests = """
        import ex
        def test_calls():
            assert ex.f(0) == 0
        def test_does_not():
            assert ex.__name__
    """
    results = checks(graded(grade, write, tmp_path, tests))
    assert [each["verdict_from"] for each in results.values()] == ["confirmed", "inside"]


def test_a_shared_package_may_keep_a_file_open(write, tmp_path):
    hook = "import os; TABLE = open(os.__file__, 'rb', 0); TABLE.read(5)\n"
    venv.create(environment := tmp_path / "environment", symlinks=True)
    site = Path(sysconfig.get_path("purelib", vars={"base": environment}))
    write(site, {"keeps_open.py": hook, "others.pth": sysconfig.get_path("purelib")})
    answer = "import keeps_open, os\ndef f(x):\n    return keeps_open.TABLE.read(x)\n"
    tests = (
        "import os\ndef test_it(student):\n    assert student.f(9) == open(os.__file__, 'rb').read()[5:14]\n"
    )
    files = {"solutions/ex.py": answer, "graders/test_ex.py": tests}
    course = write(
        tmp_path / "course", files | {"pyproject.toml": "[tool.gradelab]\npackages = ['keeps_open']"}
    )
    command = [environment / "bin/python", ROOT / "grade.py", "--submission=solutions", "--course=."]
    done = subprocess.run(command, cwd=course, capture_output=True, text=True)
    assert "1/1  passed" in done.stdout, done.stdout + done.stderr
