"""An output folder of release 0.2.0 opens whole, and its decisions survive a regrade.

That release wrote `folder-0.2.0` from COURSE and CLASS below, and recorded the decisions that the comments
in CLASS name. Only the paths in its two state files were replaced afterwards.
"""

import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from gradelab.classroom.batch.decisions.kinds import FileChosen
from gradelab.classroom.batch.decisions.log import DecisionLog
from gradelab.classroom.batch.graded_folder import GradedFolder
from tests.classroom.term import Run, rows_of

STUB = "def {0}(x):\n    raise NotImplementedError\n"
GRADER = """
def test_small(student):
    assert student.{0}(1) == {1}

def test_large(student):
    assert student.{0}(10) == {1}0
"""
BY_HAND = """
import pytest

@pytest.mark.by_hand({"Readable": 1, "No loop": 1})
def test_style():
    pass
"""
COURSE = {
    "exercises/double.py": STUB.format("double"),
    "exercises/triple.py": STUB.format("triple"),
    "graders/test_double.py": GRADER.format("double", 2) + BY_HAND,
    "graders/test_triple.py": GRADER.format("triple", 3),
    "roster.csv": "id\nann\nbo\ncy\ndi\ned\nflo\ngus\n",
}
DOUBLE, TRIPLE = "def double(x):\n    return 2 * x\n", "def triple(x):\n    return 3 * x\n"
HALF_DOUBLE, HALF_TRIPLE = "def double(x):\n    return 2\n", "def triple(x):\n    return 3\n"
OUTPUT = {"output_type": "stream", "name": "stdout", "text": "2"}
CELL = {"cell_type": "code", "metadata": {}, "source": DOUBLE, "outputs": [OUTPUT], "execution_count": 1}
USES_HELPER = "import util\ndef triple(x):\n    return util.K * x\n"
# Everyone's style was marked, with 1 point.
CLASS = {
    # A comment on a line of a file that 0.2.0 renamed.
    "ann/hw/src/Double.py": DOUBLE,
    "ann/hw/src/Triple.py": TRIPLE,
    "ann/hw/report.pdf": "%PDF",
    # A comment on a notebook, which 0.2.0 stored without its outputs, and half a point more for triple.
    "bo/Untitled.ipynb": json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [CELL]}),
    "bo/triple.py": HALF_TRIPLE,
    # 0.2.0 graded the numbered copy, which is the worse, and its hold was accepted at the desk.
    "cy/double.py": DOUBLE,
    "cy/double (1).py": HALF_DOUBLE,
    "cy/triple.py": TRIPLE,
    # The older copy of double was chosen.
    "di/double.py": DOUBLE,
    "di/double_first.py": HALF_DOUBLE,
    "di/triple.py": TRIPLE,
    # The hold for the archive was accepted with --accept.
    "ed/double.py": HALF_DOUBLE,
    "ed/rest.rar": "Rar!",
    # 0.2.0 used the numbered helper. The total was set by hand.
    "flo/double.py": DOUBLE,
    "flo/triple.py": USES_HELPER,
    "flo/util.py": "K = 1",
    "flo/util-1.py": "K = 3",
    # 0.2.0 listed the script, and did not hold the total for it.
    "gus/double.py": DOUBLE,
    "gus/scratch.py": "print(1)",
}
UPLOAD = {"ann": "5", "bo": "4.5", "cy": "4", "di": "4", "ed": "2", "flo": "5.5", "gus": "3"}


@pytest.fixture
def room(tmp_path, write):
    shutil.copytree(Path(__file__).with_name("folder-0.2.0"), tmp_path / "out")
    return write(tmp_path, COURSE | {f"class/{path}": text for path, text in CLASS.items()})


def assert_is_whole(out):
    assert {row["id"]: row["grade"] for row in rows_of(out / "upload.csv")} == UPLOAD
    for student in ("ann", "bo"):
        assert "Neatly done" in (out / f"feedback/{student}.html").read_text("utf-8")


def test_it_opens_without_its_download(room):
    assert_is_whole(room / "out")  # As 0.2.0 left it.
    shutil.rmtree(room / "out/feedback")
    with closing(GradedFolder(room / "out")) as folder:
        folder.publish_class()
    assert_is_whole(room / "out")


def test_every_decision_survives_regrades_but_not_a_new_answer(room, gradelab, write):
    for options in ([], ["--seed=1"]):
        run = Run(gradelab, room, "class", "out", *options)
        assert "Graded in this run: 7." in run.screen and not run.changes
        assert "since changed" not in run.screen
        assert_is_whole(run.out)

    write(room, {"class/cy/double (1).py": f"{HALF_DOUBLE}# Again.\n"})
    assert Run(gradelab, room, "class", "out", "--seed=1").book["cy"][0] == "held"
    write(room, {"class/cy/double (1).py": HALF_DOUBLE})
    assert_is_whole(Run(gradelab, room, "class", "out", "--seed=1").out)


def test_a_mark_does_not_follow_a_draft_that_was_moved_aside(room, gradelab, write):
    write(room, {"class/gus/old/double.py": DOUBLE, "class/gus/double.py": DOUBLE.replace("2 * x", "x + x")})
    assert Run(gradelab, room, "class", "out").book["gus"][0] == "held"


def test_work_on_other_exercises_is_refused_until_the_assignment_is_named(room, gradelab, write):
    course = {"exercises/half.py": STUB.format("half"), "graders/test_half.py": "def test_it(student): ..."}
    write(room, course | {f"class/{student}/half.py": "def half(x): return x / 2" for student in UPLOAD})
    assert "name it with --assignment or --exercise" in Run(gradelab, room, "class", "out", status=2).screen
    assert_is_whole(Run(gradelab, room, "class", "out", "--exercise=double,triple").out)


@pytest.mark.parametrize("regrades_first", [False, True])
def test_a_choice_that_0_2_0_graded_can_be_undone(room, gradelab, regrades_first):
    if regrades_first:
        Run(gradelab, room, "class", "out")
    log = DecisionLog(room / "out", "marker")
    log.undo([line.id for line in log.lines.values() if isinstance(line.decision, FileChosen)])
    run = Run(gradelab, room, "class", "out")
    assert json.loads((run.out / "reports/di.json").read_bytes())["score"] == 4
    assert run.book["di"][0] == "held"  # Its style was marked on the other copy.
