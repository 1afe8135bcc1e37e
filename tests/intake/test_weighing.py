"""Copies and stray files through the real commands: what is held, and what a marker's choice changes."""

import json
import shutil
from contextlib import closing

import pytest

from gradelab.classroom.batch.decisions import kinds
from gradelab.classroom.batch.decisions.log import DecisionLog
from gradelab.classroom.batch.graded_folder import GradedFolder
from gradelab.course.limits import MIB
from gradelab.course.notebook import make_notebook
from tests.classroom.term import Run, rows_of

GRADER = """
def test_small(student): assert student.{0}(1) == {1}
def test_large(student): assert student.{0}(10) == {1}0
"""
COURSE = {
    **{
        f"exercises/{name}.py": f"def {name}(x):\n    raise NotImplementedError\n"
        for name in ("double", "triple", "half")
    },
    "exercises/three.txt": "3",
    "graders/test_double.py": GRADER.format("double", 2),
    "graders/test_triple.py": GRADER.format("triple", 3),
    "graders/test_half.py": "def test_half(student): assert student.half(4) == 2",
}
DOUBLE, TRIPLE = "def double(x): return 2 * x\n", "def triple(x): return 3 * x\n"
HALF_DOUBLE, HALF_TRIPLE = "def double(x): return 2\n", "def triple(x): return 3\n"
FROM_HELPER = "import util\ndef double(x): return util.K * x\n"
FROM_DATA = "def double(x): return int(open('k.txt').read()) * x\n"
FROM_K, MAIN = "def double(x): return K * x\n", 'if __name__ == "__main__":\n    '
STUB = COURSE["exercises/double.py"]
ENVIRONMENT = {"venv/pyvenv.cfg": "", "venv/lib/python3/site-packages/double.py": DOUBLE}


def ran(counts, outputs=()):
    """A notebook of these cells, with the count that Jupyter showed beside each."""
    notebook = json.loads(make_notebook(counts))
    for cell, count in zip(notebook["cells"], counts.values(), strict=True):
        cell.update(execution_count=count, outputs=outputs)
    return json.dumps(notebook).encode()


# Each student also has a right triple.py, unless they have their own. Their total, and the kind of any hold.
CLASS = {
    "plain": ({"double.py": DOUBLE}, 4, None),
    "same": ({"double.py": DOUBLE}, 4, None),
    "worse-copy": ({"double.py": DOUBLE, "final/double.py": HALF_DOUBLE}, 4, None),
    "equal-copy": ({"double.py": HALF_DOUBLE, "Untitled.py": f"{HALF_DOUBLE}y = 1"}, 3, None),
    "better-copy": (
        {"double.py": HALF_DOUBLE, "old/double.py": DOUBLE, "old/triple.py": HALF_TRIPLE},
        3,
        "ambiguous",
    ),
    "better-helper": ({"double.py": FROM_HELPER, "util.py": "K = 0", "util (1).py": "K = 2"}, 2, "ambiguous"),
    "better-data": ({"double.py": FROM_DATA, "k.txt": "0", "k-1.txt": "2"}, 2, "ambiguous"),
    "handout-data": (
        {"double.py": DOUBLE, "triple.py": "def triple(x): return int(open('three.txt').read()) * x"},
        4,
        None,
    ),
    "full-and-stray": (
        {"double.py": DOUBLE, "x.rar": "Rar!", "double.docx": "PK", "double.ipynb": "{"},
        4,
        None,
    ),
    "short-and-stray": (
        {"double.py": HALF_DOUBLE, "x.rar": "Rar!", "double.pdf.py": "%PDF"},
        3,
        "unreadable",
    ),
    "short-and-report": ({"double.py": HALF_DOUBLE, "report.pdf": "%PDF"}, 3, None),
    "copy-for-another-python": (
        {"double.py": HALF_DOUBLE, "new/double.py": "import math\ndef double(x): return math.twice(x)"},
        3,
        "ambiguous",
    ),
    "short-and-log": ({"double.py": HALF_DOUBLE, "double_out.txt": "2 2", "double.pyc": "double"}, 3, None),
    "short-and-markdown": ({"double.py": HALF_DOUBLE, "double.md": f"    {DOUBLE}"}, 3, "unreadable"),
    "solutions-beside": ({"double.py": HALF_DOUBLE, "solutions/double.py": DOUBLE}, 3, None),
    "solutions-only": ({"solutions/double.py": DOUBLE}, 2, "set-aside"),
    "set-in-main": ({"double.py": f"{FROM_K}{MAIN}K = 2"}, 2, "run-order"),
    "reset-in-main": ({"double.ipynb": make_notebook(["K = 0", FROM_K, f"{MAIN}K = 2"])}, 2, "run-order"),
    "set-by-main": ({"double.py": f"{FROM_K}def go():\n    global K\n    K = 2\n{MAIN}go()"}, 2, "run-order"),
    "defined-in-main": ({"double.py": f"{MAIN}{DOUBLE}"}, 2, "run-order"),
    "right-with-main": ({"double.py": f"K = 2\n{FROM_K}{MAIN}K = 3"}, 4, None),
    "wrong-with-main": (
        {"double.py": f"import math\ndef double(x): return math.ceil(2)\n{MAIN}import math; x = double(1)"},
        3,
        None,
    ),
    "cells-out-of-order": ({"double.ipynb": make_notebook(["K = J + 1", FROM_K, "J = 1"])}, 2, "run-order"),
    "filled-later": (
        {"double.ipynb": make_notebook(["T = {}", "K = T['k']", FROM_K, "T['k'] = 2"])},
        2,
        "run-order",
    ),
    "upper-cell-ran-last": ({"double.ipynb": ran({DOUBLE: 2, HALF_DOUBLE: 1})}, 3, "ambiguous"),
    "lower-cell-never-ran": ({"double.ipynb": ran({DOUBLE: 1, HALF_DOUBLE: None})}, 3, "ambiguous"),
    "value-ran-last": ({"double.ipynb": ran({"K = 2": 3, "K = 1": 2, FROM_K: 1})}, 2, "ambiguous"),
    "read-last": ({"double.ipynb": ran({"J = 0": 1, "K = J": 4, "J = 2": 3, FROM_K: 5})}, 2, "ambiguous"),
    "large-and-ran-last": (
        {"double.ipynb": ran({DOUBLE: 2, HALF_DOUBLE: 1}, outputs=["." * 9 * MIB])},
        3,
        "ambiguous",
    ),
    "changed-below": (
        {
            "double.ipynb": ran(
                {"T = [2]": 9, "T[0] = 0": 4, "T.copy()": 10, "def double(x): return T[0] * x": 2}
            )
        },
        2,
        "ambiguous",
    ),
    "raises-in-any-order": ({"double.ipynb": ran({"J = 0": 9, "K = 1 / J": 2, FROM_K: 3})}, 2, "load-error"),
    "wrong-in-any-order": (
        {"double.ipynb": ran({HALF_DOUBLE: 2, "def double(x): return x + 1": 1, "x = 1": True})},
        3,
        None,
    ),
    "lower-cell-ran-last": ({"double.ipynb": ran({DOUBLE: 1, HALF_DOUBLE: 2})}, 3, None),
    "right-from-the-top": ({"double.ipynb": ran({HALF_DOUBLE: 2, DOUBLE: 1})}, 4, None),
    "stub-ran-last": ({"double.ipynb": ran({STUB: 2, HALF_DOUBLE: 1})}, 3, None),
    "edited-and-ran-again": (
        {"double.ipynb": ran({"import math": 9, HALF_DOUBLE: 8, "x = double(1)": 7, "x = double(2)": 4})},
        3,
        None,
    ),
    "filled-by-main": (
        {"double.py": f"T = [0]\ndef double(x): return T[-1] * x\ndef go(): T.append(2)\n{MAIN}go()"},
        2,
        "run-order",
    ),
    "refused-in-a-call": (
        {"double.py": f"import os\n{FROM_K}def go():\n    global K\n    K = os.popen('echo 2')\ngo()"},
        2,
        "sandbox-refused",
    ),
    "scratch-out-of-order": ({"double.ipynb": make_notebook(["y = double(1)", HALF_DOUBLE])}, 3, None),
    "checkpoint-only": (
        {"double.py": STUB, ".ipynb_checkpoints/double-checkpoint.ipynb": make_notebook([DOUBLE])},
        2,
        "set-aside",
    ),
    "checkpoint-among-many": (
        {"double.py": STUB, ".ipynb_checkpoints/double-checkpoint.py": DOUBLE}
        | {f".ipynb_checkpoints/{number}-checkpoint.txt": "" for number in range(300)},
        2,
        "set-aside",
    ),
    "long-history": ({"double.py": STUB} | {f".history/{n}.py": DOUBLE for n in range(300)}, 2, "unreadable"),
    "hidden-only": ({"double.py": STUB, ".~double.ipynb": make_notebook([DOUBLE])}, 2, "set-aside"),
    "checkpoint-beside": (
        {"double.py": HALF_DOUBLE, ".ipynb_checkpoints/double-checkpoint.py": DOUBLE},
        3,
        None,
    ),
    "in-venv": ({"venv/double.py": DOUBLE} | ENVIRONMENT, 2, "set-aside"),
    "in-venv-with-data": (
        {"double.py": STUB, "venv/double.py": FROM_DATA, "venv/k.txt": "2"} | ENVIRONMENT,
        2,
        "set-aside",
    ),
    "copy-needs-a-package": (
        {"double.py": HALF_DOUBLE, "new/double.py": "import absent\ndef double(x): return absent.two * x"},
        3,
        "ambiguous",
    ),
    "copy-needs-a-file": ({"double.py": HALF_DOUBLE, "new/double.py": FROM_DATA}, 3, "ambiguous"),
    "deep-in-env": ({"env/pyvenv.cfg": "", "env/hw/double.py": DOUBLE}, 2, "set-aside"),
    "installed-only": ({"double.py": STUB} | ENVIRONMENT, 2, None),
    "other-names": ({"mywork.py": "def twice(x): return 2 * x"}, 2, "unmatched"),
    "script-only": ({"plot.py": "from triple import triple\ndef main(): print(triple(1))"}, 2, None),
    "empty-notebook": (
        {"double.py": HALF_DOUBLE, "Untitled.ipynb": "", "new.ipynb": make_notebook([])},
        3,
        None,
    ),
    "empty-upload": ({"double.py": STUB, "Untitled.ipynb": ""}, 2, "unreadable"),
}
FILES = {
    f"class/{student}/{path}": text
    for student, (files, *_) in CLASS.items()
    for path, text in ({"triple.py": TRIPLE} | files).items()
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory, write, gradelab):
    room = write(
        tmp_path_factory.mktemp("course"), COURSE | FILES | {"roster.csv": "\n".join(["id", *CLASS])}
    )
    return Run(gradelab, room, "class", "out", "--exercise=double,triple", "--roster=roster.csv")


@pytest.fixture
def room(graded, tmp_path):
    return shutil.copytree(graded.out.parent, tmp_path / "course")


def test_a_total_is_held_only_if_another_file_may_have_scored_more(graded):
    with closing(GradedFolder(graded.out)) as folder:
        cards = {student: folder.scorecard(student) for student in CLASS}
    for student, (_, total, kind) in CLASS.items():
        found = {each.kind for each in cards[student].findings}
        assert (cards[student].tally.total, found) == (total, {kind} - {None}), student
    uploaded = {row["id"] for row in rows_of(graded.out / "upload.csv")}
    assert uploaded == {student for student, (*_, kind) in CLASS.items() if kind in (None, "load-error")}
    assert f"Graded in this run: {len(CLASS)}." in graded.screen
    assert "better-copy/old/double.py scores more (2 against 1)" in graded.screen


@pytest.mark.parametrize(
    ("student", "origin", "scores"),
    [
        ("better-copy", "better-copy/old/double.py", [2, 2]),
        ("better-helper", "better-helper/double.py with better-helper/util (1).py", [2, 2]),
        ("solutions-beside", "solutions-beside/solutions/double.py", [2, 2]),
        ("value-ran-last", "value-ran-last/double.ipynb as last run", [2, 2]),
        ("worse-copy", "worse-copy/triple.py", [0, 2]),
    ],
)
def test_a_choice_changes_one_exercise_and_undo_restores_everything(room, gradelab, student, origin, scores):
    log = DecisionLog(room / "out", "marker")
    with closing(GradedFolder(room / "out", log)) as folder:
        before = folder.row(folder.scorecard(student))
        assert origin in folder.scorecard(student).work.choices("double")
        (line,) = log.add([kinds.FileChosen(student, "double", origin)])
        folder.regrade(student)
        card = folder.scorecard(student)
        assert ([each.score for each in card.report.exercises], card.status) == (scores, "graded")
    assert Run(gradelab, room, "class", "out", f"--student={student}").book[student] == (
        "graded",
        str(sum(scores)),
    )
    log.undo([line.id])
    with closing(GradedFolder(room / "out", log)) as folder:
        assert folder.row(folder.scorecard(student)) == before


def test_work_that_is_split_over_two_files_is_held(tmp_path, write, gradelab):
    stubs = [COURSE[f"exercises/{name}.py"] for name in ("double", "triple")]
    files = {
        "exercises/both.py": "".join(stubs),
        "graders/test_both.py": "def test_double(student): assert student.double(1) == 2\n"
        "def test_triple(student): assert student.triple(1) == 3",
        "class/parts/q1.py": DOUBLE,
        "class/parts/q2.py": TRIPLE,
        "class/beside-the-stub/both.py": DOUBLE + stubs[1],
        "class/beside-the-stub/q2.py": TRIPLE,
        "class/draft/both.py": DOUBLE + stubs[1],
        "class/draft/old.py": DOUBLE,
    }
    run = Run(gradelab, write(tmp_path, files), "class", "out")
    assert run.book == {"parts": ("held", "1"), "beside-the-stub": ("held", "1"), "draft": ("graded", "1")}


def test_only_python_can_be_chosen(graded):
    with closing(GradedFolder(graded.out)) as folder:
        choices = folder.scorecard("short-and-stray").work.choices("double")
    assert choices == ["short-and-stray/double.py", "short-and-stray/triple.py"]


def test_a_student_is_told_of_a_better_copy_in_either_folder(room, gradelab, write):
    shutil.copytree(room / "exercises", room / ".stubs")
    write(room / "exercises", CLASS["better-copy"][0])
    for options in ([], [], ["--submission=class/better-copy"]):
        screen = gradelab("--course=.", "double", *options, cwd=room).stdout
        assert "old/double.py scores more" in " ".join(screen.split())
        assert json.loads((room / "report.json").read_bytes())["score"] == 1


def test_next_weeks_plain_folders_are_refused(room, gradelab, write):
    write(room, {f"class/{student}/half.py": "def half(x): return x / 2" for student in CLASS})
    assert "its own --out folder" in Run(gradelab, room, "class", "out", status=2).screen
    assert not Run(gradelab, room, "class", "out", "--update-terms").changes


def test_next_weeks_work_is_refused_beside_this_weeks_edited_files(room, gradelab, write):
    write(room, {f"class/{student}/triple.py": f"{TRIPLE}def half(x): return x / 2" for student in CLASS})
    assert "begun other exercises" in Run(gradelab, room, "class", "out", status=2).screen


def test_an_exercise_that_nobody_began_stops_the_upload_until_that_is_accepted(room, gradelab):
    run = Run(gradelab, room, "class", "new", "--exercise=double,half", "--roster=roster.csv")
    assert "Nobody handed in work on half" in run.screen and not (run.out / "upload.csv").exists()
    assert (Run(gradelab, room, "class", "new", "--accept=unanswered").out / "upload.csv").exists()


def test_a_download_may_hold_one_student_with_a_package(room, gradelab, write):
    own = {"hw.py": f"from tools.k import K\n{DOUBLE}{HALF_TRIPLE}", "tools/k.py": "K = 2", "notes/a.txt": ""}
    write(room / "alone/plain/hw1", own)
    assert Run(gradelab, room, "alone", "out", "--student=plain").changes["plain"][:2] == ("4", "3")
