"""Joins submitters to a roster and fills its upload, without grading anything."""

from decimal import Decimal

from gradelab.classroom.batch.model import Submitter
from gradelab.classroom.platforms.roster.matching import gather
from gradelab.classroom.platforms.roster.reading import read_roster
from gradelab.classroom.platforms.roster.upload import Upload
from gradelab.course.submission import Submission


def submitter(id, name="", **fields):
    return Submitter(id, lambda: Submission(origins={"from": id}), name, **fields)


class Joined:
    """Everyone whose total is not held gets 8.5 of 10. The roster is text or bytes."""

    def __init__(self, folder, submitters, roster, platform="folders", column=None, matches=None, comment=""):
        path = folder / "roster.csv"
        path.write_bytes(roster if isinstance(roster, bytes) else roster.encode())
        listed = read_roster(path)
        self.people = {each.id: each for each in gather(submitters, listed, platform, matches)}
        found = [item for each in self.people.values() for item in each.attention]
        self.held = {item.student for item in found if item.kind.holds}
        sure = [
            each
            for each in self.people.values()
            if each.entry and each.submitter and each.id not in self.held
        ]
        # The id in the download of the work that each roster row gets.
        self.work_by_row = {each.entry.id: each.submitter.read().origins["from"] for each in sure}
        scores = [(each.id, each.entry, Decimal("8.5")) for each in sure]
        comments = {each.entry: comment for each in sure if comment}
        data, notes = Upload.choose(listed, column, "HW 1").fill(scores, Decimal(10), comments)
        self.upload = data and data.decode().splitlines()
        self.attention = found + notes
        self.findings = {(item.student, item.kind) for item in self.attention}
