import pytest

from gradelab import Mistake, expect, fail

SHARED_LOANS = Mistake("shared-loans", "A class attribute belongs to every desk at once.")


def test_separate_desks(student):
    """Desks share nothing"""
    first, second = student.Desk(print), student.Desk(print)
    before = len(second)
    first.lend("Middlemarch")
    if len(second) != before:
        fail("A loan at one desk was counted at another.", SHARED_LOANS)
    expect(len(first), 1, "len(desk) after one loan")


def test_spelling(student):
    """Case and spacing do not matter, and a book comes back only once"""
    returned = []
    desk = student.Desk(returned.append)
    desk.lend(" Jane  EYRE")
    with pytest.raises(ValueError):
        desk.lend("jane eyre")
    desk.take_back("JANE Eyre ")
    with pytest.raises(KeyError):
        desk.take_back("jane eyre")
    assert returned == ["jane eyre"]
