"""The explain command, on the desk's class."""

from html import unescape

from tests.classroom.review.desks import RunningDesk
from tests.classroom.term import Run
from tests.engine.test_forgeries import CONFIRMED, INSIDE_ONLY, LIAR, SOLUTION


def test_it_shows_the_input_the_values_the_traceback_and_the_output(room, gradelab):
    for name in ("graders/hidden/test_a.py", "1.zip"):  # It needs neither the course nor the download.
        (room / name).unlink()
    wrong = gradelab("explain", room / "out", "Bo Sample", "a").stdout
    hidden = wrong.partition("double doubles unseen numbers  (failed, 0 of 1, hidden)")[2]
    assert "8675309" in hidden and "should be" in hidden
    assert "Bo Sample (bo): held at 0.9 of 7" in wrong and "23:59:59): -0.1" in wrong
    assert "triple" not in wrong and "It overfits" not in wrong

    raised = gradelab("explain", room / "out", "DI").stdout
    hidden = raised.partition("unseen numbers")[2]
    assert "IndexError" in hidden and "a.py, line 9: return a[5]" in hidden and "got [8675309.]" in hidden
    assert "\x1b" not in raised and "] \\x1b" in raised and "essay: no file" in raised


def test_it_and_the_desk_say_which_passes_were_not_confirmed(tmp_path, write, gradelab):
    files = {"graders/test_lies.py": CONFIRMED.format("lies"), "class/ann/lies.py": LIAR}
    files |= {"graders/test_extends.py": INSIDE_ONLY.format("extends"), "class/ann/extends.py": SOLUTION}
    write(tmp_path, files | {"solutions/lies.py": SOLUTION, "solutions/extends.py": SOLUTION})
    out = Run(gradelab, tmp_path, "class", "out").out
    inside = "3 passed in the answer's own process, with no repeat outside it"
    said = gradelab("explain", out, "ann").stdout
    assert inside in said and "test_assert  (passed, 1 of 1, unconfirmed)" in said
    with RunningDesk(out) as desk:
        assert inside in unescape(desk.send(desk.student("ann", "extends"))[1])
        assert "failed outside it</summary><ul><li>test_assert" in desk.send(desk.student("ann", "lies"))[1]
        desk.decide("queue", "points", exercise="lies", points="-2", reason="It equals anything")
        assert desk.published()["ann"] == ("graded", "3")


def test_it_names_what_it_cannot_find(graded, gradelab):
    assert "No students" in gradelab("explain", graded / "out", "nobody", status=2).stderr
    assert "It has a, essay" in gradelab("explain", graded / "out", "bo", "b", status=2).stderr
