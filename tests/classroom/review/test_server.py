"""The review command: whom it serves, what it refuses, and what its decisions survive."""

import json
import re
import shutil
import socket
from urllib.parse import urlsplit

import psutil

from tests.answers import RIGHT
from tests.classroom.review.desks import ATTEMPTS, ESSAY, RunningDesk, book_of, upload_of, wait_until
from tests.classroom.term import Run, write_download

POINTS = {"points": "1", "reason": "Close"}


def mark(desk, student, *items):
    handle = desk.form(desk.student(student), "points")["student"][0]
    return desk.decide(f"mark?student={handle}", "mark", item=items)


def test_it_serves_only_its_own_address_and_refuses_bad_forms(room):
    with RunningDesk(room / "out") as desk:
        site, token = desk.address.removesuffix("/").rsplit("/", 1)
        listening = [each for each in psutil.Process(desk.process.pid).net_connections() if not each.raddr]
        assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
        page, form = desk.student("cy"), desk.form(desk.student("cy"), "points") | POINTS
        refused = [
            desk.send(f"{site}/"),
            desk.send(f"{site}/{token[:-1]}/"),
            desk.send(f"{site}/%C3%A9/"),
            desk.send(f"{site}/decide", form),
            desk.send("", headers={"Host": "elsewhere.example"}),
            desk.send("", headers={"Host": "localhost.elsewhere.example"}),
            desk.send("decide", form, {"Origin": "https://elsewhere.example"}),
            desk.send("decide", form, {"Origin": "http://127.0.0.1:1"}),
            desk.send("decide", form, {"Origin": "null"}),
            desk.send("decide", form, {"Sec-Fetch-Site": "cross-site"}),
        ]
        assert [status for status, _ in refused] == [403] * len(refused)
        assert not any(token in text for _, text in refused)
        assert desk.send("", headers={"Host": f"localhost:{urlsplit(site).port}"})[0] == 200

        for kind, typed, complaint in [
            ("points", POINTS | {"points": "NaN"}, "not a number"),
            ("points", POINTS | {"reason": " "}, "Give a reason"),
            ("points", POINTS | {"reason": "x" * 5001}, "at most 5,000"),
            ("points", POINTS | {"work": "another"}, "The answer has changed"),
            ("points", POINTS | {"student": "nobody"}, "out of date"),
            ("comment", {"text": "Hm", "file": "a.py", "line": "-3"}, "number of a line"),
            ("comment", {"text": "Hm", "file": "a.py", "line": "300"}, "number of a line"),
            ("time", {"time": "3/2/2026", "reason": "Mail"}, "more than one day"),
            ("time", {"time": "2026-02-03 10:00 +02:00", "reason": "Mail"}, "needs a timezone"),
            ("score", {"score": "70", "reason": "Oral"}, "from 0 to 7"),
            ("file", {"exercise": "a", "path": "../roster.csv"}, "out of date"),
            ("roster", {"row": "nobody"}, "No rows"),
            ("roster", {"row": "ann"}, "has a submission already"),
        ]:
            assert complaint in desk.decide(page, kind, **typed)["error"]
        assert not (room / "out/decisions").exists()
        by_total = re.findall(r'(?s)<td class="number">([\d.]+)', desk.send("?sort=-total")[1])
        assert by_total == sorted(by_total, key=float, reverse=True) and len(set(by_total)) > 2
        assert re.findall(r">(\w+) Sample<", desk.send("?sort=name")[1]) == [
            "Ann",
            "Bo",
            "Cy",
            "Ed",
            "Flo",
            "Søren",
        ]
        pages = [
            "student/x",
            "groups?exercise=x",
            "mark?check=x",
            "?from=-5",
            "mark?number=99",
            "queue?from=x",
        ]
        assert [desk.send(each)[0] for each in pages] == [404, 404, 404, 200, 200, 200]


def test_decisions_survive_a_kill_and_a_regrade_unless_the_answer_changed(room, gradelab):
    out = room / "out"
    with RunningDesk(out) as desk:
        mark(desk, "ann", "Names overfitting")
        mark(desk, "bo", "Names overfitting")
        desk.decide(desk.student("bo"), "extension", extension="1 day", reason="Ill")
        desk.decide(desk.student("di"), "time", time="2026-02-06", reason="By mail")
        desk.decide(desk.student("ed"), "accept")
        desk.decide(desk.student("cy"), "points", **POINTS)
        desk.process.kill()
    decided = book_of(out)
    assert decided["ed"][0] == "graded"
    assert [upload_of(out)[id] for id in ("ann", "bo", "cy", "di")] == ["6", "3", "2", "0.8"]
    Run(gradelab, room, "1.zip", "out")
    assert book_of(out) == decided

    # Bo rewrites the essay, Cy mends the code, and the grader's rubric changes, all while a desk is open.
    changed = {"bo": (5, ATTEMPTS["bo"][1] | {"essay.py": "WHY = 'No idea.'"}), "cy": (3, {"a.py": RIGHT})}
    write_download(room / "2.zip", ATTEMPTS | changed)
    (room / "graders/test_essay.py").write_text(ESSAY.replace(': 2, "Gives an example": 1', ': 1, "More": 2'))
    with RunningDesk(out) as desk:
        old_form = desk.form(desk.student("cy"), "points") | POINTS
        desk.published()
        assert "not the one that was reviewed" in Run(gradelab, room, "2.zip", "out").screen
        assert "has changed" in json.loads(desk.send("decide", old_form)[1])["error"]
        book = desk.published()
        assert [book[id] for id in ("ann", "bo", "cy")] == [("graded", "5"), ("held", "1"), ("graded", "4")]
        assert "has changed since this mark" in desk.send("mark")[1]
        assert "answer changed: does not count" in desk.send(desk.student("cy"))[1]
        assert "Close (Does not count: answer changed" in gradelab("explain", out, "cy").stdout
        assert not mark(desk, "bo", "More")["conflict"]
        assert "not the one that was reviewed" not in desk.send(desk.student("bo"))[1]
    assert book_of(out)["bo"] == ("graded", "3")


def test_three_markers_merge_by_copying_files_and_their_conflict_holds_the_total(room):
    for marker, items in {"lee": ["Names overfitting"], "max": ["Gives an example"]}.items():
        with RunningDesk(copy := shutil.copytree(room / "out", room / marker), marker) as desk:
            mark(desk, "ann", *items)
            mark(desk, "bo", "Gives an example")
            if marker == "max":
                path = "HW_ed_attempt_2026-02-03-12-00-00_second.py"
                assert "lines" in desk.decide(desk.student("ed"), "file", exercise="a", path=path)
    with RunningDesk(room / "out") as desk:
        desk.decide(desk.student("cy"), "points", **POINTS)
        desk.published()
        for copy in (room / "lee", room / "max"):
            shutil.copytree(copy / "decisions", room / "out/decisions", dirs_exist_ok=True)
        assert "by lee and max" in desk.send("queue")[1]
        book = desk.published()
        assert book["ann"][0] == "held" and "ann" not in upload_of(room / "out")
        assert [book[id] for id in ("bo", "cy", "ed")] == [
            ("graded", "1.8"),
            ("graded", "2"),
            ("graded", "4"),
        ]
        desk.decide("queue", "again")
        assert desk.published()["ann"] == ("graded", "6")


def test_the_browser_is_given_an_address_that_works_once(room, tmp_path):
    browser = tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/new && mv {tmp_path}/new {tmp_path}/opened\n')
    browser.chmod(0o755)
    with RunningDesk(room / "out", browser=browser) as desk:
        wait_until((tmp_path / "opened").exists)
        opened = (tmp_path / "opened").read_text().strip()
        assert not opened.startswith(desk.address)
        assert [desk.send(opened)[0], desk.send(opened)[0]] == [200, 403]


def test_it_says_why_it_cannot_start(graded, gradelab, tmp_path):
    assert "holds no results" in gradelab("review", tmp_path, "--no-browser", status=2).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert "another --port" in gradelab("review", graded / "out", "--port", port, status=2).stderr
