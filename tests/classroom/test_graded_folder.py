"""An output folder, opened without its download."""

import shutil
from contextlib import closing
from decimal import Decimal

import pytest

from gradelab.classroom.batch.decisions.kinds import FileChosen, PointsGiven
from gradelab.classroom.batch.decisions.log import DecisionLog
from gradelab.classroom.batch.folder import FolderBusy
from gradelab.classroom.batch.graded_folder import GradedFolder
from tests.answers import RIGHT, course_files
from tests.classroom.term import HALF_RIGHT, ROSTER, Run, late_policy, write_download


def test_a_decision_reaches_every_file_from_the_folder_alone(tmp_path, write, gradelab):
    write(tmp_path, course_files("a") | {"pyproject.toml": late_policy("2026-02-04"), "roster.csv": ROSTER})
    attempts = {"ann": (3, {"a.py": RIGHT}), "bo": (5, {"a.py": HALF_RIGHT})}
    write_download(tmp_path / "1.zip", attempts)
    run = Run(gradelab, tmp_path, "1.zip", "out", "--roster=roster.csv", "--column=HW 2")
    for name in ("1.zip", "roster.csv"):
        (tmp_path / name).unlink()

    with closing(GradedFolder(run.out, DecisionLog(run.out, "kim"))) as folder:
        card = folder.scorecard("bo")
        assert folder.store.content(card.work.files["a.py"]) == HALF_RIGHT.encode()
        [failure] = card.results["a"].unsealed.values()
        assert "8675309" in failure.message.replace(".", "")
        page = (run.out / "feedback/bo.html").read_text("utf-8")
        assert "return a" in page and "675309" not in page

        change = PointsGiven("bo", "a", card.work.answers["a"].key, Decimal(2), "Nearly right")
        folder.roll.log.add([change])
        folder.publish_class()
        assert run.upload == {"HW 2": {"ann": "4", "bo": "2.7"}}
        assert "Nearly right" in (run.out / "feedback/bo.html").read_text("utf-8")

        write_download(tmp_path / "1.zip", attempts)
        Run(gradelab, tmp_path, "1.zip", "out")
        with pytest.raises(FolderBusy):
            folder.publish_class()


def test_a_file_is_chosen_as_the_answer_and_unchosen_without_the_download(tmp_path, write, gradelab):
    write(tmp_path, course_files("a") | {"class/ann/one/a.py": RIGHT, "class/ann/two/a.py": HALF_RIGHT})
    write(tmp_path, {"class/bo/a.py": RIGHT})
    run = Run(gradelab, tmp_path, "class", "out")
    held = run.book["ann"]
    assert held[0] == "held"
    shutil.rmtree(tmp_path / "class")
    choices = [({"a": "ann/one/a.py"}, ("graded", "4")), ({"a": "ann/two/a.py"}, ("graded", "1")), ({}, held)]
    with closing(GradedFolder(run.out, DecisionLog(run.out, "kim"))) as folder:
        for files, expected in choices:
            folder.roll.log.undo(list(folder.roll.log.lines))
            folder.roll.log.add(FileChosen("ann", *choice) for choice in files.items())
            folder.regrade("ann")
            folder.publish_class()
            assert run.book["ann"] == expected
