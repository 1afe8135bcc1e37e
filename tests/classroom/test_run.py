"""Grading a class: what is stored, what is graded again, and what survives an interruption."""

import json
import os
import shutil
import signal
import subprocess
import sys

import psutil
import pytest

from tests.answers import BAD, HIDDEN, RIGHT, course_files
from tests.support import ROOT, gradebook, processes_using, slow_class, wait_until

HALF_RIGHT = RIGHT.replace("2 * a", "a")


@pytest.fixture
def room(tmp_path, write):
    """A course, and a class of two in `class/`."""
    return write(
        tmp_path, course_files(["twice"]) | {"class/ann/twice.py": RIGHT, "class/bo/twice.py": HALF_RIGHT}
    )


@pytest.fixture
def batch(room, gradelab):
    """Runs the batch, and says how many students it had to grade."""

    def run(*arguments, source="class", out="out", **options):
        screen = gradelab("batch", source, "--out", out, "--course=.", *arguments, cwd=room, **options).stdout
        return int(screen.partition("Graded in this run: ")[2].partition(".")[0])

    return run


def totals(out):
    return {student: row["total"] for student, row in gradebook(out).items()}


def seed_of(out):
    return json.loads((out / ".gradelab/state.json").read_bytes())["seed"]


def test_no_submission_alters_another_whatever_the_jobs(room, batch, write, validate):
    rogues = ("loop", "segfault", "hard_exit_at_import", "scribbles", "patches_numpy")
    write(room, {f"class/{name}/twice.py": BAD[name].source for name in rogues})
    snoop = f"exec(open({str(room / 'class/ann/twice.py')!r}).read())"
    write(room, {"class/snoop/twice.py": snoop, "class/zed/twice.py": f"{RIGHT}# Last.\n"})
    for jobs in (1, 3):
        batch("--jobs", jobs, "--seed=1", out=f"out{jobs}")
    expected = {name: str(BAD[name].score) for name in rogues} | {
        "ann": "4",
        "bo": "1",
        "snoop": "0",
        "zed": "4",
    }
    assert totals(room / "out1") == expected
    for path in (room / "out1/reports").iterdir():
        assert validate(json.loads(path.read_bytes())) == json.loads(
            (room / "out3/reports" / path.name).read_bytes()
        )


def test_a_second_run_grades_only_what_changed(room, batch, write, tmp_path_factory):
    assert batch() == 2
    seed = seed_of(room / "out")
    assert batch() == 0
    write(room, {"class/bo/twice.py": f"{RIGHT}# Fixed.\n"})
    assert batch() == 1
    assert totals(room / "out") == {"ann": "4", "bo": "4"}
    assert seed_of(room / "out") == seed > 1 << 20
    assert not any(str(seed) in path.read_text("utf-8") for path in (room / "out").glob("[!.]*/*"))


CHANGES = {
    "grader": {"graders/hidden/test_twice.py": f"{HIDDEN}\n# Edited."},
    "support": {"graders/support/data.txt": "1"},
    "linked folder": {"elsewhere/data.txt": "1"},
    "import": {"graders/hidden/test_twice.py": f"import library.keys\n{HIDDEN}", "library/keys.py": ""},
    "imported package": {"library/keys.py": "KEY = 2"},
    "solution": {"solutions/twice.py": f"{RIGHT}# Edited."},
    "limits": {"pyproject.toml": "[tool.gradelab.limits]\ncpu_seconds = 9"},
    "package": {"site-packages/new-1.0.dist-info/METADATA": ""},
}


def test_whatever_can_change_a_score_renews_it(room, batch, write):
    shutil.rmtree(room / "class/bo")
    (room / "graders/linked").symlink_to(room / "elsewhere")
    options = {"env": {"PYTHONPATH": str(room / "site-packages")}}
    assert batch(**options) == 1
    for name, files in CHANGES.items():
        write(room, files)
        assert batch(**options) == 1, name
    assert batch("--seed=5", **options) == 1
    assert batch("--seed=5", **options) == 0


def test_a_wall_clock_timeout_is_not_reused(room, batch, write):
    write(room, {"class/bo/twice.py": BAD["sleep"].source})
    assert (batch(), batch()) == (2, 1)


def test_a_grader_fault_keeps_an_earlier_score_and_gives_no_new_one(room, batch, write):
    batch()
    write(room, {"graders/hidden/test_twice.py": "def test_a(:", "class/cy/twice.py": f"{RIGHT}# New.\n"})
    for _ in range(2):
        assert batch(status=3) == 3
        assert totals(room / "out") == {"ann": "4", "bo": "1", "cy": ""}
    assert gradebook(room / "out")["cy"]["status"] == "grader_error"
    assert "The earlier score stands" in (room / "out/class.html").read_text("utf-8")


def test_one_student_is_regraded_alone(room, batch, gradelab, write):
    batch()
    write(room, {"late/bo/twice.py": f"{RIGHT}# Late.\n", "late/cy/twice.py": RIGHT})
    assert batch("--student=BO", source="late") == 1
    assert totals(room / "out") == {"ann": "4", "bo": "4"}

    write(room, CHANGES["grader"])
    screen = gradelab("batch", "late", "--out=out", "--course=.", "--student=bo", cwd=room).stdout
    assert "ann (gets 4 of 4): This score is from earlier graders" in screen
    refusal = gradelab("batch", "late", "--out=out", "--course=.", "--student=al", cwd=room, status=2)
    assert "No students in the download match 'al'" in refusal.stderr


def test_adjustments_survive_a_regrade_and_the_loss_of_their_file(room, batch, write):
    write(room, {"extra.csv": "student,points,reason\nbo,2,Found a typo"})
    batch("--adjustments=extra.csv")
    (room / "extra.csv").unlink()
    assert batch("--seed=3") == 2
    assert totals(room / "out")["bo"] == "3"


def test_plots_are_drawn_until_they_are_turned_off(room, batch, write):
    write(
        room,
        {"plots/twice.py": "def draw(student, figure, rng):\n    figure.subplots().plot(student.double(1))"},
    )
    assert (batch("--plots"), batch()) == (2, 0)
    assert "image/png" in (room / "out/feedback/ann.html").read_text("utf-8")
    batch("--no-plots")
    assert "image/png" not in (room / "out/feedback/ann.html").read_text("utf-8")


def test_an_absent_student_who_is_given_a_score_reads_why(room, batch, write):
    write(room, {"roster.csv": "id\nann\nbo\ncy", "extra.csv": "student,score,reason\ncy,2,Oral exam"})
    batch("--roster=roster.csv", "--adjustments=extra.csv")
    assert totals(room / "out")["cy"] == "2"
    assert "Oral exam" in (room / "out/feedback/cy.html").read_text("utf-8")


def test_a_folder_of_other_files_is_left_alone(room, gradelab, write):
    write(room, {"out/gradebook.csv": "mine"})
    assert (
        "holds other files"
        in gradelab("batch", "class", "--out=out", "--course=.", cwd=room, status=2).stderr
    )
    assert [path.read_text() for path in (room / "out").iterdir()] == ["mine"]


def start(room):
    (room / "tmp").mkdir(exist_ok=True)
    command = [sys.executable, ROOT / "grade.py", "batch", "class", "--out=out", "--course=.", "--jobs=2"]
    environment = os.environ | {"TMPDIR": str(room / "tmp")}
    process = subprocess.Popen(command, cwd=room, env=environment, stderr=subprocess.PIPE, text=True)
    wait_until(lambda: len(list(room.glob("out/reports/*.json"))) >= 3)
    return process


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGINT], ids=["kill", "ctrl-c"])
def test_an_interrupted_run_resumes_and_leaves_nothing_behind(room, batch, gradelab, write, blow):
    expected = slow_class(room / "class", write)
    process = start(room)
    process.send_signal(blow)
    assert "Traceback" not in process.communicate()[1]
    wait_until(lambda: not processes_using(room / "tmp") and not list((room / "tmp").iterdir()))

    finished = [json.loads(path.read_bytes()) for path in room.glob("out/reports/*.json")]
    alone = gradelab("batch", "class", "--out=out", "--course=.", "--student=ann", cwd=room, status=2)
    assert "did not finish" in alone.stderr
    assert len(list(room.glob("out/reports/*.json"))) == len(finished)
    assert 0 < batch() <= len(expected) + 2 - len(finished)
    assert totals(room / "out") == expected | {"ann": "4", "bo": "1"}
    assert not list((room / "out").rglob("*.partial"))


def test_a_dead_worker_loses_nothing_and_a_second_run_keeps_out(room, gradelab, write):
    expected = slow_class(room / "class", write)
    process = start(room)
    psutil.Process(process.pid).children()[0].kill()
    process.send_signal(signal.SIGSTOP)
    try:
        refusal = gradelab("batch", "class", "--out=out", "--course=.", cwd=room, status=2).stderr
    finally:
        process.send_signal(signal.SIGCONT)
    assert "Another run is writing" in refusal
    assert (process.communicate()[1], process.returncode) == ("", 0)
    assert totals(room / "out") == expected | {"ann": "4", "bo": "1"}


def test_a_write_that_fails_leaves_no_half_file(room, batch, gradelab):
    # To its writer, a limit on the size of files is a full disk.
    options = {"cwd": room, "prefix": ["prlimit", "--fsize=2048:unlimited"], "status": 2}
    assert "disk is not full" in gradelab("batch", "class", "--out=out", "--course=.", **options).stderr
    assert not list((room / "out").rglob("*.partial"))
    batch()
    assert totals(room / "out") == {"ann": "4", "bo": "1"}
