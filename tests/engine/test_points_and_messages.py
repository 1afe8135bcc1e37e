"""What a report says of a test: its points, why it failed, or why it cannot be a check."""

import json

import pytest

from tests.support import checks


def test_what_cannot_work_is_refused_with_the_reason(grade, write, tmp_path):
    graders = {
        "module": "import os\ndef test_it(student):\n    student.f(os)",
        "marked": "import pytest\n@pytest.mark.hidden\ndef test_it(): pass",
        "returns": "def test_it(student):\n    return student.f(1) == 2",
        "inside": "from inside import f\ndef test_it():\n    return f(1) == 2",
        "twice": "def test_it(student): pass",
        "method": "import unittest\nclass T(unittest.TestCase):\n    def test_it(self): return False",
    }
    for name, grader in graders.items():
        write(
            tmp_path,
            {f"graders/test_{name}.py": grader}
            | {f"{folder}/{name}.py": "def f(x): pass" for folder in ("exercises", "solutions")},
        )
    write(tmp_path, {"graders/test_twice/test_more.py": graders["twice"]})
    report, _ = grade("--course", tmp_path, status=3)
    messages = {
        each["id"]: each["checks"][0]["message"] for each in report["exercises"] if each["score"] is None
    }
    reasons = {
        "inside": "should return None",
        "module": "passes a module",
        "marked": "Move the check to graders/hidden",
        "returns": "returns a value",
        "twice": "a folder of its name",
        "method": "to return a value",
    }
    assert {name: reason for name, reason in reasons.items() if reason in messages[name]} == reasons


@pytest.mark.parametrize("mark", ["@pytest.mark.hidden", ""])
def test_a_check_in_any_other_folder_named_hidden_is_refused(grade, write, tmp_path, mark):
    grader = f"""
        import pytest
        from ex import f

        {mark}
        def test_it():
            assert f(8675309) == 1
    """
    files = {"solutions/ex.py": "def f(x): return 1", "exercises/ex.py": "def f(x): return 0"}
    write(tmp_path, files | {"graders/test_ex/hidden/test_more.py": grader})
    report, screen = grade("--course", tmp_path, status=3)
    assert "Move the check to graders/hidden" in checks(report)["test_it"]["message"]
    assert "8675309" not in json.dumps(report) + screen


GRADESCOPE = """
    import unittest
    from gradescope_utils.autograder_utils.decorators import number, partial_credit, visibility, weight
    from sums import total

    class TestSums(unittest.TestCase):
        @weight(2.5)
        @number("1.1")
        def test_weighted(self):
            self.assertEqual(total([]), 0)

        @weight(1)
        @visibility("after_published")
        def test_concealed(self):
            self.assertEqual(total([8675309]), 8675309)

        @partial_credit(4)
        def test_partial(self, set_score=None):
            if total([1]):
                set_score(sum(total([n]) == n for n in range(4)))
            else:
                self.fail()

        def test_unweighted(self):
            pass
"""
OURS = """
    import pytest

    @pytest.mark.points(3)
    def test_award(student, award):
        award(1.5 if student.total([2]) != 2 else 99)

    def test_source(source):
        assert "min(" not in source

    @pytest.mark.by_hand({"Names the cause": 2, "Gives evidence": 1})
    def test_essay(student, note):
        note("Essay", student.total.__name__)
"""


def test_weights_partial_credit_and_marks_by_hand(gradelab, write, tmp_path):
    answers = {"a": "def total(x):\n    return min(sum(x), 1)", "b": "def total(x):\n    return 0"}
    files = {"graders/test_sums.py": GRADESCOPE, "graders/test_ours.py": OURS}
    for name in ("sums", "ours"):
        files |= {f"solutions/{name}.py": "def total(x):\n    return sum(x)"}
        files |= {f"class/{student}/{name}.py": text for student, text in answers.items()}
    write(tmp_path, files)
    gradelab("batch", "class", "--course=.", "--out=out", "--jobs=1", cwd=tmp_path)
    text, other = ((tmp_path / f"out/reports/{student}.json").read_text() for student in answers)
    found = checks(json.loads(text))
    assert {
        name: (check["outcome"], check["points"], check["max_points"]) for name, check in found.items()
    } == {
        "test_weighted": ("passed", 2.5, 2.5),
        "test_concealed": ("failed", 0, 1),
        "test_partial": ("failed", 2, 4),
        "test_unweighted": ("passed", 0, 0),
        "test_award": ("failed", 1.5, 3),
        "test_source": ("failed", 0, 1),
        "test_essay": ("unmarked", 0, 3),
    }
    assert (found["test_weighted"]["number"], found["test_concealed"]["visibility"]) == (
        "1.1",
        "after_published",
    )
    assert "8675309" not in text
    assert checks(json.loads(other))["test_partial"]["points"] == 0


def test_a_failure_shows_the_test_up_to_the_line_that_failed(grade, write, tmp_path):
    grader = """
        import unittest
        from stack import Stack, LIMIT, mean

        def test_assert():
            result = mean([1, 2], weights=None)
            assert result == 1.5

        def test_raises():
            mean([])

        def test_method():
            assert Stack().size() == 1

        def test_constant():
            assert LIMIT + 1 == 3

        class T(unittest.TestCase):
            def test_unittest(self):
                self.assertEqual(mean([4]), 4)
    """
    answer = (
        "LIMIT = 'a'\nclass Stack:\n    def size(self): return 0\ndef mean(x, weights=None): return x[0] - 1"
    )
    report, _ = grade(
        "--course", write(tmp_path, {"graders/test_stack.py": grader, "exercises/stack.py": answer})
    )
    messages = {name: check["message"] for name, check in checks(report).items()}
    assert messages["test_assert"].endswith(
        "    result = mean([1, 2], weights=None)\n    assert result == 1.5"
    )
    assert messages["test_raises"].startswith("mean raised IndexError")
    assert "stack.py, line 4: def mean" in messages["test_raises"]
    assert messages["test_unittest"].endswith("there:\n    self.assertEqual(mean([4]), 4)")
    assert "0x" not in messages["test_method"]
    assert messages["test_constant"].startswith("With your code, the test raised TypeError")
