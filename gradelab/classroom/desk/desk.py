"""The desk's state: an output folder and its decision files, kept in step with each other."""

import threading
import time
from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import takewhile
from pathlib import Path

from gradelab.classroom.batch.decisions import kinds
from gradelab.classroom.batch.decisions.folding import Decisions, question_of
from gradelab.classroom.batch.decisions.kinds import Decision
from gradelab.classroom.batch.decisions.log import DecisionLog, LogLine
from gradelab.classroom.batch.graded_folder import GradedFolder
from gradelab.classroom.batch.policy.totals import Circumstances
from gradelab.classroom.batch.scorecard import Scorecard
from gradelab.classroom.desk.class_index import ClassIndex
from gradelab.classroom.desk.publishing import BackgroundPublisher
from gradelab.findings import Finding
from gradelab.support.errors import GraderFault, InputError


class Desk:
    """Hold `lock` while using it. Only opening it, and what concerns the whole class, takes long."""

    def __init__(self, root: Path, marker: str) -> None:
        self.root, self.lock = root, threading.Lock()
        self.log = DecisionLog(root, marker)
        self.folder = GradedFolder(root, self.log)
        self.index = ClassIndex(self.folder)
        self._later, self._is_open = ThreadPoolExecutor(1), True
        self.publisher = BackgroundPublisher(root)
        self.publisher.request()

    def catch_up(self) -> None:
        """Take in what happened meanwhile: a batch, another desk's decisions, or files copied in."""
        lines = self.log.read_new()
        if self.folder.folder.has_changed():
            self._reopen()
        elif lines:
            self._apply(lines)

    @property
    def notes(self) -> list[Finding]:
        """The findings that are on no student's scorecard."""
        return [item for item in self.publisher.last.notes if not self.folder.roll.is_accepted(item)]

    def card(self, student: str) -> Scorecard:
        card = self.folder.scorecard(student)
        self.index.update(card)
        return card

    def decide(self, decisions: list[Decision], seen: Collection[str]) -> list[LogLine]:
        """`seen` are the ids of the lines that the page showed. Any others become a conflict."""
        # Refuses a time that the policy cannot judge.
        Circumstances.of(None, Decisions(decisions), self.folder.roll.policy)
        return self._apply(self.log.add(decisions, seen))

    def undo(self, ids: Iterable[str]) -> None:
        self._apply(self.log.undo(ids))

    def lines_on(self, card: Scorecard) -> list[LogLine]:
        return [line for lines in self.folder.roll.lines_on(card.person.id).values() for line in lines]

    def lines_behind(self, card: Scorecard, finding: Finding) -> list[LogLine]:
        """The decisions that a finding is about: a conflict's, those on its exercises, or else the total."""
        if finding.paths:
            return [self.log.lines[id] for id in finding.paths]
        lines = self.lines_on(card)
        if finding.exercises:
            return [line for line in lines if getattr(line.decision, "exercise", "") in finding.exercises]
        return [line for line in lines if isinstance(line.decision, kinds.ScoreGiven)]

    def on_subject_of(self, line: LogLine) -> list[LogLine]:
        """The lines in force that answer the same question as this one, for the same people."""
        decision = line.decision
        if not isinstance(decision, kinds.OnStudent):
            return self.log.in_force(decision.subject) if decision else []
        return self.folder.roll.lines_on(decision.student).get(question_of(decision), [])

    def grade_chosen_files(self, students: Iterable[str]) -> None:
        """Grade those that have no result yet, whichever marker chose them."""
        for student in students:
            chosen = self.folder.roll.decisions_on(student).files
            if not (chosen and (work := self.folder.store.work(student)) and work.ungraded(chosen)):
                continue
            try:
                with self.publisher.writing:
                    self.folder.regrade(student)
            except (InputError, GraderFault) as error:
                raise InputError(
                    f"The choice of a file for {student} is saved, and the next batch will grade it. "
                    f"It could not be graded now: {error}"
                ) from error
            self.card(student)
            self.index.groups.cache_clear()
            self.publisher.request()

    def close(self) -> None:
        with self.lock:
            self._is_open = False
            self.publisher.close()
            self.folder.close()

    def _reopen(self) -> None:
        folder = GradedFolder(self.root, self.log)
        self.index = ClassIndex(folder)
        self.folder.close()
        self.folder = folder
        self.publisher.request()

    def _apply(self, lines: list[LogLine]) -> list[LogLine]:
        self.publisher.request()
        decisions = [decision for line in lines if (decision := self.log.decision_in(line))]
        if Decisions(decisions).of(kinds.LatePolicyAssigned):
            self._reopen()
        elif matches := Decisions(decisions).of(kinds.RosterMatched):
            is_one_new_match = len(lines) == 1 and lines[0].decision and self.log.standing(lines)
            if is_one_new_match and self.folder.roll.match_in_place(matches[0]):
                self.index.merge(matches[0].row, into=matches[0].student)
            else:
                self._reopen()  # One match can settle who several people are.
        choosers: list[str] = []
        for each in decisions:
            if isinstance(each, kinds.GroupAnswered):
                self._later.submit(self._update_slowly, list(each.members))
            elif isinstance(each, kinds.RubricChanged):
                self._later.submit(self._update_slowly, list(self.index.students))
            elif isinstance(each, kinds.OnStudent) and each.student in self.folder.roll.people:
                for student in (team := self.folder.roll.team(each.student)):
                    self.card(student)
                if isinstance(each, kinds.FileChosen):
                    self.index.groups.cache_clear()
                    choosers += team
        self.grade_chosen_files(choosers)  # Last, since it may fail.
        return lines

    def _update_slowly(self, students: list[str]) -> None:
        """Takes the lock for one student at a time, so that a page never waits for a whole group."""
        for student in takewhile(lambda _: self._is_open, students):
            time.sleep(0.002)
            with self.lock:
                if self._is_open and student in self.folder.roll.people:
                    self.card(student)
