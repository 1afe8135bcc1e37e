"""Recall: three ways to limit overfitting, from memory"""


def techniques():
    return [
        ("L2 regularization", "J", "Large weights cost more, so the model cannot afford to chase noise."),
        ("dropout", "C", "Any unit may be missing, so each must learn something useful by itself."),
        ("early stopping", "F", "We keep the model from before it began to learn the noise."),
    ]
