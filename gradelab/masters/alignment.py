"""Decides which of a student's cells run, in which order, and where the master's tests stand among them.

A "place" is the index of a cell in the released notebook.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gradelab.course.statements import defined_names
from gradelab.masters.matching import likeness, match_cells
from gradelab.masters.model import Cell, Master, Question, WrittenQuestion

CHECK_CALL = re.compile(r"""(?m)^[^#\n]*\bgrader\.check\(\s*["']([^"'\n]+)["']""")
IGNORING_TAGS = ("otter_ignore", "skip-execution")


class Step(NamedTuple):
    """A cell to run."""

    code: str
    number: int  # In the student's notebook, counting all cells from 1. It is 0 for a cell that we put back.
    place: int  # That of the cell itself or, if the student added it, of the cell that it follows.


Plan = list[Step | Question]


class Alignment:
    def __init__(self, master: Master, cells: list[Cell]) -> None:
        self._questions, self._released = master.questions, master.released
        self._master = master
        self.cells = dict(enumerate(cells, 1))
        self._matches = {at + 1: place for at, place in match_cells(master.released, cells).items()}
        # By place: the numbers of the student's copies of that cell. A split cell counts as two copies.
        self._copies: list[list[int]] = [[] for _ in master.released]
        self._places = {0: 0}
        for number in self.cells:
            self._places[number] = self._matches.get(number, self._places[number - 1])
            if number in self._matches:
                self._copies[self._matches[number]].append(number)
        self._test_places = {each.place for each in master.questions if each.cases[0].form == "cell"}
        self._code_places = [place for place, cell in enumerate(master.released) if cell.is_code and place]

    @property
    def share_found(self) -> float:
        """How much of the released notebook is in the student's."""
        return sum(map(bool, self._copies[1:])) / len(self._copies[1:])

    def plan(self) -> Plan:
        """The student's order, with the master's locked cells, and with each test at its place."""
        steps = self._steps()
        return self._with_tests(steps, [self._position(steps, each) for each in self._questions])

    def other_plans(self) -> Iterator[tuple[str, Plan]]:
        """Other ways to read a notebook whose cells were rearranged, each with words that describe it."""
        steps, released = self._steps(), self._released
        present = {step.place for step in steps if step.number in self._matches or not step.number}
        missing = sorted(set(self._code_places) - present - self._test_places)
        ordered = sorted(steps, key=lambda step: step.place)
        if missing or steps != ordered:
            restored = [Step(released[at].text, 0, at) for at in missing if not released[at].is_answer]
            ordered = sorted([*steps, *restored], key=lambda step: step.place)
            yield "with the assignment's cells restored and in their order", self._with_tests(ordered)
        stubs = {number for at in self._code_places if self._is_stub(at) for number in self._copies[at]}
        repeats = {number for at in self._code_places for number in self._copies[at][1:]}
        is_elsewhere = bool(stubs) and self._defines_tested_names_elsewhere()
        is_retyped = any(step.number and not self.cells[step.number].is_code for step in steps)
        if repeats or is_elsewhere:
            kept = [step for step in steps if step.number not in repeats | stubs]
            yield "without its repeated and untouched cells", self._with_tests(kept)
        if missing or steps != ordered or repeats or is_elsewhere or is_retyped:
            numbers = [number for number, cell in self.cells.items() if cell.is_code and number not in stubs]
            as_it_is = [Step(self._code(number), number, self._places[number]) for number in numbers]
            yield (
                "as it stands, with every test at its end",
                self._with_tests(as_it_is, [len(as_it_is)] * len(self._questions)),
            )

    def answer_places(self, question: Question) -> list[int]:
        """The cells in which the question is answered: the nearest answer cells above its tests."""
        answers = [at for at in self._code_places if at <= question.place and self._released[at].is_answer]
        start = max(
            (each.place for each in self._questions if answers and each.place < answers[-1]), default=0
        )
        return [place for place in answers if place > start]

    def is_begun(self, question: Question | None = None) -> bool:
        """Whether the student has written anything for this question or, without one, at all."""
        if question and (places := self.answer_places(question)):
            return bool(self._work(places[0], question.place)) or not all(self._copies[at] for at in places)
        return bool(self._work(0, len(self._released)))

    def written_answer(self, question: WrittenQuestion) -> list[int] | None:
        """The numbers of the cells that answer it. None if it is untouched, and empty if it has moved."""
        if work := self._work(question.first, question.place):
            return work
        answers = [at for at in range(question.first, question.place + 1) if self._released[at].is_answer]
        is_in_place = answers and all(self._copies[place] for place in answers)
        if any(not self._released[place].is_code for place in answers) and self._has_stray_text():
            is_in_place = False
        return None if is_in_place or not self.is_begun() else []

    def _work(self, first: int, last: int, with_locked: bool = False) -> list[int]:
        """The student's cells between these places, but for those that came with the notebook."""
        given = {"", *(cell.words for cell in self._released[first : last + 1])}
        numbers = []
        for number, cell in self.cells.items():
            if number in self._matches:
                is_given = (
                    cell.is_code and self._released[self._matches[number]].is_locked and not with_locked
                )
            else:
                is_given = cell.metadata.get("editable") is False  # Otter locks the cells that it adds.
            if first <= self._places[number] <= last and cell.words not in given and not is_given:
                numbers.append(number)
        return numbers

    def _has_stray_text(self) -> bool:
        """Whether the student added a text cell outside every written question. It may answer one."""
        asked = {at for each in self._master.written for at in range(each.first, each.place + 1)}
        return any(
            not (self.cells[number].is_code or number in self._matches or self._places[number] in asked)
            for number in self._work(1, len(self._released))  # nbgrader puts a header before all else.
        )

    def _defines_tested_names_elsewhere(self) -> bool:
        """Whether an added cell, or an edit to a given one, defines a name that a test uses."""
        tested = self._master.tested_words
        for number in self._work(0, len(self._released), with_locked=True):
            released = self._released[self._matches.get(number, 0)]
            if self.cells[number].is_code and not released.is_answer:
                added = defined_names(self.cells[number].text) - defined_names(released.text)
                if tested & added:
                    return True
        return False

    def _is_stub(self, place: int) -> bool:
        stub = self._released[place]
        return stub.is_answer and all(self.cells[each].words == stub.words for each in self._copies[place])

    def _code(self, number: int) -> str:
        cell = self.cells[number]
        return "" if any(map(cell.has_tag, IGNORING_TAGS)) or cell.setting("otter", "ignore") else cell.text

    def _original(self, place: int) -> int | None:
        """Of the copies of a locked cell, the one that is still that cell. The others may hold new work."""
        released = self._released[place]
        return max(self._copies[place], key=lambda each: likeness(released, self.cells[each]), default=None)

    def _steps(self) -> list[Step]:
        steps = []
        for number, cell in self.cells.items():
            place, code, runs = self._places[number], self._code(number), cell.is_code
            released, is_copy = self._released[place], number in self._matches
            if (
                is_copy
                and released.is_locked
                and (number == self._original(place) or cell.words == released.words)
            ):
                code, runs = "" if place in self._test_places else released.text, released.is_code
            elif is_copy and released.is_answer:
                # An answer whose type was changed gets it back, and a stub never replaces written work.
                is_retyped = not any(self.cells[each].is_code for each in self._copies[place])
                runs = released.is_code and (runs or is_retyped)
                runs = runs and (cell.words != released.words or self._is_stub(place))
            if runs:
                steps.append(Step(code, number, place))
        for place in self._code_places:
            if self._released[place].is_locked and not self._copies[place] and place not in self._test_places:
                steps.insert(_after(steps, place), Step(self._released[place].text, 0, place))
        return steps

    def _position(self, steps: list[Step], question: Question) -> int:
        """How many steps precede its tests. They stay where the student has them, if after the answer."""
        if question.place in self._test_places:
            own = [at for at, step in enumerate(steps, 1) if step.number == self._original(question.place)]
        else:
            own = [at for at, step in enumerate(steps, 1) if question.name in CHECK_CALL.findall(step.code)]
        if not own:
            return _after(steps, question.place)
        places = [step.place for step in steps]
        return max([own[-1], *(places.index(at) + 1 for at in self.answer_places(question) if at in places)])

    def _with_tests(self, steps: list[Step], positions: list[int] | None = None) -> Plan:
        positions = positions or [_after(steps, question.place) for question in self._questions]
        plan: Plan = []
        for position, step in enumerate([Step("", 0, 0), *steps]):
            plan += [step] if step.code.strip() and step.code not in self._master.endless else []
            plan += [each for each, at in zip(self._questions, positions, strict=True) if at == position]
        return plan


def _after(steps: list[Step], place: int) -> int:
    """The position after every step that belongs at this place or before."""
    return max((at for at, step in enumerate(steps, 1) if step.place <= place), default=0)
