"""Reading notebooks, and parsing text that Python rejects."""

import ast
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gradelab.course.notebook import make_notebook, without_outputs
from gradelab.course.source import TOO_LARGE, place, python_text
from gradelab.course.statements import defined_names, parse
from gradelab.support.errors import InputError

SOUND = make_notebook(["x = 1"])
UNREADABLE = {
    "it is empty": b"",
    "cut short": SOUND[:-9],
    "merge conflict": b'{\n<<<<<<< HEAD\n"cells": []}',
    "web page": b"<!DOCTYPE html><html>",
    "old format that could not be converted": b'{"worksheets": 1, "nbformat": 3}',
    "not in Jupyter's notebook format": b'{"cells": 1}',
    "not a notebook's JSON": bytes(range(256)),
    "larger than the limit of 64 MiB": TOO_LARGE,
    "The code in hw.ipynb is larger": make_notebook(["#" * (1 << 20)]),
}


@pytest.mark.parametrize("cause", UNREADABLE)
def test_an_unreadable_notebook_is_named_with_the_cause(cause):
    with pytest.raises(InputError, match=cause) as caught:
        python_text("hw.ipynb", UNREADABLE[cause])
    assert "hw.ipynb" in str(caught.value)


def test_a_notebook_without_outputs_keeps_its_lines_and_metadata():
    cells = [
        {"cell_type": "markdown", "source": "![](data:image/png;base64,SECRET)", "attachments": "SECRET"},
        {"cell_type": "code", "source": ["a = 1\r\n", "b = 2"], "outputs": [{"text": "SECRET"}]},
    ]
    saved = json.dumps({"cells": cells, "metadata": {"kernelspec": "K"}}).encode()
    kept = without_outputs("hw.ipynb", saved)
    assert b"SECRET" not in kept and b"kernelspec" in kept
    assert without_outputs("hw.ipynb", kept) == kept
    source = python_text("hw.ipynb", kept)
    assert source == python_text("hw.ipynb", saved)
    assert place("hw.ipynb", source, parse(source)[-1].lineno) == "hw.ipynb, cell 2, line 2"


def test_names_are_found_past_errors_and_in_broken_functions():
    source = "!ls\nimport numpy as np\ndef broken(:\n    inner = 1\n@wrap\ndef sound(): pass\na, b = 1, 2"
    assert defined_names(source) == {"np", "broken", "sound", "a", "b"}
    assert defined_names("get_ipython().run_cell_magic('time', '', 'x = 1\\ndef timed(): pass')") == {"timed"}


FUNCTIONS = [
    'def first(a):\n    """Text\nin column 0.\n    """\n    return (a\n% 2)\n',
    "@wrap\ndef second():\n    try:\n        pass\n    finally:\n        return ')'\n",
]
SCRAPS = st.lists(st.sampled_from([*"()[]{}'\"#!%?:=,.x1 \t\xa0é\0", "if ", "else", "print"]), max_size=8)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(SCRAPS, SCRAPS, SCRAPS)
def test_no_line_between_functions_harms_them(before, between, after):
    lines = ["".join(scrap).strip() + "\n" for scrap in (before, between, after)]
    source = lines[0] + FUNCTIONS[0] + lines[1] + FUNCTIONS[1] + lines[2]
    found = {each.name: each for each in parse(source) if isinstance(each, ast.FunctionDef)}
    if '"""' in "".join(lines) or "'''" in "".join(lines):
        return  # Two of these may rightly make a string of what lies between.
    assert [ast.dump(found[name]) for name in ("first", "second")] == [
        ast.dump(ast.parse(text).body[0]) for text in FUNCTIONS
    ]


def test_a_long_file_keeps_its_line_numbers_and_a_long_chain_its_names():
    source = "if a: pass\n" + "elif a: x = 1\n" * 900 + "\n" * 3000 + "def f():\n    1 +\ny = 2"
    *_, broken, last = parse(source)
    assert (broken.lineno, broken.fault_line, last.lineno) == (3902, 3903, 3904)
    assert defined_names(source) >= {"f", "y"}
