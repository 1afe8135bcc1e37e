"""The weights that L1 and L2 learn when only a few features matter."""

import numpy as np

from gradelab import as_array, as_scalar, as_tuple

SAMPLES, FEATURES, LAM = 150, 40, 0.1
USEFUL_WEIGHTS = [1.0, -0.8, 0.6, -0.5, 0.4]
# The middle bin is centred on 0, so that it holds the exact zeros.
EDGES = np.linspace(-1.225, 1.225, 50)


def draw(student, figure, rng):
    X = rng.normal(size=(SAMPLES, FEATURES))
    y = X[:, : len(USEFUL_WEIGHTS)] @ USEFUL_WEIGHTS + rng.normal(scale=0.5, size=SAMPLES)
    weights = []
    for fit in (student.fit_l1, student.fit_l2):
        w, _ = as_tuple(fit(X.copy(), y.copy(), LAM), 2, fit.__name__)
        weights.append(as_array(w, (FEATURES,), f"w from {fit.__name__}"))
    summary = student.compare_weights(*weights, EDGES.copy())

    figure.suptitle(f"Learned weights when {len(USEFUL_WEIGHTS)} of {FEATURES} features matter (lam = {LAM})")
    panels = figure.subplots(1, 2, sharex=True, sharey=True)
    for axes, penalty, colour in zip(panels, ("l1", "l2"), ("tab:blue", "tab:orange"), strict=True):
        counts = as_array(summary[f"{penalty}_counts"], (len(EDGES) - 1,), f"{penalty}_counts")
        sparsity = as_scalar(summary[f"{penalty}_sparsity"], f"{penalty}_sparsity")
        axes.bar(EDGES[:-1], counts, np.diff(EDGES), align="edge", color=colour, edgecolor="white")
        axes.set(title=f"{penalty.upper()}: {sparsity:.0%} exactly 0", xlabel="weight")
    panels[0].set_ylabel("number of weights")
