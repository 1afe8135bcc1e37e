def techniques():
    first = ("dropout", "C", "turn off random neurons while training")
    second = ("weight decay", "D", "makes the weights go to zero")
    third = ("early stop", "F", "quit when validation gets worse")
    return [first, second, third]
