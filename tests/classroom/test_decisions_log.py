"""The decision files: how they merge, what undoing does, and what becomes of damaged ones."""

import shutil
from datetime import timedelta
from decimal import Decimal
from itertools import permutations
from random import Random

import pytest

from gradelab.classroom.batch.decisions.folding import fold, lines_on
from gradelab.classroom.batch.decisions.kinds import (
    CommentMade,
    ExtensionGiven,
    FindingAccepted,
    GroupAnswered,
    MarkGiven,
    PointsGiven,
    RosterMatched,
    RubricChanged,
    ScoreGiven,
    TimeGiven,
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


def decisions_on(out, student="ann"):
    return fold(student, lines_on(DecisionLog(out), student).values())


def standing(out):
    """Ann's changes of points, and whether a conflict holds her total."""
    ann = decisions_on(out)
    return [each.points for each in ann.points], bool(ann.conflicts)


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\r"), ("utf-8-sig", "\n"), ("utf-16", "\r\n"), ("cp1252", "\r\n")]
)
def test_every_kind_is_read_from_a_file_that_an_editor_saved(tmp_path, write, encoding, newline):
    data = f"\n{WRITTEN}\n".replace("\n", newline).encode(encoding)
    copies = ["a.jsonl", "a (1).jsonl", "from lee/a.jsonl"]
    write(tmp_path / "decisions", dict.fromkeys(copies, data) | {"._a.jsonl": b"\0\5", "notes.txt": "Hello"})
    ann = decisions_on(tmp_path)
    assert (ann.last(MarkGiven).items, ann.last(RubricChanged).points) == (("x", "y"), Decimal("0.5"))
    assert [(each.points, each.reason) for each in ann.points] == [(1, "Né"), (2, "All")]
    assert [each.text for each in ann.comments] == ["Hm"]
    time, extension = ann.last(TimeGiven), ann.last(ExtensionGiven)
    assert (str(time.moment), extension.to) == ("2026-02-03", timedelta(hours=36))
    assert (ann.last(FindingAccepted).token, ann.last(RosterMatched).row) == ("t", "17")
    assert (ann.files, ann.of(ScoreGiven), ann.conflicts) == ({"a": "ann/b.py"}, [], [])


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
        DecisionLog(tmp_path)


def test_undoing_brings_back_what_was_replaced(tmp_path):
    log = DecisionLog(tmp_path, "kim")
    [first] = log.add([points(1)])
    [second] = log.add([points(2)], [first.id])
    [third] = log.add([points(3)], [second.id])
    for undone, left in [(second, [3]), (third, [1]), (first, [])]:
        log.undo([undone.id])
        assert standing(tmp_path) == (left, False)


def test_files_merge_alike_in_any_order_and_only_a_disagreement_conflicts(tmp_path):
    markers = {"kim": 1, "lee": 1, "max": 2}
    for marker, amount in markers.items():
        (tmp_path / marker).mkdir()
        log = DecisionLog(tmp_path / marker, "root")  # One login on three machines.
        log.add([points(amount)])
        log.add([CommentMade("ann", "a", "key", f"From {marker}", "a.py", 3)])
    for order in permutations(markers):
        out = tmp_path / "-".join(order)
        log = DecisionLog(out, "kim")
        for count, marker in enumerate(order, 1):
            shutil.copytree(tmp_path / marker / "decisions", out / "decisions", dirs_exist_ok=True)
            assert len(log.read_new()) == 2
            assert standing(out)[1] == (count > 1 and "max" in order[:count])
        assert standing(out) == ([2], True) and len(decisions_on(out).comments) == 3
        log.add([points(1)], list(log.lines))
        assert standing(out) == ([1], False)


@pytest.mark.parametrize("seed", range(20))
def test_no_copying_loses_a_decision_that_a_folder_has_seen(tmp_path, seed):
    random, folders = Random(seed), [tmp_path / name for name in "abc"]
    logs = {folder: DecisionLog(folder, "kim") for folder in folders}
    seen = {folder: set() for folder in folders}
    for folder in folders:
        logs[folder].add([CommentMade("ann", "a", "key", folder.name)])
    for step in range(15):
        source, target = random.sample(folders, 2)
        seen[target] |= logs[target].lines.keys()
        match random.choice(["decide", "decide", "restart", "copy", "copy all", "replace"]):
            case "decide":
                logs[target].add([CommentMade("ann", "a", "key", str(step))])
            case "restart":
                logs[target] = DecisionLog(target, "kim")
            case "copy all":
                shutil.copytree(source, target, dirs_exist_ok=True)
            case way:
                if way == "replace":
                    shutil.rmtree(target / "decisions")
                shutil.copytree(source / "decisions", target / "decisions", dirs_exist_ok=True)
                seen[target] |= logs[source].lines.keys()
        assert DecisionLog(target).lines.keys() >= seen[target]
        logs[target].read_new()


def test_a_stale_copy_of_an_old_file_loses_nothing(tmp_path, write):
    for text in (WRITTEN, WRITTEN.splitlines(keepends=True)[0]):
        write(tmp_path, {"decisions/a.jsonl": text})
        assert len(DecisionLog(tmp_path, "kim").lines) == 12


def test_a_conflict_on_a_rubric_item_holds_only_those_who_have_it(tmp_path):
    log = DecisionLog(tmp_path, "kim")
    for student, item in [("ann", "Clear"), ("bo", "Short")]:
        log.add([MarkGiven(student, "a", "key", "check", (item,))])
    for worth in (1, 2):
        log.add([RubricChanged("check", "Clear", Decimal(worth))])
    assert [len(decisions_on(tmp_path, id).conflicts) for id in ("ann", "bo")] == [1, 0]


def test_an_answer_that_gets_points_in_two_groups_is_held(tmp_path):
    log = DecisionLog(tmp_path, "kim")
    for group in ("before the regrade", "after it"):
        log.add([GroupAnswered("a", group, "Close", Decimal(1), Decimal(0), {"ann": "key"})])
    assert standing(tmp_path) == ([1, 1], True)
