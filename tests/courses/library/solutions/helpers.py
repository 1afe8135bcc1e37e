"""Code that lending.py imports."""


def tidy(title: str) -> str:
    """`title` in lower case, with single spaces."""
    return " ".join(title.lower().split())
