"""`similar` on a class whose honest answers differ in their formulas, and the desk's page of pairs."""

import ast
import json
import random
import shutil

import pytest

from benchmarks import disguises
from gradelab.classroom.term.similar.ranking import Comparison
from tests.classroom.review.desks import HOSTILE, RunningDesk
from tests.classroom.term import rows_of

GIVEN = """
def given(rows):
    table = {}
    for name, low, high in sorted(rows, key=lambda row: row[2] - row[1]):
        table[name.lower()] = table.get(name, 0) + max(low, high) / len(rows)
    return [str(each).upper() for each in table.items() if each[1] > 0.25]
"""
SHORT = "def half(a):\n    return a / 2"


def honest(seed):
    """A function of its own for each seed."""
    rng = random.Random(seed)

    def formula(depth=2):
        if not depth:
            return rng.choice(["x", "total", "limit", "len(values)", "values[0]", str(rng.randrange(1, 99))])
        return rng.choice(["({} + {})", "({} * {})", "({} - {})", "max({}, {})"]).format(
            formula(depth - 1), formula(depth - 1)
        )

    return (
        f"def work(values, limit):\n    total = 0\n    seen = []\n    for x in values:\n"
        f"        if x > {formula()}:\n            total += {formula()}\n"
        f"        else:\n            seen.append({formula()})\n"
        f"    while total < {formula(1)} < 0:\n        total += 1 + abs({formula()})\n"
        "    return total, seen\n"
    )


def disguised(source, *ways):
    tree, rng = ast.parse(source), random.Random(0)
    for way in (*ways, disguises.rename):
        way(tree, rng)
    return ast.unparse(tree)


@pytest.mark.parametrize("way", [disguises.reorder, disguises.add_dead_code, disguises.rewrite_loops])
def test_a_disguised_function_among_others_is_found_and_nothing_else(way):
    sources = {f"s{number}": GIVEN * (number < 2) + honest(number) for number in range(40)}
    sources["s9"] += "\n" + disguised(honest(5), way).replace("work", "other")
    assert list(Comparison(sources, stub=GIVEN).matches()) == [("s5", "s9")]
    assert ("s0", "s1") in Comparison(sources).matches()


def test_short_and_common_answers_are_not_ranked():
    sources = {f"s{number}": honest(number if number >= 20 else 0) for number in range(40)}
    sources |= dict.fromkeys(
        ["short", "same"], "def work(a):\n    return max(a[0] * 3, sum(a) / len(a)) ** 2"
    )
    comparison = Comparison(sources | {"broken": "def (", "deep": "x = " + "-" * 900 + "1"})
    assert comparison.matches() == {}
    assert comparison.unjudgeable() >= 22


@pytest.fixture(scope="module")
def ranked(gradelab, write, tmp_path_factory):
    check = "def test_it(student):\n    assert getattr(student, 'RESULT', 1) == 1"
    course = {f"graders/test_{name}.py": check for name in ("one", "two", "short")}
    course |= {
        "exercises/one.py": GIVEN + "def work(): pass",
        "exercises/two.py": "",
        "exercises/short.py": "",
    }
    answers = {}
    for number in range(20):
        student = f"class/s{number:02}" if number else "class/=s00"
        answers |= {f"{student}/one.py": GIVEN * (number > 17) + honest(number), f"{student}/short.py": SHORT}
        answers[f"{student}/two.py"] = honest(100 + number)
    # Three pairs copy the same amount: one twice, one with a shared wrong result, and one into a notebook.
    for name in ("one", "two"):
        answers[f"class/s01/{name}.py"] = disguised(answers[f"class/=s00/{name}.py"]) + f"  # {HOSTILE}"
    answers["class/s02/one.py"] += "RESULT = 7"
    answers["class/s03/one.py"] = disguised(honest(2)) + "\nRESULT = 3 + 4"
    cells = [("markdown", "Mine"), ("code", "print('before')"), ("code", disguised(honest(4)))]
    answers["class/s05/one.ipynb"] = json.dumps(
        {
            "cells": [{"cell_type": kind, "source": text, "metadata": {}} for kind, text in cells],
            "nbformat": 4,
        }
    )
    del answers["class/s05/one.py"]
    room = write(tmp_path_factory.mktemp("similar"), course | answers)
    gradelab("batch", "class", "--course", room, "--out", "out", "--exercise=all", cwd=room, status=None)
    before = {path: path.read_bytes() for path in room.glob("out/[!.]*/*")}
    said = gradelab("similar", room / "out").stdout
    assert before and before == {path: path.read_bytes() for path in before}
    return room, said


def listed(out):
    return [(row["a"], row["b"], row["exercise"]) for row in rows_of(out / "similar.csv")]


def test_recurrence_and_a_shared_mistake_rank_a_pair_higher(ranked):
    room, said = ranked
    twice = {("'=s00", "s01", "one"), ("'=s00", "s01", "two")}
    assert set(listed(room / "out")[:3]) == {*twice, ("s02", "s03", "one")}
    assert listed(room / "out")[3:] == [("s04", "s05", "one")]
    assert "short: 20 of 20 answers cannot be judged" in said and "plagiar" not in said.lower()


def test_the_desk_shows_a_pair_and_remembers_its_dismissal(ranked, gradelab, write, tmp_path):
    room = shutil.copytree(ranked[0], tmp_path / "room")
    with RunningDesk(out := room / "out") as desk:
        pages = [desk.send(f"similar?number={number}")[1] for number in (1, 2, 3, 4)]
        assert "also alike in two" in "".join(pages) and "same rare way: test_it" in "".join(pages)
        assert "<img id=planted" not in "".join(pages) and "&lt;img id=planted" in "".join(pages)
        before, after = pages[3].split("Cell 2")[1].split("Cell 3")
        assert 'class="alike"' not in before and after.count('class="alike"') >= 5
        assert "lines" in desk.decide("similar?number=4", "dismiss", reason="They sat in one lab")
        assert "They sat in one lab" in desk.send("similar?number=4")[1]
        assert "They sat in one lab" in desk.send("history")[1]
        desk.published()
    assert not [path for path in out.glob("feedback/*") if "one lab" in path.read_text()]
    assert "Dismissed: 1" in gradelab("similar", out).stdout
    assert ("s04", "s05", "one") not in listed(out)

    write(room, {"class/s04/one.py": honest(4) + "LATER = 1"})
    gradelab("batch", "class", "--course", room, "--out", "out", cwd=room, status=None)
    with RunningDesk(out) as desk:
        assert "This answer has changed" in desk.send("similar?number=4")[1]
    gradelab("similar", out)
    assert ("s04", "s05", "one") in listed(out)


def test_a_team_counts_as_one_student(gradelab, write, tmp_path):
    roster = "Student,ID,SIS Login ID,Section,Group\n"
    roster += "".join(f'"Sample, S{id}",{id},s{id},A,{"Team Red" * (id < 15)}\n' for id in range(10, 25))
    files = {f"class/samples{id}_{id}_9{id}_one.py": honest(id % 24 or 10) for id in range(15, 25)}
    files |= {"class/teamred_10_910_one.py": honest(10), "roster.csv": roster}
    room = write(tmp_path, files | {"graders/test_one.py": "def test_it(student): pass"})
    gradelab("batch", "class", "--course", room, "--out", "out", "--roster=roster.csv", cwd=room, status=None)
    gradelab("similar", room / "out")
    assert listed(room / "out") == [("10", "24", "one")]
