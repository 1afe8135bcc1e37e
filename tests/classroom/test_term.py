"""Three weeks of a course through the real command, and the slips that must not reach an upload."""

import json
import shutil
from functools import partial
from zipfile import ZipFile

import pytest

from tests.answers import BAD, HIDDEN, RIGHT, course_files
from tests.classroom.term import HALF_RIGHT, ROSTER, STUB, Run, late_policy, write_download

ASSIGNMENTS = """
[tool.gradelab.assignments.week1]
exercises = ["a", "b"]
column = "HW 1"

[tool.gradelab.assignments.week2]
exercises = ["c"]
deadline = 2026-02-11
title = "HW 2"

[tool.gradelab.assignments.week3]
exercises = ["d"]
deadline = "2026-02-18 23:59"
percent_per_day = 25
column = "HW 3"
"""
WEEK1 = {
    "ann": (3, {"a.py": RIGHT, "b.py": RIGHT, "c.py": STUB}),
    "bo": (7, {"a.py": RIGHT, "b.py": RIGHT}),
    "cy": (4, {"a.py": RIGHT, "b.py": HALF_RIGHT}),
}
WEEK2 = {user: (11, {"a.py": STUB, "b.py": STUB, "c.py": RIGHT}) for user in ("ann", "bo", "cy")}
MEMBERS = [(11, "Ann", "Red"), (12, "Bo", "Red"), (13, "Cy", "Blue"), (14, "Di", "Blue")]


@pytest.fixture
def room(tmp_path, write):
    write(tmp_path, course_files("abcd") | {"roster.csv": ROSTER})
    write(tmp_path, {"pyproject.toml": late_policy("2026-02-04 23:59") + ASSIGNMENTS})
    write_download(tmp_path / "1.zip", WEEK1)
    write_download(tmp_path / "2.zip", WEEK2)
    return tmp_path


@pytest.fixture
def batch(gradelab, room):
    return partial(Run, gradelab, room)


def snapshot(out):
    return {
        path: path.read_bytes() for path in out.rglob("*") if path.is_file() and ".gradelab" not in path.parts
    }


def test_a_three_week_term(room, batch, write, validate):
    # Week 1: one student is late, and three files of adjustments all count.
    adjustments = {
        "copied.csv": "student,score,reason\nann,0,Copied",
        "bonus.csv": "student,points,reason\ncy,0.5,Found a typo",
        "oral.csv": "student,score,reason\ndi,6,Oral exam",
    }
    write(room, adjustments)
    options = [
        "--assignment=week1",
        "--roster=roster.csv",
        *(f"--adjustments={name}" for name in adjustments),
    ]
    run = batch("1.zip", "w1", *options)
    week1 = {"ann": "0", "bo": "5.6", "cy": "5.5", "di": "6"}
    assert (run.upload, run.changes) == ({"HW 1": week1}, {})
    assert "c.py" not in run.screen
    for term in ("week1", "Column: HW 1", "Deadline: 2026-02-04 23:59", "copied.csv, bonus.csv, oral.csv"):
        assert term in run.screen

    # Week 2: the course's deadline moves on. However it is asked for, week 1's folder takes no other work.
    write(room, {"pyproject.toml": late_policy("2026-02-11 23:59") + ASSIGNMENTS})
    before = snapshot(run.out)
    for slip in (["--assignment=week2"], ["--exercise=c"], []):
        assert "its own --out folder" in batch("2.zip", "w1", *slip, status=2).screen
    write_download(room / "whole.zip", {user: (11, WEEK1[user][1] | {"c.py": RIGHT}) for user in WEEK1})
    assert "its own --out folder" in batch("whole.zip", "w1", status=2).screen
    assert snapshot(run.out) == before
    run = batch("2.zip", "w2", "--assignment=WEEK2", "--roster=roster.csv")
    assert run.upload == {"HW 2": {"ann": "4", "bo": "4", "cy": "4"}}

    # A regrade in week 1 leaves the late penalty of another student as it was.
    write_download(room / "cy.zip", {"cy": (4, {"a.py": RIGHT, "b.py": RIGHT})})
    run = batch("cy.zip", "w1", "--student=cy")
    assert run.upload == {"HW 1": week1 | {"cy": "8.5"}}
    assert run.changes == {"cy": ("5.5", "8.5", "b 1 to 4: another answer was handed in or chosen")}
    assert "This folder keeps deadline = 2026-02-04 23:59 (the course now says 2026-02-11" in run.screen

    # Week 3: totals in doubt are held, and each is then mended or accepted.
    needy = RIGHT.replace("return 2 * a", "import not_installed; return 2 * a")
    forks = RIGHT.replace("return 2 * a", "os.fork(); return 2 * a")
    week3 = {"ann": RIGHT, "bo": needy, "cy": forks, "di": BAD["loop"].source}
    write_download(room / "3.zip", {user: (19, {"d.py": source}) for user, source in week3.items()})
    run = batch("3.zip", "w3", "--assignment=week3", "--roster=roster.csv")
    assert run.upload == {"HW 3": {"ann": "3", "di": "0.75"}}
    assert run.book["bo"] == run.book["cy"] == ("held", "0.75")
    assert ZipFile(run.out / "feedback.zip").namelist() == ["ann/feedback.html", "di/feedback.html"]
    report = validate(json.loads((run.out / "reports/bo.json").read_bytes()))
    assert report["student"].items() >= {"status": "held", "final_score": 0.75}.items()
    for said in (
        "(bo, held at 0.75 of 4): d.py needs not_installed",
        "--accept",
        "d.py used up its CPU time",
    ):
        assert said in run.screen

    write(room, {"read.csv": "student,score,reason\ncy,3,Right as read"})
    run = batch("3.zip", "w3", "--accept=bo", "--adjustments=read.csv")
    assert run.upload == {"HW 3": {"ann": "3", "bo": "0.75", "cy": "3", "di": "0.75"}}
    assert run.changes["cy"] == ("0.75", "3", "score given by hand: none to 3; no longer held")
    assert b"Right as read" in ZipFile(run.out / "feedback.zip").read("cy/feedback.html")
    run = batch("3.zip", "w3")
    assert ("Held" in run.screen, run.book["bo"], run.changes) == (False, ("graded", "0.75"), {})

    # What was accepted is those files, and not whatever the student hands in next.
    write_download(room / "bo.zip", {"bo": (19, {"d.py": f"{needy}# Again.\n"})})
    assert batch("bo.zip", "w3", "--student=bo").book["bo"] == ("held", "0.75")
    assert batch("bo.zip", "w3", "--student=bo", "--accept=all").book["bo"] == ("graded", "0.75")

    # The end of term: a mended grader changes week 1, and then the instructor does grant everyone more time.
    write(room, {"graders/hidden/test_b.py": HIDDEN.replace("call(np.array([8675309.0]))", "call(0.0)")})
    run = batch("1.zip", "w1")
    assert "Only b needed grading" in run.screen
    assert run.changes == {"cy": ("8.5", "6.5", "b 4 to 2: another answer was handed in or chosen")}
    run = batch("1.zip", "w1", "--update-terms")
    assert run.changes == {"bo": ("5.6", "8", "late penalty 2.4 to 0")}


def test_no_upload_is_written_until_the_exercises_that_were_set_are_known(room, batch):
    run = batch("1.zip", "out", "--roster=roster.csv", "--column=HW 1")
    assert not (run.out / "upload.csv").exists()
    assert "--assignment NAME, or --exercise a,b" in run.screen
    run = batch("1.zip", "out", "--exercise=a,b,")
    assert run.upload == {"HW 1": {"ann": "8", "bo": "5.6", "cy": "5"}}
    assert "Graded in this run: 0" in run.screen

    # Other exercises could be another week's, so the column is not carried over unasked.
    assert "giving --roster again" in batch("1.zip", "out", "--exercise=all", status=2).screen
    run = batch("1.zip", "out", "--exercise=all", "--column=HW 1")
    assert "Nobody handed in work on c, d" in run.screen and not (run.out / "upload.csv").exists()
    assert batch("1.zip", "out", "--accept=unanswered").upload["HW 1"]["ann"] == "4"


def test_lost_records_cost_no_page_seed_or_adjustment(room, batch, write):
    write(room, {"extra.csv": "student,points\ncy,2"})
    first = batch("1.zip", "out", "--assignment=week1", "--adjustments=extra.csv")
    private, pages, book = first.out / ".gradelab", snapshot(first.out), first.book
    seed = json.loads((private / "state.json").read_bytes())["seed"]

    (private / "state.json").unlink()
    assert batch("1.zip", "out").book == book
    assert json.loads((private / "state.json").read_bytes())["seed"] == seed

    (private / "store.sqlite").write_bytes(b"Damaged" * 1000)
    assert "Delete it, and run batch" in batch("1.zip", "out", "--student=bo", status=2).screen
    (private / "store.sqlite").unlink()
    assert "without --student" in batch("1.zip", "out", "--student=bo", status=2).screen
    assert snapshot(first.out) == pages
    assert batch("1.zip", "out").book == book

    for path in private.glob("state*.json"):
        path.write_text("{")
    assert "lost or damaged" in batch("1.zip", "out", status=2).screen
    shutil.rmtree(private)
    assert "holds other files" in batch("1.zip", "out", status=2).screen


def test_findings_name_the_true_cause(room, batch, write):
    write(room, {"plots/a.py": "import not_installed", "plots/b.py": "raise SystemExit"})
    lacking = RIGHT.replace("def double", "def twice").replace("def triple", "def thrice")
    write_download(room / "1.zip", {"ann": WEEK1["ann"], "bo": (4, {"a.py": lacking})})
    run = batch("1.zip", "out", "--assignment=week1", "--plots")
    assert run.book == {"ann": ("graded", "8"), "bo": ("graded", "0")}
    assert "a.py: Your code does not define double" in run.screen
    assert run.screen.count("plots/a.py does not load") == 1

    write(room, {"graders/test_b.py": "def test_a(:"})
    run = batch("1.zip", "broken", "--assignment=week1", status=3)
    assert run.book["ann"] == ("grader_error", "")
    assert "The grader failed" in run.screen and "Nobody" not in run.screen


def test_a_stub_beside_a_file_that_may_be_the_answer_is_not_uploaded_as_zero(room, batch):
    week = {
        "ann": {"c.py": RIGHT},
        "bo": {"c.py": STUB, "c_final.py": RIGHT},
        "cy": {"c.py": STUB, "my answers.pdf": "%PDF"},
        "di": {"c.py": STUB, "c.py.bak": RIGHT},
    }
    write_download(room / "2.zip", {user: (11, files) for user, files in week.items()})
    run = batch("2.zip", "out", "--assignment=week2", "--roster=roster.csv")
    assert run.upload == {"HW 2": {"ann": "4", "bo": "4", "di": "4"}}
    assert run.book["cy"] == ("held", "0")


def test_a_canvas_group_is_regraded_together_and_reads_nothing_personal(room, batch, write):
    roster = "Student,ID,SIS Login ID,Section,Group,HW 2 (7)\n"
    roster += "".join(f'"Sample, {name}",{id},{name},A,Team {team},\n' for id, name, team in MEMBERS)
    write(room, {"canvas.csv": roster, "ill.csv": "student,points,reason\n11,1,Was ill\n12,1,Was ill"})
    write(room, {"teams/teamred_11_901_c.py": HALF_RIGHT, "teams/teamblue_13_902_c.py": RIGHT})
    run = batch("teams", "out", "--assignment=week2", "--roster=canvas.csv", "--adjustments=ill.csv")
    assert {id: total for id, (_, total) in run.book.items()} == {"11": "2", "12": "2", "13": "4", "14": "4"}
    shared = ZipFile(run.out / "feedback.zip").read("teamred_11_901_c.py").decode()
    assert "Total: 2 of 4" in shared and "Was ill" not in shared

    write(room, {"teams/teamred_11_901_c.py": RIGHT, "teams/teamblue_13_902_c.py": HALF_RIGHT})
    assert batch("teams", "out", "--student=Bo").changes.keys() == {"11", "12"}


def test_the_wrong_weeks_download_reaches_no_upload(room, batch, write):
    for week, number, files in (("m1", 10, WEEK1["bo"][1]), ("m2", 20, WEEK2["bo"][1])):
        for place, name in enumerate(("Ann Sample", "Bo Sample")):
            write(room / week / f"{name}_{number + place}_assignsubmission_file", files)
    before = snapshot(batch("m1", "moodle", "--assignment=week1").out)
    run = batch("m2", "moodle", status=2)
    assert "its own --out folder" in run.screen and snapshot(run.out) == before

    run = batch("2.zip", "out", "--assignment=week1", "--roster=roster.csv")
    assert "the right download" in run.screen and not (run.out / "upload.csv").exists()
    assert batch("2.zip", "out", "--accept=all").upload == {"HW 1": {"ann": "0", "bo": "0", "cy": "0"}}


def test_next_weeks_files_under_this_weeks_names_are_refused(room, batch, write):
    for week, number in (("c1", 900), ("c2", 950)):
        write(room / week, {f"sample_{id}_{number + id}_c.py": RIGHT for id in (11, 12)})
    write(room, {"extra.csv": "student,score\n11,0", "list.csv": "Student,ID,Section,HW 11 (7)\nAnn,11,A,"})
    assert "has no column" in batch("c1", "out", "--roster=list.csv", "--column=HW 1.1", status=2).screen
    first = batch("c1", "out", "--assignment=week2", "--adjustments=extra.csv").book
    assert "its own --out folder" in batch("c2", "out", status=2).screen

    write(room, {"extra.csv": "student,score\n12,0"})
    run = batch("c1", "out", "--student=12", status=2)
    assert "no longer has rows for 11" in run.screen and run.book == first
    assert batch("c1", "out", "--adjustments=extra.csv").changes.keys() == {"11", "12"}


def test_a_misplaced_answer_a_stray_adjustment_and_unreadable_points_upload_no_guess(room, batch, write):
    write(room, {"class/ann/c.py": RIGHT, "class/bo/exercises/c.py": STUB, "class/bo/solutions/c.py": RIGHT})
    write(room, {"extra.csv": "student,points\nDropped Out,1"})
    run = batch("class", "out", "--assignment=week2", "--roster=roster.csv", "--adjustments=extra.csv")
    assert run.book["bo"] == ("held", "0")
    assert "No upload was written" in run.screen and not (run.out / "upload.csv").exists()
    for options in (["--accept=dropped out"], ["--accept=dropped out"], []):
        assert batch("class", "out", *options).upload == {"HW 2": {"ann": "4"}}

    write(room, {"canvas.csv": "Student,ID,Section,HW 2 (7)\nPoints Possible,,,about 20\nAnn,1,A,"})
    run = batch("class", "canvas", "--assignment=week2", "--roster=canvas.csv")
    assert "'about 20' points, which is not a number" in run.screen and not (run.out / "upload.csv").exists()
