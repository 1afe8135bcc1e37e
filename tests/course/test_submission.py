"""Which files of a tree an answer depends on."""

import pytest

from gradelab.course.layout import Course
from gradelab.course.submission import Submission

OTHERS = ["helpers.py", "utils/__init__.py", "utils/linear.py", "old/helpers.py", "points.csv", "sets/a.npy"]
TREE = dict.fromkeys([*OTHERS, "report.pdf"], b"")
DEPENDENCIES = {
    "# helpers and points": [],
    "import helpers": ["helpers.py"],
    "!ls\ndef f(:\n    pass\nfrom . import helpers": ["helpers.py"],
    "def f():\n    from utils import (\n        linear)": ["utils/__init__.py", "utils/linear.py"],
    "from sklearn.utils import shuffle": [],
}


@pytest.mark.parametrize("source", DEPENDENCIES)
def test_an_answer_is_loaded_with_what_it_imports(source):
    submission = Submission.of(TREE | {"task.py": source.encode()})
    assert list(submission.sources("task")) == ["task.py", *DEPENDENCIES[source]]


def test_an_exercises_name_means_the_file_that_answers_it():
    files = {"one.py": b"", "two.py": b"", "hw/final.py": b"", "hw/next.py": b"import one"}
    submission = Submission(files, {"one": "hw/final.py", "two": "hw/next.py"})
    assert list(submission.sources("two")) == ["hw/next.py", "hw/final.py"]


def test_an_answer_is_given_every_file_but_the_answers_that_nothing_names(tmp_path, write):
    stubs = {f"exercises/{name}": "stub" for name in ("one.py", "two.py", "a.csv", "b.csv", "tools.py")}
    graders = {f"graders/test_{name}.py": "" for name in ("one", "two", "three")}
    course = Course.load(write(tmp_path, stubs | graders | {"graders/test_one.py": "import three"}))
    own = dict.fromkeys(["hw/one.py", "hw/x.py", "hw/y.py", "hw/b.csv", "lib/tools.py", "essay.txt"], b"own")
    answers = {"one": "hw/one.py", "two": "hw/x.py", "three": "hw/y.py"}
    given = Submission(own, answers).for_exercise(course, "one")
    assert given.files == {path: own[path] for path in own if path != "hw/x.py"} | {"hw/a.csv": b"stub"}


def test_a_course_has_no_exercise_for_a_graders_helper_and_shares_no_hidden_data(tmp_path, write):
    files = dict.fromkeys(
        ["graders/test_utils.py", "data/a.csv", "data/hidden/b.csv", "exercises/task.ipynb"], ""
    )
    course = Course.load(write(tmp_path, files | {"graders/test_task.py": "from test_utils import close"}))
    assert course.exercises == ("task",)
    assert course.stub("task").name == "task.ipynb"
    assert list(course.public_data()) == ["data/a.csv"]
