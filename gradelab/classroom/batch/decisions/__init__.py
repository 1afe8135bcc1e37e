"""What people decided at the review desk, as it is kept in an output folder's decisions/."""

from pathlib import Path

from gradelab.classroom.batch.decisions.folding import decisions_by_student
from gradelab.classroom.batch.decisions.log import DecisionLog
from gradelab.classroom.batch.policy.decisions import Decisions


def read_decisions(out: Path) -> dict[str, Decisions]:
    """The decisions in force in the output folder `out`, by student id."""
    return decisions_by_student(DecisionLog(out))
