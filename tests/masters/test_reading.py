"""The two formats, read without running anything."""

import pytest

from gradelab.masters.cases import Case, Effect, judge
from gradelab.masters.model import notebook_bytes
from gradelab.masters.otter import share_points
from gradelab.masters.reading import read_master
from gradelab.support.errors import InputError
from tests.masters.notebooks import block, cell, graded, question, saved


@pytest.fixture
def read(tmp_path):
    def run(*cells):
        (tmp_path / "hw.ipynb").write_bytes(saved(list(cells)))
        return read_master(tmp_path / "hw.ipynb")

    return run


@pytest.mark.parametrize(
    ("solution", "stub"),
    [
        ("a, b[0] = f(c=1) # SOLUTION", "a, b[0] = ..."),
        ("if x:\n    return x == 1  #SOLUTION", "if x:\n    ..."),
        ("a[0] = b[1] = 2 # SOLUTION", "a[0] = ..."),
        ("x == 2 # SOLUTION", "..."),
        ("x = 1 # SOLUTION NO PROMPT\ny = 2\nseed(1) # SEED", "y = 2"),
        ("def f():\n    # BEGIN SOLUTION\n    return 1\n    # END SOLUTION", "def f():\n    ..."),
        (
            '# BEGIN SOLUTION NO PROMPT\nx = 1\n# END SOLUTION\n""" # BEGIN PROMPT\nx = 0\n"""; # END PROMPT',
            "x = 0",
        ),
        ("x = 1\n# BEGIN IGNORE\ny = 2\n# END IGNORE\nz = 3 # IGNORE", "x = 1"),
        ("rng_seed = 99", "rng_seed = 1"),
    ],
)
def test_otter_takes_solutions_out(read, solution, stub):
    settings = cell(
        "raw", "# ASSIGNMENT CONFIG\nseed: {variable: rng_seed, autograder_value: 99, student_value: 1}"
    )
    master = read(settings, *question("name: q", "Do it.", cell("code", solution), cell("code", "1", "1")))
    assert [each.text for each in master.released[2:]] == [stub, 'grader.check("q")']
    assert master.seeding == "rng_seed = 99"


@pytest.mark.parametrize(
    ("total", "own", "shares"),
    [
        (None, [None, None], [0.5, 0.5]),
        (None, [0, None], [0, 1]),
        (None, [3, None], [3, 0]),
        (6, [2, None, None], [2, 2, 2]),
        (6, [1, 1], [1, 1]),
        ([1, 2], [5, None], [1, 2]),
        ({"each": 2}, [None, None], [2, 2]),
    ],
)
def test_otters_points_rules(total, own, shares):
    assert share_points(total, own) == shares


def test_otters_boundaries_may_be_fenced_in_text_cells(read):
    settings = "# BEGIN QUESTION\nname: 1\nmanual: true\npoints: 2"
    text = f"```otter\n{settings}\n```\n\nWhy?\n```otter\n# begin solution\n```"
    master = read(
        cell("markdown", text),
        cell("markdown", "So."),
        cell("raw", "# END SOLUTION"),
        cell("raw", "# END QUESTION"),
    )
    assert [each.text for each in master.released[1:]] == [
        "Why?",
        "_Type your answer here, replacing this text._",
    ]
    assert [(each.name, each.points, each.scheme[0].text) for each in master.written] == [("1", 2, "So.")]


def test_an_otter_test_with_a_hidden_region_is_hidden(read):
    test = cell("code", "assert x\n### BEGIN HIDDEN TESTS\nassert x == 3\n### END HIDDEN TESTS")
    (asked,) = read(*question("name: q", "Do it.", cell("code", "x = 3 # SOLUTION"), test)).questions
    assert not asked.has_visible


def test_a_solutions_picture_is_not_released(read):
    text = "![](attachment:asked.png)\nBEGIN SOLUTION\n![](attachment:key.png)\nEND SOLUTION"
    pictures = {"asked.png": {"image/png": "AAAA"}, "key.png": {"image/png": "BBBB"}}
    master = read(graded("markdown", "t", "grade solution", text, 1) | {"attachments": pictures})
    assert b"AAAA" in notebook_bytes(master.released) and b"BBBB" not in notebook_bytes(master.released)


def test_a_courses_own_nbgrader_markers_are_taken_out(read, tmp_path):
    (tmp_path / "nbgrader_config.py").write_text(
        "c.ClearHiddenTests.begin_test_delimeter = 'SECRET ('\nc.ClearHiddenTests.end_test_delimeter = 'OPEN'"
    )
    master = read(graded("code", "t", "grade", "assert a\n# SECRET (\nassert b\n# OPEN", 1))
    assert master.released[1].text == "assert a" and master.questions[0].has_hidden


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ([graded("code", "t", "grade", "pass", -1)], "must give t a number of points"),
        ([cell("raw", "# ASSIGNMENT CONFIG\nfiles: a.csv"), *block("QUESTION")], "Expected `array`"),
        ([cell("code", "x = 1")], "has no questions"),
        ([graded("code", "t", "grade", "# BEGIN HIDDEN TESTS\nassert x", 1)], "cell 1: a marker that begins"),
        (
            [graded("code", "a", "solution", "# YOUR CODE HERE\nraise NotImplementedError()")],
            "students' version",
        ),
        ([graded("code", "t", "grade", "1", 1)] * 2, "two questions named t"),
        ([graded("code", "t", "grade", "1", "many")], "cell 1: could not convert"),
        (block("QUESTION", settings="name: q")[:1], "BEGIN QUESTION has no # END"),
        (
            block("QUESTION", cell("raw", "# END TESTS"), settings="name: q"),
            "cell 2: # END TESTS is out of turn",
        ),
        (block("QUESTION", settings="points: 1"), "missing required field `name`"),
        (block("QUESTION", settings="name: [q"), "cell 1: while parsing"),
        (
            question("name: q\npoints: [1, 2]", "", cell("code", ""), cell("code", "1")),
            "2 numbers for 1 tests",
        ),
        (question("name: q", "", cell("code", ""), cell("code", "1 +")), "cell 7: invalid syntax"),
    ],
)
def test_a_faulty_master_is_refused_with_its_cause(read, cells, words):
    with pytest.raises(InputError, match=words):
        read(*cells)


@pytest.mark.parametrize(
    ("form", "expected", "effect", "points"),
    [
        ("cell", "", Effect(value="0.5"), 0.5),
        ("cell", "", Effect(value="-1"), 2),
        ("cell", "", Effect(value="'done'"), 2),
        ("cell", "", Effect(value="3"), 0),
        ("cell", "", Effect(stderr="Wrong!"), 0),
        ("doctest", "True", Effect(stdout="np.True_\n"), 2),
        ("doctest", "(1.5, 'a')", Effect(stdout="(np.float64(1.5), np.str_('a'))\n"), 2),
        ("doctest", "True", Effect(stdout="np.False_\n"), 0),
        ("doctest", "", Effect(stdout="debugging\n"), 0),
    ],
)
def test_verdicts_follow_the_tools(form, expected, effect, points):
    assert judge(Case(form, "test", "test", 2, expected), effect).points == points
