"""Two sample masters, and ways to turn their released notebooks into students' work."""

import copy
import json
import textwrap


def cell(kind, text, *printed, **metadata):
    made = {"cell_type": kind, "metadata": metadata, "source": textwrap.dedent(text).strip("\n")}
    outputs = [
        {"output_type": "execute_result", "execution_count": 1, "metadata": {}, "data": {"text/plain": each}}
        for each in printed
    ]
    return made | ({"outputs": outputs, "execution_count": None} if kind == "code" else {})


def graded(kind, name, flags, text, points=None):
    settings = {flag: flag in flags for flag in ("grade", "solution", "locked", "task")}
    settings |= {"grade_id": name, "schema_version": 3} | ({} if points is None else {"points": points})
    return cell(kind, text, "SAVED-OUTPUT", nbgrader=settings)


def block(name, *cells, settings=""):
    return [cell("raw", f"# BEGIN {name}\n{settings}"), *cells, cell("raw", f"# END {name}")]


def question(settings, text, solution, *tests):
    parts = [cell("markdown", text), *block("SOLUTION", solution), *(block("TESTS", *tests) if tests else [])]
    return block("QUESTION", *parts, settings=settings)


def saved(cells):
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}).encode()


NBGRADER = [
    graded("code", "given", "locked", """
        import numpy as np, tomli_w
        from tomli_w import SCALE
        def near(a, b):
            return np.isclose(a, b)
        """),
    cell("markdown", "Write `double`."),
    graded("code", "double", "solution", """
        def double(x):
            ### BEGIN SOLUTION
            return SCALE * x  # SECRET-SOLUTION
            ### END SOLUTION
        """),
    graded("code", "doubling", "grade", """
        assert near(double(1), 2)
        ### BEGIN HIDDEN TESTS
        assert double(31337) == 62674
        ### END HIDDEN TESTS
        """, 2),
    cell("markdown", "Set `x` to the number in number.txt."),
    graded("code", "read", "solution", "x = int(open('number.txt').read())  # SECRET-SOLUTION"),
    graded("code", "reading", "grade", "tomli_w.same(x, 7)", 1),
    cell("markdown", "Now make `x` a list of four squares."),
    graded("code", "squares", "solution", "x = [0, 1, 4, 9]  # SECRET-SOLUTION"),
    graded("code", "squaring", "grade", "sum(a == b * b for b, a in enumerate(x)) / 2", 2),
    cell("markdown", "Why is $x^2 \\ge 0$?"),
    graded("markdown", "why", "grade solution", "SECRET-SOLUTION: signs cancel.", 3),
    graded("markdown", "style", "task locked", """
        Be tidy.
        === BEGIN MARK SCHEME ===
        SECRET-SCHEME
        === END MARK SCHEME ===
        """, 1),
]  # fmt: skip
NBGRADER_FILES = {
    # A module beside the notebook comes before an installed one.
    "tomli_w.py": "SCALE = 2\ndef same(a, b): assert a == b",
    "number.txt": "7",
    "ps 1.html": "SECRET: an export of the master",
    "starter.py": "# BEGIN SOLUTION\nSECRET = 1\n# END SOLUTION",
}
NBGRADER_ANSWERS = {3: "def double(x):\n    return x + x", 6: "x = 7", 9: "x = [n * n for n in range(4)]"}

OTTER = [
    cell("raw", "# ASSIGNMENT CONFIG\ngenerate:\n  seed: 42\nautograder_files: [truth.txt]"),
    cell("code", "import numpy as np"),
    cell("code", "# IGNORE\nSECRET_NOTE = 1"),
    *question(
        "name: q1\npoints: 4",
        "Write `mean`.",
        cell("code", "def mean(v):\n    m = sum(v) / len(v)  # SOLUTION\n    return m"),
        cell("code", "np.isclose(mean([1, 3]), 2)", "True"),
        cell("code", "# HIDDEN\nmean([31337, 1])", "15669.0"),
        cell("code", '''
            """ # BEGIN TEST CONFIG
            points: 2
            failure_message: Try one item.
            """ # END TEST CONFIG
            mean([5]) == 5
            ''', "True"),
    ),
    *question(
        "name: q2\nall_or_nothing: true\npoints: 2",
        "Draw a number below 100.",
        cell("code", "# BEGIN SOLUTION\ndrawn = np.random.randint(100)  # SECRET-SOLUTION\n# END SOLUTION"),
        cell("code", "0 <= drawn < 100", "True"),
        cell("code", "# HIDDEN\ndrawn == int(open('truth.txt').read())", "True"),
    ),
    *question("name: q3\nmanual: true\npoints: 2", "Plot a line, as in some_labels.csv.", cell("code", """
        import matplotlib.pyplot as plt
        plt.plot([1, 2]);  # SOLUTION
        """)),
    *question("name: q4\nmanual: true", "Explain it.", cell("markdown", "SECRET-SOLUTION")),
]  # fmt: skip
OTTER_FILES = {"truth.txt": "51", "unlisted.txt": "SECRET", "labels.csv": "SECRET"}
OTTER_ANSWERS = {3: "def mean(v):\n    return np.mean(v)", 6: "drawn = np.random.randint(100)"}


def answered(released, answers):
    """The released cells, with new text in those at these indices."""
    cells = copy.deepcopy(released)
    for index, text in answers.items():
        cells[index]["source"] = text
    return cells


def anonymous(cells):
    """As an editor leaves them that drops ids and metadata."""
    return [cell(each["cell_type"], "".join(each["source"])) for each in cells]
