import pytest

from gradelab import expect


@pytest.fixture
def returned():
    """The titles that the desk has reported."""
    return []


@pytest.fixture
def desk(student, returned):
    """A desk with two books out."""
    desk = student.Desk(returned.append)
    desk.lend("Emma")
    desk.lend("Moby Dick")
    return desk


def test_count(desk):
    """A desk counts its loans"""
    expect(len(desk), 2, "len(desk) after two loans")


def test_take_back(desk, returned):
    """A return ends the loan and is reported"""
    desk.take_back("Emma")
    expect(len(desk), 1, "len(desk) after two loans and a return")
    assert returned == ["emma"]


def test_lent_twice(desk):
    """A book that is out cannot be lent"""
    with pytest.raises(ValueError):
        desk.lend("Emma")
