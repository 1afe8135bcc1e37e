"""The decisions that batch takes from its options, or asks for when a person is at the terminal."""

import os

import click

from gradelab.classroom.batch.accepting import Acceptance, Choice
from gradelab.classroom.batch.decisions.kinds import LateBy, LatePolicyAssigned
from gradelab.classroom.batch.publish.published import PublishedClass
from gradelab.classroom.batch.publish.publisher import Publisher
from gradelab.classroom.batch.roll import Roll
from gradelab.classroom.batch.summary import SHOWN, wrapped
from gradelab.support.errors import InputError


def assign_late_policy(roll: Roll, given: LateBy | None) -> bool:
    """Returns whether a decision was made, which takes a new roll to apply."""
    if not given and not roll.late_by and _can_ask():
        question = "Does a late policy in Canvas take points off this assignment? If so, gradelab takes none"
        given = "platform" if click.confirm(question, default=None) else "gradelab"
    if not given or given == roll.late_by:
        return False
    if roll.download.deducts_late is not None:
        has = "has a" if roll.download.deducts_late else "has no"
        raise InputError(
            f"The pull found that Canvas {has} late policy for this course. Leave out --late-by."
        )
    roll.log.add([LatePolicyAssigned(given)], [line.id for line in roll.log.in_force(("late-by",))])
    return True


def accept(publisher: Publisher, published: PublishedClass, choice: Choice) -> bool:
    """Say what `--accept` does, and then do it. Returns whether the class needs publishing again."""
    students = (id for id, row in published.rows.items() if row.findings)
    acceptance = Acceptance(publisher, students, published.notes, choice)
    effects = [line for effect in acceptance.effects(SHOWN) for line in wrapped(effect, 2)]
    click.echo("\n".join(["", click.style("What --accept does", bold=True), *(effects or ["  Nothing."])]))
    if not effects or (_can_ask() and not click.confirm("Accept?", default=True)):
        return False
    publisher.roll.log.add(acceptance.decisions)
    publisher.rows.clear()
    return True


def _can_ask() -> bool:
    return all(os.isatty(stream) for stream in (0, 1, 2))
