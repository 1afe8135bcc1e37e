"""Mistakes that can be made in any exercise."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Mistake:
    """A known mistake. Hidden checks reveal both texts, so neither may depend on the inputs."""

    name: str
    hint: str


RETURNS_NONE = Mistake(
    "returns-none", "Nothing came back. Does every path through the function reach a return?"
)
WRONG_TYPE = Mistake("wrong-type", "Compare what you return with what the docstring says is returned.")
WRONG_SHAPE = Mistake(
    "wrong-shape", "Print the shape after each step. Look at axis arguments, keepdims and broadcasting."
)
NOT_FINITE = Mistake(
    "not-finite", "Look for a division by zero, the log of zero, an overflow, or steps that diverge."
)
SWAPPED_RESULTS = Mistake("swapped-results", "The values are right. Check their order in the docstring.")
SIGN_FLIPPED = Mistake(
    "sign-flipped", "The size is right. Check the order of a subtraction, or a lost minus."
)
CONSTANT_FACTOR = Mistake(
    "constant-factor", "Every value is off by one factor. Check constants, and sums against means."
)
CONSTANT_OFFSET = Mistake("constant-offset", "Every value is off by one amount. Is a term missing or extra?")
OFF_BY_ONE = Mistake("off-by-one", "Check where counting starts and where it stops.")
SHIFTED_BY_ONE = Mistake(
    "shifted-by-one", "The values are right but one place along. Check what comes first."
)
TRUNCATED = Mistake(
    "truncated",
    "Fractions were lost. An array made like an integer array holds integers, and // rounds down.",
)
ROUNDED = Mistake("rounded", "Return the result at full precision. Round only when you print.")
IMPRECISE = Mistake(
    "imprecise", "Close, but not within the tolerance. Look for an added epsilon, float32, or an early exit."
)
ARGUMENT_CHANGED = Mistake(
    "argument-changed", "Operators such as *= and a[i] = ... write into the caller's array. Work on a copy."
)
STATE_KEPT = Mistake(
    "state-kept", "One call affects the next. Look for a global, a cache or a mutable default argument."
)
NOT_REPEATABLE = Mistake(
    "not-repeatable", "Equal arguments must give equal results. Look for randomness that they do not supply."
)
DEFAULT_CHANGED = Mistake("default-changed", "Keep the default values that the stub came with.")
WRONG_SIGNATURE = Mistake(
    "wrong-signature", "Keep the def line as the stub has it: names, order and defaults."
)
INTEGER_INPUT = Mistake(
    "integer-input",
    "An integer array cannot take float results in place. Make a new array, or convert first.",
)
SHAPE_MISMATCH = Mistake(
    "shape-mismatch",
    "Two arrays do not fit together. Print their shapes; look for a missing or extra transpose.",
)
UNDEFINED_NAME = Mistake("undefined-name", "Check the spelling, and that the name is set on every path.")

ALL = frozenset(value.name for value in list(globals().values()) if isinstance(value, Mistake))
# The others describe a symptom, which a mistake that the course names may explain better.
CAUSES = frozenset(cause.name for cause in (ARGUMENT_CHANGED, STATE_KEPT, DEFAULT_CHANGED, WRONG_SIGNATURE))
