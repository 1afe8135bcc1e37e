"""Hidden checks for elastic_net_logistic."""

import numpy as np

from gradelab import Inputs, array, integer, number, random_checks

# Ordinary logits are small, so that only the edges call for a stable formula.
DATA = {"X": array("n d", up_to=1), "y": array("n", of=[1, 0, 1])}
FLOAT_LABELS = {"y": lambda y: 1.0 * y}
MIXED = {
    "X": np.array([[1, 0.3], [-0.9, 0.1], [1.1, -0.2], [-1, 0.4], [0, 0.7]]),
    "y": np.array([1, 1, 0, 0, 1]),
}
# If every row is right, nothing hides a loss or a slope that is cut to 0, or held away from it.
SEPARATED = {"X": np.array([[1e5], [-1e5]]), "y": np.array([1, 0]), "b": 0.0}

POINT = (
    Inputs(**DATA, w=array("d", up_to=1.5), b=number(up_to=1))
    .edge("the labels are floats", **FLOAT_LABELS)
    .edge("everything is 0 but X and y", w=np.zeros(3), b=0)
    .scaled(X=1e5, w=1e-5)
    .without("scale")
)
# Each size has a call of its own, since a huge loss would hide the error in a smaller one.
for size in 18, 32, 120, 8000:
    POINT = POINT.edge("some logits are large", **MIXED, w=np.array([1.05 * size, 0.5]))
for b in -900.0, 900.0:
    POINT = POINT.edge("some logits are large", b=b)
for logit in 10.2, 12.2, 1000:
    POINT = POINT.edge("some logits are large", **SEPARATED, w=np.array([logit / 1e5]))

PENALTY = (
    Inputs(w=array("d"), lam=number(0, 3), l1_ratio=number(0, 1))
    .scaled(w=1e5, lam=1e-9)
    .scaled(w=1e-9, lam=1e9)
)
# With balanced labels and tiny features, each step looks like convergence. Together they matter.
CRAWL = {"X": 1e-6 * MIXED["X"][:4] * [[1], [-1], [-1], [1]], "y": MIXED["y"][:4], "lam": 0.0, "lr": 1.0}
# The first feature is nearly constant, so it stands in for the bias until the bias has caught up.
RETURNING = {"X": MIXED["X"] * [0.05, 1] + [2, 0], "y": MIXED["y"], "lr": 0.6}
RUN = (
    Inputs(**DATA, lam=number(0, 0.12), l1_ratio=number(0, 1), lr=number(0.5, 0.9), epochs=integer(1, 3))
    .also(X=lambda X: X * [0.01, 2, 1], epochs=4)  # A feature too weak to pass the threshold.
    .also(X=lambda X: X * [-2, -0.01, -1], lam=0.1, l1_ratio=0.7, epochs=2)
    .edge("the labels are floats", **FLOAT_LABELS)
    .edge("lr times lam is above 1", lam=4.0, l1_ratio=1e-6, epochs=3)
    .edge("a weight leaves 0 and later returns to it", **RETURNING, lam=0.1, l1_ratio=0.9, epochs=20)
    .edge("lam is so large that w stays 0", lam=4.0, l1_ratio=0.5)
    .edge("lam is tiny", lam=1e-4)
    .edge("some logits are large", X=lambda X: 300 * X, epochs=2)
    .edge("X is tiny and epochs is large", **CRAWL, epochs=110)
    .without("scale", "order")
)

test_loss, test_loss_edges = random_checks("logistic_loss", POINT, (0.5, 0.25))
test_gradient, test_gradient_edges = random_checks("logistic_gradient", POINT, (1.5, 0.25), returns="dw db")
test_penalty, test_penalty_edges = random_checks("elastic_net_penalty", PENALTY, (0.25, 0.25))
test_fit, test_fit_edges = random_checks("fit_elastic_net", RUN, (1.25, 0.5), returns="w b", exact_zeros=True)
