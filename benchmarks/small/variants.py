"""Other answers to `hw.py`.

None changes an argument in place: the peers would carry that into later checks, and so score differently.
"""

from gradelab import right, wrong

right("divides first", old="a * (rng.random(a.shape) >= p)", new="(rng.random(a.shape) >= p) * a")
right("a new w each epoch", old="w -= lr", new="w = w - lr")
right("the residual first", old="X.T @ (X @ w - y)", new="(X @ w - y) @ X")

wrong(None, "no scaling", old=" / (1 - p)", new="")
wrong(None, "keeps with probability p", old=">= p", new="< p")
wrong(None, "drops in evaluation", old="if not training:", new="if False:")
wrong(None, "accepts any p", old="if not 0 <= p < 1:", new="if False:")
wrong(None, "sums the loss", old=" / len(y)", new="")
wrong(None, "doubles the penalty", old="lam * w", new="2 * lam * w")
wrong(None, "no penalty", old=" + lam * w", new="")
wrong(None, "starts from ones", old="np.zeros", new="np.ones")
wrong(None, "no transpose", old="X.T @", new="X @")
wrong(None, "no return", old="    return w\n", new="")
