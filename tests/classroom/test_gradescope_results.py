"""What Gradescope's results say where `batch` would hold the total."""

import pytest

from gradelab.classroom.platforms.gradescope.results import results
from gradelab.course.submission import Submission
from gradelab.engine.report import Report
from tests.classroom.publishing import check, report


@pytest.mark.parametrize(("points", "doubts"), [(0, ["sandbox-refused"]), (1, [])])
def test_points_lost_to_the_sandbox_are_in_doubt(points, doubts):
    exercises = report(a=[check(points, 1)])
    exercises[0].refused = ["start a process"]
    written = results(Report.of(exercises, "landlock", {}), Submission())
    assert written["extra_data"]["doubts"] == doubts
    assert ("may be too low" in written["output"]) == bool(doubts)
