"""What marks by hand, changes of points and accepted findings do to totals and holds."""

from datetime import date
from decimal import Decimal

import pytest

from gradelab.classroom.batch.decisions.kinds import (
    FindingAccepted,
    GroupAnswered,
    MarkGiven,
    PointsGiven,
    RubricChanged,
    ScoreGiven,
    TimeGiven,
)
from gradelab.findings import Finding, Kind
from tests.classroom.publishing import Published, check, report, student

KEY = student("s1").source
RUBRIC = [
    RubricChanged("why", "Names the cause", Decimal(3)),
    RubricChanged("why", "Long", Decimal("-0.5"), wording="Too long"),
]


def mark(*items, answer=KEY, points=0):
    return MarkGiven("s1", "a", answer, "why", items, points=Decimal(points))


def publish(folder, one, decisions, **options):
    return Published(folder, [one], roster="id\ns1", decisions=decisions, **options)


@pytest.mark.parametrize(
    ("marks", "status", "total", "kinds"),
    [
        ([], "held", "6", {"unmarked"}),
        ([mark("Names the cause", "Long")], "graded", "8.5", set()),
        ([mark("Clear")], "graded", "7.5", set()),
        ([mark("Since removed")], "held", "6", {"unmarked"}),
        ([mark()], "graded", "6", set()),
        ([mark("Clear", points=4)], "graded", "10", set()),
        ([mark("Clear", answer="an earlier one")], "held", "6", {"unmarked", "answer-changed"}),
    ],
)
def test_a_total_is_held_until_the_present_answer_is_marked(tmp_path, validate, marks, status, total, kinds):
    writer = student(
        "s1", report(a=[check(6, 6), check(0, 4, id="why", outcome="unmarked", rubric={"Clear": 1.5})])
    )
    run = publish(tmp_path, writer, RUBRIC + marks)
    assert run.book["s1"].items() >= {"status": status, "a": total, "total": total, "max": "10"}.items()
    assert run.upload[1:] == ([f"s1,{total}"] if status == "graded" else [])
    assert {kind for _, kind in run.attention} == kinds
    assert validate(run.report("s1"))["score"] == float(total)
    assert ("Too long (-0.5)" in run.page("s1")) == (total == "8.5")


@pytest.mark.parametrize(("points", "total"), [("2", "5.4"), ("99", "9"), ("-99", "0")])
def test_changed_points_settle_a_hold_and_come_before_the_late_penalty(tmp_path, points, total):
    needy = student("s1", 4)
    needy.exercises[0].missing_packages = ["torch"]
    late = {"deadline": "2026-02-04", "percent_per_day": 10}
    a_day_late = [TimeGiven.at("s1", "By mail", date(2026, 2, 5))]
    assert publish(tmp_path, needy, a_day_late, late=late).upload[1:] == []
    to_group = GroupAnswered("a", "g", "For all", Decimal(1), None, {"s1": KEY})
    assert publish(tmp_path, needy, [to_group]).upload[1:] == []
    unrelated = PointsGiven("s1", "a", KEY, Decimal("-0.5"), "Style", settles=())
    assert publish(tmp_path, needy, [unrelated]).upload[1:] == []
    change = PointsGiven("s1", "a", KEY, Decimal(points), "Read it through")  # As release 0.2.0 wrote it.
    run = publish(tmp_path, needy, [change, *a_day_late], late=late)
    assert (run.upload[1:], run.attention) == ([f"s1,{total}"], set())
    assert "Read it through" in run.page("s1")


def test_full_marks_are_not_held_for_what_the_sandbox_refused(tmp_path):
    careful = student("s1", 10)
    careful.exercises[0].refused = ["start a process"]
    assert publish(tmp_path, careful, []).upload[1:] == ["s1,10"]


def test_a_file_that_may_be_the_only_answer_holds_a_provisional_zero(tmp_path):
    unsure = student("s1", report(a=[check(0, 10, outcome="missing")]))
    unsure.work.attention = [Finding(Kind.UNMATCHED, "final.py", exercises=("a",))]
    run = publish(tmp_path, unsure, [FindingAccepted("", "unanswered a", "Nobody handed in work on a.")])
    assert (run.book["s1"]["status"], run.totals["s1"], run.upload[1:]) == ("held", "0", [])
    assert "provisional" in run.page("s1")


@pytest.mark.parametrize(("score", "upload"), [(4, ["s1,6"]), (3, ["s1,5"]), (6, [])])
def test_points_given_in_a_dispute_are_held_once_the_grader_gives_them_too(tmp_path, score, upload):
    change = PointsGiven("s1", "a", KEY, Decimal(2), "The check was wrong", graded=Decimal(4))
    assert publish(tmp_path, student("s1", score), [change]).upload[1:] == upload


def test_feedback_does_not_promise_points_that_a_set_total_leaves_out(tmp_path):
    decisions = [PointsGiven("s1", "a", KEY, Decimal(1), "Close"), ScoreGiven("s1", "Oral", Decimal(3))]
    run = publish(tmp_path, student("s1"), decisions)
    assert run.upload[1:] == ["s1,3"] and "does not add this" in run.page("s1")


def test_decisions_about_a_stranger_are_listed(tmp_path):
    run = Published(
        tmp_path,
        [student("s1")],
        decisions=[ScoreGiven("s9", "Oral", Decimal(1)), FindingAccepted("s8", "token", "")],
    )
    assert run.details == ["Decisions name students who are not in the class: s9."]


def test_a_rubric_can_start_empty(tmp_path):
    writer = student("s1", report(a=[check(0, 4, id="why", outcome="unmarked")]))
    run = publish(tmp_path, writer, [*RUBRIC, mark("Names the cause", points="0.5")])
    assert run.upload[1:] == ["s1,3.5"] and "marked by hand, 3.5 / 4" in run.page("s1")


def test_a_stub_makes_no_mistake_and_a_pass_inside_is_counted_apart(tmp_path):
    inside = check(1, 1, id="d", verdict_from="inside")
    run = publish(tmp_path, student("s1", report(a=[check(0, 9, mistake="overfits"), inside])), [])
    page = (run.out / "class.html").read_text("utf-8")
    assert "overfits" in page and "1 passed only inside" in page
    idle = student("s1", report(a=[check(0, 9, mistake="overfits")]))
    idle.is_stub = True
    assert "overfits" not in (publish(tmp_path, idle, []).out / "class.html").read_text("utf-8")
