"""Scores are in proportion to what is right, and no hint claims more than the results show."""

import json
import shutil

import pytest

from tests.support import ROOT, checks

WITH_EXAMPLES = sorted(path.stem for path in (ROOT / "graders/examples").glob("*.json"))
LOOK_UP = """
import numpy as np

def key(values):
    return repr([it for it in values if not isinstance(it, np.random.Generator)])

def looking_up(examples):
    values, table = [eval(it) for it in examples["values"]], {}
    for places, _, result, _ in examples["cases"]:
        table[key(values[at] for at in places.values())] = result
    return lambda *arguments, **keywords: eval(table[key([*arguments, *keywords.values()])])

np.set_printoptions(precision=17, threshold=9999)
globals().update({name: looking_up(examples) for name, examples in EXAMPLES.items()})
"""
# Each exercise's edits to its solution, with the score and the names that practice gives.
WRONG = {
    "l2_regularization": (
        [("np.sum(w**2)", "np.linalg.norm(w)"), ("sum() / len(y)", "sum()"), ("(epochs)", "(1, epochs)")],
        2.875,
        {"penalty-form", "summed-not-averaged", "step-count-wrong"},
    ),
    "regularized_mlp": ([("d_input.sum(", "d_input.mean(")], 8.375, {"wrong-divisor"}),
    "elastic_net_logistic": ([("(q - y)", "(q.round() - y)")], 6.25, {"not-a-probability"}),
    "early_stopping": (
        [("waited += 1", "waited += 1; best_loss = loss")],
        6.25,
        {"not-compared-with-lowest"},
    ),
    # The first loss is the lowest in every example, so the validation curve alone fits another mistake.
    "validation_tracking": (
        [("        errors =", "        w, b = 0 * w, 0.1\n        errors =")],
        4,
        {"argument-ignored"},
    ),
    "ridge_selection": ([("np.mean(y - X @ w)", "np.mean(y - y.mean() - Xc @ w)")], 9, {"all-zeros"}),
    "robust_ridge": ([("np.sqrt(epoch + 1)", "1"), ("(epochs)", "(epochs + 1)")], 7.5, {"step-count-wrong"}),
}


@pytest.fixture(scope="module")
def wrong_answers(grade, write, tmp_path_factory):
    files = {}
    for exercise, (edits, _, _) in WRONG.items():
        source = (ROOT / f"solutions/{exercise}.py").read_text()
        for old, new in edits:
            assert source.count(old) == 1
            source = source.replace(old, new)
        files[f"{exercise}.py"] = source
    return grade(*WRONG, "--submission", write(tmp_path_factory.mktemp("answers"), files))[0]


@pytest.mark.parametrize("exercise", WRONG)
def test_a_wrong_answer_keeps_its_right_parts_and_is_told_only_what_fits(wrong_answers, exercise):
    _, score, names = WRONG[exercise]
    assert {each["id"]: each["score"] for each in wrong_answers["exercises"]}[exercise] == score
    found = {check["mistake"] for check in checks(wrong_answers, exercise).values()}
    assert found - {None} == names


def test_two_slips_in_one_function_are_both_named(wrong_answers):
    hint = checks(wrong_answers, "robust_ridge")["test_train_examples"]["hint"]
    assert "one step more than `epochs`" in hint
    assert "has the size lr" in hint


def test_a_table_of_the_examples_passes_practice_and_earns_nothing_in_marking(grade, write, tmp_path):
    for exercise in WITH_EXAMPLES:
        stored = json.loads((ROOT / f"graders/examples/{exercise}.json").read_bytes())
        examples = {name: {key: each[key] for key in ("values", "cases")} for name, each in stored.items()}
        write(tmp_path, {f"answers/{exercise}.py": f"EXAMPLES = {examples!r}\n{LOOK_UP}"})
    shutil.copytree(ROOT / "graders", tmp_path / "graders", ignore=shutil.ignore_patterns("hidden"))
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    practice, _ = grade("l1_vs_l2", "--course", tmp_path, "--submission", tmp_path / "answers")
    assert practice["score"] > 4
    marking, _ = grade(*WITH_EXAMPLES, "--submission", tmp_path / "answers")
    assert marking["score"] == 0
