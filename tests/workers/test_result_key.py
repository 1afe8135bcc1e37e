"""Which exercises a change to the course regrades."""

import pytest

from gradelab.course.layout import Course
from gradelab.workers.result_key import ResultKeys
from tests.answers import HIDDEN, course_files

COURSE = course_files("abc") | {
    "graders/hidden/test_b.py": f"from graders.support import shared\n{HIDDEN}",
    "graders/support/shared.py": "from graders.support.a import cases",
    "graders/support/a.py": "",
    "graders/conftest.py": "CASES = sorted(Path().rglob('*.txt'))",
}


@pytest.mark.parametrize(
    ("changes", "regraded"),
    [
        ({"graders/hidden/test_a.py": ""}, "a"),
        ({"graders/test_c.py": "", "solutions/b.py": ""}, "bc"),
        ({"graders/support/a.py": "cases = 1"}, "ab"),
        ({"graders/support/shared.py": ""}, "abc"),
        ({"data/c.csv": ""}, "abc"),
        ({"pyproject.toml": "[tool.gradelab.limits]\ncpu_seconds = 9"}, "abc"),
        ({"exercises/a.py": "def other(): pass"}, "a"),
        ({"exercises/points.csv": ""}, "abc"),
        ({"cases/one.txt": "2"}, "abc"),
        ({".expected": "2"}, "abc"),
        ({"graders/test_b/test_more.py": ""}, "b"),
        ({"graders/test_b/case.txt": ""}, "abc"),
        (
            {"plots/a.py": "", "hints/a.toml": "", "week4.zip": "", "out/.gradelab/a": "", "roster.csv": ""},
            "",
        ),
        ({"pyproject.toml": COURSE["pyproject.toml"] + '[tool.gradelab.late]\ndeadline = "2026-02-04"'}, ""),
        (course_files(["new"]), ""),
    ],
)
def test_a_change_regrades_only_the_exercises_that_it_can_touch(tmp_path, write, changes, regraded):
    conditions = []
    for files in (COURSE, changes):
        keys = ResultKeys(Course.load(write(tmp_path, files)), "seed", ignored=[tmp_path / "roster.csv"])
        conditions.append({name: keys.conditions(name) for name in "abc"})
    before, after = conditions
    assert "".join(name for name in before if before[name] != after[name]) == regraded
