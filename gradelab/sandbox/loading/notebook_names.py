"""Stands in for the names that a notebook's kernel provides without an import."""

from functools import partial


class Shell:
    """What `get_ipython()` gives. No command is run, and any method does nothing."""

    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        return lambda *_, **__: None

    def __bool__(self) -> bool:
        return False  # For `if get_ipython():`, which asks whether this is a notebook.


def _display(*values: object, **_: object) -> None:
    for value in values:
        print(value)


def notebook_names(source: str) -> dict[str, object]:
    """Those that `source` may use. Neither is a plain function, so neither counts as the student's own."""
    names: dict[str, object] = {"display": partial(_display)} if "display" in source else {}
    # The parser writes a `!command` or a `%magic` inside a function as a call of get_ipython.
    if any(sign in source for sign in ("get_ipython", "!", "%", "?")):
        names["get_ipython"] = Shell
    return names
