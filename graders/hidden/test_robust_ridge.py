"""Hidden checks for robust_ridge."""

import numpy as np

from gradelab import Inputs, array, integer, number, random_checks
from graders.hidden.support import linear

# Sums of small whole numbers and 2**-40 are exact, in whatever order they are added.
WHOLE = {"X": np.array([[1.0, 2], [3, 1], [2, 5], [4, 1]]), "w": np.array([2.0, -1]), "b": 3.0}
FITTED, SIGNS = np.array([3.0, 8, 2, 10]), np.array([1.0, 1, 1, -1])
POINT = (
    linear.POINT.also(y=lambda X, w, b: X @ w + b + [0.1, -0.2, 0.15, -0.12, 0.25])  # Here b decides signs.
    .edge("some residuals are exactly 0", **WHOLE, y=FITTED + np.array([1, 0, 2, -3]))
    .edge("all residuals are exactly 0", **WHOLE, y=FITTED)
    .edge("residuals are tiny but not 0", **WHOLE, y=FITTED + 2**-40 * SIGNS)
    .edge("residuals are tiny but not 0", X=WHOLE["X"], y=1e-30 * SIGNS, w=np.zeros(2), b=0.0)
    .edge("one target is a huge outlier", y=lambda y: y + np.array([0, 0, 1e9, 0, 0]))
    .edge("y and b are both huge", y=lambda y: y + 1e7, b=lambda b: b + 1e7)
)

SIDES = np.array([1.0, -1, 1, -1])
RUN = (
    # The steps are long enough to overshoot. lr is never a whole number, which could put a residual at 0.
    Inputs(X=array("n d"), y=array("n"), lam=number(0, 0.3), lr=number(2.1, 2.9), epochs=integer(1, 3))
    .also(n=21, lr=0.7, epochs=9)  # Among many residuals, any change to w or b changes a sign.
    .edge("some targets are tiny but not 0", y=np.array([1e-30, 2, 2e-30, 1, -1]), epochs=1)
    .edge("lr times lam is above 1", lam=2.0, epochs=2)
    .edge("X is all zeros and lam is 0", X=lambda X: 0 * X, lam=0.0)
    .edge("lr is tiny", y=lambda y: abs(y), lr=3e-7, epochs=50)
    .edge("X is tiny and db stays 0", X=np.outer(SIDES, [1e-6, 2e-6]), y=SIDES, lam=0.0, epochs=20)
    # Rounding decides a sign only if a residual comes within 1e-15 of 0: about once in 1e9 of these runs.
    .hidden_edge("epochs is above 1000", n=3, d=2, lr=number(0.5, 1), epochs=1010)
    .scaled(lam=1e4, lr=1e-3)
    .scaled(lam=1e-8, lr=1e8)
)

test_loss, test_loss_edges = random_checks("loss", POINT, (1, 0.25))
test_subgradient, test_subgradient_edges = random_checks("subgradient", POINT, (1.25, 0.5), returns="dw db")
test_train, test_train_edges = random_checks("train", RUN, (1, 0.25), returns="w b")
