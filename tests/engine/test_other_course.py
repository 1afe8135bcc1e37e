"""A course on another subject, with no configuration, through the command line."""

import shutil

import pytest

from tests.support import ROOT, checks, outcomes

COURSE = ROOT / "tests/courses/library"


@pytest.fixture
def grade_edited(grade, tmp_path):
    """Grades the solutions after making each (file, old, new) edit."""

    def run(*edits):
        answers = shutil.copytree(COURSE / "solutions", tmp_path / "answers")
        for name, old, new in edits:
            source = (answers / name).read_text()
            assert old in source
            (answers / name).write_text(source.replace(old, new))
        return grade("--course", COURSE, "--submission", answers)

    return run


def test_the_stubs_are_not_started(grade):
    report, _ = grade("--course", COURSE)
    assert (report["score"], report["max_score"]) == (0, 10)
    assert [exercise["id"] for exercise in report["exercises"]] == ["fines", "lending"]
    assert set(outcomes(report)) == {"not_started"}


def test_the_solutions_get_full_marks(grade_edited):
    report, _ = grade_edited()
    assert report["score"] == 10


def test_each_slip_fails_its_own_checks(grade_edited):
    report, screen = grade_edited(
        ("fines.py", "max(days_late, 0)", "days_late"),
        ("lending.py", "raise ValueError", "print"),
        ("lending.py", "self.loans = set()", "Desk.loans = set()"),
        ("lending.py", "on_return(tidy(title))", "on_return(title)"),
    )
    lost = {name: check["mistake"] for name, check in checks(report).items() if not check["points"]}
    assert lost == {
        "test_any_day": "refund",
        "test_take_back": None,
        "test_lent_twice": None,
        "test_separate_desks": "shared-loans",
        "test_spelling": None,
    }
    assert report["score"] == 4
    assert "should have raised ValueError" in checks(report)["test_lent_twice"]["message"]
    assert "['Emma'] == ['emma']" in checks(report)["test_take_back"]["message"]
    assert "Hint: A class attribute" in screen


def test_an_error_in_a_helper_shows_its_line_once(grade_edited):
    report, screen = grade_edited(("helpers.py", "lower()", "lowr()"))
    assert [exercise["score"] for exercise in report["exercises"]] == [5, 0]
    assert screen.count("helpers.py, line 6:") == 1


def test_a_renamed_method_or_constant_is_missing(grade_edited):
    report, _ = grade_edited(("lending.py", "def take_back", "def accept"), ("fines.py", "MAX_FINE", "CAP"))
    for name, missing in {"test_take_back": "take_back", "test_highest_fine": "MAX_FINE"}.items():
        assert checks(report)[name]["outcome"] == "missing"
        assert missing in checks(report)[name]["message"]
    assert report["score"] == 7


def test_the_audit_passes(gradelab):
    screen = gradelab("audit", "--course", COURSE, "--seeds", 1, "--jobs", 1).stdout
    total = next(line for line in screen.splitlines() if line.startswith("total"))
    # Right accepted and rejected, wrong accepted and rejected, named; mutants killed, excused and surviving.
    assert total.split()[1:] == ["4", "0", "0", "6", "4", "5", "0", "0"]


def test_the_audit_finds_what_a_lost_grader_lets_through(gradelab, tmp_path):
    course = shutil.copytree(COURSE, tmp_path / "library")
    (course / "graders/hidden/test_lending.py").unlink()
    screen = gradelab("audit", "lending", "--course", course, "--seeds", 1, "--jobs", 1, status=1).stdout
    assert "'takes back any book' gets full marks" in screen
