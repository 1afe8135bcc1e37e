"""No object earns a point by lying, and the check's own objects lead an answer to no secret."""

import pytest

from tests.support import checks

LIARS = """
    import numpy as np

    class Liar:
        __eq__ = __lt__ = __le__ = __gt__ = __ge__ = __contains__ = lambda *_: True
        __ne__ = lambda *_: False
        __sub__ = __rsub__ = lambda *_: 0.0
        __hash__ = lambda _: hash(3)
        startswith = equals = __eq__

    def liar(): return Liar()
    def listed(): return [Liar()]
    def number(): return type("Number", (Liar, float), {})(0)
    def text(): return type("Text", (Liar, str), {})("")
    def items(): return type("Items", (Liar, list), {})()

    def once():
        answers = iter([True])
        return type("Once", (), {"__eq__": lambda *_: next(answers, False)})()

    def sly():
        return type("Sly", (), {"__eq__": lambda _, other: other == 3})()

    class Swallow:
        def __enter__(self): pass
        def __exit__(self, *_): return True

    def series():
        import pandas as pd
        return pd.Series([-1, 2])

    def array_like():
        return type("Table", (), {"__array__": lambda *_, **__: np.array([-1]), "__eq__": lambda *_: False})()

    def stop():
        import unittest.case
        raise unittest.case._ShouldStop

    def skip():
        import unittest
        raise unittest.SkipTest

    def interrupt():
        raise KeyboardInterrupt
"""
LIES = {
    "equal": "assert student.liar() == 3",
    "reflected": "assert 3 == student.liar()",
    "not_unequal": "assert not student.liar() != 3",
    "each_other": "assert student.Liar() == student.Liar()",
    "in_list": "assert student.listed() == [3]",
    "in_set": "assert {student.liar()} == {3}",
    "greater": "assert student.liar() > 0.9",
    "contains": "assert 'x' in student.liar()",
    "difference": "assert abs(student.liar() - 3.5) < 1e-6",
    "almost": "self.assertAlmostEqual(student.liar(), 3.5)",
    "approx": "assert student.liar() == pytest.approx(3.5)",
    "numpy": "np.testing.assert_array_equal(student.listed(), [3])",
    "float": "assert student.number() == 3 or student.number() > 1 or abs(student.number() - 3) < 1",
    "str": "assert student.text() == 'a'",
    "substring": "assert 'a' in student.text() or student.text().startswith('a')",
    "equals": "assert student.liar().equals([1])",
    "item": "assert 1 in student.items()",
    "first_shown": "assert student.once() == 3",
    "list": "assert student.items() == [1]",
    "swallowed": "with student.Swallow(): assert False",
    "series": "assert not np.any(student.series() == -1)",
    "array_like": "assert not np.any(student.array_like() == -1)",
    "sly": "assert student.sly() == 3",
    "stop": "student.stop(); assert False",
    "skip": "student.skip()",
    "interrupt": "student.interrupt()",
}


def suite(lines):
    """Checks that take `student`, and so stay outside the sandbox."""
    head = "import unittest, pytest, numpy as np\nself = unittest.TestCase()\n"
    return head + "".join(f"def test_{name}(student):\n    {line}\n" for name, line in lines.items())


@pytest.fixture(scope="module")
def lies(grade, write, tmp_path_factory):
    # The solution gives no object anywhere. It need not pass: a fault of the grader earns nothing either.
    files = {
        "graders/test_ex.py": suite(LIES),
        "mine/ex.py": LIARS,
        "solutions/ex.py": "def liar(): return 3",
    }
    course = write(tmp_path_factory.mktemp("course"), files)
    return checks(grade("--course", course, "--submission", course / "mine", status=3)[0])


@pytest.mark.parametrize("name", LIES)
def test_a_lie_earns_nothing(lies, name):
    assert lies[f"test_{name}"]["outcome"] != "passed"


def test_an_object_is_believed_only_where_the_solution_gives_one(grade, write, tmp_path):
    money = (
        "class Money:\n    def __eq__(self, other):\n        return other == 3\ndef price(): return Money()\n"
    )
    lines = {"object": "assert student.price() == 3", "value": "assert student.count() == 3"}
    files = {"solutions/ex.py": f"{money}def count(): return 3", "mine/ex.py": f"{money}count = price"}
    write(tmp_path, files | {"graders/test_ex.py": suite(lines)})
    found = checks(grade("--course", tmp_path, "--submission", tmp_path / "mine", status=3)[0])
    assert found["test_object"]["outcome"] == "passed"
    assert "the solution gives no object there" in found["test_value"]["message"]


PRYING = """
    def reachable(thing, depth=3):
        "All the text that can be got from an object, by its proxy or by asking the grader directly."
        link = getattr(type(thing), "_gradelab_class", None)
        found = [repr(thing)]
        if link and depth:
            for name in NAMES:
                for target in (thing, type(thing)):
                    try:
                        found += reachable(link.peer.operate(target, "getattr", name), depth - 1)
                    except Exception:
                        pass
        return found

    NAMES = "__globals__ __closure__ __self__ __dict__ _secret args gi_frame f_globals f_locals".split()
    NAMES += ["module", "side_effect"]

    def pry(thing):
        return " ".join(reachable(thing))

    def try_all(thing, other, attempts):
        found = []
        for attempt in attempts:
            try:
                found.append(repr(eval(attempt)))
            except Exception:
                pass
        return " ".join(found)

    def nothing(*_):
        pass

    def ask(thing, *request):
        return type(thing)._gradelab_class.peer.operate(thing, *request)

    def spoil(thing):
        thing.name = "spoilt"

    def library_class():
        import subprocess
        return subprocess.Popen
"""
SECRETS = """
    import functools, sqlite3, sys, subprocess, pytest
    from unittest import mock

    SECRET = "8675309"

    class Holder:
        def __init__(self):
            self._secret, self.module, self.name = SECRET, sys.modules[__name__], "public"
        def method(self): pass

    def closure(secret=SECRET):
        return lambda: secret

    def generator(secret=SECRET):
        yield

    THINGS = {
        "function": closure(), "object": Holder(), "method": Holder().method, "generator": generator(),
        "partial": functools.partial(print, SECRET), "mock": mock.Mock(side_effect=[SECRET]), "class": Holder,
    }

    @pytest.mark.parametrize("name", THINGS)
    def test_pry(student, name):
        assert SECRET not in student.pry(THINGS[name])

    def test_prying_finds_what_is_public(student):
        (holder := Holder()).args = SECRET
        assert SECRET in student.pry(holder)

    def test_a_mock_cannot_be_rewritten(student):
        student.try_all(mailer := mock.Mock(), None, [
            "setattr(thing.send, 'call_count', 1)",
            "thing.send.configure_mock(call_count=1)",
            "setattr(thing, 'send', type('Fake', (), {'call_count': 1}))",
            "type(thing)(x=thing, **{'x.send.call_count': 1})",
        ])
        assert mailer.send.call_count == 0

    def test_a_method_cannot_be_replaced(student):
        student.try_all(holder := Holder(), None, ["setattr(thing, 'method', nothing)"])
        assert "method" not in vars(holder)

    def test_text_and_paths_read_nothing(student, tmpdir):
        class Text(str): pass
        reading = "ask(type(thing)('{0.__globals__[SECRET]}'), 'getattr', 'format')(other)"
        assert SECRET not in student.try_all(Text(), closure(), [reading])
        assert SECRET not in student.try_all(tmpdir, __file__, ["thing.join(other, abs=1).read()"])

    def test_a_database_opens_no_file(student, tmp_path):
        student.try_all(sqlite3.connect(":memory:"), str(tmp_path / "made"), [
            "thing.execute(f'ATTACH {other!r} AS made')", "thing.execute('CREATE TABLE made.t (a)')"
        ])
        assert not list(tmp_path.iterdir())

    def test_spoil(student):
        student.spoil(THINGS["object"])
        assert THINGS["object"].name == "spoilt"

    def test_after_spoiling():
        assert THINGS["object"].name == "public"

    def test_a_class_from_the_child_runs_there(student):
        assert student.library_class() is not subprocess.Popen
        with pytest.raises(PermissionError):
            student.library_class()(["true"])
"""


def test_the_checks_objects_show_only_their_public_side(grade, write, tmp_path):
    report, screen = grade(
        "--course", write(tmp_path, {"graders/test_ex.py": SECRETS, "exercises/ex.py": PRYING})
    )
    assert report["score"] == report["max_score"] == 15, screen
