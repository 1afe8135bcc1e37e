"""Hidden checks for regularized_mlp."""

import numpy as np
import pytest

from gradelab import Inputs, array, close, fail, number, random_checks
from graders.support import noise
from graders.support.masks import expect_uncorrelated

NETWORK = (
    Inputs(
        X=array("n d"),
        y=array("n"),
        W1=array("d h", up_to=1),
        b1=array("h"),
        w2=array("h"),
        b2=number(),
        params=lambda W1, b1, w2, b2: {"W1": W1, "b1": b1, "w2": w2, "b2": b2},
        lam=number(0, 1),
        mask=array("n h", of=[True, False, True]),
        p=number(0, 0.9),
    )
    .edge("the mask holds integers", mask=lambda mask: 1 * mask)
    .edge("the mask holds floats", mask=lambda mask: 1.0 * mask)
    .edge("p is tiny", p=1e-4)
    .edge("p is close to 1", p=0.9999)
    .edge("no unit is active", b1=lambda b1: b1 - 1e3)
    # Without W1, the inputs of relu are exactly its biases.
    .edge("relu's input is exactly 0", W1=np.zeros((3, 4)), b1=np.array([0.0, 0, -1, 1]))
    .edge("relu's input is tiny", W1=np.zeros((3, 4)), b1=np.array([1e-13, 1e-13, -1e-13, 1]))
    .scaled(lam=50)
    .scaled(lam=1e-5)
    .scaled(X=1e4, w2=1e4)
    .without("scale", "order", "signs", "zeros", "ties")
    .edge("the mask keeps every unit", mask=lambda mask: mask | True)
    .edge("the mask drops every unit", mask=lambda mask: mask & False)
)
LENGTHS = np.array([3.6, 1.004, 0.96, 0.04])  # Of four columns, in units of the limit.
COLUMNS = (
    Inputs(W=array("d h"), limit=number(2, 4))
    .sized(h=(2, 4, 5))
    .also(W=lambda W, limit: W * limit * LENGTHS / np.linalg.norm(W, axis=0))
    .also(limit=0.7)
    .edge("columns are about as long as the limit", W=np.array([[3, 3.0001, 2.9999], [-4, 4, 4]]), limit=5)
    .scaled(limit=20)
    .scaled(W=1e-4, limit=1e-4)
)

test_loss, test_loss_edges = random_checks("loss", NETWORK, (0.75, 0.25))
test_gradients, test_gradients_edges = random_checks("gradients", NETWORK, (1.25, 0.5))
test_max_norm, test_max_norm_edges = random_checks("max_norm", COLUMNS, (0.75, 0.25))


@pytest.mark.points(0.75)
@pytest.mark.requires("test_jitter_noise")
def test_jitter_sizes(student, rng):
    """jitter with a tiny and a huge sigma

    A right answer fails with probability below 7e-10.
    """
    for sigma, shape in (1e-3, (60, 40)), (40, (50, 50)):
        z = noise.expect_normal_noise(student.jitter, rng.uniform(-2, 2, shape), sigma, rng)
    if close(z, z.T):
        fail("The noise on a square array is symmetric.", noise.SHARED)
    expect_uncorrelated(z > 0, "the noise of jitter", noise.SHARED)


@pytest.mark.points(0.25)
@pytest.mark.requires("test_jitter_noise")
def test_jitter_random_edges(student, rng):
    """jitter on random edge cases"""
    noise.expect_edges(student.jitter, rng)
