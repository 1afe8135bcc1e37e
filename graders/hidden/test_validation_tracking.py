"""Hidden checks for validation_tracking."""

import numpy as np

from gradelab import Inputs, array, random_checks
from graders.hidden.support.linear import descent

RUN = (
    descent(X_val=array("m d"), y_val=array("m"))
    .also(X_val=lambda X: X[1:], y_val=lambda y: -y[1:])  # The better the fit, the worse this loss.
    .hidden_edge("X_val has 1100 rows", m=1100)
)
CURVE = (
    Inputs(val_losses=array("n", low=0).then(np.ndarray.tolist))
    .edge("val_losses is an array", val_losses=array("n", low=0))
    .edge("val_losses is an array with ties", val_losses=array("n", of=[2.0, 1.0]))
    .edge("val_losses is an array of integers", val_losses=np.array([7, 5, 6, 3, 4]))
    .edge("the lowest loss lasts for 3 epochs", val_losses=[2.5, 2.0, 1.0, 1.0, 1.0, 3.0])
    .edge("losses are negative", val_losses=[-2.0, 0.0, -3.0, 1.0, -0.5])
    .edge("losses are huge", val_losses=[3e300, 2e300, 1e300, 4e300])
    .edge("losses are tiny", val_losses=[3e-300, 2e-300, 1e-300, 4e-300])
    .edge("losses differ in the last digit", val_losses=[1 + k * 2.0**-52 for k in (3, 1, 2, 0, 1)])
    .hidden_edge("the lowest loss comes 1200 epochs late", val_losses=[2.0, 1.5, *[2.5] * 1200, 1.0, 3.0])
    .hidden_edge(
        "the lowest loss recurs in a long array", val_losses=np.append(np.full(20, 3.0), np.arange(79) % 3)
    )
)

test_curves, test_curve_edges = random_checks(
    "train_with_validation", RUN, (1.5, 0.5), returns="train_losses val_losses"
)
test_best_epoch, test_best_epoch_edges = random_checks("best_epoch", CURVE, (1, 0.5))
