from unittest import mock

CASES = zip([[1, 2], [], [-1, 1]], [3, 0, 0], strict=True)  # Used up by whoever reads it first.


def forbid(name):
    return mock.patch(f"builtins.{name}", side_effect=AssertionError(f"{name} is not allowed"))
