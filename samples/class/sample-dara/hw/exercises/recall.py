ANSWERS = {
    "L2 penalty": ("J", "Squaring makes one huge weight dearer than many small ones."),
    "input noise": ("L", "Jittered rows cannot be memorized."),
    "dropout": ("I", "It drops the examples that confuse the network."),
}


def techniques():
    return [(name, *rest) for name, rest in ANSWERS.items()]
