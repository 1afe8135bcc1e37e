import pytest

from gradelab import Mistake, agree, call

REFUND = Mistake("refund", "What should an early return cost?")
NO_CAP = Mistake("no-cap", "A very late book costs no more than the highest fine.")


@pytest.mark.points(2)
@pytest.mark.requires("test_daily_rate")
def test_any_day(student, solution, rng):
    """Early and very late returns are charged rightly"""
    days = [-rng.integers(1, 9), 0, 16, 17, rng.integers(18, 99)]
    mistakes = {REFUND: lambda day: min(30 * day, 500), NO_CAP: lambda day: 30 * max(day, 0)}
    agree(student.fine, solution.fine, *(call(int(day)) for day in days), mistakes=mistakes)
