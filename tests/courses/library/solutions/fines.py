"""Fines for late books."""

MAX_FINE = 500


def fine(days_late: int) -> int:
    """The fine in cents."""
    return min(30 * max(days_late, 0), MAX_FINE)
