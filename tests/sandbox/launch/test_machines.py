"""Machines that cannot confine, that leave files open to all, or that fail in the middle of a run."""

import glob
import json
import os
import signal
import subprocess
import sys
import zipfile
from functools import partial
from pathlib import Path

import psutil
import pytest

from gradelab.course.limits import Limits
from gradelab.sandbox.launch import Sandbox
from tests import support
from tests.answers import RIGHT, course_files, inside

# Runs a command on what looks to it like a kernel that refuses seccomp filters, as WSL 1 does.
WITHOUT_SECCOMP = [
    sys.executable,
    "-c",
    "import errno, os, sys, pyseccomp as s; f = s.SyscallFilter(s.ALLOW); no = s.ERRNO(errno.EINVAL); "
    "f.add_rule(no, 'prctl', s.Arg(0, s.EQ, 22)); f.add_rule(no, 'seccomp'); f.load(); "
    "os.execvp(sys.argv[1], sys.argv[1:])",
]


@pytest.fixture
def course(public_folder, write):
    return write(public_folder / "course", course_files(["twice"]))


@pytest.fixture
def closed_course(course):
    support.need_another_user()
    for folder in ("graders", "solutions"):
        (course / folder).chmod(0o700)
    return course


# The graders are open to all, so an unprivileged user is no substitute for Landlock.
@pytest.mark.parametrize("prefix", [support.WITHOUT_LANDLOCK, WITHOUT_SECCOMP], ids=["landlock", "seccomp"])
def test_without_confinement_only_ones_own_answers_run(course, gradelab, prefix):
    refusal = gradelab("--course=.", "--submission=solutions", status=2, prefix=prefix, cwd=course).stderr
    assert "cannot confine" in refusal
    assert "--unconfined" in refusal
    assert not (course / "report.json").exists()

    gradelab("--course=.", prefix=prefix, cwd=course)
    assert json.loads((course / "report.json").read_text())["confinement"] == "unconfined"


def test_the_unprivileged_user_reads_data_and_leaves_nothing_in_public_folders(closed_course, grade, write):
    stray = Path("/tmp", f"{closed_course.parent.name} stray")
    leave = f"import ctypes; assert ctypes.CDLL(None).open({bytes(stray)!r}, os.O_CREAT, 0o600) > 0"
    write(closed_course, {"data/two.txt": "2", "mine/twice.py": f"{RIGHT}\n{leave}\nopen('data/two.txt')"})
    closed_course.chmod(0o700)
    arguments = ["--course", closed_course, "--submission", closed_course / "mine"]
    report, _ = grade(*arguments, prefix=support.WITHOUT_LANDLOCK)
    assert (report["confinement"], report["score"], report["exercises"][0]["skipped_lines"]) == (
        "user",
        4,
        [],
    )
    assert not stray.exists()


@pytest.mark.parametrize("exposed", ["class/ben", "class/week1.zip", "course/gradescope.zip"])
def test_the_unprivileged_user_is_not_used_while_private_files_are_open(
    closed_course, gradelab, write, exposed
):
    root = write(closed_course.parent, {"class/ada/twice.py": RIGHT})
    if exposed.endswith(".zip"):
        with zipfile.ZipFile(root / exposed, "w") as archive:
            archive.writestr("solutions/twice.py" if "course" in exposed else "ben_twice.py", RIGHT)
    else:
        write(root / exposed, {"exercises/twice.py": RIGHT})
    arguments = ["--course", closed_course, "--submission", root / "class/ada"]
    refusal = gradelab(*arguments, prefix=support.WITHOUT_LANDLOCK, status=2).stderr
    assert f"other users can open {root / exposed}" in refusal

    (root / exposed).chmod(0o700)
    gradelab(*arguments, prefix=support.WITHOUT_LANDLOCK)


@pytest.fixture
def small_disk(tmp_path):
    """`small_disk(size)` gives the options that run a command with a temporary disk of that size."""
    support.need(not subprocess.run(["unshare", "-m", "true"]).returncode, "the right to mount")
    (disk := tmp_path / "disk").mkdir()
    mount = 'mount -t tmpfs -o "$0" none "$TMPDIR" && exec "$@"'
    return lambda size: {"prefix": ["unshare", "-m", "sh", "-c", mount, size], "env": {"TMPDIR": str(disk)}}


SAVE = "np.save('big.npy', np.zeros(500_000))"
FILLING = {
    "starting": {"data/big.bin": bytes(4 << 20), "exercises/twice.py": RIGHT},
    "unpacking": {"exercises/big.bin": bytes(4 << 20), "exercises/twice.py": RIGHT + "open('big.bin')"},
    "loading": {"exercises/twice.py": RIGHT + SAVE},
    "check": {"exercises/twice.py": inside(SAVE, "passed").source},
    "caught": {"exercises/twice.py": inside(f"try: {SAVE}\nexcept OSError: return a", "passed").source},
}


@pytest.mark.parametrize("when", FILLING)
def test_a_full_disk_gives_no_score(course, gradelab, write, small_disk, when):
    write(course, FILLING[when])
    process = gradelab("--course=.", cwd=course, status=3, **small_disk("size=2m"))
    assert "is full" in process.stdout or "No space left" in process.stderr
    assert when == "starting" or json.loads((course / "report.json").read_text())["score"] is None


@pytest.fixture
def waiting(course, write, tmp_path):
    """`waiting(*options)` starts a run whose answer sleeps, and gives the run and the child that sleeps."""
    answer = inside("open('asleep', 'w'); time.sleep(60)", "passed").source
    write(course, {"exercises/twice.py": answer, "pyproject.toml": "tool.gradelab.limits.wait_seconds = 60"})
    write(course, {"graders/test_twice.py": SWALLOWING_GRADER})
    (course / "graders/hidden/test_twice.py").unlink()

    def start(*options):
        command = [sys.executable, support.ROOT / "grade.py", "--course=.", *options]
        run = subprocess.Popen(
            command,
            cwd=course,
            env=os.environ | {"TMPDIR": str(tmp_path)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        # Unlike Path.rglob, this passes over a folder that the run deletes meanwhile.
        marks = partial(glob.glob, "**/asleep", root_dir=tmp_path, recursive=True, include_hidden=True)
        support.wait_until(marks)
        folder = str((tmp_path / marks()[0]).parent)
        return run, next(each for each in psutil.Process(run.pid).children(True) if each.cwd() == folder)

    return start


SWALLOWING_GRADER = """
def test_double(student):
    try:
        result = student.double(1)
    except Exception:
        result = None
    assert result == 2
"""


@pytest.mark.parametrize("options", [[], ["--unconfined"]], ids=["confined", "spawned"])
def test_a_child_that_the_machine_kills_gives_no_score(course, waiting, options):
    run, child = waiting(*options)
    child.kill()
    assert "The machine killed" in run.communicate()[0]
    assert (run.returncode, json.loads((course / "report.json").read_text())["score"]) == (3, None)


@pytest.mark.parametrize("options", [[], ["--unconfined"]], ids=["confined", "spawned"])
def test_ctrl_c_says_one_line_and_leaves_nothing(waiting, options, tmp_path):
    run, child = waiting(*options)
    os.killpg(run.pid, signal.SIGINT)
    assert run.communicate()[0].strip() == "Error: Interrupted."
    assert not child.is_running()
    assert not list(tmp_path.glob("gradelab-*"))


def test_a_child_whose_proc_folder_is_gone_is_not_taken_to_be_asleep():
    """Under gVisor, the folder goes as soon as the child ends. Here it goes once the child is reaped."""
    with Sandbox(Limits(), [], "confined") as sandbox:
        process = sandbox.start()
        process.stop()
        process.ending()
        support.wait_until(lambda: not psutil.pid_exists(process.pid))
        assert not process.is_waiting()
