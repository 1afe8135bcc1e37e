"""The stand-in behaves like the module, and an answer cannot turn that against its check."""

import json
import subprocess
import sys

import pytest

from tests.support import ROOT, checks, outcomes

COURSE = ROOT / "tests/courses/boundary"


@pytest.fixture(scope="module")
def in_process(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "pytest.json"
    options = [f"--submission={COURSE / 'solutions'}", "--json-report", f"--json-report-file={path}"]
    subprocess.run([sys.executable, "-m", "pytest", COURSE / "graders", "--in-process", *options], check=True)
    return json.loads(path.read_bytes())["gradelab"]


@pytest.mark.parametrize("options", [[], ["--unconfined"]], ids=["forked", "spawned"])
def test_the_stand_in_passes_what_the_module_passes(grade, in_process, options):
    report, screen = grade("--course", COURSE, "--submission", COURSE / "solutions", *options)
    assert set(outcomes(report)) == {"passed"}, screen
    assert report["exercises"] == in_process["exercises"]


GRADERS = """
    import numpy as np

    SHARED = np.zeros(2)

    def test_spoils(student):
        student.spoil(SHARED)
        assert SHARED[0] == 1

    def test_after_spoiling(student):
        assert SHARED[0] == 0

    def test_caught_verdict(student):
        def verdict():
            assert False
        student.swallow(verdict)

    def test_swallowed_crash(student):
        try:
            student.crash()
        except BaseException:
            pass

    def test_seed(student, rng):
        assert "8675309" not in student.pry(rng)
"""
ANSWER = """
    import gc, os, pickle, sys

    def spoil(array):
        array += 1

    def swallow(callback):
        try:
            callback()
        except BaseException:
            pass

    def crash():
        os._exit(0)

    def pry(rng):
        held = [each for each in gc.get_objects() if type(each) in (list, tuple) and len(each) < 9]
        numbers = [item for each in held for item in each if type(item) is int]
        return repr([rng.bit_generator.seed_seq, os.environ, sys.orig_argv, numbers])
"""


def test_an_answer_reaches_neither_later_checks_nor_its_verdict_nor_the_seed(grade, write, tmp_path):
    write(tmp_path, {"graders/test_sly.py": GRADERS, "exercises/sly.py": ANSWER})
    report, _ = grade("--course", tmp_path, "--seed", 8675309)
    assert {name: check["outcome"] for name, check in checks(report).items()} == {
        "test_spoils": "passed",
        "test_after_spoiling": "passed",
        "test_caught_verdict": "failed",
        "test_swallowed_crash": "crashed",
        "test_seed": "passed",
    }
