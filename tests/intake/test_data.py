"""An answer gets its student's files however it finds them. If it misses one, the total is held."""

from contextlib import closing
from zipfile import ZipFile

import pytest

from gradelab.classroom.batch.graded_folder import GradedFolder
from gradelab.course.limits import MIB
from gradelab.support.files import zipped
from tests.classroom.term import Run

GRADERS = {
    "outside": "def test_it(student): assert student.double(3) == 6",
    "inside": "from double import double\ndef test_it(): assert double(3) == 6",
}
RIGHT, LARGE = "def double(x): return 2 * x\n", "2" + " " * 9 * MIB
LISTED = "[name for name in os.listdir() if name[0] == '.']"
WALKED = "[f'{at}/{name}' for at, _, names in os.walk('..') for name in names if name.endswith('txt')]"


def reads(paths, factor=1):
    """An answer that takes its number from the first of `paths`, and raises nothing if there is none."""
    number = f"next((int(open(path).read()) for path in {paths}), 0)"
    return f"import glob, os\ndef double(x): return {factor} * x * {number}\n"


def tries(path):
    return f"try:\n    K = int(open({path}).read())\nexcept OSError:\n    K = 0\ndouble = lambda x: K * x\n"


def many(folder, count):
    return {f"{folder}/{number}.log": "" for number in range(count)}


# Each student's answer, their other files, and what comes of it.
CLASS = {
    "dot-named": (reads("['.k']"), {".k": "2"}, "right"),
    "dot-computed": (reads("['.' + 'k']"), {".k": "2"}, "right"),
    "dot-listed": (reads(LISTED), {".k": "2", ".DS_Store": "0", "._double.py": "0", ".git/x": ""}, "right"),
    "dot-globbed": (reads("glob.glob('.*')"), {".k": "2", ".mypy_cache/CACHEDIR.TAG": ""}, "right"),
    "dot-walked": (reads(WALKED), {".my/a/b/c/d/k.txt": "2"}, "right"),
    "dot-and-wrong": (reads(LISTED, 5), {".k": "2"}, "wrong"),
    "dot-crowd": (reads("['k.txt']"), {"k.txt": "2"} | many("a", 400) | many(".b", 150), "right"),
    "dot-overflow": (tries("'.' + 'b/k'"), {".b/k": "2"} | many(".b", 300), "held"),
    "dot-beside-overflow": (reads("['.k/k']"), {".k/k": "2"} | many(".b", 300), "right"),
    "dot-cache": (tries("'.cache/k'"), {".cache/k": "2"} | many(".a", 199) | many(".b", 199), "right"),
    "dot-from-home": (reads("['/home/me/hw/.data/k.txt']"), {".data/k.txt": "2"}, "right"),
    "dot-code": (tries("'.k' + '.py'"), {".k.py": "2"}, "held"),
    "dot-damaged": (reads("[]"), {".~double.ipynb": "", ".backup.zip": "PK"}, "wrong"),
    "dot-namesake": (reads("['/content/k.txt']"), {"k.txt": "2", ".Trash-1000/k.txt": "0"}, "right"),
    "dot-text": (reads("[]"), {".double.py.un~": RIGHT, ".Trash-1000/double.pdf": ""}, "wrong"),
    "dot-seed": (reads(WALKED), {"out/.gradelab/k.txt": "2"}, "wrong"),
    "large-globbed": (reads("glob.glob('*.txt')"), {"k.txt": LARGE}, "held"),
    "large-asked-for": (reads("filter(os.path.exists, ['k.' + 'txt'])"), {"k.txt": LARGE}, "held"),
    "large-tried": (tries("'k.' + 'txt'"), {"k.txt": LARGE}, "held"),
    "large-unused": (reads("['data/k.txt']", 5), {"data/k.txt": "2", "data/film.mp4": LARGE}, "wrong"),
    "large-elsewhere": (reads("glob.glob('my/*')", 5), {"my/k.txt": "2", "film.mp4": LARGE}, "wrong"),
    "large-alone": (reads("glob.glob('my/*')"), {"my/k.txt": LARGE}, "held"),
    "given-and-set-aside": (reads("['two.pgm']", 5), {"solutions/two.pgm": "2"}, "wrong"),
    "large-and-right": (reads("glob.glob('*.txt')"), {"k.txt": "2", "film.mp4": LARGE}, "right"),
    "in-venv": (reads("glob.glob('venv/*.*')"), {"venv/k.txt": "2", "venv/pyvenv.cfg": ""}, "right"),
    "in-venv-libraries": (reads(WALKED), {"venv/lib/k.txt": "2"}, "held"),
    "in-conda": (
        reads("filter(os.path.exists, ['m' + 'l/k'])"),
        {"ml/k": "2", "ml/conda-meta/a": ""},
        "held",
    ),
    "beside-venv": (reads("['k.txt']", 5), {"k.txt": "2", ".venv/pyvenv.cfg": ""}, "wrong"),
    "too-many": (reads("glob.glob('*.txt')"), {"k.txt": "2"} | many("a", 500), "held"),
    "set-aside-walked": (reads(WALKED), {"solutions/k.txt": "2"}, "held"),
    "zip-with-code": (tries("'k.' + 'zip'"), {"k.zip": zipped({"load.py": b"", "k.txt": b"2"})}, "held"),
    "forgotten-computed": (reads("[f'fold{1}.txt']"), {}, "held"),
    "path-from-the-check": ("def double(x): return open(str(x))", {}, "wrong"),
    "lessons-picture": (reads("glob.glob('*.pgm')"), {}, "right"),
    "forgotten": (reads("['k.txt']"), {}, "held"),
}
EXPECTED = {"right": (1, set()), "wrong": (0, set()), "held": (0, {"sandbox-refused"})}


@pytest.mark.parametrize("grader", GRADERS)
def test_an_answer_gets_its_files_or_is_held(gradelab, write, tmp_path, grader):
    course = {"solutions/double.py": RIGHT, "graders/test_double.py": GRADERS[grader]}
    course |= {"exercises/README.md": "![Two](two.pgm)", "exercises/two.pgm": "2"}
    files = {
        f"class/{student}/{path}": content
        for student, (answer, others, _) in CLASS.items()
        for path, content in (others | {"double.py": answer}).items()
    }
    run = Run(gradelab, write(tmp_path, course | files), "class", "out")
    with closing(GradedFolder(run.out)) as folder:
        cards = {student: folder.scorecard(student) for student in CLASS}
    found = {id: (card.tally.total, {each.kind for each in card.findings}) for id, card in cards.items()}
    assert found == {student: EXPECTED[outcome] for student, (*_, outcome) in CLASS.items()}


def test_submit_packs_only_the_hidden_files_that_are_needed(gradelab, write, tmp_path):
    answer = reads("glob.glob('.*[0-9]')") + "def later(name): return open('.env'), __import__(name)"
    own = {"double.py": answer, ".k1": "2", ".env": "KEY=sample", ".keys.py": "", ".idea/a.xml": ""}
    write(write(tmp_path, {"graders/test_double.py": GRADERS["outside"]}) / "exercises", own)
    screen = gradelab("submit", "--course=.", cwd=tmp_path).stdout
    assert sorted(ZipFile(tmp_path / "submission.zip").namelist()) == [".k1", "double.py"]
    assert ".k1 is packed" in screen and ".env is left out" in screen and ".idea is left out" in screen
