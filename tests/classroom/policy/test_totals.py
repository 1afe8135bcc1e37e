"""The late policy, extensions and adjustments."""

import re
from datetime import datetime

import pytest

from gradelab.classroom.batch.decisions.kinds import LatePolicyAssigned
from gradelab.support.errors import InputError
from tests.classroom.publishing import Published, student

# Clocks in New York go forward on 8 March 2026.
LATE = {"deadline": "2026-03-06", "timezone": "America/New_York", "percent_per_day": 10}


def at(time, id="s1", **fields):
    return student(id, 8, submitted_at=datetime.fromisoformat(time), **fields)


@pytest.mark.parametrize(
    ("time", "settings", "total"),
    [
        ("2026-03-06 23:59:59", {}, "8"),
        ("2026-03-07 00:00:00", {}, "7.2"),
        ("2026-03-07 04:59:59Z", {}, "8"),
        ("2026-03-07 05:00:00Z", {}, "7.2"),
        ("2026-03-07 00:10:00", {"grace_minutes": 15}, "8"),
        ("2026-03-07 00:20:00", {"grace_minutes": 15}, "7.2"),
        ("2026-03-09 03:59:59Z", {}, "6.4"),
        ("2026-03-09 04:00:00Z", {}, "5.6"),
        ("2026-04-01 00:00:00", {}, "0"),
        ("2026-04-01 00:00:00", {"max_percent": 25}, "6"),
        ("2026-03-07 00:00:00", {"percent_per_day": 3.33}, "7.74"),
        ("2026-03-06 12:00:01", {"deadline": "2026-03-06T12:00:00"}, "7.2"),
        ("2026-03-06 23:59:30", {"deadline": "2026-03-06 23:59"}, "8"),
        ("2026-03-06 10:00:01Z", {"deadline": "6 March 2026 12:00 UTC+2", "timezone": ""}, "7.2"),
    ],
)
def test_each_started_day_costs_its_share(tmp_path, time, settings, total):
    assert Published(tmp_path, [at(time)], late=LATE | settings).totals == {"s1": total}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"deadline": "03/04/2026"}, "more than one day"),
        ({"deadline": "2026-03-06 23:59 EST"}, "with an offset"),
        ({"timezone": "Mars"}, "no timezone 'Mars'"),
        ({"timezone": ""}, "needs a timezone"),
        ({"percent_per_day": 101}, "percent_per_day"),
        ({"per_day": 1}, "Its settings are"),
    ],
)
def test_a_doubtful_policy_is_refused(tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        Published(tmp_path, [at("2026-03-07 00:00Z")], late=LATE | settings)


@pytest.mark.parametrize(
    ("adjustments", "total"),
    [
        ("student,extension\ns1,2", "8"),
        ("student,extension\ns1,1 day", "7.2"),
        ("student,extension\ns1,37 hours", "8"),
        ("student,extension\ns1,1\ns1,2", "8"),
        ("student,deadline\ns1,8 March 2026", "8"),
        ("student,deadline\ns1,2025-03-08", "6.4"),
        ("student,submitted\ns1,2026-03-06 20:00", "8"),
        ("student,points\ns1,+0.1\ns1,0.2", "6.7"),
        ("Student;Points\nS1;\u22121,5", "4.9"),
        ("student,points\ns1,-1.5E+00", "4.9"),
        ("student,points\ns1,-99", "0"),
        ("student,points\ns1,5", "11.4"),
        ("student,score\ns1,9", "9"),
        ("student,score\ns1,0", "0"),
        ("student,score,points\ns1,9,-1", "8"),
        ('name,points\n"PARK, Zoe",1', "7.4"),
        ("first name,last name,points\nZoë,Park,1", "7.4"),
        ("email,points\nzpark@example.edu,1", "7.4"),
        ("student,points,reason\ns1,,\ns2,,", "6.4"),
        ("student,points,reason", "6.4"),
    ],
)
def test_an_adjustment_changes_one_total(tmp_path, adjustments, total):
    students = [at("2026-03-08 12:00", name="Zoë Park", aliases=("zpark@example.edu",))]
    run = Published(tmp_path, [*students, at("2026-03-01", "s2")], late=LATE, adjustments=adjustments)
    assert run.totals == {"s1": total, "s2": "8"}
    assert not run.details


def test_every_file_explains_the_total(tmp_path, validate):
    adjustments = "student,points,extension,reason\ns1,,1,Was ill\ns1,0.5,,Regrade of a\n"
    run = Published(tmp_path, [at("2026-03-08 12:00")], late=LATE, adjustments=adjustments, roster="s1")
    numbers = {"a": "8", "total": "7.7", "max": "10", "late_penalty": "0.8", "adjustment": "0.5"}
    assert run.book["s1"] == {"student": "s1", "name": "", "status": "graded"} | numbers
    assert run.upload[1] == "s1,7.7"
    report = validate(run.report("s1"))
    assert (report["score"], report["student"]["final_score"]) == (8, 7.7)
    for text in (
        "Was ill",
        "Regrade of a",
        "1 day late: 10% off",
        "-0.8",
        "+0.5",
        "due Sat 7 Mar 2026, 23:59",
    ):
        assert text in run.page("s1")


def test_only_a_score_gives_an_absent_student_a_total(tmp_path):
    adjustments = "student,score,points\ns2,0,\ns3,,1"
    run = Published(tmp_path, [student("s1")], roster="s1\ns2\ns3", adjustments=adjustments)
    assert run.upload[1:] == ["s1,8.5", "s2,0"]
    assert ("s3", "adjustment-unused") in run.attention


@pytest.mark.parametrize(
    ("adjustments", "said"),
    [
        ("student,points\ns9,1", "'s9' is nobody"),
        ("student,points\nBo Sample,1", "could be s2 or s3"),
        ("student,points\nZoe Prak,1", "'Zoe Prak' could be s1"),
        ("id,name,points\ns2,Zoë Park,1", "could be s2 or s1"),
        ("student,points,ponts\ns1,,1", "'ponts' of adjustments.csv is not read"),
        ("student,points,reason\ns1,,Two more points", "changes nothing"),
        ("student,extension\ns1,1", "Extensions have no effect"),
    ],
)
def test_an_adjustment_that_is_not_applied_needs_attention(tmp_path, adjustments, said):
    names = {"s1": "Zoë Park", "s2": "Bo Sample", "s3": "Bo Sample"}
    run = Published(tmp_path, [student(id, name=name) for id, name in names.items()], adjustments=adjustments)
    assert set(run.totals.values()) == {"8.5"}
    assert [said in detail for detail in run.details] == [True]
    held = {id for id, row in run.book.items() if row["status"] == "held"}
    assert held == set(re.findall(r"s\d", said) if "could be" in said else ())


@pytest.mark.parametrize(
    ("adjustments", "message"),
    [
        ("s1,1", "needs a header row"),
        ("student,points\ns1,ten", "row 2, points: 'ten' is not a number"),
        ("student,points\ns1,NaN", "not a number"),
        ("student,points\ns1,10%", "not a number"),
        ('student,points\ns1,"1,250"', "decimals or thousands"),
        ("student,points\ns1,1,5", "'5' is under no heading"),
        ("student,points\n,1", "names no student"),
        ("student,points\ns1,1\ns1,1", "row 3 repeats .*row 2"),
        ("student,score\ns1,1\ns1,2", "disagree on score"),
        ("student,score\ns1,-1", "cannot be negative"),
        ("student,exercise,score\ns1,a,1", "not one exercise"),
        ("student,deadline\ns1,03/04/2026", "more than one day"),
        ("student,deadline\ns1,March 8", "more than one day"),
        ("student,extension\ns1,46089", "such as 2 days"),
        ('student,points,reason\ns1,1,"Ill\ns2,2,"Away"', "unclosed quote"),
    ],
)
def test_a_doubtful_adjustment_is_refused(tmp_path, adjustments, message):
    with pytest.raises(InputError, match=message):
        Published(tmp_path, [student("s1")], adjustments=adjustments)


@pytest.mark.parametrize("deadline", ["2026-02-04 23:59", "2026-02-04 09:00", "2026-02-04"])
@pytest.mark.parametrize("spelling", ["2026-02-0{}", "{} February 2026"])
def test_a_day_without_a_time_is_late_by_whole_days(tmp_path, deadline, spelling):
    days = "34567"
    adjustments = "student,submitted\n" + "".join(f"s{day},{spelling.format(day)}\n" for day in days)
    late = {"deadline": deadline, "percent_per_day": 10, "grace_minutes": 15}
    run = Published(tmp_path, [student(f"s{day}", 10) for day in days], late=late, adjustments=adjustments)
    assert run.totals == {"s3": "10", "s4": "10", "s5": "9", "s6": "8", "s7": "7"}


def test_an_extension_from_the_platform_counts(tmp_path):
    extended = at("2026-03-08 12:00", extended_to=datetime(2026, 3, 8, 11))
    assert Published(tmp_path, [extended], late=LATE).totals == {"s1": "7.2"}


def test_a_due_date_that_is_moved_on_the_platform_between_two_runs_holds_the_total(tmp_path):
    for day, findings in [(6, set()), (8, {("s1", "due-date")}), (6, set())]:
        work = at("2026-03-07 12:00", due=datetime(2026, 3, day, 23, 59))
        assert Published(tmp_path, [work], late=LATE).attention == findings


def test_late_work_waits_for_slip_days_once_its_excuse_is_removed(tmp_path):
    for grade, findings in [("EX", set()), ("", {("s1", "slip-days")})]:
        roster = f"Student,ID,Section,HW 1 (7)\nZoe Park,s1,A,{grade}"
        options = {"late": LATE | {"slip_days": 3}, "decisions": [LatePolicyAssigned("gradelab")]}
        assert Published(tmp_path, [at("2026-03-07 12:00")], roster=roster, **options).attention == findings


def test_late_work_without_a_time_is_held_only_under_a_policy(tmp_path):
    students = [student("1", 8, marked_late=True), student("2", 8, marked_late=True), student("3", 8)]
    options = {"platform": "canvas", "roster": "id\n1\n2\n3"}
    terms = {"late": LATE, "adjustments": "id,submitted\n2,2026-03-07", **options}
    assert Published(tmp_path, students, **terms).upload == ["id,grade", "3,8"]
    run = Published(tmp_path, students, decisions=[LatePolicyAssigned("platform")], **terms)
    assert (run.upload[1:], run.attention) == (["1,8", "2,8", "3,8"], set())
    assert "taken by the platform" in run.page("2")
    run = Published(tmp_path, students, decisions=[LatePolicyAssigned("gradelab")], **terms)
    assert run.totals == {"1": "8", "2": "7.2", "3": "8"}
    assert (run.book["1"]["status"], run.attention) == ("held", {("1", "late-unknown")})
    assert run.upload == ["id,grade", "2,7.2", "3,8"]
    assert Published(tmp_path, students, **options).upload == ["id,grade", "1,8", "2,8", "3,8"]


def test_a_download_without_times_is_listed_once(tmp_path):
    run = Published(tmp_path, [student("1"), student("2")], late=LATE)
    assert run.details == [
        "The download gives no time for 2 of the submissions, so they have no late penalty."
    ]
