"""forward in training, on any network."""

import numpy as np

from gradelab import as_array, close, expect, expect_rate, fail
from graders.support.networks import hidden_units
from graders.support.random_calls import fails_when, on_copies


def expect_training_on(forward, rng, networks, p, mistake=None):
    """Each network is (what is unusual about it, params, X). False alarms: 1e-11 for each."""
    for when, params, X in networks:
        W2, b2, survivors = params["W2"], params["b2"], hidden_units(params, X) / (1 - p)
        what = f"In training with p={p:g}, the"
        with fails_when(when):
            result = on_copies(forward, params, X, p, True, rng=rng, must_not_change=bool(when))
            logits = as_array(result, (len(X), len(b2)), f"{what} result")
            if not p:
                expect(logits, survivors @ W2 + b2, f"{what} result")
                continue
            kept = (logits - b2) @ np.linalg.pinv(W2) > survivors / 2  # The mask, found by inverting W2.
            if not close(logits, nearest := (survivors * kept) @ W2 + b2):
                row = np.abs(logits - nearest).max(axis=1).argmax()
                fail(
                    f"{what} logits of row {row} are {logits[row]}. The nearest mask gives {nearest[row]}.",
                    mistake,
                )
            dropped = ~kept[survivors > 1e-3 * max(1, survivors.max())]
            expect_rate(dropped.sum(), dropped.size, p, f"{what} share of units dropped", false_alarm=1e-11)
