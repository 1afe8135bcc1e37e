import pytest

from gradelab import Mistake, expect

IN_DOLLARS = Mistake("in-dollars", "All amounts are in cents.")


def test_highest_fine(student):
    """MAX_FINE is the highest fine"""
    if student.MAX_FINE is None:
        raise NotImplementedError
    expect(student.MAX_FINE, 500, "MAX_FINE", mistakes={IN_DOLLARS: 5})


@pytest.mark.parametrize(("days", "cents"), [(1, 30), (4, 120)])
def test_daily_rate(student, days, cents):
    """Each day late adds to the fine"""
    expect(student.fine(days), cents, f"fine({days})")
