"""What marks by hand, changes of points and accepted findings do to totals and holds."""

from datetime import date
from decimal import Decimal

import pytest

from gradelab.classroom.batch.policy.adjustments import Adjustment
from gradelab.classroom.batch.policy.decisions import Decisions, HandMark, PointsChange
from gradelab.findings import Finding, Kind
from tests.classroom.publishing import Published, check, report, student

KEY = student("s1").source
RUBRIC = {"Names the cause": Decimal(3), "Too long": Decimal("-0.5")}


def publish(folder, one, decisions, **options):
    return Published(folder, [one], roster="id\ns1", decisions={"s1": decisions}, **options)


@pytest.mark.parametrize(
    ("marks", "status", "total", "kinds"),
    [
        ([], "held", "6", {"unmarked"}),
        ([HandMark("a", KEY, "why", RUBRIC)], "graded", "8.5", set()),
        ([HandMark("a", KEY, "why", {"Clear": None})], "graded", "7.5", set()),
        ([HandMark("a", KEY, "why", {"Since removed": None})], "held", "6", {"unmarked"}),
        ([HandMark("a", KEY, "why", {})], "graded", "6", set()),
        ([HandMark("a", KEY, "why", {"Generous": Decimal(9)})], "graded", "10", set()),
        ([HandMark("a", "an earlier answer", "why", RUBRIC)], "held", "6", {"unmarked", "answer-changed"}),
    ],
)
def test_a_total_is_held_until_the_present_answer_is_marked(tmp_path, validate, marks, status, total, kinds):
    writer = student(
        "s1", report(a=[check(6, 6), check(0, 4, id="why", outcome="unmarked", rubric={"Clear": 1.5})])
    )
    run = publish(tmp_path, writer, Decisions(marks=marks))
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
    a_day_late = [Adjustment(submitted=date(2026, 2, 5))]
    assert publish(tmp_path, needy, Decisions(adjustments=a_day_late), late=late).upload[1:] == []
    to_group = PointsChange("a", KEY, Decimal(1), "For all", is_for_group=True)
    assert publish(tmp_path, needy, Decisions(points=[to_group])).upload[1:] == []
    change = PointsChange("a", KEY, Decimal(points), "Read it through")
    run = publish(tmp_path, needy, Decisions(points=[change], adjustments=a_day_late), late=late)
    assert (run.upload[1:], run.attention) == ([f"s1,{total}"], set())
    assert "Read it through" in run.page("s1")


def test_full_marks_are_not_held_for_what_the_sandbox_refused(tmp_path):
    careful = student("s1", 10)
    careful.exercises[0].refused = ["start a process"]
    assert publish(tmp_path, careful, Decisions()).upload[1:] == ["s1,10"]


def test_a_file_that_may_be_the_only_answer_holds_a_provisional_zero(tmp_path):
    unsure = student("s1", report(a=[check(0, 10, outcome="missing")]))
    unsure.work.attention = [Finding(Kind.UNMATCHED, "final.py", exercises=("a",))]
    run = publish(tmp_path, unsure, Decisions())
    assert (run.book["s1"]["status"], run.totals["s1"], run.upload[1:]) == ("held", "0", [])
    assert "provisional" in run.page("s1")


@pytest.mark.parametrize(("score", "upload"), [(4, ["s1,6"]), (3, ["s1,5"]), (6, [])])
def test_points_given_in_a_dispute_are_held_once_the_grader_gives_them_too(tmp_path, score, upload):
    change = PointsChange("a", KEY, Decimal(2), "The check was wrong", graded=Decimal(4))
    assert publish(tmp_path, student("s1", score), Decisions(points=[change])).upload[1:] == upload


def test_decisions_about_a_stranger_are_listed(tmp_path):
    run = Published(tmp_path, [student("s1")], decisions={"s9": Decisions(accepted=["token"])})
    assert run.details == ["Decisions name students who are not in the class: s9."]
