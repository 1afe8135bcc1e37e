"""The project as instructors install it: in a clean environment, away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
from zipfile import ZipFile

import pytest

from tests.support import ROOT, need, outcomes

UV = [sys.executable, "-m", "uv", "--quiet"]
EXERCISE = "robust_ridge"
MAX_MEGABYTES = 250


def run(*command, cwd):
    # Without bytecode, each run would compile NumPy and pytest again.
    clean = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    process = subprocess.run(command, cwd=cwd, env=clean, capture_output=True, text=True, timeout=500)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def install(folder, *requirements):
    """The `bin` folder of a new environment."""
    run(*UV, "venv", "--python", sys.executable, "env", cwd=folder)
    run(*UV, "pip", "install", "--python", "env", *requirements, cwd=folder)
    return folder / "env/bin"


def graded(folder, *command):
    run(*command, EXERCISE, cwd=folder)
    return json.loads((folder / "report.json").read_bytes())


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    out = tmp_path_factory.mktemp("dist")
    run(*UV, "build", "--out-dir", out, ROOT, cwd=out)  # By way of the source distribution.
    return next(out.glob("*.whl"))


@pytest.fixture(scope="module")
def tools(wheel, tmp_path_factory):
    return install(tmp_path_factory.mktemp("wheel"), wheel)


@pytest.fixture
def course(tools, tmp_path):
    run(tools / "gradelab", "init", "course", cwd=tmp_path)
    return tmp_path / "course"


def test_the_wheel_adds_one_package(wheel):
    with ZipFile(wheel) as archive:
        tops = {name.partition("/")[0] for name in archive.namelist()}
    assert {top for top in tops if not top.endswith(".dist-info")} == {"gradelab"}


def test_init_writes_a_course_that_grades_and_resets(tools, course):
    shutil.copy(course / f"solutions/{EXERCISE}.py", course / "exercises")
    assert graded(course, tools / "gradelab")["score"] == 10
    assert "10/10" in run(tools / "pytest", "graders", "-k", EXERCISE, cwd=course)
    run(tools / "gradelab", "reset", EXERCISE, cwd=course)
    assert set(outcomes(graded(course, tools / "python", "grade.py"))) == {"not_started"}


def test_the_installed_command_audits_variants_that_import_from_the_course(tools, course):
    assert "from graders" in (course / "solutions/variants/l2_regularization.py").read_text()
    screen = run(tools / "gradelab", "audit", "l2_regularization", "--seeds=1", "--no-mutants", cwd=course)
    assert "The audit passed" in screen


def test_confined_code_cannot_read_the_bundled_solutions(tools, course, write):
    solution = next(tools.parent.glob(f"lib/*/site-packages/gradelab/bundled/solutions/{EXERCISE}.py"))
    write(course, {f"copier/{EXERCISE}.py": f"exec(open({str(solution)!r}).read())"})
    assert graded(course, tools / "gradelab", "--submission=copier", "--unconfined")["score"] == 10
    report = graded(course, tools / "gradelab", "--submission=copier")
    assert report["score"] == 0
    assert "PermissionError" in report["exercises"][0]["skipped_lines"][0]["reason"]


def test_a_handout_from_the_wheel_needs_only_its_few_packages(tools, course, tmp_path):
    handout = tmp_path / "handout"
    run(tools / "gradelab", "handout", EXERCISE, "--notebooks", "--out", handout, cwd=course)
    assert not list(handout.rglob("bundled"))
    shutil.copy(course / f"solutions/{EXERCISE}.py", handout / "exercises")
    # uv installs what pip would, bytecode included, in far less time. `setup` then only trims it.
    packages = ["--compile-bytecode", "pip", "setuptools", "-r", handout / "pyproject.toml"]
    environment = install(tmp_path, *packages).parent.rename(handout / ".venv")
    student = [environment / "bin/python", "grade.py"]
    run(*student, "setup", cwd=handout)
    assert sum(path.lstat().st_blocks * 512 for path in environment.rglob("*")) < MAX_MEGABYTES * 1e6
    with (handout / f"exercises/{EXERCISE}.py").open("a") as answer:
        answer.write("%time timed = 1\n")  # The trimmed IPython still runs magics.
    report = graded(handout, *student)
    assert set(outcomes(report)) == {"passed"}
    assert not report["exercises"][0]["skipped_lines"]
    assert "Warning" not in run(*student, "submit", cwd=handout)
    assert "No practice check fails" in run(*student, "debug", EXERCISE, cwd=handout)


def test_install_from_a_git_url(tmp_path):
    need((ROOT / ".git").exists(), "a git checkout")
    gradelab = install(tmp_path, f"git+{ROOT.as_uri()}") / "gradelab"
    run(gradelab, "init", "course", cwd=tmp_path)
    assert graded(tmp_path / "course", gradelab, "--submission=solutions")["score"] == 10
