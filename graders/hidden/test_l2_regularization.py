"""Hidden checks for l2_regularization."""

from gradelab import integer, random_checks
from graders.hidden.support.linear import POINT, descent

RUN = descent(epochs=integer(0, 3))

test_loss, test_loss_edges = random_checks("loss", POINT, (1, 0.25))
test_gradient, test_gradient_edges = random_checks("gradient", POINT, (1.25, 0.5), returns="dw db")
test_train, test_train_edges = random_checks("train", RUN, (1, 0.25), returns="w b")
