"""Calling a student's function that takes a generator, for the three exercises on dropout."""

from contextlib import nullcontext
from copy import deepcopy

from gradelab import Mistake, blame, close, common, fail

DRAWS = Mistake("draws-at-random", "The result changes from call to call, even at p = 0. It should not.")


def on_copies(function, *arguments, rng, must_not_change=False):
    """Call `function` on copies, so that an answer which writes into its arguments cannot spoil them."""
    copies = deepcopy(arguments)
    result = function(*copies, rng=rng)
    if must_not_change and not close(copies, arguments, 0):
        fail("The call changed one of its arguments.", common.ARGUMENT_CHANGED)
    return result


def fails_when(words):
    """A `with` block around an unusual input, which `words` describe. None stands for an ordinary one."""
    if words is None:
        return nullcontext()
    name = "fails-when-" + words.replace(" ", "-")
    return blame(Mistake(name, f"It fails when {words}, though ordinary inputs work."))


def expect_no_effect_of_p(function, rng, mistake, *arguments, if_random=DRAWS):
    """With dropout off, the result is always the same. p comes after the `arguments`."""
    without, again, first, second = (
        on_copies(function, *arguments, p, rng=rng) for p in (0.0, 0.0, 0.9, 0.9)
    )
    if not close(again, without):
        fail("Two calls with p=0 give different results.", if_random)
    if not close(first, without):
        varies = "" if close(first, second) else ", and yet another in each call"
        fail(f"The result at p=0.9 differs from that at p=0{varies}.", mistake)
