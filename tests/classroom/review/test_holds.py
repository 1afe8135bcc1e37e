"""A Canvas class with teams and late work: settling its holds from the terminal, and at the desk."""

import json
import os
import pty
import re
import shutil
import subprocess
import sys
import zipfile
from contextlib import suppress
from random import Random
from typing import get_args

import pytest

from gradelab.classroom.batch.decisions.kinds import Decision, OnStudent, SlipDaysSpent, TotalAdjusted
from gradelab.classroom.batch.decisions.log import DecisionLog
from tests.answers import RIGHT
from tests.classroom.review.desks import COURSE, RunningDesk, book_of
from tests.classroom.term import HALF_RIGHT, Run, rows_of
from tests.conftest import ROOT

PEOPLE = {11: "Ann", 12: "Bo", 13: "Cy", 14: "Di", 15: "Ed", 16: "Flo", 17: "Gus", 18: "Hal", 19: "Ida"}
ROSTER = "Student,ID,SIS Login ID,Section,Group,HW (7)\n" + "".join(
    f'"Sample, {name}",{id},{name.lower()},A,{"Team Red" * (id < 13)},\n' for id, name in PEOPLE.items()
)
DOWNLOAD = {
    "teamred_11_901_a.py": HALF_RIGHT,
    "teamred_11_902_essay.py": "WHY = 'It overfits.'",
    "samplecy_LATE_13_903_a.py": RIGHT,
    "sampledi_LATE_14_904_a.py": RIGHT,
    "sampleed_15_905_a.pdf": "%PDF",
    "sampleflo_16_906_a.py": "import not_installed\n" + RIGHT.replace("2 * a", "not_installed.twice(a)"),
    "samplegus_17_907_a.py": HALF_RIGHT,
    "samplegus_17_908_a-1.py": RIGHT.replace("3 * a", "a"),
    "samplegus_17_909_a_final.py": RIGHT,
    "sampleida_18_910_a.py": RIGHT,
}

NOT_FROM_THE_DESK = {SlipDaysSpent, TotalAdjusted}


@pytest.fixture(scope="module")
def canvas(tmp_path_factory, write, gradelab):
    room = write(tmp_path_factory.mktemp("canvas"), COURSE | {"roster.csv": ROSTER})
    write(room / "first", DOWNLOAD)
    screen = Run(
        gradelab, room, "first", "out", "--roster=roster.csv", "--column=HW", "--exercise=all"
    ).screen
    assert "Give --late-by platform or --late-by gradelab" in screen and "--accept late-unknown" in screen
    return room


@pytest.fixture
def room(canvas, tmp_path):
    return shutil.copytree(canvas, tmp_path / "room")


def uploaded(out):
    return {row["ID"]: row["HW (7)"] for row in rows_of(out / "upload.csv") if row["ID"]}


def test_accept_takes_a_kind_says_what_it_does_and_all_leaves_unread_work(room, gradelab):
    assert (
        "match 'late-unknwon'"
        in Run(gradelab, room, "first", "out", "--accept=late-unknwon", status=2).screen
    )
    run = Run(gradelab, room, "first", "out", "--accept=late-unknown")
    assert "2 released, with no late penalty: 13 (4), 14 (4)." in run.screen
    assert uploaded(run.out) == {"13": "4", "14": "4"}
    run = Run(gradelab, room, "first", "out", "--accept=all")
    assert "1 left out of the upload" in run.screen
    assert {id for id, (status, _) in run.book.items() if status == "held"} >= {"11", "12", "15"}
    assert "16" in uploaded(run.out)
    run = Run(gradelab, room, "first", "out", "--accept=ed")
    assert "1 released at 0" in run.screen and uploaded(run.out)["15"] == "0"


def test_one_of_the_two_takes_the_late_penalty_and_a_row_is_for_one_upload(room, gradelab, write):
    rows = "student,submitted,deadline,score\n13,2026-02-05 09:00,,\n14,,2099-01-01,\n19,,,0\nDi Sampel,,,1"
    write(room, {"rows.csv": rows})
    run = Run(gradelab, room, "first", "out", "--adjustments=rows.csv", "--accept=14", "--accept=19")
    assert uploaded(run.out) == {"14": "4", "19": "0"} and "might be penalized twice" in run.screen
    assert uploaded(Run(gradelab, room, "first", "out", "--late-by=platform").out)["13"] == "4"
    assert uploaded(Run(gradelab, room, "first", "out", "--late-by=gradelab").out)["13"] == "3.6"
    assert "then 10% off a day" in (run.out / "feedback/13.html").read_text("utf-8")

    # Cy hands in again, Ida hands in at last, and another row nearly spells Di.
    (room / "first/samplecy_LATE_13_903_a.py").rename(room / "first/samplecy_LATE_13_977_a.py")
    (room / "first/sampleida_18_910_a.py").rename(room / "first/sampleida_19_978_a.pdf")
    write(room, {"rows.csv": rows.replace("Sampel", "Smaple")})
    run = Run(gradelab, room, "first", "out")
    assert uploaded(run.out) == {} and "given for an earlier upload" in run.screen
    write(room, {"rows.csv": rows.replace("02-05", "02-07").replace(",0", ",2")})
    assert uploaded(Run(gradelab, room, "first", "out").out) == {"13": "2.8", "14": "4", "19": "2"}


def test_a_terminal_is_asked_once_who_is_late_and_before_anything_is_accepted(room):
    def batch(typed, *options):
        keyboard, terminal = pty.openpty()
        os.write(keyboard, typed)
        command = [sys.executable, ROOT / "grade.py", "batch", "first", "--out=out", "--course=.", *options]
        screen = b""
        with subprocess.Popen(command, cwd=room, stdin=terminal, stdout=terminal, stderr=terminal):
            os.close(terminal)
            with suppress(OSError):  # How Linux says that the other end has closed.
                while more := os.read(keyboard, 1000):
                    screen += more
        os.close(keyboard)
        return screen.decode()

    assert "Does a late policy in Canvas" in batch(b"y\n") and book_of(room / "out")["13"] == ("graded", "4")
    screen = batch(b"n\n", "--accept=flo")
    assert "Does a late policy" not in screen and "Accept?" in screen
    assert book_of(room / "out")["16"][0] == "held"


def test_a_team_is_one_answer_and_gets_one_total_unless_the_marker_says_otherwise(room, gradelab, write):
    with RunningDesk(room / "out") as desk:
        assert "0 of 1 marked" in desk.send("mark")[1]
        first, second = desk.form("mark", "mark"), desk.form("mark", "mark")
        second["student"] = desk.form(desk.student("12"), "points")["student"]
        desk.send("decide", first | {"item": "Names overfitting"})
        assert json.loads(desk.send("decide", second | {"item": "Gives an example"})[1])["conflict"]
        assert {desk.published()[id][0] for id in ("11", "12")} == {"held"}
        desk.decide(desk.student("12"), "again")
        desk.decide(desk.student("11"), "points", points="2", reason="Close", team="on")
        desk.decide(desk.student("12"), "points", points="1", reason="Not so close", team="on")
        assert [desk.published()[id] for id in ("11", "12")] == [("graded", "4")] * 2
        desk.decide(desk.student("12"), "points", points="-1", reason="Absent")
        assert [desk.published()[id][1] for id in ("11", "12")] == ["4", "3"]
        assert "Total: 4 of 7" in team_file(desk) and "Absent" not in team_file(desk)
        assert "are theirs alone" in desk.send("queue")[1]

        desk.send("decide", desk.form("queue", "late-by") | {"to": "gradelab"})
        desk.decide(desk.student("11"), "time", time="2026-02-05", reason="By mail", team="on")
        assert desk.published()["11"] == ("graded", "3.6") and "Total: 3.6 of 7" in team_file(desk)
        desk.decide(desk.student("12"), "extension", extension="1", reason="Ill")
        assert "late" not in team_file(desk) and "Ill" not in team_file(desk)
        desk.send("undo", {"line": desk.form(desk.student("12"), "extension")["seen"]})
        desk.decide(desk.student("12"), "points", points="1", reason="Close after all", team="on")

    # Bo, on whose page the team's points were given, leaves the class.
    write(room, {"roster.csv": re.sub(".*Bo.*\n", "", ROSTER)})
    run = Run(gradelab, room, "first", "out", "--roster=roster.csv")
    assert run.book["11"] == ("graded", "3.6") and "12" not in run.book


def team_file(desk):
    desk.published()
    with zipfile.ZipFile(desk.out / "feedback.zip") as archive:
        return archive.read("teamred_11_901_a.py").decode()


def test_each_hold_is_settled_where_it_is_shown(room):
    with RunningDesk(room / "out") as desk:

        def settle(finding, kind, **typed):
            return str(desk.decide(f"queue?tray={finding}", kind, **typed))

        desk.send("decide", desk.form("queue", "late-by") | {"to": "gradelab"})
        assert "is held" in settle("late-unknown", "extension", extension="1 day", reason="Ill")
        assert "after it ended" in desk.send("queue?tray=late-unknown")[1]
        assert "2 released, with no late penalty" in desk.send("queue/accept?kind=late-unknown")[1]
        accepted = desk.decide("queue/accept?kind=late-unknown", "accept-all")["lines"]
        assert uploaded_by(desk) == {"13": "4", "14": "4"}
        desk.send("undo", {"line": accepted})
        assert "gets 3.6 of 7" in settle("late-unknown", "time", time="2026-02-06", reason="In Canvas")
        assert "gets 4 of 7" in settle("late-unknown", "extension", extension="2099-01-01", reason="Away")

        assert (
            "is held" in desk.decide(desk.student("17"), "points", points="-0.5", reason="Style")["message"]
        )
        assert "4 / 4: samplegus_17_909_a_final.py" in desk.send("queue?tray=ambiguous")[1]
        assert "gets 0.5 of 7" in settle("ambiguous", "file", exercise="a", path="samplegus_17_907_a.py")
        desk.decide(desk.student("16"), "points", points="-0.5", reason="Style")
        assert "Saving replaces this. -0.5 points on a" in desk.send("queue?tray=missing-packages")[1]
        assert "gets 4 of 7" in settle(
            "missing-packages", "points", exercise="a", points="3", reason="Read it"
        )
        assert "Grade this file" not in desk.send(desk.student("15"))[1]
        assert "gets 2 of 7" in settle("unreadable", "score", score="2", reason="Read the PDF")
        assert (
            "would not count" in desk.decide(desk.student("15"), "points", points="1", reason="More")["error"]
        )
        assert "Leave out of the upload" in desk.send("queue?tray=ambiguous-match")[1]
        settle("ambiguous-match", "roster", row="ida")
        desk.decide("mark", "mark", points="2.5")
        assert uploaded_by(desk) == {
            "11": "3.5",
            "12": "3.5",
            "13": "3.6",
            "14": "4",
            "15": "2",
            "16": "4",
            "17": "0.5",
            "19": "4",
        }


def uploaded_by(desk):
    desk.published()
    return uploaded(desk.out)


def test_undo_restores_exactly_the_state_before_for_every_kind_of_decision(room):
    random = Random(22)
    with RunningDesk(room / "out") as desk:
        team, late = desk.student(random.choice(["11", "12"])), desk.student("13")
        forms = [
            ("mark", "mark", {"item": "Names overfitting"}),
            ("mark", "rubric", {"item": "Names overfitting", "wording": "Names it", "points": "1"}),
            (team, "points", {"points": "1", "reason": "Close", "team": "on"}),
            (team, "points", {"points": "-1", "reason": "Absent"}),
            (team, "comment", {"text": "Hm", "team": "on"}),
            ("groups", "group", {"text": "Twice", "points": "0.5"}),
            (late, "time", {"time": "2026-02-06", "reason": "Mail"}),
            (late, "time", {"time": "2026-02-07", "reason": "Mail"}),
            (late, "extension", {"extension": "1", "reason": "Ill"}),
            (desk.student("15"), "score", {"score": "3", "reason": "Oral"}),
            (desk.student("16"), "accept", {}),
            (desk.student("17"), "file", {"exercise": "a", "path": "samplegus_17_907_a.py"}),
            (desk.student("17"), "file", {"exercise": "a", "path": "samplegus_17_908_a-1.py"}),
            (desk.student("18"), "roster", {"row": "ida"}),
            ("queue", "late-by", {"to": "gradelab"}),
        ]
        random.shuffle(forms)
        forms.append((team, "leave", {}))

        def pages():
            shown = (desk.send(desk.student(id))[1] for id in ("11", "12", "13", "15", "16", "17", "18"))
            return [page.partition("<main>")[2] for page in shown] + [rubric(desk)]

        def files():
            desk.published()
            paths = [*desk.out.glob("[gu]*.csv"), *desk.out.glob("feedback/*"), *desk.out.glob("reports/*")]
            return {path: path.read_bytes() for path in paths}

        at_first, steps = files(), []
        for address, kind, typed in forms:
            before, lines = pages(), desk.decide(address, kind, **typed)["lines"]
            assert pages() != before
            steps.append((lines, before))
        assert files() != at_first
        for lines, before in reversed(steps):
            desk.send("undo", {"line": lines})
            assert pages() == before
        assert files() == at_first
    made = {type(line.decision) for line in DecisionLog(desk.out).lines.values()}
    assert {each for each in get_args(Decision) if issubclass(each, OnStudent)} - made <= NOT_FROM_THE_DESK


def rubric(desk):
    return desk.send("mark")[1].partition('id="edit-rubric"')[2]
