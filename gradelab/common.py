"""Mistakes that can be made in any exercise. Each hint says what was seen, and guesses at no cause."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Mistake:
    """A known mistake. Hidden checks reveal both texts, so neither may depend on the inputs."""

    name: str
    hint: str


RETURNS_NONE = Mistake("returns-none", "None came back where a value was due.")
WRONG_TYPE = Mistake("wrong-type", "The result is not the kind of value that the docstring asks for.")
WRONG_SHAPE = Mistake(
    "wrong-shape", "The result does not have the length or shape that the docstring states."
)
NOT_FINITE = Mistake("not-finite", "The result holds NaN or infinity. Find the first step that gives one.")
SWAPPED_RESULTS = Mistake("swapped-results", "The values are right, but not in the docstring's order.")
ALL_ZEROS = Mistake("all-zeros", "Every value is 0, on each input that was tried.")
BLOWN_UP = Mistake(
    "blown-up", "Some values are over a million times too large. Find where they start to grow."
)
SIGN_FLIPPED = Mistake("sign-flipped", "The values have the right size and the opposite sign.")
CONSTANT_FACTOR = Mistake("constant-factor", "The wrong values are all off by the same factor.")
STRAY_FACTOR = Mistake("stray-factor", "The values are off by a factor that is a size or an argument.")
CONSTANT_OFFSET = Mistake("constant-offset", "The wrong values are all off by the same amount.")
OFF_BY_ONE = Mistake("off-by-one", "The result is off by exactly one.")
SHIFTED_BY_ONE = Mistake("shifted-by-one", "The values are right, but each is one place early or late.")
TRUNCATED = Mistake(
    "truncated",
    "The values are right except that their fractions are lost, as in an integer array or after //.",
)
ROUNDED = Mistake("rounded", "The values are rounded. Return them at full precision.")
IMPRECISE = Mistake("imprecise", "The first few digits are right, but the tolerance asks for more.")
INEXACT_ZEROS = Mistake("inexact-zeros", "Values that should be exactly 0 are only close to 0.")
ARGUMENT_IGNORED = Mistake("argument-ignored", "The result depends on the wrong arguments.")
PARTLY_RIGHT = Mistake("partly-right", "The result is right on some simpler inputs.")
ARGUMENT_CHANGED = Mistake(
    "argument-changed", "The function writes into an argument, which the caller still holds. Work on a copy."
)
STATE_KEPT = Mistake("state-kept", "One call affects another: something outlives the call that made it.")
NOT_REPEATABLE = Mistake("not-repeatable", "Two calls with equal arguments gave different results.")
DEFAULT_CHANGED = Mistake("default-changed", "Keep the default values that the stub came with.")
WRONG_SIGNATURE = Mistake(
    "wrong-signature", "Keep the def line as the stub has it: names, order and defaults."
)
INTEGER_INPUT = Mistake(
    "integer-input",
    "An integer array cannot take float results in place. Make a new array, or convert first.",
)
SHAPE_MISMATCH = Mistake("shape-mismatch", "Two arrays on that line do not fit together. Print their shapes.")
UNDEFINED_NAME = Mistake("undefined-name", "That name has no value when the line runs.")

ALL = frozenset(value.name for value in list(globals().values()) if isinstance(value, Mistake))
# These are causes. The others are symptoms, which a mistake that the course names may explain better.
CAUSES = frozenset(cause.name for cause in (ARGUMENT_CHANGED, STATE_KEPT, DEFAULT_CHANGED, WRONG_SIGNATURE))
