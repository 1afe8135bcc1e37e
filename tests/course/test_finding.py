"""Which file answers which exercise, and when that is in doubt."""

import pytest

from gradelab.course.layout import Course
from gradelab.course.notebook import make_notebook
from gradelab.course.submission import answer_path, modules_of, read_folder, real_files
from gradelab.intake.finder import Finder
from gradelab.intake.reading import find_in_folder, find_in_own, find_in_tree

SIGNATURES = {
    "ridge": ["loss(X, w)", "gradient(X, w)", "train(X)"],
    "robust": ["loss(X, w)", "subgradient(X, w)", "train(X)"],
    "network": ["loss(params, X, mask)", "jitter(X)", "predict(params, X)"],
    "recall": ["techniques()"],
}
BUGGY = "import numpy as np\nSCALE = 2\ndef forward(x):\n    '''Mend me.'''\n    return np.abs(x) * SCALE\n"
MENDED = BUGGY.replace("= 2", "= 1")


def source(exercise, body="return 1", only=None):
    functions = SIGNATURES[exercise][:only]
    return "".join(f"def {each}:\n    '''Its lesson.'''\n    {body}\n" for each in functions)


def stub(exercise):
    return source(exercise, "raise NotImplementedError")


def notebook(*cells):
    return make_notebook(["!pip install numpy", *cells, "print('done')"])


RIDGE, ROBUST, NETWORK, RECALL = map(source, SIGNATURES)
SHARED_ONLY = "def loss(X, w): return 1\ndef train(X): return 1\n"


@pytest.fixture(scope="module")
def course(tmp_path_factory, write):
    stubs = {name: stub(name) for name in SIGNATURES} | {"debug": BUGGY}
    files = {f"exercises/{name}.py": text for name, text in stubs.items()}
    files |= {f"graders/test_{name}.py": "" for name in stubs} | {
        "exercises/toolbox.py": "def tool(): return 1"
    }
    return Course.load(write(tmp_path_factory.mktemp("course"), files))


@pytest.fixture
def find(course, tmp_path, write):
    return lambda files, *exercises: find_in_folder(Finder(course, exercises), write(tmp_path, files))


def held(found):
    return {(doubt.kind, exercise) for doubt in found.doubts if doubt.holds for exercise in doubt.exercises}


# The files, and the one that answers each exercise that has an answer.
CLEAR = {
    "a notebook of any name": ({"Untitled3.ipynb": notebook(RIDGE)}, {"ridge": "Untitled3.ipynb"}),
    "another name beats the stub": (
        {"exercises/recall.py": stub("recall"), "zoe_hw3_FINAL.py": RECALL},
        {"recall": "zoe_hw3_FINAL.py"},
    ),
    "Colab's copy and its export": (
        {
            "Copy of ridge.ipynb": notebook(RIDGE),
            "copy_of_ridge.py": f"!ls\n{RIDGE}",
            "ridge.py": stub("ridge"),
        },
        {"ridge": "copy_of_ridge.py"},
    ),
    "one file for several": ({"hw.py": NETWORK + RECALL}, {"network": "hw.py", "recall": "hw.py"}),
    "one named file for several": (
        {"ridge.py": RIDGE + RECALL, "recall.py": stub("recall")},
        {"ridge": "ridge.py", "recall": "ridge.py"},
    ),
    "swapped names": ({"ridge.py": RECALL, "recall.py": RIDGE}, {"ridge": "recall.py", "recall": "ridge.py"}),
    "shared names beside their own": ({"a.py": RIDGE, "b.py": ROBUST}, {"ridge": "a.py", "robust": "b.py"}),
    "a signature tells": ({"a.py": source("network", only=1)}, {"network": "a.py"}),
    "a part of the name tells": ({"my_robust_v2.py": SHARED_ONLY}, {"robust": "my_robust_v2.py"}),
    "the other one is answered": (
        {"ridge.py": RIDGE, "b.py": SHARED_ONLY},
        {"ridge": "ridge.py", "robust": "b.py"},
    ),
    "renamed parameters": ({"a.py": RIDGE.replace("X", "data")}, {"ridge": "a.py"}),
    "a helper with a common name": ({"a.py": RIDGE + "def predict(w): return w"}, {"ridge": "a.py"}),
    "a syntax error": ({"a.py": "def techniques(:\n    return 1"}, {"recall": "a.py"}),
    "a notebook beside its stub": (
        {"ridge.ipynb": notebook(RIDGE), "ridge.py": stub("ridge").replace("lesson", "old lesson")},
        {"ridge": "ridge.ipynb"},
    ),
    "a module beside its untouched notebook": (
        {"debug.ipynb": notebook(BUGGY.replace("Mend me.", "")), "debug.py": MENDED},
        {"debug": "debug.py"},
    ),
    "a mended bug beats the stub": ({"debug.py": BUGGY, "a.py": MENDED}, {"debug": "a.py"}),
    "a copy that only goes further": (
        {"ridge.py": stub("ridge") + source("ridge", only=1), "ridge.ipynb": notebook(RIDGE)},
        {"ridge": "ridge.ipynb"},
    ),
    "a notebook that tries the module": (
        {"ridge.py": RIDGE, "ridge.ipynb": notebook("from ridge import *"), "test_ridge.py": "import ridge"},
        {"ridge": "ridge.py"},
    ),
    "an answer that imports its functions": (
        {"ridge.py": "from mine import *", "mine.py": RIDGE},
        {"ridge": "ridge.py"},
    ),
    "a notebook that imports some": (
        {
            "a.ipynb": notebook("from parts import loss, gradient", "def train(X): return 1"),
            "parts.py": source("ridge", only=2),
        },
        {"ridge": "a.ipynb"},
    ),
    "borrowed functions": (
        {"recall.py": source("recall", "return gradient") + source("ridge", only=2)},
        {"recall": "recall.py"},
    ),
    "a named file that begins another": (
        {"recall.py": RECALL + source("ridge", only=2)},
        {"recall": "recall.py", "ridge": "recall.py"},
    ),
    "a very long chain of conditions": (
        {"a.py": RECALL + "if a: pass\n" + "elif a: b = 1\n" * 900},
        {"recall": "a.py"},
    ),
    "a package": ({"ridge/__init__.py": RIDGE}, {"ridge": "ridge/__init__.py"}),
    "a renamed notebook": ({"recall.ipynb.txt": notebook(RECALL)}, {"recall": "recall.ipynb.txt"}),
    "what is no answer": (
        {"ridge.py": RIDGE, "toolbox.py": "def tool(): return 2", "report.pdf": "", "recall.png": ""},
        {"ridge": "ridge.py"},
    ),
    "numbered attempts": (
        {"2/ridge.py": source("ridge", "return 2"), "10/a.py": RIDGE, "1/ridge.py": stub("ridge")},
        {"ridge": "10/a.py"},
    ),
    "an attempt that the student went back to": (
        {"1/ridge.py": RIDGE, "2/ridge.py": RIDGE, "user_assignment_settings.json": '{"active_version": 1}'},
        {"ridge": "1/ridge.py"},
    ),
    "numbered parts": ({"1/hw.py": RIDGE, "2/hw.py": RECALL}, {"ridge": "1/hw.py", "recall": "2/hw.py"}),
}


@pytest.mark.parametrize("case", CLEAR)
def test_a_clear_answer_is_found(find, case):
    files, answers = CLEAR[case]
    found = find(files)
    assert found.answers == answers and not found.doubts
    assert {name: found.origins[answer_path(name, found.files)] for name in answers} == answers


# The files, the kind of doubt, and the exercises that are graded and held.
DOUBTFUL = {
    "copies differ": (
        {"recall.py": RECALL, "recall_final.py": source("recall", "return 2")},
        "ambiguous",
        "recall",
    ),
    "a notebook differs": (
        {"ridge.py": RIDGE, "Untitled.ipynb": notebook(RIDGE.replace("1", "2"))},
        "ambiguous",
        "ridge",
    ),
    "what they use differs": (
        {name: f"N = {name!r}\n" + source("recall", "return N") for name in ("a.py", "b.py")},
        *("ambiguous", "recall"),
    ),
    "copies of a helper differ": (
        {"recall.py": f"import util\n{RECALL}", "util.py": "a = 1", "util-1.py": "a = 2"},
        *("ambiguous", "recall"),
    ),
    "each has a part": (
        {"ridge.py": source("ridge", only=1), "a.py": "def gradient(X, w): return 1"},
        "ambiguous",
        "ridge",
    ),
    "a damaged copy": ({"recall.py": RECALL, "recall.ipynb": "{"}, "ambiguous", "recall"),
    "either of two": ({"a.py": SHARED_ONLY}, "unmatched", "ridge robust"),
    "one file defines a name twice": ({"a.py": RIDGE + ROBUST}, "shared-file", "ridge robust"),
    "other function names": (
        {"recall.py": stub("recall"), "a.py": "def three(): return 1"},
        "unmatched",
        "recall",
    ),
    "a damaged notebook": (
        {"recall.py": stub("recall"), "Untitled.ipynb": '{"cells": ['},
        "not-python",
        "recall",
    ),
    "only an earlier attempt": (
        {"v1/ridge.py": RIDGE, "v1/recall.py": RECALL, "v2/ridge.py": RIDGE, "v2/recall.py": stub("recall")},
        *("earlier-attempt", "recall"),
    ),
}


@pytest.mark.parametrize("case", DOUBTFUL)
def test_real_doubt_is_held(find, case):
    files, kind, exercises = DOUBTFUL[case]
    assert held(find(files, *exercises.split())) == {(kind, exercise) for exercise in exercises.split()}


def test_files_of_exercises_that_are_not_set_cause_no_note(find):
    others = {"ridge.py": RIDGE, "ridge (1).py": source("ridge", "return 2"), "a.ipynb": notebook(NETWORK)}
    found = find(others | {"recall.py": stub("recall"), "robust.docx": "", "debug.ipynb": "{"}, "recall")
    assert not found.doubts and list(found.files) == ["recall.py"]


def test_a_stray_file_matters_only_while_an_exercise_lacks_work(find):
    assert not find({"recall.py": RECALL, "a.py": "def f(): return 1", "b.rar": ""}, "recall").doubts


def test_a_script_without_functions_is_listed_but_not_held(find):
    found = find({"recall.py": RECALL, "scratch.py": "print(1)"})
    assert [(doubt.kind, doubt.holds) for doubt in found.doubts] == [("unmatched", False)]


def test_packages_data_and_other_answers_come_along(find):
    answer = f"from utils.linear import fit\nimport ridge\nopen('points.csv')\n{RECALL}"
    own = {"recall (2).py": answer, "utils/linear.py": "", "points-1.csv": "1", "a.ipynb": notebook(RIDGE)}
    found = find({f"hw/week 1/{name}": data for name, data in (own | {"report.pdf": ""}).items()}, "recall")
    assert set(modules_of("recall", found.files)) == {"recall.py", "utils/linear.py", "points.csv", "a.ipynb"}
    assert len(real_files(found.files)) == 4 and not found.doubts


def test_a_folder_that_is_imported_by_name_is_kept(find):
    found = find({"hw/recall.py": f"from hw import util\n{RECALL}", "hw/util.py": ""})
    assert modules_of("recall", found.files) == ["hw/recall.py", "hw/util.py"]


@pytest.mark.parametrize("name", ["recall_final.py", "recall.txt"])
def test_an_instructor_settles_a_doubt_from_the_kept_files(course, find, name):
    mine = source("recall", "return 2")
    found = find({"recall.py": stub("recall") if name.endswith("txt") else RECALL, name: mine}, "recall")
    assert name in found.doubts[0].paths
    settled = find_in_tree(Finder(course, ["recall"]), found.files, found.origins, {"recall": name})
    assert settled.files[answer_path("recall", settled.files)] == mine.encode() and not settled.doubts


def test_a_course_without_stubs_is_known_by_its_solutions(tmp_path, write):
    course = Course.load(write(tmp_path, {"solutions/ridge.py": RIDGE, "graders/test_ridge.py": ""}))
    assert find_in_folder(Finder(course), write(tmp_path / "ada", {"a.py": RIDGE})).answers == {
        "ridge": "a.py"
    }


def test_a_students_own_folder_is_compared_with_the_stubs_handed_out(tmp_path, write):
    files = {".stubs/debug.py": BUGGY, "graders/test_debug.py": "", "exercises/debug.py": BUGGY}
    course = Course.load(write(tmp_path, files | {"exercises/a.py": MENDED}))
    assert answer_path("debug", find_in_own(course, read_folder(tmp_path / "exercises")).files) == "a.py"


def test_a_finished_answer_is_not_taken_for_a_stub_where_no_stubs_were_kept(tmp_path, write):
    files = {"graders/test_debug.py": "", "exercises/debug.py": MENDED, "exercises/scratch.py": BUGGY}
    found = find_in_own(Course.load(write(tmp_path, files)), read_folder(tmp_path / "exercises"))
    assert found.answers == {"debug": "debug.py"}


@pytest.mark.parametrize("name", ["ridge.py.txt", "recall.py"])
def test_a_students_own_folder_yields_what_marking_would_find(tmp_path, write, name):
    stubs = {f"{each}.py": stub(each) for each in ("ridge", "recall")}
    files = {f"{folder}/{path}": text for folder in (".stubs", "exercises") for path, text in stubs.items()}
    files |= {f"graders/test_{path}": "" for path in stubs} | {f"exercises/{name}": RIDGE}
    found = find_in_own(Course.load(write(tmp_path, files)), read_folder(tmp_path / "exercises"))
    assert found.answers["ridge"] == name
    assert found.files[answer_path("ridge", found.files)] == RIDGE.encode()


def test_two_answers_that_swapped_names_are_held(find):
    found = find({"ridge.py": source("robust", "return 1"), "robust.py": source("ridge", "return 1")})
    assert [doubt.exercises for doubt in found.doubts if doubt.holds] == [
        ("ridge", "robust"),
        ("robust", "ridge"),
    ]
