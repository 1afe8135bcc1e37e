"""Moodle's worksheet in several languages: its columns, drafts, locks, times and scales."""

import csv
from datetime import datetime
from typing import NamedTuple

import pytest

from tests.classroom.roster.joining import Joined, submitter


class Language(NamedTuple):
    header: str
    participant: str
    submitted: str
    draft: str
    yes: str
    no: str
    time: str


LANGUAGES = {
    "English": Language(
        "Identifier,Full name,Status,Grade,Maximum grade,Grade can be changed,"
        "Last modified (submission),Online text,Last modified (grade),Feedback comments",
        *("Participant ", "Submitted for grading", "Draft (not submitted)", "Yes", "No"),
        "Wednesday, 4 February 2026, 1:05 PM",
    ),
    "Dutch": Language(
        "Id,Volledige naam,Status,Cijfer,Maximumcijfer,Cijfer kan gewijzigd worden,"
        "Laatste wijziging (opdracht),Online tekst,Laatste wijziging (beoordeling),Commentaar",
        *("Deelnemer ", "Ingestuurd om te beoordelen", "Ontwerp (niet ingestuurd)", "Ja", "Nee"),
        "woensdag, 4 februari 2026, 13:05",
    ),
    "Japanese": Language(
        "ID,フルネーム,ステータス,評点,最大評点,評点変更可,最終更新日時\uff08提出\uff09,テキスト,最終更新日時\uff08評定\uff09,コメント",
        *("参加者", "評定のために提出済み", "下書き\uff08未提出\uff09", "Yes", "No"),
        "2026年 02月 4日(水曜日) 13:05",
    ),
}
ENGLISH = LANGUAGES["English"]
NAMES = {"11": "Ann Able", "12": "Bo Baker", "13": "Cy Cole"}


def joined(folder, language, changes, comment=""):
    """`changes` are the cells that differ from an ordinary row, by participant."""
    usual = {"status": language.submitted, "grade": "", "maximum": "10.00", "changeable": language.yes}
    usual |= {"time": language.time, "text": "", "marked": "-", "comment": ""}
    rows = [
        [language.participant + id, name, *(usual | changes.get(id, {})).values()]
        for id, name in NAMES.items()
    ]
    roster = "\n".join([language.header, *(",".join(f'"{cell}"' for cell in row) for row in rows)])
    return Joined(folder, [submitter(*each) for each in NAMES.items()], roster, "moodle", comment=comment)


@pytest.mark.parametrize("name", LANGUAGES)
def test_drafts_are_held_locks_are_listed_and_times_are_read(tmp_path, name):
    language = LANGUAGES[name]
    run = joined(tmp_path, language, {"11": {"status": language.draft}, "12": {"changeable": language.no}})
    assert run.findings == {("11", "draft"), ("12", "locked")} and run.held == {"11"}
    headings = language.header.split(",")
    assert list(csv.DictReader(run.upload)) == [
        {headings[0]: f"{language.participant}13", headings[3]: "8.5", headings[8]: "-"}
    ]
    assert run.people["13"].submitter.submitted_at == datetime(2026, 2, 4, 13, 5)


@pytest.mark.parametrize("name", LANGUAGES)
def test_a_scale_gives_no_upload(tmp_path, name):
    run = joined(tmp_path, LANGUAGES[name], dict.fromkeys(NAMES, {"maximum": "Fail\nPass"}))  # noqa: RUF024
    assert run.upload is None
    assert [(item.kind, "(Fail, Pass)" in item.detail) for item in run.attention] == [("no-upload", True)]


def test_the_status_tells_of_lateness_and_extensions(tmp_path):
    changes = {
        "11": {"status": "Submitted for grading - 2 days late", "time": "02/04/2026 13:05"},
        "12": {
            "status": "Submitted for grading - Extension granted until: Friday, 6 February 2026, 11:59 PM"
        },
    }
    run = joined(tmp_path, ENGLISH, changes)
    ann, bo = run.people["11"].submitter, run.people["12"].submitter
    assert (ann.marked_late, ann.submitted_at, ann.extended_to) == (True, None, None)
    assert (bo.marked_late, bo.extended_to) == (False, datetime(2026, 2, 6, 23, 59))
    assert run.findings == {("11", "late-unknown")}


def test_feedback_replaces_earlier_feedback_but_not_a_teachers_comment(tmp_path):
    changes = {"11": {"comment": "See me"}, "12": {"comment": "Automatic feedback: old"}}
    rows = csv.DictReader(joined(tmp_path, ENGLISH, changes, comment="new").upload)
    new = "<p>Automatic feedback:<br>new</p>"
    assert [row["Feedback comments"] for row in rows] == ["See me", new, new]


def test_columns_that_were_moved_are_known_by_their_headings(tmp_path):
    header = "Last modified (grade),Last modified (submission),Maximum grade,Grade,Full name,Identifier"
    roster = f"{header}\n-,2026-02-04 13:05,20,,Ann Able,Participant 11"
    run = Joined(tmp_path, [submitter("11", "Ann Able")], roster, "moodle")
    assert run.upload == ["Identifier,Grade,Last modified (grade)", "Participant 11,17,-"]
    assert run.people["11"].submitter.submitted_at == datetime(2026, 2, 4, 13, 5)


def test_blind_marking_is_matched_by_number(tmp_path):
    roster = "Identifier,Status,Grade,Maximum grade,Last modified (grade)\nParticipant 11,Submitted,,10,-"
    run = Joined(tmp_path, [submitter("11", "Participant")], roster, "moodle")
    assert run.work_by_row == {"11": "11"} and run.people["11"].name == "Participant"


@pytest.mark.parametrize("name", LANGUAGES)
def test_a_regrade_carries_a_date_that_moodle_can_read(tmp_path, name):
    language = LANGUAGES[name]
    run = joined(tmp_path, language, {"11": {"grade": "2", "marked": language.time}})
    assert [row.rpartition(",")[2] for row in run.upload[1:]] == ["2026-02-04 13:05", "-", "-"]
    assert not any("tick" in item.detail for item in run.attention)


def test_an_unclear_date_names_the_box_to_tick(tmp_path):
    run = joined(tmp_path, ENGLISH, {"11": {"marked": "02/04/2026 13:05"}})
    assert any("Allow updating records" in item.detail for item in run.attention)
