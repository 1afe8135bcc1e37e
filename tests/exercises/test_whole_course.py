"""What holds of every exercise."""

import doctest
import importlib
import json
import subprocess
import sys

import pytest

from gradelab.course.layout import Course
from tests.support import ROOT

EXERCISES = Course.load(ROOT).exercises
QUICK = [exercise for exercise in EXERCISES if exercise != "tame_overfitting"]


def scores(report):
    return {exercise["id"]: (exercise["score"], exercise["max_score"]) for exercise in report["exercises"]}


def test_the_audit_passes(gradelab):
    assert "The audit passed" in gradelab("audit", "--seeds=1").stdout


def test_stubs_earn_nothing_and_the_debugging_exercise_shows_its_symptom(grade):
    report, screen = grade()
    assert scores(report) == dict.fromkeys(EXERCISES, (0, 10))
    assert report["max_score"] == 10 * len(EXERCISES)
    assert screen.count("0/10  not started\n") == len(
        set(EXERCISES) - {"debug_eval_dropout", "tame_overfitting"}
    )
    assert "    x " in screen.partition("debug_eval_dropout")[2].partition("rl_rollout")[0]
    assert grade()[1] == screen


@pytest.mark.parametrize("options", [[], ["--unconfined"]], ids=["forked", "spawned"])
def test_solutions_earn_everything(grade, options):
    report, _ = grade("--submission", ROOT / "solutions", "--seed", -(10**30), *options, *QUICK)
    assert scores(report) == dict.fromkeys(QUICK, (10, 10))


@pytest.mark.parametrize("folder", ["solutions", "exercises", "samples/class/sample-ada"])
def test_pytest_in_process_gives_the_same_scores(grade, tmp_path, folder):
    options = [f"--submission={folder}", "--json-report", f"--json-report-file={tmp_path / 'r.json'}"]
    options += ["--in-process", "--tb=no", "--ignore-glob=*tame_overfitting.py"]
    subprocess.run([sys.executable, "-m", "pytest", "graders", *options], cwd=ROOT)
    theirs = json.loads((tmp_path / "r.json").read_bytes())["gradelab"]
    assert scores(theirs) == scores(grade("--submission", ROOT / folder, *QUICK)[0])


@pytest.mark.parametrize("exercise", sorted(set(EXERCISES) - {"recall"}))
def test_the_examples_in_a_stub_hold_of_its_solution(exercise):
    stub, solution = (
        importlib.import_module(f"{folder}.{exercise}") for folder in ("exercises", "solutions")
    )
    runner = doctest.DocTestRunner()
    for examples in doctest.DocTestFinder().find(stub, globs=vars(solution)):
        runner.run(examples)
    assert (runner.failures, runner.tries > 0) == (0, True)
