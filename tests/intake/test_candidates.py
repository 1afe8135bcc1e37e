"""Which file answers which exercise, which others are graded beside it, and what stays in doubt."""

import pytest

from gradelab.course.layout import Course
from gradelab.course.notebook import make_notebook
from gradelab.intake.copies import MOST_COPIES
from gradelab.intake.finder import Finder
from gradelab.intake.folder import SubmissionFolder
from gradelab.intake.reading import read_path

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
    return lambda files, *exercises: read_path(Finder(course, exercises), write(tmp_path, files))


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
    "either of two": ({"a.py": SHARED_ONLY}, {"ridge": "a.py", "robust": "a.py"}),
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
        {"ridge": "a.ipynb", "robust": "a.ipynb"},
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
        {"2/ridge.py": source("ridge", "return 2"), "10/ridge.py": RIDGE, "1/ridge.py": stub("ridge")},
        {"ridge": "10/ridge.py"},
    ),
    "an attempt that the student went back to": (
        {"1/ridge.py": RIDGE, "2/ridge.py": RIDGE, "user_assignment_settings.json": '{"active_version": 1}'},
        {"ridge": "1/ridge.py"},
    ),
    "numbered parts": ({"1/hw.py": RIDGE, "2/hw.py": RECALL}, {"ridge": "1/hw.py", "recall": "2/hw.py"}),
}


@pytest.mark.parametrize("case", CLEAR)
def test_the_plainest_candidate_is_the_answer(find, case):
    files, answers = CLEAR[case]
    found = find(files)
    assert {name: found.origin(path) for name, path in found.answers.items()} == answers
    assert not [finding for finding in found.findings if set(finding.exercises) & set(answers)]


OTHER = source("recall", "return 2")
USES_HELPER = f"import util\n{RECALL}"
# The files, and what is graded for recall: its answer, and then the copies.
COPIES = {
    "equal copies": ({"recall.py": RECALL, "old/recall.py": RECALL, "b.py": RECALL}, ["recall.py"]),
    "an untouched copy": ({"recall.py": stub("recall"), "recall (1).py": RECALL}, ["recall (1).py"]),
    "no name sets a copy aside": (
        {"recall.py": RECALL, "old/recall.py": OTHER, "recall_bak.py": source("recall", "return 3")},
        ["recall.py", "old/recall.py", "recall_bak.py"],
    ),
    "no plain name": ({"v9/recall.py": RECALL, "v10/recall.py": OTHER}, ["v10/recall.py", "v9/recall.py"]),
    "beside the other answers": (
        {"hw/recall.py": RECALL, "hw/ridge.py": RIDGE, "old/recall.py": OTHER},
        ["hw/recall.py", "old/recall.py"],
    ),
    "Python in a text file": ({"recall.py": RECALL, "notes.txt": OTHER}, ["recall.py", "notes.txt"]),
    "the same code beside other data": (
        {"a/recall.py": RECALL, "a/k.txt": "0", "b/recall.py": RECALL, "b/k.txt": "1"},
        ["b/recall.py", "a/recall.py"],
    ),
    "each with its own helper": (
        {"a/recall.py": USES_HELPER, "a/util.py": "a = 1", "b/recall.py": USES_HELPER, "b/util.py": "a = 2"},
        ["b/recall.py", "a/recall.py"],
    ),
    "copies of a helper": (
        {"recall.py": USES_HELPER, "util.py": "a = 1", "util-1.py": "a = 2", "old/util.py": "a = 1"},
        ["recall.py", "recall.py with util-1.py"],
    ),
    "copies of data": (
        {
            "recall.py": f"open('k.csv')\n{RECALL}",
            "k.csv": "1",
            "k (1).csv": "2",
            "a.png": "",
            "a-1.png": "1",
        },
        ["recall.py", "recall.py with k (1).csv"],
    ),
    "solutions beside work": ({"recall.py": RECALL, "solutions/recall.py": OTHER}, ["recall.py"]),
    "solutions beside a stub": (
        {"recall.py": stub("recall"), "solutions/recall.py": OTHER},
        ["recall.py", "solutions/recall.py"],
    ),
}


@pytest.mark.parametrize("case", COPIES)
def test_each_copy_that_could_score_differently_is_graded(find, case):
    files, graded = COPIES[case]
    found = find(files, "recall")
    assert [found.origin(found.answers["recall"]), *map(found.label, found.copies["recall"])] == graded
    assert not found.findings


def test_functions_that_another_answer_borrowed_are_graded_but_not_taken(find):
    found = find({"recall.py": source("recall", "return gradient") + source("ridge", only=2)})
    assert list(found.answers) == ["recall"] and list(map(found.label, found.copies["ridge"])) == [
        "recall.py"
    ]


def test_a_helper_that_shares_a_name_with_another_exercise_is_no_copy_of_it(find):
    assert not find({"recall.py": RECALL + "def jitter(X): return X"}).copies["network"]


def test_copies_past_the_limit_are_named(find):
    copies = {f"{n}/recall.py": source("recall", f"return {n}") for n in range(MOST_COPIES + 1)}
    found = find(copies, "recall")
    assert len(found.copies["recall"]) == MOST_COPIES - 1 and found.findings[0].paths == ("0/recall.py",)


# A file beside work on ridge, and which of ridge and recall it could answer.
STRAY = {
    "final.rar": ("Rar!", "ridge recall"),
    "ridge.7z": ("7z", "ridge"),
    "ridge.docx": ("PK", "ridge"),
    "ridge.ipynb": ("{", "ridge"),
    "Untitled.ipynb": ("{", "ridge recall"),
    "report.pdf": ("%PDF", ""),
    "my_recall.py": ("def three(): return 1", "recall"),
    "mine.py": ("def three(): return 1", ""),
    "robust.docx": ("PK", ""),
    "scratch.py": ("print(1)", ""),
    "recall_test.py": ("def check(): return 1", ""),
    "toolbox.py": ("def tool(): return 2", ""),
    "ridge.png": ("", ""),
    "hw.qmd": (f"```{{python}}\n{RECALL}```", "recall"),
    "page.html": (RECALL.replace("def ", '<b>def</b> <i class="name">'), "recall"),
    "indented.py": (f"if True:\n  {RECALL}", "recall"),
    "notes.md": (RIDGE, ""),
}


@pytest.mark.parametrize("name", STRAY)
def test_a_file_that_was_not_graded_puts_in_doubt_what_it_could_answer(find, name):
    data, doubted = STRAY[name]
    found = find({"ridge.py": RIDGE, "recall.py": stub("recall"), name: data}, "ridge", "recall")
    assert [(each.exercises, each.paths) for each in found.findings] == [
        (tuple(doubted.split()), (name,))
    ] * bool(doubted)


def test_any_document_could_be_the_work_of_a_student_who_handed_in_no_code(find):
    assert find({"recall.py": stub("recall"), "hw.pdf": "%PDF"}, "recall").findings[0].paths == ("hw.pdf",)


def test_so_could_a_picture_or_a_link(find):
    handed_out = {"recall.py": stub("recall"), "README.md": "![](curve.png)", "curve.png": "", "rows.csv": ""}
    found = find(handed_out | {"code.png": "", "link.txt": ""}, "recall")
    assert [each.paths for each in found.findings] == [("code.png",), ("link.txt",)]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("homework", notebook(RECALL)),
        ("hw.json", notebook(RECALL)),
        ("hw.ipynb", notebook(f"%%writefile recall.py\n{RECALL}")),
        ("gradelab/exercises/recall.py", RECALL),
    ],
    ids=["no extension", "saved as JSON", "written by a cell", "in a clone"],
)
def test_work_beside_the_untouched_stub_is_found(find, path, text):
    found = find({"recall.py": stub("recall"), path: text}, "recall")
    assert found.origin(found.answers["recall"]) == path


def test_the_modules_of_an_untouched_package_are_no_strays(find):
    assert not find({"recall/__init__.py": stub("recall"), "recall/a.py": "def f(): pass"}, "recall").findings


def test_a_notebooks_printout_is_no_other_answer(find):
    assert not find({"ridge.ipynb": notebook(RIDGE), "ridge.pdf": "", "ridge.html": ""}, "ridge").findings


def test_one_file_cannot_define_a_name_for_two_exercises(find):
    found = find({"a.py": RIDGE + ROBUST}, "ridge", "robust")
    assert [(each.kind, *each.exercises) for each in found.findings] == [
        ("shared-file", "ridge"),
        ("shared-file", "robust"),
    ]


def test_a_withdrawn_submission_is_in_doubt_whatever_it_scores(find):
    found = find({"1/ridge.py": RIDGE, "user_assignment_settings.json": '{"active_version": 0}'})
    assert [(each.kind, each.exercises) for each in found.findings] == [("withdrawn", ())]


def test_helpers_and_data_get_back_the_names_by_which_the_code_asks_for_them(find):
    answer = f"from utils import fit\nopen('points.csv')\n{RECALL}"
    own = {"recall (2).py": answer, "utils-1.py": "", "points-1.csv": "1", "fold-1.csv": ""}
    found = find({f"hw/week 1/{name}": data for name, data in own.items()}, "recall")
    assert set(found.files) == {"recall.py", "utils.py", "points.csv", "fold-1.csv"}


def test_a_folder_that_is_imported_by_name_is_kept(find):
    found = find({"hw/recall.py": f"from hw import util\n{RECALL}", "hw/util.py": ""})
    assert list(found.sources("recall")) == ["hw/recall.py", "hw/util.py"]


@pytest.mark.parametrize(
    ("exercise", "text", "is_begun"),
    [
        ("recall", stub("recall").replace("lesson", "old lesson") + "# Later.\nimport os", False),
        ("recall", "def techniques(:", True),
        ("recall", "from mine import techniques", True),
        ("debug", BUGGY + "print(forward(1))", False),
        ("debug", MENDED, True),
    ],
)
def test_only_code_for_the_exercise_begins_it(course, find, exercise, text, is_begun):
    assert Finder(course).has_begun(find({f"{exercise}.py": text}), exercise) == is_begun


def test_a_course_without_stubs_is_known_by_its_solutions(tmp_path, write):
    course = Course.load(write(tmp_path, {"solutions/ridge.py": RIDGE, "graders/test_ridge.py": ""}))
    assert read_path(Finder(course), write(tmp_path / "ada", {"a.py": RIDGE})).answers == {"ridge": "a.py"}


@pytest.mark.parametrize(
    ("files", "answer"),
    [
        ({".stubs/debug.py": BUGGY, "exercises/debug.py": BUGGY, "exercises/a.py": MENDED}, "a.py"),
        ({"exercises/debug.py": MENDED, "exercises/scratch.py": BUGGY}, "debug.py"),
    ],
    ids=["with the stubs kept", "without them"],
)
def test_a_students_own_folder_is_read_in_the_same_way(tmp_path, write, files, answer):
    course = Course.load(write(tmp_path, files | {"graders/test_debug.py": ""}))
    assert SubmissionFolder(course, None).read().answers == {"debug": answer}


def test_only_ones_own_links_are_followed(tmp_path, write):
    course = Course.load(write(tmp_path, {"graders/test_a.py": "", "lib/a.py": "x = 1", "exercises/b": ""}))
    for folder in ("exercises", "theirs"):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / "a.py").symlink_to("../lib/a.py")
        (tmp_path / folder / "up").symlink_to("..")
    assert SubmissionFolder(course, None).read().files == {"a.py": b"x = 1", "b": b""}
    assert not SubmissionFolder(course, tmp_path / "theirs").read().files
