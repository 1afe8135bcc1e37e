"""train_with_validation with a switch for each mistake. With no switch set, it is right."""

from functools import partial

import numpy as np

from graders.hidden.support.l2_regularization import DATA_LOSS, descend, descent_mistakes, each, loss
from graders.support import validation_tracking as known

AFTER, BEFORE, BOTH = slice(1, None), slice(None, -1), slice(None)


def track(
    X,
    y,
    X_val,
    y_val,
    lam,
    lr,
    epochs,
    *,
    fit=(0,),
    measured=(0, 1),
    when=(AFTER, AFTER),
    penalty=(0, 0),
    measure=loss,
    miscount=False,
    **switches,
):
    """In `fit` and `measured`, 0 is the training set and 1 the validation set. A pair sets each curve."""
    sets = (X, y), (X_val, y_val)
    rows = (np.concatenate([sets[index][part] for index in fit]) for part in (0, 1))
    path = descend(*rows, lam, lr, epochs, **switches)
    train_losses, val_losses = (
        np.array([measure(*sets[index], w, b, share * lam) for w, b in path[moments]])
        for index, moments, share in zip(measured, when, penalty, strict=True)
    )
    return train_losses, val_losses * (len(y_val) / len(y) if miscount else 1)


TRACK = descent_mistakes(track) | {
    known.BEFORE_UPDATE: each(track, "when", (BEFORE, BEFORE), (BEFORE, AFTER), (AFTER, BEFORE)),
    known.PENALTY_INCLUDED: each(track, "penalty", (1, 1), (1, 0), (0, 1), (2, 2), (2, 0)),
    known.LEAK: each(track, "fit", (1,), (0, 1)),
    known.WRONG_ROWS: [*each(track, "measured", (0, 0), (1, 1)), partial(track, miscount=True)],
    known.LENGTH: [partial(track, when=(BOTH, BOTH)), *each(track, "extra", -1, 1)],
}
for mistake, measures in DATA_LOSS.items():
    TRACK[mistake] = TRACK.get(mistake, []) + each(track, "measure", *measures)
