"""Moodle's grading worksheet. Its headings follow the user's language, but its columns keep one order."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from gradelab.classroom.platforms.downloads.times import shown_time
from gradelab.classroom.platforms.roster.cells import number_or_none
from gradelab.classroom.platforms.roster.tables import Table, label, narrow

_WORDS_FOR_STATUS = "status statut estado stato estat stav tila durum статус 状态 狀態 ステータス 상태"
_WORDS_FOR_NO = "no nein non nee não nej nei nie ne nem ei hay\u0131r нет όχι 否 いいえ 아니오 아니요"
_WORDS_FOR_REOPENED = (
    "reopened réouvert rouvert erneutgeöffnet wiedereröffnet reabierto reaberto riaperta heropend"
)
_WORDS_FOR_DUE = "duedate fälligkeitsdatum datelimite datederemise fechadeentrega datadeentrega"
_UNSUBMITTED = {"draft", *map(label, _WORDS_FOR_REOPENED.split())}
_DUE = {label(word) for word in _WORDS_FOR_DUE.split()}
_STATUS = {label(word) for word in _WORDS_FOR_STATUS.split()}
_NO = {label(word) for word in _WORDS_FOR_NO.split()}


@dataclass(frozen=True)
class SubmissionStatus:
    """What a worksheet's row says about a submission."""

    is_draft: bool
    is_late: bool
    time_shown: str  # Empty if the row gives none.
    submitted_at: datetime | None
    extended_to: datetime | None


@dataclass(frozen=True)
class Worksheet:
    """Where each column is (None if this worksheet lacks it), and how the assignment is graded."""

    status: int | None
    grade: int
    changeable: int | None
    submitted: int | None
    marked: int  # "Last modified (grade)", which Moodle wants back.
    comments: int | None
    points: Decimal | None  # What the assignment is out of.
    scale: list[str]  # The words that it is graded in instead, such as Fail and Pass.
    due: int | None  # Each student's due date, which is there if some have an override.
    usual_due: datetime | None

    def status_of(self, cells: list[str]) -> SubmissionStatus:
        # For example "Submitted for grading - Extension granted until: Friday, ... - 2 days late".
        state, *remarks = narrow(_cell(cells, self.status)).split(" - ")
        extensions = [when for remark in remarks if (when := shown_time(remark.partition(":")[2].strip()))]
        own_due = shown_time(narrow(_cell(cells, self.due))) if self.usual_due else None
        if own_due and self.usual_due and own_due > self.usual_due:
            extensions.append(own_due)
        time = _cell(cells, self.submitted).strip("-")
        return SubmissionStatus(
            # "Draft (not submitted)" keeps its brackets in translation, and no other state has any.
            is_draft="(" in state or label(state) in _UNSUBMITTED,
            is_late=any(remark.casefold().endswith(" late") for remark in remarks),
            time_shown=time,
            submitted_at=shown_time(narrow(time)),
            extended_to=max(extensions, default=None),
        )

    def last_graded(self, cells: list[str]) -> str | None:
        """The row's date in digits, as Moodle reads no month's name but English. None if it is unclear."""
        if not (shown := narrow(cells[self.marked]).strip("-")):
            return "-"
        return f"{when:%Y-%m-%d %H:%M}" if (when := shown_time(shown)) else None

    def is_locked(self, cells: list[str]) -> bool:
        return label(_cell(cells, self.changeable)) in _NO

    def group_columns(self) -> range:
        """The group is among these, whatever its heading."""
        return range(self.grade if self.status is None else self.status + 1, self.grade)


def is_status(heading: str) -> bool:
    return label(heading) in _STATUS


def dated_columns(header: list[str]) -> list[int]:
    """Where "Last modified (submission)" and "Last modified (grade)" are. Empty for any other header."""
    parts = {index: _bracketed(cell) for index, cell in enumerate(header)}
    dated = [index for index, (start, word) in parts.items() if start and word and not word.isdigit()]
    if not dated:
        return []
    start, word = parts[dated[-1]]
    pair = [index for index in dated if parts[index][0] == start][-2:]
    labels = set(map(label, header))
    pair.sort(key=lambda index: parts[index][1] in labels)  # Someone may have moved the columns.
    return pair if len(pair) == 2 or word in labels else []


def find_worksheet(table: Table, who: Collection[int]) -> Worksheet | None:
    """`who` are the columns that are known to say who a row is."""
    dated = dated_columns(table.header)
    if not dated or not table.rows:
        return None
    labels, marked = [label(cell) for cell in table.header], dated[-1]
    others = [index for index in range(len(labels)) if index not in who and index not in dated]
    limits = [index for index in others if _is_maximum([row[index] for row in table.rows.values()])]
    named = [index for index in others if labels[index] == _bracketed(table.header[marked])[1]]
    # In some languages the word in brackets is not the grade's heading. The maximum always follows it.
    guessed = [index - 1 for index in limits if index < dated[0] and index - 1 in others]
    if not named and not guessed:
        return None
    grade = (named or guessed)[-1]
    limits = [index for index in limits if index != grade]

    def column(names: Collection[str], usual: list[int]) -> int | None:
        return next((index for index in others if labels[index] in names), next(iter(usual), None))

    first = next(iter(table.rows.values()))
    maximum = column(("maximumgrade", "scale"), [i for i in limits if i == grade + 1 or len(limits) == 1])
    limit = _commonest([_cell(row, maximum) for row in table.rows.values()])
    points = number_or_none(limit)
    due = column(_DUE, [])
    due_dates = Counter(shown_time(narrow(_cell(row, due))) for row in table.rows.values() if due is not None)
    # The commonest date is the class's own. In a tie, the earliest is taken.
    usual_due = min(filter(None, due_dates), key=lambda when: (-due_dates[when], when), default=None)
    return Worksheet(
        due=due,
        usual_due=usual_due,
        status=column(_STATUS, [i for i in others if max(who) < i < grade and label(first[i]).isalpha()]),
        grade=grade,
        changeable=column(("gradecanbechanged",), [i for i in others if grade + 1 < i == dated[0] - 1]),
        submitted=dated[0] if len(dated) == 2 else None,
        marked=marked,
        comments=column(("feedbackcomments",), [i for i in others if i == marked + 1]),
        points=points,
        scale=[step.strip() for step in limit.splitlines()] if points is None else [],
    )


def _bracketed(heading: str) -> tuple[str, str]:
    """The labels of a heading's start and of the brackets that end it."""
    start, _, word = narrow(heading).rpartition("(")
    return (label(start), label(word)) if word.endswith(")") else ("", "")


def _is_maximum(cells: list[str]) -> bool:
    """Every student has the same maximum, or the same scale with a line for each step."""
    commonest = _commonest(cells)
    is_limit = number_or_none(commonest) is not None or bool(re.search("[\r\n]", commonest))
    # A row of totals that someone added may differ.
    return is_limit and cells.count(commonest) >= max(len(cells) - 1, min(len(cells), 2))


def _commonest(cells: list[str]) -> str:
    counts = Counter(filter(None, cells))
    return max(counts, key=lambda cell: (counts[cell], number_or_none(cell) is not None), default="")


def _cell(cells: list[str], column: int | None) -> str:
    return "" if column is None else cells[column]
