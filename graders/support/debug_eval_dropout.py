"""The mistakes that the checks of debug_eval_dropout can name, and a view of the hidden layer."""

from gradelab import Mistake
from graders.support import masks
from graders.support.networks import transparent

FLAG_IGNORED = Mistake(
    "forward-ignores-training", "Follow each argument of forward. Is every one of them used?"
)
LEFT_ON = Mistake(
    "predict-in-training", "Which mode does predict ask for? Look at the defaults it relies on."
)
HIDDEN_NOISE = Mistake(
    masks.FIXED_SEED.name, "A fixed seed repeats the noise without removing it. Evaluation needs no draws."
)
NETWORK = Mistake("network-changed", "Compare the two layers with the docstring: weights, biases and ReLU.")
MISPLACED = Mistake("dropout-misplaced", "Drop and scale the hidden units alone, once their bias is added.")
NOT_LARGEST = Mistake("not-the-largest-logit", "Each row gets the index of its own largest logit, from 0.")
NOISY_ACCURACY = Mistake("accuracy-in-training", "predict is steady now. Does accuracy go through it?")
NOT_FRACTION = Mistake("not-the-fraction-right", "Count the rows that are predicted right, out of all rows.")


def layer(student):
    """forward as a dropout layer, called as `layer(a, p, training, rng)`."""
    return lambda a, p, training, rng: student.forward(transparent(a.shape[1]), a, p, training, rng=rng)


def in_training(student):
    return lambda a, p, rng: layer(student)(a, p, True, rng)


def hidden_zeros(student):
    return masks.zeros_of(in_training(student), "forward(params, X)")
