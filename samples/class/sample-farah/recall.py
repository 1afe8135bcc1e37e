def techniques():
    names = ["ridge", "elastic net", "max-norm"]
    sentences = [
        "Every weight shrinks a little, so the fitted curve is smoother.",
        "It mixes both penalties, so correlated features share the weight.",
        "No unit's weight vector may grow past a fixed length.",
    ]
    return list(zip(names, "JNH", sentences, strict=True))
