"""What Gradescope's results say where `batch` would hold the total."""

import pytest

from gradelab.classroom.platforms.gradescope.results import results
from gradelab.course.submission import Submission
from gradelab.engine.report import Report, SkippedLine
from gradelab.findings import Finding, Kind
from tests.classroom.publishing import check, report


@pytest.mark.parametrize(("points", "doubts"), [(0, ["sandbox-refused"]), (1, [])])
def test_points_lost_to_the_sandbox_are_in_doubt(points, doubts):
    exercises = report(a=[check(points, 1)])
    exercises[0].refused = ["start a process"]
    written = results(Report.of(exercises, "landlock", {}), Submission())
    assert written["extra_data"]["doubts"] == doubts
    assert ("may be too low" in written["output"]) == bool(doubts)
    assert [test["visibility"] for test in written["tests"]] == ["hidden"] * len(doubts) + ["visible"]


def test_a_cause_is_not_told_if_it_would_show_that_a_hidden_check_failed():
    def written(practice, hidden):
        exercises = report(a=[check(practice, 1), check(hidden, 1, hidden=True)])
        line = SkippedLine(where="a.py, line 1", text="import pkg", reason="Absent.", cost_points=not hidden)
        exercises[0].skipped_lines = [line]
        exercises[0].missing_packages = [] if hidden else ["pkg"]
        return results(Report.of(exercises, "landlock", {}), Submission())

    passed, failed = written(1, 1), written(1, 0)
    assert passed["output"] == failed["output"] == "a.py, line 1 was skipped: import pkg\nAbsent."
    assert failed["extra_data"]["doubts"] == ["missing-packages"]
    assert written(0, 0)["output"] == written(0, 1)["output"] == passed["output"]


@pytest.mark.parametrize(("kind", "scores"), [(Kind.UNCONFIRMED, [0, 2, 4]), (Kind.TAMPERED, [0, 0, 4])])
def test_a_doubtful_pass_waits_for_staff(kind, scores):
    exercises = report(a=[check(1, 1, verdict_from="unconfirmed"), check(2, 2)], b=[check(4, 4)])
    exercises[0].findings = [Finding(kind, "What was seen.")]
    written = results(Report.of(exercises, "landlock", {}), Submission())
    for_staff, *tests = written["tests"]
    assert [test["score"] for test in tests] == scores and written["score"] == sum(scores)
    assert for_staff["visibility"] == "hidden" and "What was seen." in for_staff["output"]
    assert f"leaves out {7 - sum(scores)} points" in for_staff["output"]
    assert "Tell the course staff" in tests[0]["output"] and not written["output"]
