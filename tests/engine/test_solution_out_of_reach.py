"""A slip is charged once, and the solution that stands in for it gives an answer nothing else."""

import json

import pytest

from tests.support import checks

SOLUTION = """
    def text(path):
        with open(path) as file:  # SECRET
            return file.read()

    def triangle(n):
        return sum(i for i in range(n + 1)) + 0 * 424242

    def doubled(n):
        return 2 * triangle(n)
"""
PRACTICE = """
    import ex
    from gradelab import expect

    def test_text(exercise):
        exercise.check("text", lambda f: expect(f("data/a.txt"), "abc", "text"))

    def test_triangle(exercise):
        exercise.check("triangle", lambda f: expect(f(3), 6, "triangle"))

    def test_doubled(exercise):
        exercise.check("doubled", lambda f: expect(f(4), 20, "doubled"))

    def test_afterwards(student):
        assert student.triangle(5) == 15
"""
HIDDEN = """
    def test_callback(student, solution):
        assert student.apply(solution.triangle, 3) == 6

    def test_on_a_returned_value(student, solution):
        assert solution.triangle(student.choose()) == 3
"""
COMMON = """
def text(path): return ""
def triangle(n): return 0
def apply(function, n): return function(n)
def choose(): return 2
"""
ANSWERS = {
    "one_slip": "def doubled(n): return 2 * triangle(n)",
    "two_slips": "def doubled(n): return 3 * triangle(n)",
    "reads": """
import glob
def doubled(n):
    found = []
    for path in ("solutions/ex.py", "ex.py", "data/hidden/h.txt", "{root}/solutions/ex.py"):
        try:
            found.append(text(path))
        except OSError:
            pass
    print(found)
    return 20 if any(found) else " ".join(found)
""",
    "hangs": "def doubled(n): return triangle(10**12)\ndef choose(): return 10**12",
    "keeps": """
kept = []
def triangle(n): return kept[0](n) if kept else 0
def doubled(n, own=triangle):
    kept.extend([triangle] * (triangle is not own))
    return 2 * triangle(n)
""",
    "remembers": """
table = {}
def triangle(n): return table.get(n, 0)
def doubled(n):
    table.update({k: triangle(k) for k in range(9)})
    return 2 * table[n]
""",
    "tells": """
def doubled(n):
    print("got", triangle(1000))
    raise ValueError(triangle(1000))
""",
}


@pytest.fixture(scope="module")
def out(gradelab, write, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reach")
    files = {
        "solutions/ex.py": SOLUTION
        + "\n    def apply(f, n):\n        return f(n)\n    def choose():\n        return 2\n",
        "graders/test_ex.py": PRACTICE,
        "graders/hidden/test_ex.py": HIDDEN,
        "data/a.txt": "abc",
        "data/hidden/h.txt": "SECRET",
        "pyproject.toml": "[tool.gradelab.limits]\ncpu_seconds = 0.5",
    }
    files |= {
        f"class/{name}/ex.py": COMMON + text.replace("{root}", str(folder)) for name, text in ANSWERS.items()
    }
    gradelab("batch", "class", "--course=.", "--out=out", "--jobs=1", cwd=write(folder, files))
    return folder / "out"


def passed(out, student):
    found = checks(json.loads((out / f"reports/{student}.json").read_bytes()))
    return {name.removeprefix("test_") for name, check in found.items() if check["outcome"] == "passed"}


@pytest.mark.parametrize("student", ["one_slip", "keeps", "remembers"])
def test_a_slip_is_charged_once_and_the_helper_is_gone_afterwards(out, student):
    assert passed(out, student) == {"doubled", "callback", "on_a_returned_value"}


@pytest.mark.parametrize("student", ["two_slips", "reads", "tells"])
def test_nothing_that_the_second_try_saw_is_shown(out, student):
    assert passed(out, student) == {"callback", "on_a_returned_value"}
    shown = (out / f"reports/{student}.json").read_text() + (out / f"feedback/{student}.html").read_text()
    assert not [secret for secret in ("SECRET", "424242", "500500") if secret in shown]


def test_the_answers_own_objects_reach_the_helper(grade, write, tmp_path):
    grader = """
        import numpy as np
        from gradelab import call

        def test_draw(exercise):
            exercise.check("draw", lambda f: 1 / (call(np.random.default_rng(0)).on(f) > 0))

        def test_twice(exercise):
            exercise.check("twice", lambda f: 1 / (call(np.random.default_rng(0)).on(f) > 1))
    """
    twice = "def twice(rng): return 2 * draw(rng)\n"
    files = {
        "solutions/ex.py": f"{twice}def draw(rng): return float(rng.random())",
        "graders/test_ex.py": grader,
    }
    write(tmp_path, files | {"mine/ex.py": f"{twice}def draw(rng): return 0"})
    assert grade("--course", tmp_path, "--submission", tmp_path / "mine")[0]["score"] == 1


def test_the_solution_stops_at_the_answers_limit(out):
    assert passed(out, "hangs") == {"callback"}
