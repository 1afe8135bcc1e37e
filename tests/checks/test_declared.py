"""Checks that are drawn from declared inputs, as a student meets them."""

import re
import shutil

import numpy as np
import pytest

from tests.support import checks

SOLUTION = """
import numpy as np

def slopes(X, y, lam=0.5):
    return X.T @ y / len(y) + lam, y.mean()

def step(X, y, lam):
    dw, db = slopes(X, y, lam)
    return 1 - dw * db
"""
STUB = '''
def slopes(X, y, lam=0.5):
    """
    >>> slopes(np.array([[7.0]]), np.array([9.0]), 0.25)
    """
    raise NotImplementedError

def step(X, y, lam):
    raise NotImplementedError
'''
HIDDEN = """
from gradelab import Inputs, array, number, random_checks
DATA = Inputs(X=array("n d"), y=array("n"), lam=number(0, 1))
test_slopes, test_slopes_edges = random_checks("slopes", DATA, (2, 0.5), returns="dw db")
test_step, test_step_edges = random_checks("step", DATA, (2, 0.5))
"""
PRACTICE = """
from gradelab import example_checks
test_slopes_examples, test_slopes_edge_examples = example_checks("slopes", (2, 0.5))
test_step_examples, test_step_edge_examples = example_checks("step", (2, 0.5))
"""
VARIANTS = """
from gradelab import Mistake, wrong
SUMMED = Mistake("summed", "It is a sum.")
wrong(SUMMED, "secret label", "y.mean()", "y.sum()")
wrong(SUMMED, "dw summed", " / len(y)", "")
wrong(Mistake("doubled", "lam counts twice."), "2 * lam", "+ lam", "+ 2 * lam")
"""
# Each answer is a list of edits to the solution. Then come its score, and the name and hint that it gets.
ANSWERS = {
    "right": ([], 10, None, ""),
    "known": ([("y.mean()", "sum(y)")], 5, "summed", "It is a sum."),
    "two_parts": (
        [("y.mean()", "sum(y)"), ("+ lam", "+ lam + lam")],
        5,
        "doubled",
        "lam counts twice. In db: It is a sum.",
    ),
    "two_in_one_part": (
        [(" / len(y) + lam", " + lam * 2")],
        5,
        "doubled",
        "lam counts twice. Also: It is a sum.",
    ),
    "stray_factor": (
        [("y.mean()", "y.mean() / len(y)")],
        5,
        "stray-factor",
        "In db: Every value is the right one divided by",
    ),
    "unknown": ([("+ lam", "+ lam**3")], 5, "partly-right", "got dw right whenever lam = 0"),
    "ignores": ([("+ lam", "+ 0.3")], 5, "argument-ignored", "Changing lam has no effect on dw"),
    "follows": (
        [("y.mean()", "y.mean() + lam")],
        5,
        "argument-ignored",
        "Changing lam changes db, but it should not",
    ),
    "zeros": ([("y.mean()", "np.mean(y - y.mean())")], 5, "all-zeros", "In db: Every value is 0"),
    "one_size": ([("/ len(y)", "/ 5")], 5, None, ""),
    "half_known": ([("y.mean()", "sum(y)"), ("+ lam", "+ np.cos(lam)")], 5, "stray-factor", "In db"),
    "integers": ([("y.mean()", "y.mean().astype(y.dtype)")], 9, "fails-on-integers", "when y holds integers"),
    "raises": ([("+ lam", "+ lam**2 / lam")], 9, "fails-when-lam-is-0", "It fails when lam = 0"),
    "one_column": ([("X.T @ y", "(X.T @ y).squeeze()")], 9, "fails-on-small-sizes", "X has one column"),
    "special_case": (
        [("y.mean()", "y.mean() * (y[0] != 9)")],
        9.5,
        "fails-the-docstring-example",
        "gets db wrong",
    ),
    "default": ([("lam=0.5", "lam=0.1")], 9, "default-changed", "lam is left at its default"),
    "renamed": ([("lam=0.5):", "alpha=0.5):\n    lam = alpha")], 9, "wrong-signature", "Keep the def line"),
    "mutates": ([("y.mean()", "(y.mean(), y.sort())[0]")], 9, "argument-changed", "writes into an argument"),
    "reuses": (
        [("1 - dw * db", "np.subtract(1, dw * db, out=OUT[: len(dw)])\nOUT = np.zeros(99)")],
        9,
        "state-kept",
        "",
    ),
    "remembers": (
        [
            ("    return X.T", "    X = SEEN.setdefault(id(X), (X, X.copy()))[1]\n    return X.T"),
            ("def step", "SEEN = {}\ndef step"),
        ],
        9,
        "state-kept",
        "One call affects another",
    ),
    "random": ([("1 - dw", "np.random.rand() - dw")], 5, "not-repeatable", "different results"),
    "both_functions": ([("y.mean()", "sum(y)"), ("1 - dw * db", "dw * db - 1")], 0, "summed", "It is a sum."),
    "own_copy": (
        [("y.mean()", "sum(y)"), ("slopes(X, y, lam)\n", "X.T @ y / len(y) + lam, sum(y)\n")],
        0,
        "summed",
        "",
    ),
}


def edited(edits):
    source = SOLUTION
    for old, new in edits:
        assert source.count(old) == 1
        source = source.replace(old, new)
    return source


@pytest.fixture(scope="module")
def course(tmp_path_factory, write, gradelab):
    """Each answer is to an exercise of its own, so that one run grades them all."""
    files = {"exercises/": STUB, "solutions/": SOLUTION, "solutions/variants/": VARIANTS}
    files |= {"graders/test_": PRACTICE, "graders/hidden/test_": HIDDEN}
    root = tmp_path_factory.mktemp("course")
    write(root, {f"{place}{name}.py": text for name in ANSWERS for place, text in files.items()})
    write(root, {f"answers/{name}.py": edited(edits) for name, (edits, *_) in ANSWERS.items()})
    assert "The audit passed" in gradelab("audit", "right", "--update", "--seeds=1", "--course", root).stdout
    for name in ANSWERS.keys() - {"right"}:
        shutil.copy(root / "graders/examples/right.json", root / f"graders/examples/{name}.json")
    return root


@pytest.fixture(scope="module")
def report(course, grade):
    return grade("--course", course, "--submission", course / "answers")[0]


@pytest.fixture(scope="module")
def handout_report(course, grade, tmp_path_factory):
    bare = tmp_path_factory.mktemp("bare") / "course"
    shutil.copytree(course, bare, ignore=shutil.ignore_patterns("solutions", "hidden"))
    return grade("--course", bare, "--submission", bare / "answers")[0]


def first_failure(report, exercise):
    return next((check for check in checks(report, exercise).values() if check["outcome"] != "passed"), None)


@pytest.mark.parametrize("name", ANSWERS)
def test_a_slip_is_charged_once(report, name):
    assert {each["id"]: each["score"] for each in report["exercises"]}[name] == ANSWERS[name][1]


@pytest.mark.parametrize("name", sorted(ANSWERS.keys() - {"right"}))
def test_practice_names_a_slip_without_the_solution(handout_report, name):
    failure, (*_, mistake, hint) = first_failure(handout_report, name), ANSWERS[name]
    assert failure["mistake"] == mistake
    assert hint in failure["hint"]


def test_a_hidden_check_names_a_slip_and_shows_no_value(report):
    failure = checks(report, "known")["test_slopes"]
    assert (failure["mistake"], failure["hint"]) == ("summed", "It is a sum.")
    assert not re.search(r"\d", failure["message"])


def test_the_call_in_a_message_can_be_pasted_and_gives_the_stated_values(report):
    statement, source = first_failure(report, "known")["message"].split("\nThe smallest call that fails:\n")
    found, due = re.fullmatch(r"db is (\S+), but should be (\S+) \(.*\)\. dw is right\.", statement).groups()
    for edits, value in (ANSWERS["known"][0], found), ([], due):
        exec(edited(edits), names := {})
        np.testing.assert_allclose(eval(source.strip(), names)[1], float(value), rtol=1e-6)


def test_a_wrong_helper_does_not_hide_the_fault_of_its_caller(report):
    failure = checks(report, "both_functions")["test_step_examples"]
    assert failure["mistake"] == "sign-flipped"
    assert "With a right one in its place, step still fails" in failure["message"]


def test_a_handout_points_from_a_caller_to_its_wrong_helper(handout_report):
    assert (
        "step calls slopes, which fails its own checks"
        in checks(handout_report, "known")["test_step_examples"]["message"]
    )


def test_the_examples_hold_no_code(course):
    text = (course / "graders/examples/right.json").read_text()
    assert not re.search(r"secret label|mean\(|sum\(|len\(|@", text)


def test_the_audit_finds_stale_examples(course, gradelab, tmp_path):
    copy = shutil.copytree(course, tmp_path / "course")
    (copy / "solutions/right.py").write_text(SOLUTION.replace("1 - dw", "2 - dw"))
    (copy / "graders/hidden/test_known.py").write_text(HIDDEN.replace("number(0, 1)", "number(0, 2)"))
    (copy / "solutions/variants/unknown.py").write_text(VARIANTS.replace("It is a sum", "It adds"))
    (copy / "graders/examples/raises.json").unlink()
    stale = ["right", "known", "unknown", "raises"]
    screen = gradelab("audit", *stale, "--seeds=1", "--course", copy, status=1).stdout
    assert sorted(re.findall(r"examples/(\w+)\.json is out of date", screen)) == sorted(stale)


def test_keys_that_come_from_hidden_inputs_are_in_no_hint(write, grade, tmp_path):
    hidden = """
        from gradelab import Inputs, choice, random_checks, sequence
        WORDS = Inputs(words=sequence(choice("apple", "pear", "plum")))
        test_count, test_count_edges = random_checks("count", WORDS)
    """
    solution = "def count(words):\n    return {word: words.count(word) for word in words}\n"
    answer = solution.replace("words.count(word)", "min(words.count(word), 12)")
    write(
        tmp_path, {"graders/hidden/test_a.py": hidden, "solutions/a.py": solution, "exercises/a.py": answer}
    )
    report, _ = grade("--course", tmp_path)
    assert checks(report)["test_count_edges"]["mistake"] == "fails-on-large-sizes"
    assert not re.search("apple|pear|plum", str(report["exercises"]))
