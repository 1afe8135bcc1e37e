"""The files of a batch's output folder."""

import os
from decimal import Decimal
from zipfile import ZipFile

import pytest

from gradelab.classroom.batch.decisions.kinds import CommentMade, FindingAccepted, MarkGiven, PointsGiven
from gradelab.classroom.batch.publish.changes import Baseline, changes_between
from tests.classroom.publishing import Published, check, read_csv, report, student

FORMULAS = ["=1+2", "+1", "-1", "@SUM(A1)", "\uff1d1", "\t=1", "\r=1", " =1", "\0=1", "x;=1", '"=1', "a\n=1"]

B_WAS_SET = [FindingAccepted("", "unanswered b", "Nobody handed in work on b.")]


def test_a_student_is_told_of_files_that_are_absent_or_untouched(tmp_path):
    work = report(a=[check(0, 5, outcome="not_started")], b=[check(0, 5, outcome="missing")])
    page = Published(tmp_path, [student("s1", work)], exercises=("a", "b")).page("s1")
    assert "Not started" in page and 'b <span class="tag">no file' in page


def test_sums_are_exact(tmp_path):
    work = report(a=[check(0.1, 0.1)], b=[check(0.2, 0.7)])
    row = Published(tmp_path, [student("s1", work)], exercises=("a", "b")).book["s1"]
    assert row.items() >= {"a": "0.1", "b": "0.2", "total": "0.3", "max": "0.8"}.items()


def test_no_score_is_blank_and_never_zero(tmp_path, validate):
    absent = [check(0, 10, outcome="missing")]
    broken = report(a=[check(0, 10, outcome="grader_error", message="In graders/hidden: 8675309")])
    students = [
        student("zero", report(a=[check(0, 10)], b=absent)),
        student("missing", report(a=absent, b=absent)),
        student("refused", []),
        student("grader_error", broken),
    ]
    students[2].work.refused = True
    run = Published(
        tmp_path,
        students,
        exercises=("a", "b"),
        decisions=B_WAS_SET,
        roster="zero\nmissing\nrefused\ngrader_error",
    )
    assert run.book["zero"].items() >= {"status": "graded", "a": "0", "b": "", "total": "0"}.items()
    assert run.upload[1:] == ["zero,0"]
    for status in ("missing", "refused", "grader_error"):
        assert run.book[status].items() >= {"status": status, "a": "", "b": "", "total": ""}.items()
        assert validate(run.report(status))["score"] is None
        assert "No score" in run.page(status) and "8675309" not in run.page(status)
        assert status in dict(run.attention)


@pytest.mark.parametrize("formula", FORMULAS)
def test_formulas_are_defused(tmp_path, formula):
    [row] = Published(tmp_path, [student(formula, name=formula)]).book.values()
    for cell in (row["student"], row["name"]):
        pieces = cell.replace("\n", ";").split(";")
        assert not any(piece.lstrip(' \t\r\0"').startswith(tuple("=+-@\uff1d")) for piece in pieces)


def test_a_name_in_the_upload_is_defused_and_its_id_is_untouched(tmp_path):
    run = Published(tmp_path, [student("007")], roster="id,name\n007,=1+2")
    assert run.upload[1] == "007,'=1+2,8.5"


def test_any_id_gets_files_of_its_own_inside_the_folder(tmp_path):
    ids = ["../up", "/root", "a\\b", "..", ".hidden", "CON", "nul.x", "x" * 300, "é" * 200, "a:b", "a?b"]
    ids += ["a\0b", "\udc80", "trailing.", "-rf", "ada", "ADA", "Zoë Park"]
    run = Published(tmp_path, [student(id) for id in ids])
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    for folder in ("reports", "feedback"):
        stems = [path.stem for path in (run.out / folder).iterdir()]
        assert len({stem.casefold() for stem in stems}) == len(ids)
        assert [stem for stem in stems if "~" not in stem] == ["Zoë Park"]
        assert not set("".join(stems)) & set("\\:?\0.")


def test_only_what_changed_is_written_again(tmp_path):
    def written(students, **options):
        pages = list(tmp_path.glob("out/feedback/*"))
        for path in pages:
            os.utime(path, (0, 0))
        Published(tmp_path, students, **options)
        return sorted(path.stem for path in tmp_path.glob("out/feedback/*") if path.stat().st_mtime)

    students = [student(id) for id in ("s1", "s2", "s3", "s10")]
    first = Published(tmp_path, students)
    assert list(first.book) == ["s1", "s2", "s3", "s10"]
    page = (first.out / "class.html").read_bytes()
    assert written(students[::-1]) == []
    assert (first.out / "class.html").read_bytes() == page

    (first.out / "feedback/s3.html").unlink()
    students[0] = student("s1", 9)
    assert written(students, adjustments="student,points\ns2,1") == ["s1", "s2", "s3"]


def test_stale_files_go_and_the_instructors_stay(tmp_path):
    out = Published(tmp_path, [student("s1"), student("s2")], roster="s1\ns2").out
    (out / "feedback/notes.html").write_text("mine")
    (out / "reports/s2 copy.json").write_bytes((out / "reports/s2.json").read_bytes())
    Published(tmp_path, [student("s1")])
    left = {path.name for path in out.glob("[fr]*/*")}
    assert left == {"notes.html", "s2 copy.json", "s1.html", "s1.json"}
    assert not (out / "upload.csv").exists()


def test_feedback_goes_into_the_uploads_text_column(tmp_path):
    slip = {"title": "Scales", "message": "is 1", "mistake": "no-scaling", "hint": "Divide by 1 - p."}
    work = report(a=[check(3, 3), check(0, 2, **slip)], b=[check(0, 5, outcome="missing")])
    roster = "Last Name,First Name,Username,HW 1 [Total Pts: 10 Score] |7\nPark,Zoe,s1,"
    decisions = [CommentMade("s1", "a", "pass", "Good start.", "a.py", 1), *B_WAS_SET]
    options = {"roster": roster, "adjustments": "student,points,reason\ns1,1,Typo", "decisions": decisions}
    run = Published(tmp_path, [student("s1", work)], exercises=("a", "b"), **options)
    text = dict(zip(*read_csv(run.out / "upload.csv"), strict=True))["Feedback to Learner"]
    for said in (
        "Total: 4 of 10",
        "+1. Typo",
        "line 1: Good start.",
        "Divide by 1 - p.",
        "b: no file, 0 of 5",
    ):
        assert said in text


def test_students_whose_work_cannot_be_told_apart_are_held_and_not_missing(tmp_path):
    run = Published(tmp_path, [student("x1"), student("x2")], roster="id\ns1\ns2")
    assert {id: (row["status"], row["total"]) for id, row in run.book.items()} == {
        **dict.fromkeys(("s1", "s2"), ("held", "")),
        **dict.fromkeys(("x1", "x2"), ("held", "8.5")),
    }
    assert (len(run.details), run.upload) == (1, ["id,grade"])
    assert "--accept all" not in (run.out / "class.html").read_text("utf-8")


def test_comments_written_in_blackboard_are_kept(tmp_path):
    def upload(roster):
        run = Published(tmp_path, [student("s1"), student("s2")], roster=roster)
        header, *rows = read_csv(run.out / "upload.csv")
        return [dict(zip(header, row, strict=True)) for row in rows]

    header = "Last Name,Username,HW 1 [Total Pts: 10 Score] |7"
    assert "Feedback to Learner" not in upload(f"{header}\nA,s1,5\nB,s2,")[0]
    header += ",Grading Notes,Notes Format,Feedback to Learner,Feedback Format"
    first, second = upload(
        f"{header}\nA,s1,5,,,See me,SMART_TEXT\nB,s2,5,Ill,HTML,Automatic feedback: old,HTML"
    )
    assert (first["Feedback to Learner"], first["Feedback Format"]) == ("See me", "SMART_TEXT")
    assert second["Grading Notes"] == "Ill" and "Total: 8.5 of 10" in second["Feedback to Learner"]


def test_a_moodle_override_is_an_extension_and_reopened_work_is_held(tmp_path):
    def row(number, status, due):
        dates = [f'"{day} February 2026, 11:00 PM"' for day in (due, 7)]
        return f"Participant {number},Name {number},{status},{dates[0]},,10,{dates[1]},-\n"

    roster = "Identifier,Full name,Status,Due date,Grade,Maximum grade,"
    roster += "Last modified (submission),Last modified (grade)\n"
    roster += row(1, "Submitted", 8) + row(2, "Submitted", 4) + row(3, "Réouvert", 4)
    late = {"deadline": "2026-02-04", "percent_per_day": 10}
    run = Published(tmp_path, [student(id, 10) for id in "123"], platform="moodle", roster=roster, late=late)
    assert run.upload[1:] == [f"Participant {number},{total},-" for number, total in ((1, 10), (2, 7))]


def test_a_team_shares_a_mark_but_not_what_one_member_is_told(tmp_path):
    work = report(a=[check(6, 6), check(0, 4, id="why", outcome="unmarked", rubric={"Clear": 3, "Short": 1})])
    team = [student(id, work, uploads=("owls_1_901_a.py",), group="Owls") for id in "12"]
    clear, short = (
        MarkGiven(id, "a", "pass", "why", (item,)) for id, item in (("1", "Clear"), ("2", "Short"))
    )
    first = [clear, PointsGiven("1", "a", "pass", Decimal(-2), "Did no work")]
    run = Published(tmp_path, team, platform="canvas", decisions=first)
    assert run.totals == {"1": "7", "2": "9"}
    shared = ZipFile(run.out / "feedback.zip").read("owls_1_901_a.py").decode()
    assert "Total: 9 of 10" in shared and "no work" not in shared
    assert ["theirs alone" in detail for detail in run.details] == [True]

    run = Published(tmp_path, team, platform="canvas", decisions=[*first, short])
    assert {row["status"] for row in run.book.values()} == {"held"}


@pytest.mark.parametrize(
    ("graded", "added", "cause"),
    [(6, 1, "graded again, after a change to the graders or settings"), (5, 2, "points given in review")],
)
def test_a_change_is_credited_to_whoever_made_it(tmp_path, graded, added, cause):
    def baselines(graded, added):
        points = PointsGiven("s1", "a", "pass", Decimal(added), "Close")
        return {
            "s1": Baseline.of(Published(tmp_path, [student("s1", graded)], decisions=[points]).rows["s1"])
        }

    [change] = changes_between([baselines(5, 1)], baselines(graded, added))
    assert change.cause == f"a 6 to 7: {cause}"
