from gradelab import right, wrong

right("another name", old="L2 regularization", new="Weight-Decay (ridge)")
right("a typo", old="early stopping", new="Eraly stoping")
right("a letter in brackets", old='"C"', new='" (c) "')
right("L1", old='"L2 regularization", "J"', new='"LASSO", "D"')
right("a sentence in another language", old="We keep the model", new="Nous gardons le modèle")


@right("the further exercises, in lists")
def techniques():
    choices = {"ElasticNet (L1 + L2)": "N", "max_norm constraint": "H", "data augmentation": "L"}
    return [[name, letter, "It keeps the model simple."] for name, letter in choices.items()]


@right("reinforcement learning, in a tuple")
def techniques():
    choices = {"experience replay": "a", "Target networks": "k", "entropy regularisation": "g"}
    return tuple((name, letter, "It keeps the agent general.") for name, letter in choices.items())


wrong("penalties-confused", "L2 gives zeros", old='"J"', new='"D"')
wrong("mechanism-mismatched", "dropout caps weights", old='"C"', new='"H"')
wrong("not-a-remedy", "trains on validation rows", old='"F"', new='"E"')
wrong("repeated-technique", "L2 by two names", old='"dropout", "C"', new='"weight decay", "J"')
wrong("unknown-technique", "not a technique", old='"dropout"', new='"gradient descent"')
wrong("unknown-technique", "two in one", old="L2 regularization", new="L1 or L2")
wrong("not-a-choice", "several letters", old='"C"', new='"A, B, C"')
wrong("not-a-choice", "past the list", old='"C"', new='"Z"')
wrong("no-sentence", "dots", old="We keep the model from before it began to learn the noise.", new="...")
wrong("not-three-entries", "a fourth", old="    ]", new='        ("lasso", "D", "It gives zeros."),\n    ]')
wrong("not-three-entries", "no letter", old='"C", ', new="")
