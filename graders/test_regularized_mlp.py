"""Practice checks for regularized_mlp. Most calls and results are in graders/examples."""

import pytest

from gradelab import example_checks
from graders.support.noise import expect_edges, expect_normal_noise

test_loss_examples, test_loss_edge_examples = example_checks("loss", (0.75, 0.25))
test_gradients_examples, test_gradients_edge_examples = example_checks("gradients", (1.25, 0.5))
test_max_norm_examples, test_max_norm_edge_examples = example_checks("max_norm", (0.75, 0.5))


@pytest.mark.points(0.75)
def test_jitter_noise(student, rng):
    """jitter's noise"""
    expect_normal_noise(student.jitter, rng.uniform(1, 5, (250, 160)), 0.3, rng)


@pytest.mark.points(0.5)
@pytest.mark.requires("test_jitter_noise")
def test_jitter_edges(student, rng):
    """jitter on edge cases"""
    expect_edges(student.jitter, rng)
