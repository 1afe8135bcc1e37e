"""Nothing secret is handed out. Each secret here holds the word SECRET."""

import json

import pytest

from gradelab.authoring.handout.markers import refuse_marked_secrets
from gradelab.support.errors import InputError

PRACTICE = """
    from pathlib import Path

    from graders.support import cases

    def test_double(student, factor):
        from graders.support.late import LATE

        for path in Path("graders/support/open").iterdir():
            assert student.double(int(path.read_text())) == factor * cases.EASY * LATE
        assert student.four == 4 and Path("data/both.csv").read_text()
"""
HIDDEN = """
    from pathlib import Path

    from graders.support import cases, vault

    def test_double(student):
        assert student.double(21) == 42
        for split in ("test", "both"):
            assert Path(f"data/{split}.csv").read_text()
        assert Path("graders/support/closed/cases.json").read_text()

    def unobserved():
        return "data/labels.h5"
"""
TOP_LEVEL = "\n\nrows = open('data/train.csv').read() + open(f'fold{1}.csv').read()\nfour = double(2)"
STUB = {
    "cell_type": "code",
    "metadata": {},
    "source": "# See points.csv.\nimport tools\n\ndef double(a):\n    raise NotImplementedError" + TOP_LEVEL,
    "execution_count": 1,
    "outputs": [{"output_type": "stream", "name": "stdout", "text": "SECRET output"}],
}
COURSE = {
    "exercises/twice.ipynb": json.dumps(
        {"cells": [STUB], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    ),
    "exercises/tools.py": "",
    "exercises/points.csv": "1",
    "exercises/fold1.csv": "1",
    "solutions/fold1.csv": "1",
    "exercises/key.csv": "SECRET beside the stub",
    "solutions/twice.py": "def double(a):\n    return 2 * a" + TOP_LEVEL,
    "graders/conftest.py": "import pytest\n\n@pytest.fixture\ndef factor():\n    return 2",
    "graders/test_twice.py": PRACTICE,
    "graders/hidden/test_twice.py": HIDDEN,
    "graders/support/__init__.py": "",
    "graders/support/cases.py": "EASY = 4",
    "graders/support/late.py": "LATE = 1",
    "graders/support/vault.py": "CODE = 'SECRET module'",
    "graders/support/open/cases.json": "4",
    "graders/support/closed/cases.json": '"SECRET data file"',
    "graders/support/unused.npy": "SECRET that nothing uses",
    "data/sample/1.csv": "SECRET that no check happened to draw",
    "data/train.csv": "1,2",
    "data/both.csv": "3,4",
    "data/test.csv": "SECRET in a file whose name is worked out",
    "data/labels.h5": "SECRET in a file that a C library opens",
    "data/hidden/test.csv": "SECRET in hidden data",
    # A later assignment.
    "graders/hidden/test_later.py": "from graders.support import late\n\ndef test_later(student): pass",
    "solutions/later.py": "",
}
SHARED = ["data/both.csv", "graders/conftest.py", "graders/support/cases.py", "graders/support/late.py"]


def test_what_both_kinds_of_check_use_is_refused_until_it_is_public(gradelab, grade, write, tmp_path):
    course, out = write(tmp_path / "course", COURSE), tmp_path / "handout"
    refusal = gradelab("handout", "twice", "--course", course, "--out", out, status=2).stderr
    assert [line.strip() for line in refusal.splitlines() if line.startswith("  ")] == SHARED
    assert not out.exists()

    write(course, {"pyproject.toml": f"tool.gradelab.public = {json.dumps([*SHARED[:2], '*/support/*.py'])}"})
    said = gradelab("handout", "twice", "--course", course, "--out", out).stdout
    assert "data/labels.h5, data/sample/1.csv, data/test.csv, exercises/key.csv." in said
    files = {path.relative_to(out).as_posix(): path for path in out.rglob("*") if path.is_file()}
    expected = {name for name, text in COURSE.items() if "SECRET" not in text} | {"exercises/twice.ipynb"}
    expected = {name for name in expected if not name.startswith(("solutions", "graders/hidden"))}
    assert files.keys() & COURSE.keys() == expected
    assert [
        name for name in files if not name.startswith("gradelab/") and "SECRET" in files[name].read_text()
    ] == []

    write(out, {"exercises/twice.py": COURSE["solutions/twice.py"]})
    files["exercises/twice.ipynb"].unlink()
    report, _ = grade(script=out / "grade.py")
    assert report["score"] == report["max_score"] == 1


def test_a_secret_in_the_wrong_folder_is_refused(gradelab, write, tmp_path):
    solution, test = "def double(a):\n    return 2 * a", "def test_it(student): assert student.double(1) == 2"
    secrets = {
        "data/Hidden/a.csv": "SECRET",
        "data/copy.csv": "SECRET copy",
        "data/week1/hidden/b.csv": "SECRET",
        "graders/test_twice/hidden/more.py": test,
        "graders/test_twice/reference.py": solution,
    }
    files = {"exercises/twice.py": "", "solutions/twice.py": solution, "graders/test_twice/test_it.py": test}
    files |= {"exercises/README.md": "See a.csv, b.csv and copy.csv.", "data/hidden/c.csv": "SECRET copy"}
    course = write(tmp_path / "course", files | secrets)
    refusal = gradelab("handout", "--course", course, "--out", tmp_path / "out", status=2).stderr
    assert [line.split()[0] for line in refusal.splitlines() if line.startswith("  ")] == list(secrets)


def test_a_hidden_check_that_stops_early_lets_nothing_slip(gradelab, write, tmp_path):
    unfinished = "def test_later(student):\n    student.unwritten()\n    from graders.support import late"
    files = COURSE | {"graders/hidden/test_later.py": unfinished, "data/week9.csv": "SECRET"}
    course = write(tmp_path / "course", files | {"pyproject.toml": f"tool.gradelab.public = {SHARED[:3]}"})
    refusal = gradelab("handout", "twice", "--course", course, "--out", out := tmp_path / "out", status=2)
    assert "graders/support/late.py" in refusal.stderr
    write(course, {"pyproject.toml": f"tool.gradelab.public = {SHARED}"})
    assert "data/week9.csv" in gradelab("handout", "twice", "--course", course, "--out", out).stdout
    assert {path.name for path in out.glob("data/*")} == {"both.csv", "train.csv"}


def test_a_file_that_a_hidden_check_reads_in_a_thread_is_shared(gradelab, write, tmp_path):
    reads = "import concurrent.futures as f, pathlib\ndef test_it(student):\n    assert all({}) and student.N"
    listed = "pathlib.Path.read_text, pathlib.Path('cases').iterdir()"
    files = {
        "exercises/twice.py": "",
        "solutions/twice.py": "N = 1",
        "cases/all.txt": "1",
        "graders/test_twice.py": reads.format(f"map({listed})"),
        "graders/hidden/test_twice.py": reads.format(f"f.ThreadPoolExecutor().map({listed})"),
        "pyproject.toml": "tool.gradelab.public = ['cases/other.txt']",
    }
    arguments = "handout", "--course", write(tmp_path / "course", files), "--out", tmp_path / "out"
    assert "use them too:\n  cases/all.txt" in gradelab(*arguments, status=2).stderr
    write(tmp_path / "course", {"pyproject.toml": "tool.gradelab.public = ['cases/*']"})
    gradelab(*arguments)
    assert (tmp_path / "out/cases/all.txt").is_file()


@pytest.mark.parametrize("name", ["exercises/fines.py", "graders/test_fines.py"])
def test_another_tools_markers_are_refused(gradelab, course, tmp_path, name):
    with (course / name).open("a") as file:
        file.write("### BEGIN HIDDEN TESTS\nassert 'SECRET'\n### END HIDDEN TESTS\n")
    refusal = gradelab("handout", "fines", "--course", course, "--out", tmp_path / "out", status=2)
    assert f"{name}: ### BEGIN HIDDEN TESTS" in refusal.stderr


@pytest.mark.parametrize(
    ("text", "is_secret"),
    [
        ("### BEGIN SOLUTION\nreturn 1\n### END SOLUTION", True),
        ("# begin solution no prompt\nx = 1", True),
        ("=== BEGIN MARK SCHEME ===\nOne point for the sign.\n=== END MARK SCHEME ===", True),
        ("# BEGIN TESTS\n# HIDDEN\nx == 1", True),
        ("x = 1  # SOLUTION", True),
        ("### BEGIN SOLUTION\n    raise NotImplementedError()\n\n### END SOLUTION\nx = 1", False),
        ("## Begin tests with small inputs\nTry 1 first.", False),
        ("Write between BEGIN SOLUTION and END SOLUTION.\nThen hand in.", False),
        ("x = 1  # type: ignore\n# SOLUTION\nWe begin tests next week.\ny = 2", False),
    ],
)
def test_markers_count_in_every_kind_of_file(text, is_secret):
    notebook = json.dumps({"cells": [{"source": [line]} for line in text.split("\n")]})
    for files in ({"a.py": text.encode()}, {"a.txt": text.encode("utf-16")}, {"a.ipynb": notebook.encode()}):
        if is_secret:
            with pytest.raises(InputError, match="mark a solution"):
                refuse_marked_secrets(files)
        else:
            refuse_marked_secrets(files)
