"""A handout of a course whose graders were written for plain pytest and unittest."""

import shutil
from zipfile import ZipFile

import pytest

CLOCK = """
    import unittest

    from clock import parse
    from gradescope_utils.autograder_utils.decorators import visibility

    SHOWN = 485

    class ClockTest(unittest.TestCase):
        def setUp(self):
            self.text = "8:05"

        def test_parse(self):
            self.assertEqual(parse(self.text), SHOWN)

        def test_nothing(self):
            self.assertIsNone(parse(""))

        @visibility("after_published")
        def test_late(self):
            self.assertEqual(parse("23:59"), 1439, "SECRET message")
"""
SHAPES = """
    from shapes.square import area

    def test_area():
        assert area(3) == 9
"""
COURSE = {
    "graders/test_clock.py": CLOCK,
    "graders/test_shapes.py": SHAPES,
    "exercises/clock.py": "def parse(text):\n    pass",
    "exercises/shapes/__init__.py": "",
    "exercises/shapes/square.py": "def area(side):\n    pass",
    "solutions/clock.py": "def parse(text): return 60 * int(text[:-3]) + int(text[-2:]) if text else None",
    "solutions/shapes/__init__.py": "",
    "solutions/shapes/square.py": "def area(side):\n    return side**2",
}


@pytest.fixture
def course(write, tmp_path):
    return write(tmp_path / "course", COURSE)


def test_it_is_built_worked_in_reset_and_handed_in(gradelab, grade, course, tmp_path):
    said = gradelab("handout", "--course", course, "--out", handout := tmp_path / "handout").stdout
    assert "The stub of clock earns 1 of its 3 points" in said
    assert not [path for path in handout.glob("graders/*.py") if "SECRET" in path.read_text()]

    shutil.copytree(course / "solutions", handout / "exercises", dirs_exist_ok=True)
    report, screen = grade(script=handout / "grade.py")
    assert (report["score"], report["max_score"]) == (3, 3)
    assert "about 3/3" in screen
    gradelab("submit", script=handout / "grade.py", cwd=handout)
    with ZipFile(handout / "submission.zip") as archive:
        assert archive.namelist() == ["clock.py", "shapes/__init__.py", "shapes/square.py"]

    gradelab("reset", "shapes", script=handout / "grade.py")
    assert (handout / "exercises/shapes/square.py").read_text() == COURSE["exercises/shapes/square.py"]
    assert (handout / "backups/shapes/square_1.py").read_text() == COURSE["solutions/shapes/square.py"]


def test_a_solved_stub_is_still_refused(gradelab, course, tmp_path):
    shutil.copy(course / "solutions/clock.py", course / "exercises")
    refusal = gradelab("handout", "--course", course, "--out", tmp_path / "handout", status=2)
    assert "clock.py is solved" in refusal.stderr


@pytest.mark.parametrize(
    ("use", "addition", "name"),
    [
        ("UNSEEN", "UNSEEN, OTHER = 1439, 0", "UNSEEN"),
        ("expected()", 'def expected():\n        "The expected value."\n        return 1439', "expected"),
        ("1439 or self.text", "", "text"),
        ("1439", "@visibility('hidden')\n    class TestB:\n     N = 1\n     def test_b(self): self.N", "N"),
    ],
)
def test_what_a_hidden_test_would_leave_behind_is_refused(gradelab, write, course, use, addition, name):
    write(course, {"graders/test_clock.py": CLOCK.replace("1439", use) + f"    {addition}\n"})
    refusal = gradelab("handout", "clock", "--course", course, "--out", course.parent / "handout", status=2)
    assert f"graders/test_clock.py (its hidden tests use {name})" in refusal.stderr


FOLDER_SUITE = {
    "exercises/layer.py": "class Layer:\n    def run(self, x):\n        pass",
    "solutions/layer.py": "class Layer:\n    def run(self, x):\n        return self.step(self.step(x))",
    "graders/test_layer/__init__.py": "",
    "graders/test_layer/conftest.py": "import pytest\n\n@pytest.fixture\ndef start():\n    return 3",
    "graders/test_layer/helpers.py": "def doubled(x):\n    return 2 * x",
    "graders/test_layer/cases/expected.txt": "12",
    "graders/test_layer/notes.txt": "Nothing opens this.",
    "graders/test_layer/test_steps.py": """
        import inspect
        from pathlib import Path

        from gradescope_utils.autograder_utils.decorators import visibility
        from layer import Layer

        from .helpers import doubled

        def test_subclass(start):
            class Doubling(Layer):
                step = staticmethod(doubled)

            assert Doubling().run(start) == int((Path(__file__).parent / "cases/expected.txt").read_text())

        @visibility("hidden")
        def test_marked():
            assert "SECRET" not in inspect.getsource(Layer)
    """,
    "graders/hidden/test_layer/test_more.py": "import hypothesis, layer\n\ndef test_more(): layer.Layer",
}


def test_a_folder_of_tests_is_audited_and_ships_whole(gradelab, grade, write, tmp_path):
    course = write(tmp_path / "course", FOLDER_SUITE)
    audit = gradelab("audit", "--course", course, "--seeds=1").stdout
    inside = audit.partition("run only inside")[2]
    assert "test_steps.py::test_subclass" in inside and "test_more" not in inside

    refusal = gradelab("handout", "--course", course, "--out", out := tmp_path / "out", status=2).stderr
    assert "graders/test_layer/conftest.py" in refusal
    write(course, {"pyproject.toml": 'tool.gradelab.public = ["graders/test_layer/*"]'})
    gradelab("handout", "--course", course, "--out", out)
    shipped = {path.relative_to(out).as_posix(): path.read_text() for path in out.glob("graders/**/*.*")}
    assert shipped.keys() == {name for name in FOLDER_SUITE if name.startswith("graders/test_layer/")}
    assert "SECRET" not in "".join(shipped.values())
    shutil.copy(course / "solutions/layer.py", out / "exercises")
    report, _ = grade(script=out / "grade.py")
    assert (report["score"], report["max_score"]) == (1, 1)

    said = gradelab("gradescope", "--course", course, "--out", tmp_path / "autograder.zip").stdout
    assert "autograder points to 3" in said
    with ZipFile(tmp_path / "autograder.zip") as archive:
        assert {f"course/{name}" for name in FOLDER_SUITE} <= set(archive.namelist())
        assert b"hypothesis" in archive.read("requirements.txt")
    assert "hypothesis" not in (out / "pyproject.toml").read_text()
