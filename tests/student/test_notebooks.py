"""A handout's notebooks: how they are made, and what they do in a real kernel."""

import shutil
import sys
from contextlib import closing
from zipfile import ZipFile

import nbformat
import pytest
from nbclient import NotebookClient

from gradelab.student.notebook.drafts import CellRun, Unsaved
from tests.student.editors import JupyterLab, Kernels, shown

STUB = '''
    """Scaling: w**2 + b**2

    Make numbers larger.

        y = 2 * x

    Grade it with: python grade.py twice
    """

    import numpy as np


    # Start here.
    def double(a):
        """Return 2 * a."""
        raise NotImplementedError


    def triple(a):
        raise NotImplementedError


    if __name__ == "__main__":
        print(double(1))
'''
PRACTICE = '''
    def test_double(student):
        """Doubles"""
        assert student.double(4) == 8

    def test_triple(student):
        """Triples"""
        assert student.triple(4) == 12
'''
QUESTIONS = """
    [[question]]
    text = "Is the line straight?"
    choice = [{text = "No", why = "Look again."}, {text = "Yes", why = "Its slope is 2.", right = true}]
"""
COURSE = {
    "exercises/twice.py": STUB,
    "exercises/README.md": """
        # Lesson
        ## Scaling
        <!-- exercises: twice -->
        ![A line](line.png)
        ## Shifting
        <!-- exercises: shift -->
    """,
    "exercises/line.png": b"\x89PNG",
    "solutions/twice.py": "def double(a): return 2 * a\ndef triple(a): return 3 * a",
    "graders/test_twice.py": PRACTICE,
    "plots/twice.py": "def draw(student, figure, rng): figure.subplots().plot([student.double(1), 2])",
    "hints/twice.toml": 'double = ["Multiply."]',
    "questions/twice.toml": QUESTIONS,
}
DOUBLE, TRIPLE = "def double(a):\n    return 2 * a", "def triple(a):\n    return 3 * a"


@pytest.fixture(scope="module")
def made(gradelab, write, tmp_path_factory):
    course, out = write(tmp_path_factory.mktemp("course"), COURSE), tmp_path_factory.mktemp("out") / "hw.zip"
    gradelab("handout", "--notebooks", "--course", course, "--out", out)
    return course, out


@pytest.fixture
def handout(made, tmp_path):
    shutil.unpack_archive(made[1], folder := tmp_path / "Zoë's homework")
    return folder


def read(handout):
    return nbformat.read(handout / "exercises/twice.ipynb", 4)


def solved(handout):
    notebook = read(handout)
    for cell in notebook.cells:
        cell.source = DOUBLE if "def double" in cell.source else cell.source
        cell.source = TRIPLE if "def triple" in cell.source else cell.source
    return notebook


def test_a_notebook_is_made_from_the_stub_and_the_lesson(handout):
    nbformat.validate(notebook := read(handout))
    assert not (handout / "exercises/twice.py").exists()
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    assert [source.splitlines()[0] for source in code[1:]] == [
        "import numpy as np",
        "# Start here.",
        "def triple(a):",
        'check("twice")',
        'if __name__ == "__main__":',
        'show_plot("twice")',
        'check("twice", choice="")',
        'submit("twice")',
    ]
    text = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    for part in (
        r"w\*\*2",
        "```text\n    y = 2 * x\n```",
        "(data:image/png;base64,",
        "Is the line straight?",
    ):
        assert part in text
    assert [part for part in ("grade.py", "Shifting", "<!--") if part in text] == []


def test_with_only_the_zip_it_sets_up_checks_draws_and_submits(made, handout, grade, tmp_path):
    notebook, hosted = solved(handout), tmp_path / "hosted"
    hosted.mkdir()
    shutil.copy(made[1], hosted)
    # Colab has no gradelab but the one in the zip file.
    notebook.cells.insert(0, nbformat.v4.new_code_cell("import sys; sys.path.insert(0, 'hw.zip')"))
    NotebookClient(notebook, resources={"metadata": {"path": str(hosted)}}).execute()

    outputs = {cell.source: cell.outputs for cell in notebook.cells if cell.cell_type == "code"}
    assert shown(outputs['check("twice")']).startswith("twice 2/2 passed")
    assert "2 of 2 checks pass" in shown(outputs['check("twice")'], "text/html")
    assert shown(outputs['show_plot("twice")'], "image/png").startswith("iVBOR")
    assert "Put your letter" in shown(outputs['check("twice", choice="")'])
    assert "return 2 * a" in (hosted / "hw/exercises/twice.ipynb").read_text()
    shutil.unpack_archive(hosted / "hw/submission.zip", tmp_path / "handed-in")
    (marked,) = grade("--course", made[0], "--submission", tmp_path / "handed-in")[0]["exercises"]
    assert (marked["score"], marked["skipped_lines"]) == (2, [])


def test_check_runs_the_notebook_from_the_top_with_the_cells_that_are_not_saved(handout):
    with closing(Kernels(handout / "exercises")) as editor:
        editor.open("twice.ipynb")

        def verdict(options=""):
            return editor.run("check(", f'check("twice"{options})')

        assert editor.run("set_up(") == "Ready.\n"
        editor.run("def double", "def double(a):\n    print('<b>')\n    return a / 0")
        editor.run("def triple", TRIPLE)
        text = verdict(", hint=True")
        assert "twice 1/2" in text and "cell [2], line 3: return a / 0" in text and "1. Multiply." in text
        assert "Not saved yet: cell [2], cell [3]." in text and 'check("twice", trace=True)' in text
        assert "| &lt;b&gt;" in shown(editor.outputs, "text/html")
        text = " ".join(verdict(", trace=True").split())
        assert "double (cell [2], line 1) starts with a = 4" in text
        assert "3 return a / 0 raises ZeroDivisionError" in text

        # The constant's cell is new, and the function needs it to be above.
        editor.add_below("import numpy", "FACTOR = 2")
        editor.run("def double", "def double(a, factor=FACTOR):\n    return factor * a")
        assert "twice 2/2" in verdict()
        editor.save()
        assert "twice 2/2" in (text := editor.run("check(", "check()")) and "saved" not in text
        editor.delete("FACTOR = 2")  # The kernel still has it.
        assert "twice 1/2" in verdict()

        assert "B is right. Its slope is 2." in verdict(', choice="b"')
        assert "Choose from the letters A, B" in verdict(", choice=3")
        assert "Did you mean twice?" in editor.run("check(", 'check("twcie")')
        editor.run("def double", DOUBLE)
        editor.save()

        def run(code):
            return editor.run("show_plot(", f"{code}\n# show_plot(")

        # The handout's own Python is another one, to which grade.py hands over.
        (handout / ".venv/bin").mkdir(parents=True)
        (handout / ".venv/bin/python").write_text(
            f'#!/bin/sh\nrm "$(dirname "$0")/../gradelab-ready"\nexec {sys.executable} "$@"'
        )
        (handout / ".venv/bin/python").chmod(0o755)
        (handout / ".venv/gradelab-ready").touch()
        assert "Total  2/2" in run("%run ../grade.py")
        assert "Total  2/2" in run("%run grade.py")
        run("%env MPLBACKEND=module://only_in_the_kernel")
        assert "Wrote twice.png" in run(f"!{sys.executable} grade.py plot twice")


@pytest.mark.parametrize("editor_id", ["vscode-notebook-cell:/twice.ipynb#{}", ""])
def test_cells_are_matched_by_what_they_define_where_the_editor_sends_other_ids(handout, editor_id):
    texts = [("a", "def double(a): return 0"), ("b", "print(1)"), ("a", DOUBLE), ("c", TRIPLE)]
    runs = [CellRun(number, text, editor_id.format(id)) for number, (id, text) in enumerate(texts, 1)]
    draft = Unsaved("twice", "twice.ipynb", 1, runs, []).draft_of(
        (handout / "exercises/twice.ipynb").read_bytes()
    )
    sources = [cell.source for cell in nbformat.reads(draft.notebook.decode(), 4).cells]
    assert [each for each in sources if "def " in each] == [DOUBLE, TRIPLE]
    assert len(sources) == len(read(handout).cells) + 1


@pytest.mark.parametrize("kind", [Kernels, JupyterLab])
def test_submit_never_hands_in_less_than_the_student_last_saw(handout, kind):
    worse, out = "def double(a):\n    return a", handout / "submission.zip"

    def said(text):
        return " ".join(text.split())

    def packed():
        with ZipFile(out) as archive:
            (name,) = (each for each in archive.namelist() if each != "other.ipynb" and "ipynb" in each)
            cells = nbformat.reads(archive.read(name).decode(), 4).cells
        return name, [cell.source for cell in cells if "def double" in cell.source]

    def from_another_notebook():
        editor.open("other.ipynb")
        return said(editor.run("submit("))

    cell = nbformat.v4.new_code_cell(
        "import sys; sys.path.append('..')\nfrom gradelab import submit\nsubmit('twice')"
    )
    nbformat.write(
        nbformat.v4.new_notebook(cells=[cell], metadata=read(handout).metadata),
        handout / "exercises/other.ipynb",
    )
    with closing(kind(handout / "exercises")) as editor:
        # The cure is run and never saved. No check has seen it, and then its kernel is gone too.
        editor.open("twice.ipynb")
        editor.run("set_up(")
        editor.run("def double", DOUBLE)
        editor.restart()
        text = from_another_notebook()
        assert "what you ran without saving scores 1/2" in text and "No zip was written" in text
        assert "twice.ipynb is packed as it was last saved. Not saved yet: cell [2]." in text
        assert not out.exists()

        # The cure is saved, a worse value is run, and the cure is typed back.
        editor.open("twice.ipynb")
        editor.run("set_up(")
        editor.save()
        editor.run("def double", worse)
        editor.type("def double", DOUBLE)
        assert "twice 1/2" in said(editor.run("submit(")) and packed() == ("twice.ipynb", [DOUBLE])

        # A worse value is tried in a cell below, and the upper cell is run again.
        editor.add_below("def double", worse)
        editor.run("def double")
        editor.save()
        text = said(editor.run("check("))
        assert "twice 0/2" in text
        assert "double is defined in cell [5] and again in cell [4]. The lower cell counts" in text
        text = said(editor.run("submit("))
        assert "the submission.zip that you have scores 1/2. The first change is in cell [4], line 1" in text
        assert "is left as it was" in text and packed() == ("twice.ipynb", [DOUBLE])
        editor.delete(worse)
        editor.save()

        # The work goes on in a copy, which is then renamed while its kernel runs.
        shutil.copy(handout / "exercises/twice.ipynb", handout / "exercises/twice-Copy1.ipynb")
        editor.open("twice-Copy1.ipynb")
        editor.run("set_up(")
        editor.rename("my work.ipynb")
        editor.run("def triple", TRIPLE)
        editor.save()
        text = from_another_notebook()
        assert "twice.ipynb also answers twice, and is left out. It scores 1/2" in text
        assert "twice 2/2" in text and packed() == ("my work.ipynb", [DOUBLE])
        editor.open("my work.ipynb")
        assert "twice 2/2" in (text := said(editor.run("check("))) and "saved" not in text


def test_the_terminal_commands_work_on_notebooks(handout, gradelab, watching):
    def run(*arguments, **options):
        return gradelab(*arguments, script=handout / "grade.py", cwd=handout, **options)

    path = handout / "exercises/twice.ipynb"
    original = path.read_bytes()
    with watching(handout) as watcher:
        watcher.report_once(lambda screen: "Next: open exercises/twice.ipynb" in screen)
        nbformat.write(solved(handout), path)
        assert watcher.report_once(lambda screen: "passed" in screen)["score"] == 2
    mine = path.read_bytes()
    assert "Warning" not in run("submit").stdout
    with ZipFile(handout / "submission.zip") as archive:
        assert archive.read("twice.ipynb") == mine
    assert "%%debug" in run("debug", "twice", status=2).stderr

    path.write_bytes(mine[:200])
    assert "twice.ipynb is damaged" in run().stdout
    run("reset", "twice")
    assert (path.read_bytes(), (handout / "backups/twice_1.ipynb").read_bytes()) == (original, mine[:200])
