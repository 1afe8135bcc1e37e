"""`canvas pull`, `batch` and `canvas push`, over HTTP."""

import os
import subprocess
import sys
import threading
from itertools import count

import pytest

from tests.answers import RIGHT, SETTINGS, course_files
from tests.classroom.canvas.server import ASSIGNMENT, TOKEN, Canvas
from tests.support import ROOT, gradebook

HALF_RIGHT = RIGHT.replace("2 * a", "a")  # 1 of 4 points. Canvas's assignment is out of 8.
LATE = '[tool.gradelab.late]\ndeadline = "2026-02-04 23:59"\ntimezone = "UTC"\npercent_per_day = 25\n'
TWO_DAYS_LATE = "2026-02-06T12:00:00Z"
ENVIRONMENT = {"CANVAS_API_TOKEN": TOKEN, "NO_PROXY": "127.0.0.1"}


class Room:
    """An instructor's course, and the commands that they run in it."""

    def __init__(self, gradelab, folder, canvas):
        self.gradelab, self.folder, self.canvas = gradelab, folder, canvas

    def run(self, *words, env=ENVIRONMENT, **options):
        process = self.gradelab(*words, cwd=self.folder, env=env, **options)
        assert TOKEN not in process.stdout + process.stderr
        return process.stdout + process.stderr

    def pull(self, **options):
        return self.run("canvas", "pull", self.canvas.url, "pulled", **options)

    def batch(self, *words):
        self.run("batch", "pulled", "--out=out", "--course=.", "--exercise=a", "--jobs=1", *words)
        return {int(id): (row["status"], row["total"]) for id, row in gradebook(self.folder / "out").items()}

    def push(self, answer="y\n", **options):
        return self.run("canvas", "push", "out", input=answer, **options)


@pytest.fixture
def canvas():
    canvas = Canvas()
    yield canvas
    canvas.close()
    assert TOKEN not in str(canvas.store.requests)


@pytest.fixture
def room(gradelab, write, tmp_path, canvas):
    room = Room(gradelab, write(tmp_path, course_files(["a"]) | {"pyproject.toml": SETTINGS + LATE}), canvas)
    yield room
    assert not [
        path for path in tmp_path.rglob("*") if path.is_file() and TOKEN.encode() in path.read_bytes()
    ]


def enrol_all(canvas, users, answer=RIGHT):
    for user in users:
        canvas.enrol(user, f"Sample{'abcdefghij'[user]} Student")
        canvas.hand_in(user, {"a.py": answer})


def test_a_class_goes_from_canvas_and_back(room, canvas):
    names = [
        "Zoë O'Brien",
        "Late Sample",
        "Extended Sample",
        "Excused Sample",
        "Absent Sample",
        "Held Sample",
    ]
    for user, name in enumerate([*names, "Forgiven Sample"], 1):
        canvas.enrol(user, name)
    canvas.submissions[3]["cached_due_date"] = "2026-02-07T23:59:59Z"
    canvas.submissions[4]["excused"] = True
    canvas.submissions[7]["late_policy_status"] = "none"
    canvas.hand_in(1, {"../../hw_2026_1_a.py": RIGHT})
    for user in (2, 3, 4, 7):
        canvas.hand_in(user, {"a.py": RIGHT}, TWO_DAYS_LATE)
    canvas.hand_in(6, {"a.py": HALF_RIGHT, "a-1.py": "print(", "a.rar": "Rar!", "a (2).py": RIGHT})
    canvas.grade(2, 0, grader=None)  # Canvas gave this when the deadline passed.
    canvas.submissions[2]["grade_matches_current_submission"] = False
    throttles = {
        2: (429, b"Too Many Requests"),
        4: (403, b"403 Forbidden (Rate Limit Exceeded)"),
        6: (502, b""),
    }
    calls = count(1)
    canvas.mishaps.append(lambda *_: throttles.get(next(calls), False))

    assert "6 of 7 students handed in work" in room.pull()
    book = room.batch()
    assert [book[user] for user in (1, 2, 3, 7)] == [("graded", total) for total in "4244"]
    assert (book[5][0], book[6][0]) == ("missing", "held")

    preview = room.push("n\n", status=2)
    assert "(2): 0 -> 4" in preview and "Held, so not posted: Sample, Held (6)" in preview
    assert canvas.scores() == {2: 0} and not canvas.pages(1)
    assert "read back from Canvas: 4 of 4" in room.push()
    assert canvas.scores() == {1: 8, 2: 4, 3: 8, 7: 8}
    assert "nothing new to post" in room.push("")
    assert canvas.pages(2) == [(room.folder / "out/feedback/2.html").read_text()]
    assert not canvas.pages(4) + canvas.pages(6)


def test_a_regrade_replaces_only_what_push_itself_posted(room, canvas, write):
    enrol_all(canvas, range(1, 7), HALF_RIGHT)
    canvas.grade(5, 7)
    room.pull()
    room.batch()
    assert "(5). Someone gave 7 in Canvas" in room.push(status=1)

    canvas.grade(2, 0)
    forged = canvas.submissions[2]["submission_comments"][0]["comment"].replace("2 points", "0 points")
    canvas.submissions[2]["submission_comments"].append({"author_id": 2, "comment": forged})
    room.pull()  # A grade does not become ours by being there at the pull.
    canvas.hand_in(3, {"a.py": RIGHT}, "2026-02-04T12:00:00Z")
    canvas.submissions[4]["excused"] = True
    write(
        room.folder, {"bonus.csv": "student,points,reason\n" + "".join(f"{n},1,Bonus\n" for n in range(1, 7))}
    )
    room.batch("--adjustments=bonus.csv")

    def graded_during_the_push(method, path, _):
        if path.endswith("/6/comments/files"):
            canvas.grade(6, 5)
        return False

    canvas.mishaps.append(graded_during_the_push)
    screen = room.push(status=1)
    assert canvas.scores() == {1: 4, 2: 0, 3: 2, 4: 2, 5: 7, 6: 5}
    assert "(3). They have handed in again" in screen and "(6): 4 here, 5 in Canvas. Someone gave" in screen
    assert [len(canvas.pages(user)) for user in range(1, 7)] == [2, 1, 1, 1, 0, 1]

    write(room.folder, {"pulled/mended_1_7_notes.txt": "Added by the instructor"})
    assert "Files fetched: 1. Already here: 5." in room.pull()
    assert len(list(room.folder.glob("pulled/*_[13]_*"))) == 3
    assert room.batch()[3] == ("graded", "5")
    room.push(status=1)
    assert canvas.scores()[3] == 10


def test_failures_and_a_kill_repeat_no_comment(room, canvas):
    enrol_all(canvas, range(1, 7))
    lost = canvas.files.pop(id := canvas.submissions[6]["attachments"][0]["id"])
    assert "HTTP 404" in room.pull(status=1)
    assert room.batch()[6][1] == ""
    canvas.files[id] = lost
    room.pull()
    room.batch()
    reached = threading.Event()

    def mishap(method, path, carry_out):
        user = int(path[-1]) if method == "PUT" else 0
        if user == 1:
            return 500, b""
        if user == 2:
            return 200, {}  # Claims to have done it.
        if user in (3, 5):  # Does it, and the reply is lost.
            carry_out()
            if user == 5 and not reached.is_set():
                process.kill()
                reached.set()
            return None
        return False

    canvas.mishaps.append(mishap)
    command = [sys.executable, ROOT / "grade.py", "canvas", "push", "out", "--yes"]
    process = subprocess.Popen(
        command, cwd=room.folder, env=os.environ | ENVIRONMENT, stdout=subprocess.DEVNULL
    )
    assert process.wait(100) != 0 and reached.is_set()
    assert canvas.scores() == {3: 8, 4: 8, 5: 8}
    screen = room.push(status=1)
    assert "1 of 3" in screen and "(1): 8 here, no grade in Canvas. Canvas failed" in screen
    assert "(2): 8 here, no grade in Canvas." in screen
    canvas.mishaps.clear()
    room.push()
    assert canvas.scores() == dict.fromkeys(range(1, 7), 8)
    assert [len(canvas.pages(user)) for user in range(1, 7)] == [1] * 6


def test_a_groups_one_grade_is_posted_only_if_it_suits_every_member(room, canvas, write):
    canvas.settings |= {"group_category_id": 3, "post_manually": True}
    canvas.groups = {21: [1, 2], 22: [3, 4], 23: [5, 6]}
    for user in range(1, 8):
        canvas.enrol(user, f"Sample{'abcdefgh'[user]} Student")
    for user in (1, 3, 5):
        canvas.hand_in(user, {"a.py": RIGHT})
    canvas.groups[23].append(7)  # Joined after the work was handed in.
    write(room.folder, {"less.csv": "student,points,reason\n4,-1,A private matter\n"})
    assert "Files fetched: 3." in room.pull()
    room.batch("--adjustments=less.csv")
    screen = room.push(status=1)
    assert screen.count("the whole group one grade") == 4 and "once you post grades" in screen
    assert canvas.scores() == {1: 8, 2: 8} and len(canvas.pages(1) + canvas.pages(2)) == 2

    canvas.settings["grade_group_students_individually"] = True
    room.push()
    assert canvas.scores() == {1: 8, 2: 8, 3: 8, 4: 6, 5: 8, 6: 8}
    assert ["A private matter" in canvas.pages(user)[0] for user in (3, 4)] == [False, True]


def test_lateness_is_agreed_with_canvas_and_paid_for_once(room, canvas, write):
    canvas.settings["due_at"] = moved = "2026-02-06T23:59:59Z"
    dues = [moved, moved, "2026-02-02T23:59:59Z", moved, moved]  # The third's section has an earlier date.
    for user, (due, day) in enumerate(zip(dues, (3, 5, 3, 9, 8), strict=True), 1):
        canvas.enrol(user, f"Sample{user} Student", cached_due_date=due)
        canvas.hand_in(user, {"a.py": RIGHT}, f"2026-02-0{day}T12:00:00Z")
    canvas.submissions[4] |= {"late_policy_status": "late", "seconds_late": 86400}
    room.pull()
    book = room.batch()
    assert [book[user] for user in (1, 2, 3, 4)] == [
        ("graded", "4"),
        ("held", "3"),
        ("held", "4"),
        ("graded", "3"),
    ]

    write(room.folder, {"pyproject.toml": f"{SETTINGS}{LATE.replace('02-04', '02-06')}slip_days = 1\n"})
    assert room.batch("--update-terms")[2] == ("graded", "4")
    assert "Held, so not posted" in room.push() and canvas.scores() == {1: 8, 2: 8}
    room.run("term", ".")
    room.push()
    assert canvas.scores() == {1: 8, 2: 8, 4: 8, 5: 6} and "1 used on this assignment" in canvas.pages(5)[0]

    canvas.late_percent = 12.5  # Turned on after the pull.
    assert "late policy of" in room.push(status=2)
    write(room.folder, {"pyproject.toml": SETTINGS + LATE})
    room.pull()
    assert room.batch("--update-terms")[5] == ("graded", "4")
    assert "less Canvas's late penalty" in room.push()
    assert (canvas.scores()[3], canvas.scores()[5]) == (7, 6)
    assert "nothing new to post" in room.push("")


def test_bad_input_is_named_and_the_token_goes_nowhere_else(room, canvas, write):
    enrol_all(canvas, [1], RIGHT.replace("2 * a", "a if 'CANVAS_API_TOKEN' in os.environ else 2 * a"))
    for token, cause in [("", "Put an access token"), (f"{TOKEN}\nx", "nothing else"), ("7~old", "refused")]:
        assert cause in room.pull(status=2, env=ENVIRONMENT | {"CANVAS_API_TOKEN": token})
    for url, cause in [(canvas.site.url, "not an assignment's address"), (f"{canvas.url}6", "Canvas failed")]:
        assert cause in room.run("canvas", "pull", url, "pulled", status=2)
    # Neither a next page nor a redirect takes the token to another host.
    elsewhere = f"{canvas.store.url}/1"
    for reply in [(200, [], {"Link": f'<{elsewhere}>; rel="next"'}), (307, b"", {"Location": elsewhere})]:
        canvas.mishaps = [lambda _, path, __, reply=reply: path == f"{ASSIGNMENT}/submissions" and reply]
        assert "Canvas" in room.pull(status=2)
    canvas.mishaps = []
    assert not (room.folder / "pulled").exists()
    assert "not this assignment's" in room.run("canvas", "pull", canvas.url, "graders", status=2)

    room.pull()
    assert room.batch("--unconfined") == {1: ("graded", "4")}
    canvas.settings["points_possible"] = 10
    assert "have changed" in room.push(status=2)
    room.batch(
        "--unconfined", "--column=HW", "--roster", write(room.folder, {"list.csv": "id\n1\n"}) / "list.csv"
    )
    assert "not graded from a folder that canvas pull wrote" in room.push(status=2)
    assert not canvas.scores()
