"""A second run grades only what has changed, and gives the same report."""

import json

import pytest

# Each run of the check leaves a line in a log outside the course.
GRADER = '''
    import os
    from pathlib import Path

    from graders.support import FACTOR

    def test_scale(student):
        """Scales"""
        with open(os.environ["RUN_LOG"], "a") as log:
            print(Path(__file__).stem.removeprefix("test_"), file=log)
        assert student.scale(int((Path(__file__).parents[1] / "cases/one.txt").read_text())) == FACTOR
'''
RIGHT = "def scale(a): return 2 * a"


@pytest.fixture
def course(write, tmp_path):
    files = {"graders/test_a.py": GRADER, "graders/test_b.py": GRADER, "graders/support.py": "FACTOR = 2"}
    answers = {
        "exercises/a.py": RIGHT,
        "exercises/b.py": "from helper import twice as scale",
        "exercises/helper.py": "def twice(a): return 2 * a",
    }
    return write(tmp_path / "course", files | answers | {"cases/one.txt": "1"})


@pytest.fixture
def graded(gradelab, course, tmp_path):
    """`graded(*args)` runs grade.py, and names the exercises whose checks ran."""

    def run(*arguments, **options):
        (log := tmp_path / "log").write_text("")
        gradelab("--course=.", *arguments, cwd=course, env={"RUN_LOG": str(log)}, **options)
        return "".join(log.read_text().split())

    return run


def test_only_a_changed_answer_is_graded_again(graded, course, write):
    assert graded() == "ab"
    first = json.loads((course / "report.json").read_bytes())
    write(course, {".progress.json": "{}", "a.png": ""})
    assert graded() == graded("submit") == ""
    assert json.loads((course / "report.json").read_bytes()) == first
    write(course, {"exercises/b.py": "def scale(a): return 3 * a"})
    assert graded() == "b"
    assert [each["score"] for each in json.loads((course / "report.json").read_bytes())["exercises"]] == [
        1,
        0,
    ]
    assert graded("a") == "a"
    assert graded("--seed=1") == "ab"


def test_a_change_to_the_course_or_the_cache_grades_everything(graded, course, write):
    graded()
    for name, text in {
        "graders/support.py": "FACTOR = 3",
        "cases/one.txt": "2",
        "data/new.csv": "",
        "data/test_a/new.csv": "",
        "graders/.expected": "1",
        "data/hidden/.sets/a.csv": "1",
        "exercises/helper.py": "def twice(a): return a + a",
        "pyproject.toml": "[tool.gradelab.limits]\ncpu_seconds = 2",
        ".cache/results.json": "{",
    }.items():
        write(course, {name: text})
        assert graded() == "ab", name


def test_what_a_grader_reaches_through_other_files_counts(graded, course, write):
    write(
        course, {"graders/support.py": "from lib.k import FACTOR", "lib/k.py": "from backups.k import FACTOR"}
    )
    for files in (
        {"backups/k.py": "FACTOR = 2"},
        {"backups/k.py": "FACTOR = 30"},
        {"pyproject.toml": "a = 1"},
    ):
        write(course, files)
        assert graded() == "ab", files


def test_another_persons_answers_are_always_graded(graded, course, write):
    write(course, {"theirs/a.py": RIGHT})
    assert [graded("--submission=theirs") for _ in range(2)] == ["a", "a"]


def test_a_timeout_or_a_fault_is_not_kept(graded, course, write):
    files = {
        "pyproject.toml": "[tool.gradelab.limits]\nwait_seconds = 0.2",
        "exercises/a.py": "import time\ndef scale(a): time.sleep(9)",
        "graders/test_b.py": GRADER.replace("assert student", "assert undefined"),
    }
    write(course, files)
    assert [graded(status=3) for _ in range(2)] == ["ab", "ab"]
