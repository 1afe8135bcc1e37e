def techniques():
    return [
        ("Lasso", "D", "A constant pull toward zero switches off features that barely help."),
        ("Dropout", "C", "Each step trains a different thinned network, so units cannot lean on each other."),
        ("Early stopping", "F", "Go back to the epoch where the held-out loss bottomed out."),
    ]
