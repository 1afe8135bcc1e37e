def techniques():
    return [
        ("L1", "J", "Adds the weights to the loss so they stay small."),
        ("L2", "D", "Same as L1 but stronger."),
        ("dropout", "C", "Like training lots of small networks and averaging them."),
    ]
