"""The decision files: how they merge, what undoing does, and what becomes of damaged ones."""

import shutil
from datetime import timedelta
from decimal import Decimal
from itertools import permutations

import pytest

from gradelab.classroom.batch.decisions import read_decisions
from gradelab.classroom.batch.decisions.kinds import (
    CommentMade,
    GroupAnswered,
    MarkGiven,
    PointsGiven,
    RubricChanged,
)
from gradelab.classroom.batch.decisions.log import DecisionLog
from gradelab.support.errors import InputError

# As the first release with a desk wrote them. Every later one must read these.
WRITTEN = "".join(
    f'{{"format":1,"id":"{id}","by":"Søren","at":"2026-02-05T10:00:{id:02}+01:00",{rest}}}\n'
    for id, rest in enumerate(
        [
            '"decision":{"kind":"mark","student":"ann","exercise":"a","answer":"k","check":"c","items":["x","y"]}',
            '"decision":{"kind":"rubric","check":"c","item":"y","points":"0.5"}',
            '"decision":{"kind":"points","student":"ann","exercise":"a","answer":"k","points":"1","reason":"Né"}',
            '"decision":{"kind":"comment","student":"ann","exercise":"a","answer":"k","text":"Hm"}',
            '"decision":{"kind":"group","exercise":"a","group":"g","text":"All","points":"2","graded":"1",'
            '"members":{"ann":"k"}}',
            '"decision":{"kind":"time","student":"ann","reason":"Mail","day":"2026-02-03"}',
            '"decision":{"kind":"extension","student":"ann","reason":"Ill","hours":36.0}',
            '"decision":{"kind":"score","student":"ann","reason":"Oral","score":"7"}',
            '"decision":{"kind":"accept","student":"ann","token":"t","detail":"A draft."}',
            '"decision":{"kind":"file","student":"ann","exercise":"a","path":"ann/b.py"}',
            '"decision":{"kind":"roster","student":"ann","row":"17"}',
            '"undoes":"7"',
        ]
    )
)


def points(amount):
    return PointsGiven("ann", "a", "key", Decimal(amount), "Why")


def standing(out):
    """Ann's changes of points, and whether a conflict holds her total."""
    ann = read_decisions(out)["ann"]
    return [each.points for each in ann.points], any(item.kind.holds for item in ann.attention)


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\r"), ("utf-8-sig", "\n"), ("utf-16", "\r\n"), ("cp1252", "\r\n")]
)
def test_every_kind_is_read_from_a_file_that_an_editor_saved(tmp_path, write, encoding, newline):
    data = f"\n{WRITTEN}\n".replace("\n", newline).encode(encoding)
    copies = ["a.jsonl", "a (1).jsonl", "from lee/a.jsonl"]
    write(tmp_path / "decisions", dict.fromkeys(copies, data) | {"._a.jsonl": b"\0\5", "notes.txt": "Hello"})
    ann = read_decisions(tmp_path)["ann"]
    assert ann.marks[0].items == {"x": None, "y": Decimal("0.5")}
    assert [(each.points, each.reason) for each in ann.points] == [(1, "Né"), (2, "All")]
    assert [each.text for each in ann.comments] == ["Hm"]
    time, extension = ann.adjustments
    assert (str(time.submitted), extension.extension) == ("2026-02-03", timedelta(hours=36))
    assert (ann.accepted, ann.files, ann.roster_row, ann.attention) == (["t"], {"a": "ann/b.py"}, "17", [])


def test_a_file_cut_anywhere_keeps_its_whole_lines(tmp_path, write):
    data = "".join(WRITTEN.splitlines(keepends=True)[:3]).encode()
    for end in range(len(data) + 1):
        write(tmp_path, {"decisions/a.jsonl": data[:end]})
        assert len(DecisionLog(tmp_path).lines) == data[: end + 1].count(b"\n")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"id":"1",', '"id":"1"', "line 2, cannot be read"),
        ('"0.5"', '"much"', "line 2, cannot be read"),
        ('"0.5"', '"NaN"', "line 2, cannot be read"),
        ('"hours":36.0', '"hours":1e30', "line 7, cannot be read"),
        ('"undoes":"7"}\n', '"undoes":"7",}', "line 12, cannot be read"),
        ('"format":1', '"format":2', "newer gradelab"),
    ],
)
def test_a_damaged_line_is_named_and_never_skipped(tmp_path, write, old, new, cause):
    write(tmp_path, {"decisions/a.jsonl": WRITTEN.replace(old, new)})
    with pytest.raises(InputError, match=cause):
        read_decisions(tmp_path)


def test_undoing_brings_back_what_was_replaced(tmp_path):
    log = DecisionLog(tmp_path, "kim")
    first = log.add(points(1))
    second = log.add(points(2), [first.id])
    third = log.add(points(3), [second.id])
    for undone, left in [(second, [3]), (third, [1]), (first, [])]:
        log.undo(undone)
        assert standing(tmp_path) == (left, False)


def test_files_merge_alike_in_any_order_and_only_a_disagreement_conflicts(tmp_path):
    markers = {"kim": 1, "lee": 1, "max": 2}
    for marker, amount in markers.items():
        (tmp_path / marker).mkdir()
        log = DecisionLog(tmp_path / marker, "root")  # One login on three machines.
        log.add(points(amount))
        log.add(CommentMade("ann", "a", "key", f"From {marker}", "a.py", 3))
    for order in permutations(markers):
        out = tmp_path / "-".join(order)
        log = DecisionLog(out, "kim")
        for count, marker in enumerate(order, 1):
            shutil.copytree(tmp_path / marker / "decisions", out / "decisions", dirs_exist_ok=True)
            assert len(log.read_new()) == 2
            assert standing(out)[1] == (count > 1 and "max" in order[:count])
        assert standing(out) == ([2], True) and len(read_decisions(out)["ann"].comments) == 3
        log.add(points(1), [line.id for line in log.in_force(points(1).subject)])
        assert standing(out) == ([1], False)


def test_a_conflict_on_a_rubric_item_holds_only_those_who_have_it(tmp_path):
    log = DecisionLog(tmp_path, "kim")
    for student, item in [("ann", "Clear"), ("bo", "Short")]:
        log.add(MarkGiven(student, "a", "key", "check", (item,)))
    for worth in (1, 2):
        log.add(RubricChanged("check", "Clear", Decimal(worth)))
    assert {id: bool(each.attention) for id, each in read_decisions(tmp_path).items()} == {
        "ann": True,
        "bo": False,
    }


def test_an_answer_that_gets_points_in_two_groups_is_held(tmp_path):
    log = DecisionLog(tmp_path, "kim")
    for group in ("before the regrade", "after it"):
        log.add(GroupAnswered("a", group, "Close", Decimal(1), Decimal(0), {"ann": "key"}))
    assert standing(tmp_path) == ([1, 1], True)
