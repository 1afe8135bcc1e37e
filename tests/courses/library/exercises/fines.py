"""Fines for late books"""

# Set this to the highest fine, in cents: the library never charges more than five dollars.
MAX_FINE = None


def fine(days_late: int) -> int:
    """Return the fine in cents: 30 a day, up to MAX_FINE. An early return (days_late < 0) costs nothing."""
    raise NotImplementedError
