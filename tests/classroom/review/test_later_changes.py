"""Decisions made at the desk, when the work or the graders change afterwards."""

from contextlib import closing
from decimal import Decimal

from gradelab.classroom.batch.decisions.kinds import GroupAnswered
from gradelab.classroom.batch.decisions.log import DecisionLog
from gradelab.classroom.batch.graded_folder import GradedFolder
from gradelab.classroom.desk.groups import find_groups
from tests.answers import HIDDEN, RIGHT
from tests.classroom.review.desks import ATTEMPTS, ESSAY, RunningDesk, book_of
from tests.classroom.review.test_server import mark
from tests.classroom.term import Run, write_download


def test_a_total_or_a_new_worth_does_not_outlive_what_it_was_given_for(room, gradelab):
    out = room / "out"
    with RunningDesk(out) as desk:
        desk.decide(desk.student("di"), "score", score="3", reason="Oral")
        desk.decide(desk.student("cy"), "points", points="-1", reason="Copied")
        desk.decide(desk.student("stranger"), "time", time="2026-02-03", reason="Outage")
        mark(desk, "ann", "Names overfitting")
        desk.decide("mark", "rubric", item="Names overfitting", wording="Names it", points="1.5")
    assert [book_of(out)[id] for id in ("ann", "cy", "di")] == [
        ("graded", each) for each in ("5.5", "0", "3")
    ]
    assert "1 for marking by hand" in (out / "feedback/ann.html").read_text("utf-8")

    cy = (3, {"a.py": ATTEMPTS["cy"][1]["a.py"] + "# Again.\n"})
    write_download(room / "2.zip", ATTEMPTS | {"cy": cy, "stranger": cy, "di": (3, {"a.py": RIGHT})})
    (room / "graders/test_essay.py").write_text(ESSAY.replace("Names overfitting", "Names the cause"))
    run = Run(gradelab, room, "2.zip", "out")
    assert [run.book[id] for id in ("ann", "di")] == [("held", "4"), ("held", "3")]
    assert "A time was given by hand" in run.screen
    assert run.changes["cy"][:2] == ("0", "1")
    assert "Søren" in gradelab("explain", out, "soren sample").stdout


def test_the_desk_keeps_a_runs_notes_and_grades_nobody_under_other_graders(room, gradelab):
    out = room / "out"
    (room / "graders/hidden/test_a.py").write_text(f"{HIDDEN}\n# Edited.")
    before = Run(gradelab, room, "1.zip", "out", "--student=cy").book
    with RunningDesk(out) as desk:
        path = "HW_ed_attempt_2026-02-03-12-00-00_scratch.py"
        assert (
            "have changed since" in desk.decide(desk.student("ed"), "file", exercise="a", path=path)["error"]
        )
        assert desk.published() == before
    assert "earlier graders" in (out / "class.html").read_text("utf-8")
    assert Run(gradelab, room, "1.zip", "out").book["ed"] == ("graded", "0")


def test_saving_a_group_again_takes_nothing_from_those_who_left_it(room):
    with closing(GradedFolder(room / "out")) as folder:
        key, group = folder.scorecard("di").work.answers["a"].key, find_groups(folder)["a"][0].id
    earlier = GroupAnswered("a", group, "Nearly", Decimal(1), None, {"di": key})
    DecisionLog(room / "out", "lee").add([earlier], [])
    with RunningDesk(room / "out") as desk:
        assert "has new members" in desk.send("groups")[1]
        desk.decide("groups", "group", text="Nearly", points="1")
        assert [desk.published()[id] for id in ("cy", "di")] == [("graded", "2")] * 2
