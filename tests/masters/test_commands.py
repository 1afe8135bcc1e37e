"""The commands of authors and students, on a course of masters."""

import json
import re
import shutil
import tomllib
import zipfile

import nbformat
from nbclient import NotebookClient

from tests.masters.notebooks import (
    NBGRADER_ANSWERS,
    OTTER_ANSWERS,
    answered,
    cell,
    graded,
    question,
    saved,
)

AUTOTESTS = """
python3:
  setup: from hashlib import sha1
  hash: sha1({{snippet}}.encode() + b"{{salt}}").hexdigest()
  dispatch: type({{snippet}})
  normalize: str({{snippet}})
  check: assert {{snippet}} == "{{value}}", "{{message}}"
  templates:
    default: [{test: "{{snippet}}", fail: "{{snippet}} is wrong"}]
    float: [{test: "round({{snippet}}, 1)", fail: "{{snippet}} is off"}]
"""


def earned(report):
    return {each["name"]: each["points"] for each in report["exercises"][0]["questions"]}


def test_a_handout_gives_nothing_away(room, released):
    files = [
        path for path in (room / "handout").rglob("*") if path.is_file() and "gradelab" not in path.parts
    ]
    assert not [path for path in files if re.search(rb"SECRET|SAVED|31337|15669|seed\(42", path.read_bytes())]
    given = {path.name for path in (room / "handout/exercises").iterdir()}
    assert given == {"ps 1.ipynb", "lab.ipynb", "tomli_w.py", "starter.py", "number.txt", "otter.py"}
    assert "".join(released["ps 1"][3]["source"]).endswith(
        "# YOUR CODE HERE\n    raise NotImplementedError()"
    )
    for path in room.glob("handout/exercises/*.ipynb"):
        nbformat.validate(json.loads(path.read_bytes()))


def test_a_student_sees_points_by_question(room, released, gradelab, write, tmp_path):
    folder = shutil.copytree(room / "handout", tmp_path / "handout")
    work = answered(released["ps 1"], NBGRADER_ANSWERS | {3: "def double(x):\n    return x"})
    write(folder, {"exercises/ps 1.ipynb": saved(work)})
    screen = " ".join(gradelab("ps 1", script=folder / "grade.py", cwd=folder).stdout.split())
    assert "ps 1 about 3/9" in screen and "doubling 0/2" in screen and "why 0/3 not started" in screen


def test_students_check_questions_in_their_kernel(room, released, tmp_path):
    folder = shutil.copytree(room / "handout", tmp_path / "handout") / "exercises"
    cells = answered(released["lab"], OTTER_ANSWERS | {6: "drawn = 100"})[:8]
    cells += [
        cell("code", f'{"".join(released["lab"][0]["source"])}\ncheck("q2")'),
        cell("code", "grader.check_all()"),
    ]
    cells[0] = cell("code", 'import otter\ngrader = otter.Notebook("lab.ipynb")')  # As Otter releases it.
    notebook = nbformat.from_dict(json.loads(saved(answered(cells, {}))))
    for each in notebook.cells:
        each.source = "".join(each.source)
        each.pop("id", None)
    nbformat.write(notebook, folder / "lab.ipynb")
    NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
    first, second, whole = (notebook.cells[at].outputs[0] for at in (4, 7, 9))
    assert first.text == "q1: 2 of 2 visible tests pass.\n"
    for shown in (second.text, whole.data["text/plain"]):
        assert "0 <= drawn < 100" in shown and "Got: False" in shown
    assert "q2" in notebook.cells[8].outputs[-1].data["text/plain"]


def test_audit_and_gradescope_prove_the_masters(room, gradelab, tmp_path):
    assert "The audit passed" in gradelab("audit", "--course", room / "course", "--jobs=1").stdout
    printed = gradelab("gradescope", "--course", room / "course", "--out", tmp_path / "a.zip").stdout
    assert "autograder points to 11." in printed
    assert "course/masters/lab/truth.txt" in zipfile.ZipFile(tmp_path / "a.zip").namelist()


def test_an_edit_to_the_master_counts_at_once(room, released, gradelab, grade, write, tmp_path):
    course = shutil.copytree(room / "course", tmp_path / "course")
    write(tmp_path, {"work/ps 1.ipynb": saved(answered(released["ps 1"], NBGRADER_ANSWERS | {6: "x = 0"}))})
    master = course / "masters/ps 1/ps 1.ipynb"
    master.write_text(master.read_text().replace("same(x, 7)", "same(x, 8)"))
    report, screen = grade("ps 1", "--course", course, "--submission", tmp_path / "work", status=None)
    assert report["score"] is None and "The solution does not pass it" in screen and "SECRET" not in screen
    assert "reading" in gradelab("audit", "ps 1", "--course", course, status=1).stdout


def test_a_master_joins_a_course_with_its_settings_packages_and_large_data(gradelab, grade, write, tmp_path):
    gradelab("new", "first", "--course", tmp_path / "course")
    with (tmp_path / "course/pyproject.toml").open("a") as settings:
        settings.write("# Our own remark.\n")
    cells = [
        cell("code", "import pandas, os\nsize = os.path.getsize('data/big.bin')"),
        graded("code", "answer", "solution", "third, word = size / 3, 'SECRET'"),
        graded("code", "auto", "grade", "### AUTOTEST third; size\n### HASHED AUTOTEST word", 2),
    ]
    files = {
        "source/hw/hw.ipynb": saved(cells),
        "source/hw/data/big.bin": bytes(10**7),
        "autotests.yml": AUTOTESTS,
    }
    write(tmp_path, files)
    gradelab("init", "course", "--from", "source/hw/hw.ipynb", cwd=tmp_path)
    text = (tmp_path / "course/pyproject.toml").read_text()
    assert "Our own remark" in text and tomllib.loads(text)["project"]["dependencies"] == ["pandas"]
    gradelab("handout", "--course", "course", "--out", "handout", cwd=tmp_path)
    stub = (tmp_path / "handout/exercises/hw.ipynb").read_text()
    assert "3333333.3" in stub and "SECRET" not in stub and (tmp_path / "handout/exercises/first.py").exists()
    for answer, points in {
        "third, word = 3333333.31, 'SECRET'": 2,
        "third, word = size / 3, 'guess'": 0,
    }.items():
        write(tmp_path, {"work/hw.ipynb": saved(answered(json.loads(stub)["cells"], {2: answer}))})
        report, _ = grade("hw", "--course=course", "--submission=work", cwd=tmp_path)
        assert earned(report) == {"auto": points} and not report["exercises"][0]["findings"]


def test_function_tests_run_and_an_endless_cell_loses_only_itself(gradelab, grade, write, tmp_path):
    def ask(name):
        test = cell(
            "code",
            f"def test({name}, env):\n    assert {name} == env['{name}'] == 1\ntest({name}, globals())",
        )
        return question(f"name: {name}", "Set it.", cell("code", f"{name} = 1 # SOLUTION"), test)

    settings = cell("raw", "# ASSIGNMENT CONFIG\ntests: {ok_format: false}")
    given = cell("code", "import os\nos._exit(0)  # It ends the master too, so it is not run again.")
    write(tmp_path, {"hw/hw.ipynb": saved([settings, given, *ask("a"), *ask("b")])})
    gradelab("init", "course", "--from", "hw/hw.ipynb", cwd=tmp_path)
    work = [given, cell("code", "import time\ntime.sleep(999)\na = 1"), cell("code", "b = 1")]
    write(tmp_path, {"work/hw.ipynb": saved(work)})
    report, _ = grade("--course=course", "--submission=work", cwd=tmp_path)
    assert earned(report) == {"a": 0, "b": 1}
    (held,) = [each for each in report["exercises"][0]["findings"] if each["kind"] == "cut-short"]
    assert held["detail"].startswith("Cell 2 ended Python or ran past")


def test_a_builtin_that_the_master_redefines_is_the_students_to_define(gradelab, grade, write, tmp_path):
    cells = [
        graded("code", "write", "solution", "def max(v):\n    return sorted(v)[-1]"),
        graded("code", "written", "grade", "assert max([1, 3]) == 3", 1),
        graded("code", "mend", "solution", "list = 0\n# BEGIN SOLUTION\ndel list\n# END SOLUTION"),
        graded("code", "mended", "grade", "assert list('a') == ['a']", 1),
        graded("code", "own", "grade", "assert [min + 1 for min in [1]] == [2]", 1),
    ]
    write(tmp_path, {"hw/hw.ipynb": saved(cells)})
    gradelab("init", "course", "--from", "hw/hw.ipynb", cwd=tmp_path)
    cells[0]["source"], cells[2]["source"] = "def max(v):\n    return v[0]", "list = 1"
    write(tmp_path, {"work/hw.ipynb": saved(cells)})
    report, _ = grade("--course=course", "--submission=work", cwd=tmp_path)
    assert earned(report) == {"written": 0, "mended": 0, "own": 1}


def test_no_export_of_any_notebook_is_handed_out(gradelab, write, tmp_path):
    master = saved([cell("code", "import tools  # Hand in hw.pdf."), graded("code", "t", "grade", "pass", 1)])
    exports = ["hw.pdf", "hw.ipynb.bak", "hw.slides.html", "hw_files/a.png", "next.pdf"]
    notebooks = ["one/hw.ipynb", "two/hw.ipynb", "two/next.ipynb", "two/tools.ipynb"]
    write(tmp_path, {f"two/{name}": "" for name in [*exports, "tools.py", "hw.csv"]})
    write(tmp_path, dict.fromkeys(notebooks, master))
    said = gradelab("init", "course", "--from", *notebooks[:2], cwd=tmp_path).stdout
    assert "Students also get hw.csv, tools.py." in said


def test_a_released_notebook_is_not_taken_for_a_master(gradelab, write, tmp_path):
    write(tmp_path, {"hw.ipynb": saved([cell("code", 'grader.check("q1")')])})
    assert (
        "has no questions" in gradelab("init", "course", "--from", "hw.ipynb", cwd=tmp_path, status=2).stderr
    )
    assert not (tmp_path / "course").exists()
