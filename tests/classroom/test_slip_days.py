"""`term`: slip days across output folders, and term.csv."""

import random
import shutil
from contextlib import closing
from datetime import datetime, timedelta

import pytest

from gradelab.classroom.batch.decisions.kinds import ExtensionGiven
from gradelab.classroom.batch.decisions.log import DecisionLog
from gradelab.classroom.batch.folder import OutputFolder, State
from gradelab.classroom.batch.roll import StoredDownload
from gradelab.classroom.batch.store import Store
from gradelab.classroom.platforms.downloads import Download
from gradelab.classroom.term.slip_days import run_term
from gradelab.course.assignment import Terms
from gradelab.support.errors import InputError
from tests.answers import RIGHT, course_files
from tests.classroom.publishing import read_csv, student
from tests.classroom.review.desks import RunningDesk
from tests.classroom.term import ROSTER, Run, rows_of, write_download

SETTINGS = """
[tool.gradelab.late]
percent_per_day = 25
slip_days = 3
[tool.gradelab.assignments.second]
exercises = ["a"]
column = "HW 2"
deadline = "2026-02-10 23:59"
[tool.gradelab.assignments.zeroth]
exercises = ["a"]
column = "HW 3"
deadline = "2026-02-03 23:59"
"""


def test_a_term_through_the_commands(gradelab, write, tmp_path):
    roster = ROSTER.replace("di,,,", "di,,,EX")
    write(tmp_path, course_files(["a"]) | {"pyproject.toml": SETTINGS, "roster.csv": roster})
    days = {"zeroth": {"ann": 5, "bo": 3, "di": 9}, "second": {"ann": 13, "bo": 10, "cy": 11, "di": 13}}
    for name in days:
        write_download(
            tmp_path / f"{name}.zip", {id: (day, {"a.py": RIGHT}) for id, day in days[name].items()}
        )

    def batch(name, *words):
        options = (f"--assignment={name}", "--roster=roster.csv", *words)
        return Run(gradelab, tmp_path, f"{name}.zip", f"term/{name}", *options)

    second = batch("second", "--accept=all", "--accept=ann", "--accept=slip-days")
    assert second.upload == {"HW 2": {"bo": "4"}} and "gradelab term" in second.screen
    assert "3 of 4 students have used" in gradelab("term", "term", cwd=tmp_path).stdout
    assert second.upload == {"HW 2": {"bo": "4"}}  # The earlier assignment may need the days.
    assert "zeroth has no final total" in (second.out / "class.html").read_text()
    zeroth = batch("zeroth")
    assert read_csv(tmp_path / "term/term.csv") == [
        ["student", "zeroth", "second", "total", "slip_days_used"],
        ["ann", "4", "2", "6", "3"],
        ["bo", "4", "4", "8", "0"],
        ["cy", "", "4", "4", "1"],
        ["di", "EX", "4", "4", "3"],
    ]
    assert second.upload == {"HW 2": {"ann": "2", "bo": "4", "cy": "4", "di": "4"}}
    page, comment = (second.out / "feedback/ann.html").read_text(), rows_of(second.out / "upload.csv")[0]
    for text in (page, comment["Feedback to Learner"]):
        assert "3 days late, 1 covered by slip days: 50% off" in text
        assert "1 used on this assignment, and 0 left" in text
    assert "0 used on this assignment, and 3 left" in (zeroth.out / "feedback/bo.html").read_text()

    # An extension on the first frees days for the second, without anyone having to run `term`.
    with RunningDesk(zeroth.out, says="in zeroth, second. Upload those anew") as desk:
        desk.decide(desk.student("ann"), "extension", extension="2 days", reason="Ill")
        desk.published()
        assert second.upload["HW 2"]["ann"] == "4"

    # While a total of the first is in doubt, so are the days that are left for the second.
    write(tmp_path, {"typo.csv": "student,extension,reason\nAnn Sampel,1 day,Ill\n"})
    batch("zeroth", "--adjustments=typo.csv")
    assert set(second.upload["HW 2"]) == {"bo", "cy", "di"}
    assert batch("second", "--accept=earlier-assignment").upload["HW 2"]["ann"] == "4"

    assert "would ignore slip days" in batch("second", "--late-by=platform").screen
    assert not (second.out / "upload.csv").exists()


def graded(root, week, late, *, slip_days=3, platform="folders", names=None, roster=None):
    """Writes the records of a batch in which everyone earned 10. `late` has each student's days late."""
    due = datetime(2026, 1, 5, 12) + timedelta(weeks=week)
    policy = {"deadline": str(due), "percent_per_day": 10, "slip_days": slip_days}
    students = [
        student(id, 10, name=(names or {}).get(id, ""), submitted_at=due + timedelta(days=days))
        for id, days in late.items()
    ]
    folder, state = OutputFolder(root), State(seed=week, terms=Terms("", "HW", ("a",), "", policy))
    with folder.locked(), closing(Store(folder.private)) as store:
        if roster:
            (root / "roster.csv").write_text(roster)
            state.roster = folder.keep_copy(root / "roster.csv", [])
        folder.save(state)
        for each in students:
            each.store_in(store)
        store.put(
            "class",
            "download",
            StoredDownload.of(Download(platform, [each.submitter for each in students], [])),
        )


@pytest.mark.parametrize("seed", range(3))
def test_the_result_depends_on_no_order_of_events(tmp_path, seed):
    draw, ids = random.Random(seed), ["s1", "s2", "s3", "s4"]
    names = draw.sample(["p", "q", "r", "s"], 4)  # In deadline order, which is not the alphabet's.
    late = [{id: draw.choice([0, 0, 1, 2, 5]) for id in ["s1", *draw.sample(ids, 3)]} for _ in names]
    extensions = [{id: draw.choice([1, 3]) for id in week if draw.random() < 0.3} for week in late]
    expected, left = {id: [id] for id in ids}, dict.fromkeys(ids, 3)
    for week, granted in zip(late, extensions, strict=True):
        for id in ids:
            days = max(0, week.get(id, 0) - granted.get(id, 0))
            expected[id].append(str(10 - max(0, days - left[id])) if id in week else "")
            left[id] = max(0, left[id] - days)

    pages = []
    for term in (tmp_path / "one", tmp_path / "other"):
        events = [week for week in range(4) for _ in range(1 + len(extensions[week]))]
        waiting = [list(each.items()) for each in extensions]
        for week in draw.sample(events, len(events)):
            if not (root := term / names[week]).exists():
                graded(root, week, late[week])
            else:
                id, days = waiting[week].pop()
                DecisionLog(root, "kim").add([ExtensionGiven(id, "Ill", hours=24 * days)])
            if draw.random() < 0.4:
                run_term(term)
        run_term(term)
        header, *rows = read_csv(term / "term.csv")
        assert header[1:5] == names and [row[:5] for row in rows] == list(expected.values())
        assert [int(row[-1]) for row in rows] == [3 - days for days in left.values()]
        pages.append({path.relative_to(term): path.read_bytes() for path in term.glob("*/feedback/*")})
    assert pages[0] == pages[1] and pages[0]


def test_moodle_students_are_known_across_their_participant_numbers(tmp_path):
    header = "Identifier,Full name,Email address,Grade,Maximum grade,Last modified (grade)\n"
    for week, numbers in enumerate([("11", "12"), ("12", "11")]):
        rows = (
            f"Participant {n},Bo Sample,{who}@example.edu,,10,-\n"
            for n, who in zip(numbers, "ab", strict=True)
        )
        late, names = dict(zip(numbers, (2, 0), strict=True)), dict.fromkeys(numbers, "Bo Sample")
        graded(
            tmp_path / f"hw{week}", week, late, platform="moodle", names=names, roster=header + "".join(rows)
        )
    run_term(tmp_path)
    assert read_csv(tmp_path / "term.csv")[1:] == [
        ["a@example.edu", "10", "9", "19", "3"],
        ["b@example.edu", "10", "10", "20", "0"],
    ]


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (lambda root: shutil.copytree(root.with_name("hw1"), root), "count twice"),
        (lambda root: graded(root, 2, {"ann": 1}, slip_days=5), "hw1 has 3, hw2 has 5"),
        (lambda root: graded(root, 2, {"4821": 1}), "No student in"),
    ],
)
def test_folders_that_do_not_make_one_term_are_refused(tmp_path, second, cause):
    graded(tmp_path / "hw1", 1, {"ann": 1})
    second(tmp_path / "hw2")
    with pytest.raises(InputError, match=cause):
        run_term(tmp_path)
    assert not (tmp_path / "term.csv").exists()
