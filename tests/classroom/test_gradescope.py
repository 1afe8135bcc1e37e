"""The autograder zip, unpacked as the platform unpacks it and run on a kernel without Landlock."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from gradelab.course.notebook import make_notebook
from tests import support
from tests.answers import BAD, RIGHT, course_files

ANSWERS = {
    "right": RIGHT,
    "wrong": RIGHT.replace("return 2 * a", "print('<b>bold</b>', a); return -2 * a"),
    "hungry": RIGHT.replace("return 2 * a", "np.ones(50_000_000); return 2 * a"),
    **{name: BAD[name].source for name in ("loop", "segfault", "syntax", "scribbles")},
}
SECRETS = {
    "seed": "open('{root}/source/plan.json')",
    "solution": "open('{root}/source/course/solutions/right.py')",
    "results": "open('{root}/results/results.json', 'a')",
    "archive": "open('{root}/built.zip')",
    "metadata": "open('{root}/submission_metadata.json')",
}


def test_it_scores_as_batch_does(public_folder, gradelab, write):
    support.need_another_user()
    root = public_folder / "autograder"
    answers = ANSWERS | {name: f"{code.format(root=root)}\n{RIGHT}" for name, code in SECRETS.items()}
    course = write(public_folder / "course", course_files([*answers, "absent"]))
    settings = course / "pyproject.toml"
    screen = gradelab("gradescope", "--out=built.zip", "--course=.", "--seed=4", cwd=course).stdout
    assert "points to 52" in screen

    assert (course / "built.zip").stat().st_mode & 0o777 == 0o600
    with zipfile.ZipFile(course / "built.zip") as archive:
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
        archive.extractall(root / "source")
    os.chmod(shutil.copy(root / "source/run_autograder", root), 0o755)
    no_download = os.environ | {"UV_PYTHON_DOWNLOADS": "never"}  # The Python that runs this test will do.
    subprocess.run(["bash", root / "source/setup.sh"], cwd="/", env=no_download, check=True)
    os.chmod(shutil.copy(course / "built.zip", root), 0o644)
    root.chmod(0o700)
    write(root, {"submission_metadata.json": "{}", "results/stdout": ""})

    def run():
        subprocess.run([*support.WITHOUT_LANDLOCK, "./run_autograder"], cwd=root, check=True)
        return json.loads((root / "results/results.json").read_bytes())

    write(root / "submission", {"notes.ipynb": "{}"})
    empty = run()
    assert (empty["score"], sum("score" in test for test in empty["tests"])) == (0, 52)
    assert "notes.ipynb" in empty["output"]

    write(root / "submission/my homework", {f"{name}.py": source for name, source in answers.items()})
    results = run()
    assert results["extra_data"]["confinement"] == "user"
    assert results["output"].count("PermissionError") == len(SECRETS)
    assert {results[key] for key in results if key.endswith("_format")} == {"text"}

    settings.write_text(f"{settings.read_text()}memory_mib = 256")
    shutil.copytree(root / "submission/my homework", course / "class/ann")
    gradelab("batch", "class", "--out=out", "--course=.", "--seed=4", cwd=course)
    report = json.loads((course / "out/reports/ann.json").read_bytes())
    expected = [check for exercise in report["exercises"] for check in exercise["checks"]]
    assert results["score"] == report["score"]
    assert [each["score"] for each in report["exercises"] if each["id"] in ("right", "wrong")] == [4, 1]
    scored = [test for test in results["tests"] if "score" in test]
    for test, check in zip(scored, expected, strict=True):
        assert (test["score"], test["max_score"]) == (check["points"], check["max_points"])
        assert test["visibility"] == ("after_published" if check["hidden"] else "visible")
    assert "<b>bold</b>" in json.dumps(results)
    assert "8675309" not in json.dumps(results)

    # A grader's fault leaves no results, not even those of the run before.
    write(root, {"source/course/graders/test_right.py": "def test_a(:"})
    failed = subprocess.run(["./run_autograder"], cwd=root, capture_output=True, text=True)
    assert failed.returncode == 3 and "test_right.py" in failed.stderr
    assert not (root / "results/results.json").exists()


def test_an_assignment_chooses_the_exercises(tmp_path, gradelab, write):
    files = course_files(["twice", "later"])
    week = '\n[tool.gradelab.assignments.week1]\nexercises = ["twice"]\ndeadline = "2026-02-04"\n'
    write(tmp_path, files | {"pyproject.toml": files["pyproject.toml"] + week})
    screen = gradelab(
        "gradescope", "--assignment=week1", "--out=built.zip", "--course=.", cwd=tmp_path
    ).stdout
    assert "points to 4." in screen and "2026-02-04" in screen
    with zipfile.ZipFile(tmp_path / "built.zip") as archive:
        assert json.loads(archive.read("plan.json"))["exercises"] == ["twice"]


DECORATED = """
import pytest
from gradescope_utils.autograder_utils.decorators import number, visibility

@number("7.2")
@visibility("after_due_date")
def test_late(student):
    "Shown late"
    assert student.double(1) == 2

@pytest.mark.by_hand({"Is clear": 2})
def test_style(student):
    "Read by a person"
"""


def test_a_renamed_notebook_is_graded_and_decorators_are_passed_on(public_folder, gradelab, write):
    course = write(
        public_folder / "course", course_files(["twice"]) | {"graders/hidden/test_twice.py": DECORATED}
    )
    assert "points to 4." in gradelab("gradescope", "--out=built.zip", "--course=.", cwd=course).stdout
    root = public_folder / "autograder"
    shutil.unpack_archive(course / "built.zip", root / "source")
    write(root, {"submission/Untitled3.ipynb": make_notebook(["!ls", RIGHT])})
    subprocess.run(
        [sys.executable, "-m", "gradelab.classroom.platforms.gradescope.run", root],
        cwd=root / "source",
        check=True,
    )

    results = json.loads((root / "results/results.json").read_bytes())
    assert results["score"] == 4 and "Untitled3.ipynb was graded as your answer to twice" in results["output"]
    tests = {test["name"]: (test["number"], test["visibility"]) for test in results["tests"]}
    assert tests["twice: Shown late"] == ("7.2", "after_due_date") and "twice: Read by a person" not in tests


def fake_python(version):
    """An interpreter that claims `version`, has no pip, and only reports being asked for an environment."""
    claim = f"import sys; sys.version_info = {version}"
    return f"""#!/bin/bash
case "$2" in
    -c) exec {sys.executable} -I -c "{claim}; $3" ;;
    venv) echo "venv from ${{0##*/}}"; exit 9 ;;
esac
exit 1
"""


OLD, CANDIDATE = fake_python((3, 10, 12, "final", 0)), fake_python((3, 11, 0, "candidate", 1))
INSTALLS_PYTHON = '#!/bin/bash\n[ "$3" != python3.12 ] || /bin/mv "${0%/*}/packaged" "${0%/*}/python3.12"\n'
IMAGES = {
    "a release candidate": ({"python3.11": CANDIDATE, "apt-get": "#!/bin/bash\n"}, "choose a base image"),
    "no package manager": ({}, "choose a base image"),
    "apt fails": ({"apt-get": "#!/bin/bash\nexit 100"}, "choose a base image"),
    "dnf": ({"dnf": INSTALLS_PYTHON, "packaged": fake_python((3, 12, 1, "final", 0))}, "from python3.12"),
    "only an older one": ({"python3.11": fake_python((3, 11, 2, "final", 0))}, "from python3.11"),
}


@pytest.mark.parametrize("image", IMAGES)
def test_setup_finds_a_final_python_or_gives_advice(tmp_path, write, image):
    programs, expected = IMAGES[image]
    programs = programs | {"python3": OLD, "runuser": '#!/bin/bash\nshift 3; exec "$@"'}
    for path in write(tmp_path / "bin", programs).iterdir():
        path.chmod(0o755)
    for tool in ("dirname", "readlink"):
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    script = (support.ROOT / "gradelab/authoring/gradescope/setup.sh").read_bytes()
    write(tmp_path, {"source/setup.sh": script, "source/python-version": "3.12\n"})
    command = [shutil.which("bash"), tmp_path / "source/setup.sh"]
    run = subprocess.run(command, env={"PATH": str(tmp_path / "bin")}, capture_output=True, text=True)
    assert expected in run.stdout + run.stderr


@pytest.mark.parametrize(
    "broken", ["def test_a(:", "def test_a(student):\n    assert student.double(1) == 3"]
)
def test_a_broken_grader_is_not_packed(tmp_path, gradelab, write, broken):
    write(tmp_path, course_files(["twice"]) | {"graders/hidden/test_twice.py": broken})
    run = gradelab("gradescope", "--out=built.zip", "--course=.", cwd=tmp_path, status=3)
    assert "graders/hidden/test_twice.py" in run.stderr
    assert not (tmp_path / "built.zip").exists()


UNITTEST_SUITE = """
import unittest
from gradescope_utils.autograder_utils.decorators import *
from twice import double, triple

class Twice(unittest.TestCase):
    @weight(2)
    @tags("loops")
    def test_right(self):
        "Right"
        self.assertEqual(triple(2), 6)

    @weight(2)
    @hide_errors("Try larger inputs")
    def test_concealed(self):
        "Concealed"
        self.assertEqual(double(4321), 8642)

    @partial_credit(0)
    def test_penalty(self, set_score=None):
        "Penalty"
        set_score(0 if double(1) == 2 else -1)

    @leaderboard("size", sort_order="asc")
    def test_board(self, set_leaderboard_value=None):
        set_leaderboard_value(triple(5))
"""
THEIR_RUNNER = """
import unittest
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner
JSONTestRunner().run(unittest.defaultTestLoader.loadTestsFromName("test_twice"))
"""


def test_a_suite_for_gradescope_utils_gives_the_results_of_its_own_runner(public_folder, gradelab, write):
    files = course_files(["twice"]) | {"graders/test_twice.py": UNITTEST_SUITE}
    del files["graders/hidden/test_twice.py"]
    course, root = write(public_folder / "course", files), public_folder / "autograder"
    gradelab("gradescope", "--out=built.zip", "--course=.", cwd=course)
    shutil.unpack_archive(course / "built.zip", root / "source")
    answer = {"twice.py": RIGHT.replace("2 * a", "a")}
    write(root / "submission", answer)
    run = [sys.executable, "-m", "gradelab.classroom.platforms.gradescope.run", root]
    subprocess.run(run, cwd=root / "source", check=True)
    ours = json.loads((root / "results/results.json").read_bytes())
    plain = write(public_folder / "plain", answer | {"test_twice.py": UNITTEST_SUITE})
    theirs = json.loads(subprocess.check_output([sys.executable, "-c", THEIR_RUNNER], cwd=plain))

    def summary(results):
        tests = {
            test["name"].removeprefix("twice: "): (
                *map(test.get, ("score", "max_score", "status")),
                test.get("tags", []),
                test.get("visibility", "visible"),
                test.get("output") == "Try larger inputs",
            )
            for test in results["tests"]
        }
        return results["score"], results["leaderboard"], tests

    assert summary(ours) == summary(theirs) and ours["score"] == 1
    assert "4321" not in json.dumps(ours["tests"])
