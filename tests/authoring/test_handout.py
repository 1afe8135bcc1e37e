"""What a handout holds, and when one is refused."""

import shutil
import subprocess
import sys
import tomllib
from zipfile import ZipFile

import pytest

from gradelab.course.layout import Course
from tests.support import ROOT, outcomes

SECRET = "the instructor's eyes only"


def test_real_course_runs_alone_and_accepts_the_solutions(gradelab, grade, tmp_path):
    gradelab("handout", "--out", tmp_path / "handout.zip")
    with ZipFile(tmp_path / "handout.zip") as archive:
        names = archive.namelist()
        archive.extractall(out := tmp_path / "unzipped")
    forbidden = {"solutions", "hidden", "bundled", "authoring", "classroom", "samples", "__pycache__", ".git"}
    assert [name for name in names if forbidden.intersection(name.split("/"))] == []
    assert (out / "exercises/README.md").exists()
    assert "python grade.py setup" in (out / "README.md").read_text("utf-8")
    _, screen = grade(script=out / "grade.py")
    assert screen.count("not started") == len(Course.load(ROOT).exercises) and " x " not in screen
    for exercise in Course.load(ROOT).exercises:
        shutil.copy(ROOT / f"solutions/{exercise}.py", out / "exercises")

    report, screen = grade(script=out / "grade.py")
    assert report["score"] == report["max_score"] > 0
    assert screen.count("about 10/10") >= len(report["exercises"]) - 1  # The capstone has its own estimate.


def test_only_what_students_need_is_copied(gradelab, write, course, tmp_path):
    strays = """
        .env notes.md exercises/answers.py exercises/fines.py.bak exercises/key.png exercises/fines.ipynb
        exercises/__pycache__/fines.pyc graders/key.py graders/support/unused.py graders/hidden/conftest.py
        graders/support/rates.py~ plots/lending.py graded/seed
    """
    write(course, dict.fromkeys(strays.split(), f"# {SECRET}"))
    needed = {
        "exercises/README.md": "![Fines](curve.png)",
        "exercises/curve.png": "",
        "graders/conftest.py": "from graders.support import rates\nassert rates.CENT and rates.DAYS",
        "graders/support/rates.py": "from .units import CENT\nDAYS = 'days.csv'",
        "graders/support/units.py": "CENT = 1",
        "graders/support/days.csv": "1,4",
        "plots/fines.py": "",
    }
    settings = f"""
        project.dependencies = ["pandas", "gradelab"]
        [tool.gradelab]
        title = 'The "desk"'
        public = ["graders/*"]
        limits.cpu_seconds = 2
        late.due = "{SECRET}"
    """
    write(course, needed | {"pyproject.toml": settings})
    gradelab("handout", "fines", "--course", course, "--out", out := tmp_path / "out")

    files = {path.relative_to(out).as_posix(): path for path in out.rglob("*") if path.is_file()}
    basics = {"README.md", "grade.py", "marking.json", "pyproject.toml", "graders/test_fines.py"}
    stubs = {"exercises/fines.py", ".stubs/fines.py"}
    assert {name for name in files if not name.startswith("gradelab/")} == {*needed, *basics, *stubs}
    assert not [name for name, path in files.items() if SECRET.encode() in path.read_bytes()]
    written = tomllib.loads(files["pyproject.toml"].read_text())
    assert written["tool"]["gradelab"]["title"] == 'The "desk"'
    assert written["tool"]["gradelab"]["limits"]["cpu_seconds"] == 2
    assert written["tool"]["gradelab"]["withheld_points"] == {"fines": 2}
    packages = {each.partition(">")[0] for each in written["project"]["dependencies"]}
    assert packages & {"pandas", "matplotlib", "gradelab", "jinja2"} == {"pandas", "matplotlib"}


@pytest.mark.parametrize(
    ("name", "old", "new", "reason"),
    [
        ("exercises/fines.py", "= None", "= 500", "fines.py is solved, in whole or in part"),
        ("exercises/fines.py", "raise NotImplementedError", "return (30 *", "fines.py does not load"),
        ("graders/test_fines.py", "import pytest", "import pytest, graders.hidden", "not run by itself"),
        ("graders/test_fines.py", "(student):", "(student, solution):", "uses the solution"),
    ],
)
def test_refusals(gradelab, course, tmp_path, name, old, new, reason):
    (course / name).write_text((course / name).read_text().replace(old, new))
    refusal = gradelab("handout", "fines", "--course", course, "--out", tmp_path / "out", status=2)
    assert reason in refusal.stderr
    assert not (tmp_path / "out").exists()


def test_work_that_earns_nothing_yet_is_refused_and_rewording_is_not(gradelab, commit, course, tmp_path):
    commit(course)
    stub = course / "exercises/fines.py"
    stub.write_text(stub.read_text().replace("Return the fine", "Give the fine"))
    shutil.copy(course / "solutions/helpers.py", course / "exercises")
    refusal = gradelab("handout", "--course", course, "--out", tmp_path / "out", status=2).stderr
    assert "helpers.py has been worked on: tidy" in refusal
    assert "fines.py" not in refusal


def test_nothing_is_overwritten(gradelab, write, library, tmp_path):
    write(tmp_path, {"out/README.md": "mine", "old.zip": "mine"})
    for out in ("out", "old.zip"):
        refusal = gradelab("handout", "--course", library, "--out", tmp_path / out, status=2)
        assert "exists already" in refusal.stderr
    assert (tmp_path / "out/README.md").read_text() == (tmp_path / "old.zip").read_text() == "mine"


def test_stubs_are_not_started_and_instructor_commands_say_so(grade, run, handout):
    report, _ = grade(script=handout / "grade.py")
    assert set(outcomes(report, "lending")) == {"not_started"}
    assert "batch" not in run("--help").stdout
    assert "for instructors" in run("batch", "class.zip", "--out", "graded", status=2).stderr


def test_a_python_without_the_packages_is_told_to_set_up(handout):
    bare = subprocess.run([sys.executable, "-S", "grade.py"], cwd=handout, capture_output=True, text=True)
    assert bare.returncode == 2
    assert "python grade.py setup" in bare.stderr


def test_an_assignment_hands_out_its_own_exercises_only(gradelab, write, course, tmp_path):
    settings = f"""
        [tool.gradelab.assignments]
        week1 = {{exercises = ["fines"], title = "Week one"}}
        week2 = {{exercises = ["lending"], title = "{SECRET}"}}
    """
    write(course, {"pyproject.toml": settings})
    gradelab("handout", "--assignment", "week1", "--course", course, "--out", out := tmp_path / "out")
    assert [path.name for path in out.glob("exercises/*")] == ["fines.py"]
    assert (out / "README.md").read_text("utf-8").startswith("# Week one\n")
    assert SECRET not in (out / "pyproject.toml").read_text()
