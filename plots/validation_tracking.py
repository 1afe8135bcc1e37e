"""Training and validation loss, with the best epoch marked."""

from gradelab import as_array, as_scalar, as_tuple
from graders.support.data import easy_to_overfit

LAM, STEP, EPOCHS = 0.0, 0.03, 200


def draw(student, figure, rng):
    curves = student.train_with_validation(*easy_to_overfit(rng), LAM, STEP, EPOCHS)
    train, val = (as_array(curve, (EPOCHS,), "A curve") for curve in as_tuple(curves, 2, "The result"))
    best = as_scalar(student.best_epoch(val.copy()), "best_epoch")

    axes = figure.subplots()
    axes.plot(train, label="training loss")
    axes.plot(val, label="validation loss")
    axes.axvline(best, color="black", linestyle="--", label=f"best epoch: {best:g}")
    axes.set(
        title="Overfitting: one loss keeps falling while the other turns up",
        xlabel="epoch",
        ylabel="data loss",
    )
    axes.set_ylim(bottom=0)
    axes.legend()
