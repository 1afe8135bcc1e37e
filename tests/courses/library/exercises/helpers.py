"""Code of your own, which lending.py imports."""


def tidy(title: str) -> str:
    """Return `title` in lower case, with single spaces between its words and none around them."""
    raise NotImplementedError
