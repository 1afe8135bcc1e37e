"""Grouping a graded class, whose grader is plain pytest and names no mistake."""

from contextlib import closing

from gradelab.classroom.batch.graded_folder import GradedFolder
from gradelab.classroom.desk.groups import find_groups
from tests.classroom.term import Run

COURSE = {
    "pyproject.toml": "[tool.gradelab]\n",
    "exercises/mean.py": "def mean(values):\n    raise NotImplementedError\n",
    "solutions/mean.py": "def mean(values):\n    return sum(values) / len(values) if values else 0\n",
    "graders/test_mean.py": "def test_two(student):\n    assert student.mean([1, 4]) == 2.5\n",
    "graders/hidden/test_mean.py": "def test_none(student):\n    assert student.mean([]) == 0\n",
}
BODIES = {
    "right": "return sum(v) / max(len(v), 1)",
    "divides1": "return sum(v) / len(v)",
    "divides2": "count = len(v)\n    return sum(x for x in v) / count",
    "divides3": "return (0 + sum(v)) / len(v)",
    "unbound1": "for x in v: m = sum(v) / len(v)\n    return m",
    "unbound2": "if v: result = sum(v) / len(v)\n    return result",
    # These fail the same hidden check as those above, each with a result of its own.
    "odd1": "return sum(v) / len(v) if v else None",
    "odd2": "return sum(v) / len(v) if v else -1",
    "floors": "return sum(v) // max(len(v), 1)",
    "wrong": "return 7",
    "unwritten": "raise NotImplementedError",
}


def test_answers_are_grouped_by_what_they_do_and_not_by_how_they_are_written(tmp_path, write, gradelab):
    answers = {f"class/{id}/mean.py": f"def mean(v):\n    {body}\n" for id, body in BODIES.items()}
    run = Run(gradelab, write(tmp_path, COURSE | answers), "class", "out")
    with closing(GradedFolder(run.out)) as folder:
        groups = find_groups(folder)["mean"]
    assert {" ".join(sorted(group.members)): group.same_results for group in groups} == {
        "divides1 divides2 divides3": True,
        "unbound1 unbound2": True,
        "odd1 odd2": False,
        "floors": True,
        "wrong": True,
        "unwritten": True,
    }
    assert [len(group.members) for group in groups] == [3, 2, 2, 1, 1, 1]
    assert "test_none" in groups[0].title and "ZeroDivisionError" in groups[0].variants[0][0]
