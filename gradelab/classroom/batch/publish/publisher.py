"""Writing an output folder: each student's files as soon as they are graded, and then those of the class."""

import os
from collections import Counter
from decimal import Decimal
from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec.structs import replace

from gradelab.classroom.batch.decisions.folding import Decisions
from gradelab.classroom.batch.publish import pages
from gradelab.classroom.batch.publish.attention import arrange, on_exercises_not_done, stops_upload
from gradelab.classroom.batch.publish.feedback_zip import publish_feedback_zip
from gradelab.classroom.batch.publish.gradebook import gradebook
from gradelab.classroom.batch.publish.plain_text import feedback_text
from gradelab.classroom.batch.publish.published import PublishedClass
from gradelab.classroom.batch.publish.rows import Outline, Row, outline_of, summarize
from gradelab.classroom.batch.publish.student_files import file_stems, paths_of, remove_others, report_json
from gradelab.classroom.batch.roll import Roll
from gradelab.classroom.batch.scorecard import Scorecard, scorecard
from gradelab.classroom.batch.store import Store
from gradelab.findings import Finding, Kind
from gradelab.support.files import write_atomically
from gradelab.support.text import natural_order
from gradelab.workers.versions import fingerprint


class Publisher:
    def __init__(self, out: Path, store: Store, roll: Roll) -> None:
        self.out, self.store, self.roll = out, store, roll
        self.rows: dict[str, Row] = {}  # By id, for those published so far.
        self.maximum: Decimal | None = None  # Known once the class has been published.
        self.stems = file_stems(roll.people)
        self._keep_outline = lru_cache(16)(lambda outline: store.keep(msgspec.msgpack.encode(outline)))
        upload = roll.upload
        self._common = fingerprint(
            pages.version(),
            roll.terms.title,
            roll.terms.late,
            roll.late_by,
            upload and upload.points_possible,
        )

    def scorecard(self, student: str, decided: Decisions | None = None) -> Scorecard:
        return scorecard(self.roll, self.store, self.roll.people[student], decided)

    def row_of(self, card: Scorecard) -> Row:
        row = summarize(card)
        row.maximum = row.maximum if row.answers else self.maximum
        # Someone who handed in nothing but was given a score should read the reason too.
        if card.person.submitter or card.tally.total is not None:
            row.stem = self.stems[row.id]
        return row

    def publish_student(self, student: str) -> Row:
        """Write a student's report and page, unless those in the folder are up to date."""
        made_from = self._made_from(student)
        row = self.store.get("row", student, Row)
        files = paths_of(self.out, row.stem) if row and row.stem else []
        if not (row and row.made_from == made_from and all(map(os.path.isfile, files))):
            row = self._write(self.scorecard(student), made_from)
        self.rows[student] = row
        return row

    def publish_class(self, attention: list[Finding]) -> PublishedClass:
        """Write the gradebook, upload, feedback.zip and class page. `attention` is what the run noticed."""
        roll = self.roll
        rows, waiting = self._all_rows()
        listed = list(rows.values())
        items = [*attention, *roll.attention()]
        items += [Finding(Kind.OUTDATED, "Their work has never been graded.", student=id) for id in waiting]
        items += on_exercises_not_done(listed, roll.terms.exercises, roll.state.exercises_named)
        if len({row.maximum for row in listed if row.tally.earned is not None}) > 1:
            detail = "Students were graded out of different maximums. Run batch on the whole class."
            items.append(Finding(Kind.NO_UPLOAD, detail))
        uploaded = self._write_upload(listed, items)
        items = [item for item in items if not roll.is_accepted(item)]
        items += publish_feedback_zip(self.out, self.store, roll, listed)
        adjusted = bool(roll.policy) or any(row.is_adjusted for row in listed)
        book = gradebook(listed, roll.terms.exercises, self.maximum, adjusted=adjusted)
        write_atomically(self.out / "gradebook.csv", book)
        sections = arrange([*items, *(item for row in listed for item in row.findings)], rows)
        published = PublishedClass(rows, self.maximum, sections, items, uploaded)
        outlines = {name: self.store.load(name, Outline) for name in {row.outline for row in listed} if name}
        write_atomically(self.out / "class.html", pages.class_page(roll, published, outlines))
        remove_others(self.out, {row.stem for row in listed})
        return published

    def _all_rows(self) -> tuple[dict[str, Row], list[str]]:
        """Everyone's row, and the submitters who have none because no run has graded them."""
        stored = set(self.store.names("work"))
        people = self.roll.people.values()
        submitters = [person.id for person in people if person.submitter]
        rows = {id: self.rows.get(id) or self.publish_student(id) for id in submitters if id in stored}
        maxima = Counter(row.maximum for row in rows.values() if row.maximum is not None)
        self.maximum = maxima.most_common(1)[0][0] if maxima else None
        # Those who handed in nothing come last, as their pages need the maximum.
        absent = [person.id for person in people if not person.submitter]
        for id in [id for id in rows if not rows[id].answers] + absent:
            rows[id] = self.publish_student(id)
        waiting = [id for id in submitters if id not in stored]
        return {id: rows[id] for id in sorted(rows, key=natural_order)}, waiting

    def _made_from(self, student: str) -> str:
        person, roll = self.roll.people[student], self.roll
        submitter = person.submitter
        work = self.store.work(student) if submitter else None
        decisions = roll.decisions_on(student)
        return fingerprint(
            self._common,
            (self.stems[student], person.name, person.attention),
            submitter and (submitter.marked_late, submitter.due, submitter.uploads),
            (work and replace(work, stamp=""), None if work and work.answers else self.maximum),
            (roll.circumstances(person, decisions), decisions, bool(person.entry), roll.is_excused(person)),
        )

    def _write(self, card: Scorecard, made_from: str) -> Row:
        student, row = card.person.id, self.row_of(card)
        row.outline = self._keep_outline(outline_of(card.report)) if row.outcomes else ""
        row.text = feedback_text(self.roll, card, row)
        if row.stem:
            page = pages.feedback_page(self.roll, self.store, card, row)
            # The old row goes first, so that a crash cannot leave it describing the new files.
            self.store.delete("row", student)
            for path, data in zip(
                paths_of(self.out, row.stem), (report_json(card, row.stem), page), strict=True
            ):
                write_atomically(Path(path), data)
        row.made_from = made_from
        self.store.put("row", student, row)
        return row

    def _write_upload(self, rows: list[Row], items: list[Finding]) -> int | None:
        """Adds to `items` what there is to know about the upload."""
        path, data = self.out / "upload.csv", None
        entries = ((row, self.roll.people[row.id].entry) for row in rows)
        scores = [(row.id, entry, row.final) for row, entry in entries if entry and row.final is not None]
        if self.roll.upload and not any(
            stops_upload(item) and not self.roll.is_accepted(item) for item in items
        ):
            comments = {entry: self.rows[student].text for student, entry, _ in scores}
            data, notes = self.roll.upload.fill(scores, self.maximum, comments)
            items += notes
        if data is None:
            path.unlink(missing_ok=True)  # It would hold the totals of an earlier run.
            return None
        write_atomically(path, data)
        return len(scores)
