"""A dropout mask, and the mean that inverted dropout preserves."""

import numpy as np

from gradelab import as_array

SHAPE, P, UNITS = (20, 30), 0.3, 5000
RATES = np.linspace(0, 0.9, 10).tolist()


def draw(student, figure, rng):
    mask = as_array(student.dropout_mask(SHAPE, P, rng=rng), SHAPE, "dropout_mask")
    outputs = [as_array(student.dropout(np.ones(UNITS), p, rng=rng), (UNITS,), "dropout") for p in RATES]

    left, right = figure.subplots(1, 2)
    left.imshow(mask, cmap="Blues", vmin=0, vmax=1.4, aspect="auto")
    left.set(
        title=f"A mask at p = {P}: {np.mean(mask == 0):.0%} dropped (white)", xlabel="unit", ylabel="row"
    )
    left.locator_params(integer=True)
    right.axhline(1, color="grey", linestyle=":", label="mean before dropout")
    right.plot(RATES, np.mean(outputs, axis=1), "o-", label="mean after dropout")
    right.plot(RATES, np.mean(np.not_equal(outputs, 0), axis=1), "s--", label="share of units that survive")
    right.set(title=f"Dropout on {UNITS:,} ones", xlabel="drop probability p", ylabel="mean or share")
    right.set_ylim(bottom=0)
    right.legend()
