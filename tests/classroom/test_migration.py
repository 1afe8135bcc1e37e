"""An output folder of release 0.1.0 opens whole.

That release wrote `folder-0.1.0` from ATTEMPTS, ROSTER and ADJUSTMENTS below, in a course of the exercises
a and b with a deadline of 4 February. Only the two paths in its state.json were replaced afterwards.
"""

import json
import shutil
from datetime import datetime
from functools import partial
from pathlib import Path

import pytest

from gradelab.classroom.batch.folder import OutputFolder
from gradelab.classroom.batch.migration import upgraded_state
from gradelab.classroom.batch.policy.late import read_policy
from gradelab.course.layout import Course
from tests.answers import RIGHT, course_files
from tests.classroom.term import HALF_RIGHT, Run, late_policy, write_download

ATTEMPTS = {
    "ann": (3, {"a.py": RIGHT, "b.py": RIGHT}),
    "bo": (7, {"a.py": RIGHT, "b.py": RIGHT}),
    "cy": (4, {"a.py": HALF_RIGHT}),
}
ADJUSTMENTS = "student,points,score,reason\ncy,0.5,,Found a typo\ndi,,6,Oral exam\n"
UPLOAD = {"ann": "8", "bo": "5.6", "cy": "1.5", "di": "6"}


@pytest.fixture
def batch(tmp_path, write, gradelab):
    """Since then, the course has gained an exercise and another late policy."""
    write(tmp_path, course_files("abc") | {"pyproject.toml": late_policy("2026-03-01", percent=50)})
    shutil.copytree(Path(__file__).with_name("folder-0.1.0"), tmp_path / "out")
    write_download(tmp_path / "all.zip", ATTEMPTS)
    return partial(Run, gradelab, tmp_path)


def seed_of(out):
    return json.loads((out / ".gradelab/state.json").read_bytes())["seed"]


def test_the_seed_roster_adjustments_exercises_and_late_policy_are_kept(batch, tmp_path):
    seed, book = seed_of(tmp_path / "out"), (tmp_path / "out/gradebook.csv").read_bytes()
    for graded, options in ((3, []), (0, ["--exercise=all"]), (0, ["--exercise=all"])):
        run = batch("all.zip", "out", *options)
        assert f"Graded in this run: {graded}." in run.screen
        assert (run.upload, run.changes, seed_of(run.out)) == ({"HW 1": UPLOAD}, {}, seed)
        assert (run.out / "gradebook.csv").read_bytes() == book


def test_one_student_is_regraded_without_the_others_files(batch, tmp_path):
    write_download(tmp_path / "cy.zip", {"cy": (4, {"a.py": RIGHT})})
    run = batch("cy.zip", "out", "--student=cy")
    assert run.upload == {"HW 1": UPLOAD | {"cy": "4.5"}}
    assert {id: change[:2] for id, change in run.changes.items()} == {"cy": ("1.5", "4.5")}
    assert "3 days late" in (run.out / "feedback/bo.html").read_text("utf-8")


def test_a_damaged_list_of_the_class_costs_nobody_their_page(batch, tmp_path):
    (tmp_path / "out/.gradelab/class.json").write_text("[")
    run = batch("all.zip", "out", "--student=cy", status=2)
    assert "without --student" in run.screen
    assert {path.stem for path in run.out.glob("feedback/*")} == UPLOAD.keys()
    assert batch("all.zip", "out").upload == {"HW 1": UPLOAD}


@pytest.mark.parametrize(
    ("today", "submitted", "days"),
    [
        ("", "2026-02-05 00:09:00-05:00", 0),
        ("grace_minutes = 60", "2026-02-05 00:09:00-05:00", 1),
        ('timezone = "Asia/Tokyo"', "2026-02-05 20:00:00-05:00", 1),
        ('timezone = "America/New_York"', "2026-02-04 20:00:00-05:00", 0),
    ],
)
def test_the_grace_and_zone_that_the_reports_show_are_kept(tmp_path, write, today, submitted, days):
    write(tmp_path, course_files("ab") | {"pyproject.toml": late_policy("2026-02-04") + today})
    out = shutil.copytree(Path(__file__).with_name("folder-0.1.0"), tmp_path / "out")
    late = {"deadline": "2026-02-04 23:59:59-05:00", "days": days, "percent": 10 * days}
    for path in out.glob("reports/*.json"):
        report = json.loads(path.read_bytes())
        report["student"] |= {"submitted_at": submitted, "late": late}
        path.write_text(json.dumps(report))
    policy = read_policy(upgraded_state(OutputFolder(out), Course.load(tmp_path)).terms.late)
    moment = datetime.fromisoformat(submitted)
    assert [policy.judge(each, []).days for each in (moment, moment.replace(tzinfo=None))] == [days, days]
