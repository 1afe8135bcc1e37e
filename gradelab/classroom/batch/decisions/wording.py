"""Each kind of decision in a sentence."""

from decimal import Decimal

from gradelab.classroom.batch.decisions import kinds
from gradelab.classroom.batch.decisions.kinds import Decision
from gradelab.classroom.batch.policy.late import shown
from gradelab.classroom.platforms.roster.cells import exact, plain, signed


def in_words(decision: Decision) -> str:
    """It leaves out the student, whose name may be hidden."""
    match decision:
        case kinds.MarkGiven():
            items = "; ".join(decision.items) or "no item applies"
            return f"Marked {decision.exercise}: {items}. {decision.comment}".strip()
        case kinds.PointsGiven():
            return f"{_as_points(decision.points)} on {decision.exercise}: {decision.reason}"
        case kinds.CommentMade():
            place = f"{decision.file}, line {decision.line}" if decision.line else decision.exercise
            return f"Comment on {place}: {decision.text}"
        case kinds.GroupAnswered():
            given = _as_points(decision.points) if decision.points else "Comment"
            return f"{given} on {decision.exercise} for a group of {len(decision.members)}: {decision.text}"
        case kinds.RubricChanged():
            return f"The rubric item \u201c{decision.item}\u201d is worth {plain(decision.points)}"
        case kinds.TimeGiven():
            moment = decision.time or decision.day
            return f"Counted as submitted on {moment and shown(moment)}: {decision.reason}"
        case kinds.ExtensionGiven():
            hours = plain(round(exact(decision.hours), 2))
            length = f"until {shown(decision.until)}" if decision.until else f"of {hours} hours"
            return f"Extension {length}: {decision.reason}"
        case kinds.ScoreGiven():
            return f"Total set to {plain(decision.score)}: {decision.reason}"
        case kinds.FindingAccepted():
            return f"Accepted: {decision.detail}"
        case kinds.FileChosen():
            return f"{decision.path} is the answer to {decision.exercise}"
        case kinds.RosterMatched():
            return f"Matched to the roster's row {decision.row}"


def _as_points(points: Decimal) -> str:
    return f"{signed(points)} point{'' if abs(points) == 1 else 's'}"
