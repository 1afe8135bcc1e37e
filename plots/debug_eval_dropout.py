"""Predictions that wobble from call to call while dropout is left on."""

import numpy as np

from gradelab import as_array, as_scalar
from graders.support.networks import random_network

ROWS, CALLS, CLASSES, P = 24, 30, 3, 0.5


def draw(student, figure, rng):
    params, X = random_network(rng, n=ROWS, h=16, k=CLASSES)
    # At p = 0 the faults have no effect. Centred logits give every class some rows.
    params["b2"] -= as_array(student.forward(params, X, 0.0, rng=rng), (ROWS, CLASSES), "forward").mean(
        axis=0
    )
    y = as_array(student.predict(params, X, 0.0, rng=rng), (ROWS,), "predict").astype(int)
    X, y = X[y.argsort()], np.sort(y)
    answers = np.array(
        [as_array(student.predict(params, X, P, rng=rng), (ROWS,), "predict") for _ in range(CALLS)]
    )
    scores = [as_scalar(student.accuracy(params, X, y, P, rng=rng), "accuracy") for _ in range(CALLS)]

    left, right = figure.subplots(1, 2)
    wobbling = np.count_nonzero(np.ptp(answers, axis=0))
    left.imshow(answers.T, cmap="viridis", vmin=0, vmax=CLASSES - 1, aspect="auto")
    left.set(
        title=f"Predicted class (colour): {wobbling} of {ROWS} rows wobble", xlabel="call", ylabel="row of X"
    )
    right.axhline(1, color="grey", linestyle=":", label="with p = 0")
    right.plot(scores, "o-", label=f"with p = {P}")
    right.set(title="Same weights, same rows", xlabel="call", ylabel="accuracy", ylim=(0, 1.05))
    right.legend(loc="lower right")
