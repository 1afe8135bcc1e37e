"""Whatever a roster or an adjustments file holds, it is read rightly or refused with a message."""

import csv
import io
import os
import tempfile
from contextlib import contextmanager
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from gradelab.support.errors import InputError
from tests.classroom.policy.test_totals import LATE
from tests.classroom.publishing import Published, read_csv, student
from tests.classroom.roster.test_rosters import BLACKBOARD, BRIGHTSPACE, CANVAS, GERMAN_MOODLE, MOODLE

seeded = settings(
    derandomize=True, database=None, deadline=None, max_examples=int(os.environ.get("EXAMPLES", 30))
)
ADJUSTMENTS = """\
student,points,score,extension,deadline,submitted,reason
4821,-1.5,,2 days,,2026-03-09 10:00-05:00,Ill
5512,,7,,8 March 2026 5 PM,,Away
"""
ROSTERS = [CANVAS, MOODLE, GERMAN_MOODLE, BLACKBOARD, BRIGHTSPACE, "4821\n5512\n"]
SCRAPS = [*',;\t\n\r"#-+.:/()|[]0 9\0²é', "", "id", "name", "grade", "1e9", "9" * 40, "Z", "+99:00", "0001"]


@st.composite
def damaged(draw, samples):
    text = draw(st.sampled_from(samples))
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(text)))
        end = start + draw(st.sampled_from([0, 0, 1, 3, 20]))
        text = text[:start] + draw(st.sampled_from(SCRAPS) | st.text(max_size=3)) + text[end:]
    return text


@st.composite
def saved(draw, rows):
    """`rows`, under a header, as some spreadsheet would write them."""
    header, *rest = rows
    header = [draw(st.sampled_from([str.upper, str.title, str]))(cell) for cell in header]
    title = draw(st.sampled_from([[], [["Spring term"], []]]))
    csv.writer(
        buffer := io.StringIO(),
        delimiter=draw(st.sampled_from(",;\t")),
        lineterminator=draw(st.sampled_from(["\n", "\r\n"])),
        quoting=draw(st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])),
    ).writerows([*title, header, *rest])
    return buffer.getvalue().encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"])))


def publish(**options):
    students = [student(id, submitted_at=datetime(2026, 3, 9)) for id in ("4821", "5512", "zpark")]
    with tempfile.TemporaryDirectory() as folder:
        return Published(Path(folder), students, **options)


@contextmanager
def unless_refused(file):
    """A refusal must name the file. Hypothesis fails a test in which most examples are refused."""
    try:
        yield
    except InputError as refusal:
        assert file in str(refusal)
        reject()


@seeded
@given(damaged(ROSTERS), st.sampled_from(["canvas", "moodle", "blackboard", "brightspace", "folders"]))
def test_a_damaged_roster_changes_no_score(roster, platform):
    with unless_refused("roster.csv"):
        run = publish(roster=roster, platform=platform)
    assert [total for total in run.totals.values() if total] == ["8.5"] * 3


@seeded
@given(damaged([ADJUSTMENTS]))
def test_damaged_adjustments_leave_the_others_alone(adjustments):
    with unless_refused("adjustments.csv"):
        run = publish(adjustments=adjustments, late=LATE)
    assert run.totals["zpark"] == "5.95"
    assert min(map(Decimal, run.totals.values())) >= 0


@seeded
@given(st.binary(max_size=60))
def test_arbitrary_bytes_are_no_adjustments(adjustments):
    with pytest.raises(InputError, match=r"adjustments\.csv"):
        publish(adjustments=adjustments)


@seeded
@given(
    st.dictionaries(
        st.text("0123456789", min_size=1, max_size=12),
        st.tuples(
            st.sampled_from(["Zoë Park", "O'Brien, Seán", 'Bo "B" Müller', "Li; Wei"]),
            st.decimals(-8, 8, places=2),
        ),
        min_size=1,
        max_size=5,
    ),
    st.data(),
)
def test_each_id_keeps_its_name_and_points_however_the_files_are_saved(people, data):
    roster = data.draw(saved([["id", "name"], *([id, name] for id, (name, _) in people.items())]))
    changes = data.draw(saved([["student", "points"], *([id, points] for id, (_, points) in people.items())]))
    with tempfile.TemporaryDirectory() as folder:
        run = Published(Path(folder), [student(id, 8) for id in people], roster=roster, adjustments=changes)
        rows = read_csv(run.out / "upload.csv")[1:]
    assert {id: (name, Decimal(total) - 8) for id, name, total in rows} == people
