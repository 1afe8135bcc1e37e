"""Practice checks for tame_overfitting. They carry no points, since anyone can redraw their splits."""

import numpy as np
import pytest

from gradelab import Mistake, fail
from graders.support.tame_overfitting import (
    FULL_POINTS,
    MAX_SPLITS,
    NO_POINTS,
    SECONDS_A_FIT,
    draw_split,
    mean_accuracy,
    points_for,
    train_on,
)

POINTS_IN_DOUBT = 1.25  # Marking uses the same scale and tries more splits. This keeps practice quick.

UNSTEADY = Mistake("noise-in-predict", "Dropout and jitter belong in training. predict should draw nothing.")
OVERFITS = Mistake("overfits", "Add a regularizer, or make one stronger.")
UNDERFITS = Mistake(
    "underfits", "Weaken a regularizer or train for longer, and check that the training loss still falls."
)


def measure(student, rng):
    """The model's figures on one new split."""
    split = draw_split(rng)
    classify = train_on(student, split, rng)
    classes, labels = classify(split.training), split.given_y[split.training]
    agrees, is_mislabelled = classes == labels, labels != split.y[split.training]
    return {
        "training": agrees.mean(),
        "validation": np.mean(classify(split.validation) == split.given_y[split.validation]),
        "held-out": np.mean(classify(split.held_out) == split.y[split.held_out]),
        "memorized": agrees[is_mislabelled].mean(),
        "missed": 1 - agrees[~is_mislabelled].mean(),
        "unsteady": np.mean(classify(split.training) != classes),
    }


def diagnose(figures):
    """What holds a model back, in words, and the mistake if there is a clear one."""
    memorized = f"repeats {figures['memorized']:.0%} of the wrong training labels"
    missed = f"misses {figures['missed']:.0%} of the right ones"
    if figures["unsteady"] > 0.02:
        return f"Asked twice, the model changes its mind on {figures['unsteady']:.0%} of the rows.", UNSTEADY
    if figures["missed"] > max(0.1, figures["memorized"]):
        return f"The model underfits: it {memorized}, but also {missed}.", UNDERFITS
    if figures["memorized"] > 0.95 and figures["held-out"] < NO_POINTS:  # Not yet begun, so no mistake.
        return f"The model overfits as much as the one handed out: it {memorized}. Add a regularizer.", None
    if figures["memorized"] > 0.15:
        return f"The model overfits: it {memorized}, and {missed}.", OVERFITS
    return (
        f"The model neither overfits nor underfits by much: it {memorized}, and {missed}. "
        "Combine it with another technique, or give it more rows to learn from.",
        None,
    )


@pytest.mark.points(0)
@pytest.mark.limits(cpu_seconds=SECONDS_A_FIT)
def test_probabilities(student, rng):
    """The class probabilities from fit's model"""
    split = draw_split(rng)
    train_on(student, split, rng)(split.held_out)


@pytest.mark.points(0)
@pytest.mark.requires("test_probabilities")
@pytest.mark.limits(cpu_seconds=SECONDS_A_FIT * MAX_SPLITS)
def test_cured(student, rng, note):
    """Held-out accuracy"""
    trials = []

    def try_new_split():
        trials.append(measure(student, rng))
        return trials[-1]["held-out"]

    points = points_for(mean_accuracy(try_new_split, POINTS_IN_DOUBT))
    figures = {name: np.mean([trial[name] for trial in trials]) for name in trials[0]}
    accuracies = ", ".join(f"{name} {figures[name]:.3f}" for name in ("training", "validation", "held-out"))
    note(f"Accuracy over {len(trials)} splits", accuracies)
    note("Estimated points", f"{points:g}")
    if points < 10:
        diagnosis, mistake = diagnose(figures)
        fail(f"{diagnosis}\nPoints start at {NO_POINTS} held-out, and all 10 take {FULL_POINTS}.", mistake)
