"""Tests that are marked hidden are taken out of a file, and the rest of it stays where it was."""

import ast

import pytest

from gradelab.course.concealed import without_tests

SOURCE = '''\
TEXT = """
# kept"""
# SECRET comment above
@(
    mark("SECRET decorator")
)
async def test_x():
    assert "SECRET body"

    # SECRET comment below

# kept comment
def test_shown():
    def test_x():
        return "kept inner function"

class TestMixed:
    def test_x(self):
        return "kept method of the same name"

    if TEXT:
        def test_y(self): return "SECRET alone in an if"

class TestEmptied:
    @mark
    def test_y(self): return "SECRET only method"

class TestWhole:
    VALUE = "SECRET constant"

    class TestInner:
        def test_y(self): return "SECRET nested"

def test_x(): return "SECRET second definition"
'''
NAMES = [
    "test_x",
    "TestMixed.test_y",
    "TestEmptied.test_y",
    "TestWhole",
    "TestWhole.TestInner.test_y",
    "gone",
]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_the_named_definitions_go(newline):
    result = without_tests(SOURCE.replace("\n", newline), NAMES)
    ast.parse(result)
    assert "SECRET" not in result and "@" not in result
    for before, after in zip(SOURCE.split("\n"), result.split("\n"), strict=True):
        assert after == before if "kept" in before else after.strip() in (before.strip(), "", "pass")
