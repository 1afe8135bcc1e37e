"""The desk's state: an output folder and its decision files, kept in step with each other."""

import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

from gradelab.classroom.batch.decisions import kinds
from gradelab.classroom.batch.decisions.folding import adjustment_of, decisions_by_student, decisions_on
from gradelab.classroom.batch.decisions.kinds import Decision
from gradelab.classroom.batch.decisions.log import DecisionLog, LogLine
from gradelab.classroom.batch.graded_folder import GradedFolder
from gradelab.classroom.batch.policy.totals import Circumstances
from gradelab.classroom.batch.scorecard import Scorecard
from gradelab.classroom.desk.class_index import ClassIndex
from gradelab.classroom.desk.publishing import BackgroundPublisher
from gradelab.support.errors import GraderFault, InputError


class Desk:
    """Hold `lock` while using it. Only opening it, a roster match and a batch cost time for each student."""

    def __init__(self, root: Path, marker: str) -> None:
        self.root, self.lock = root, threading.Lock()
        self.log = DecisionLog(root, marker)
        self.folder = GradedFolder(root, decisions_by_student(self.log))
        self.index = ClassIndex(self.folder)
        self._waiting: deque[Iterator[str]] = deque()  # Students whose place in the index may be out of date.
        self._has_waiting = threading.Event()
        self.publisher = BackgroundPublisher(root)
        self.publisher.request()
        threading.Thread(target=self._update_waiting, daemon=True).start()

    def catch_up(self) -> None:
        """Take in what happened meanwhile: a batch, another desk's decisions, files copied or deleted."""
        if self.log.has_lost_files():
            self.log = DecisionLog(self.root, self.log.marker)
            self._reopen()
        elif self.folder.folder.has_changed():
            self.log.read_new()
            self._reopen()
        elif lines := self.log.read_new():
            self._apply(lines)

    def card(self, student: str) -> Scorecard:
        for each in (*self.folder.roll.teammates(student), student):
            self.folder.roll.decide(each, decisions_on(self.log, each))
        card = self.folder.scorecard(student)
        self.index.update(card)
        return card

    def decide(self, decision: Decision, seen: Iterable[str]) -> LogLine:
        """`seen` are the ids of the lines that the page showed. Any others become a conflict."""
        if adjustment := adjustment_of(decision):  # A time that the late policy cannot judge is refused here.
            Circumstances.of(None, [adjustment], self.folder.roll.policy)
        on_subject = {line.id for line in self.log.on_subject(decision.subject)}
        line = self.log.add(decision, [id for id in seen if id in on_subject])
        self._apply([line])
        return line

    def undo(self, line: LogLine) -> None:
        if line.id not in self.log.undone:
            self._apply([self.log.undo(line)])

    def grade_chosen_files(self) -> None:
        """For choices that have not been graded: other markers' perhaps, or one saved just before a kill."""
        for student, subjects in self.log.on_student.items():
            choices = [self.log.decision_on(subject) for subject in subjects if subject[0] == "file"]
            if choices and (work := self.folder.store.work(student)):
                graded = {
                    (id, work.origins.get(each.files[0])) for id, each in work.answers.items() if each.files
                }
                if not all(
                    isinstance(each, kinds.FileChosen) and (each.exercise, each.path) in graded
                    for each in choices
                ):
                    self._regrade(student)

    def close(self) -> None:
        with self.lock:
            self.publisher.close()
            self.folder.close()

    def _reopen(self, has_same_results: bool = False) -> None:
        folder = GradedFolder(self.root, decisions_by_student(self.log))
        if has_same_results and folder.folder.saved == self.folder.folder.saved:
            self.index.follow(folder)
        else:
            self.index = ClassIndex(folder)
        self.folder.close()
        self.folder = folder
        self.publisher.request()

    def _apply(self, lines: list[LogLine]) -> None:
        decisions = [decision for line in lines if (decision := self.log.decision_in(line))]
        if any(isinstance(each, kinds.RosterMatched) for each in decisions):
            self._reopen(has_same_results=True)  # One match can settle who several people are.
        for each in decisions:
            if isinstance(each, kinds.GroupAnswered):
                self._update_later(each.members)
            elif isinstance(each, kinds.RubricChanged):
                self._update_later(list(pile.students) if (pile := self.index.piles.get(each.check)) else ())
            elif each.student in self.index.positions:
                for student in (each.student, *self.folder.roll.teammates(each.student)):
                    self.card(student)
        self.publisher.request()
        for student in {each.student for each in decisions if isinstance(each, kinds.FileChosen)}:
            self._regrade(student)

    def _regrade(self, student: str) -> None:
        if student not in self.index.positions:
            return
        try:
            with self.publisher.writing:
                self.folder.regrade(student)
        except (InputError, GraderFault) as error:
            raise InputError(
                f"The choice of a file for {student} is saved, and the next batch will grade it. "
                f"It could not be graded now: {error}"
            ) from error
        self.index.update(self.card(student), has_new_answers=True)
        self.publisher.request()

    def _update_later(self, students: Iterable[str]) -> None:
        self._waiting.append(iter(students))
        self._has_waiting.set()

    def _update_waiting(self) -> None:
        """Takes the lock for one student at a time, so that a page never waits for a whole group."""
        while self._has_waiting.wait():
            time.sleep(0.002)
            with self.lock:
                if not self._waiting:
                    self._has_waiting.clear()
                elif (student := next(self._waiting[0], None)) is None:
                    self._waiting.popleft()
                elif student in self.index.positions:
                    self.card(student)
