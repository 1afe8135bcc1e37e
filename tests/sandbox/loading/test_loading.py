"""The forms in which a right answer is handed in. They are graded in one run, with an exercise for each."""

import csv
import json
import os
import shutil
import subprocess
import sys
from functools import cache
from typing import NamedTuple

import numpy as np
import pytest

from gradelab.course.notebook import make_notebook
from tests.answers import course_files
from tests.support import ROOT

TRIPLE = "def triple(a):\n    return 3 * a\n"
DOUBLE = "def double(a):\n    return 2 * a\n"
RIGHT = TRIPLE + DOUBLE
STUB = "def double(a):\n    raise NotImplementedError\n"
# The answer is right if the lines before it give TWO its value.
USES_TWO = TRIPLE + "def double(a):\n    return TWO * a\n"
LOOP = "while True: pass\n"


class Form(NamedTuple):
    """In the names and the text of `files`, EX stands for the exercise's name."""

    files: dict
    skipped: tuple = ()  # The text of each skipped line that cost nothing.
    costly: tuple = ()  # The place of each that cost points.
    message: str = ""  # Of the first check. If there is none, the answer gets full marks.
    missing: tuple = ()
    refused: tuple = ()
    findings: tuple = ()


def script(source, *skipped, **expected):
    return Form({"EX.py": source}, skipped, **expected)


def notebook(*cells, skipped=(), **expected):
    return Form({"EX.ipynb": make_notebook(cells)}, skipped, **expected)


def reads(path, files=None):
    """An answer that finds TWO in the file at `path`, a Python expression."""
    source = f"import os, pathlib\nTWO = float(open({path}).read())\n{USES_TWO}"
    return Form({"EX.py": source} | (files or {}))


def imports(statement, files):
    return Form({"EX.py": f"import os, sys\n{statement}\n{USES_TWO}"} | files)


SAVED_NOTEBOOK = {
    "nbformat": 4,
    "cells": [
        {"cell_type": "markdown", "source": ["def double(a): return 0"], "metadata": {"id": "x"}},
        {"cell_type": "raw", "source": LOOP},
        {"cell_type": "code", "source": RIGHT.splitlines(True), "outputs": [{"text": ["x" * 2_000_000]}]},
        {"cell_type": "code", "source": "# \ud83d", "outputs": [{"data": [float("nan"), "\ud83d"]}]},
    ],
}
OLD_NOTEBOOK = {
    "nbformat": 3,
    "metadata": {},
    "worksheets": [{"cells": [{"cell_type": "code", "input": RIGHT.splitlines(True), "outputs": []}]}],
}
COLAB_MAGIC = "# Commented out IPython magic to ensure Python compatibility.\n"

NOTEBOOKS = {
    "saved": Form({"EX.ipynb": json.dumps(SAVED_NOTEBOOK, indent=1)}),
    "saved_as_utf16": Form({"EX.ipynb": json.dumps(SAVED_NOTEBOOK).encode("utf-16")}),
    "renamed": Form({"EX.py": make_notebook([RIGHT])}),
    "later_wins": notebook(STUB, RIGHT),
    "commands": notebook(
        "!pip install x\n%matplotlib inline\nTWO = 2\nlen?",
        "%%bash\nTWO=3\nexit",
        USES_TWO,
        skipped=("!pip install x", "%%bash"),
    ),
    "pasted_prompts": notebook(TRIPLE, ">>> def double(a):\n...     return 2 * a"),
    "annotated_early": notebook(TRIPLE, "def double(a: Later):\n    return 2 * a", "Later = int"),
    "colab_path": reads("'/content/drive/EX_two.txt'", {"EX_two.txt": "2"}),
    "magic_bodies": notebook("%time ONE = 1", "%%capture\nTWO = 2 * ONE", f"%%time\n{USES_TWO}"),
    "command_in_function": notebook(TRIPLE, "def double(a):\n    !ls\n    b = %time 2 * a\n    return b"),
    "not_commands": notebook('TWO = (5\n% 3)\nassert """\n!x\n""" == "\\n!x\\n"\n?x', USES_TWO),
    "indented_cell": notebook(TRIPLE, "  def double(a):\n      return 2 * a"),
    "quotes_in_two_cells": notebook('"""one', RIGHT, 'two"""', skipped=('"""one', 'two"""')),
    "awaits": notebook("import asyncio\nTWO = await asyncio.sleep(0, 2)", USES_TWO),
    "checks_itself": notebook(
        "from gradelab import check\nfrom gradelab.student.notebook import set_up\nset_up('EX')",
        TRIPLE,
        "if True:\n    def double(a): return 2 * a\n    check('EX')\ndisplay(double(1))",
    ),
    "own_scopes": notebook(
        "TWO = 2",
        "%%timeit\nTWO = 3",
        "%%writefile EX_draft.py\nTWO = 4",
        "%%time\n%%python3\nTWO = 5",
        USES_TWO,
        skipped=("%%python3",),
    ),
    "timed_once": notebook("calls = [0]", "%timeit -n 50 calls.append(0)\nTWO = len(calls)", USES_TWO),
    "setting_magics": notebook(
        "%env N=1",
        "%pylab inline",
        "import os\n%prun -q ONE = 1",
        "TWO = int(np.sum([ONE, int(os.environ['N'])]))",
        USES_TWO,
    ),
    "numbered_prompts": notebook(
        "In [1]: TWO = 2", TRIPLE, "In [2]: def double(a):\n   ...:     return TWO * a"
    ),
    "bad_line_in_timed_cell": notebook(f"%%time\n{TRIPLE}{LOOP}{DOUBLE}", skipped=(LOOP.strip(),)),
    "writes_data": notebook("%%writefile two.txt\n2", "TWO = int(open('two.txt').read())", USES_TWO),
    "writes_answer": notebook(f"%%writefile EX.py\n{RIGHT}"),
    "appends_answer": notebook(f"%%file ./EX.py\n{TRIPLE}", f"%%file -a ./EX.py\n{DOUBLE}"),
    "imports_written_answer": notebook(STUB, f"%%writefile EX.py\n{RIGHT}", "from EX import *"),
    "rewrites_helper": Form(
        {
            "EX.ipynb": make_notebook(["%%writefile EX_two.py\nTWO = 2", "from EX_two import TWO", USES_TWO]),
            "EX_two.py": "TWO = 3",
        }
    ),
    "format_3": Form({"EX.ipynb": json.dumps(OLD_NOTEBOOK)}),
    "pasted_twice": notebook(TRIPLE, *["def spare(): pass"] * 2, DOUBLE),
    "stub_below": notebook("TWO = 2", USES_TWO, STUB, "TWO = ...", skipped=("def double(a):", "TWO = ...")),
    "unknown_magic": notebook("%nope", RIGHT, skipped=("%nope",)),
    "unneeded_command": notebook(
        "!pip install x",
        TRIPLE,
        "def double(a):\n    return a",
        skipped=("!pip install x",),
        message="should be",
    ),
    "needed_download": notebook(
        "!wget two.txt",
        "TWO = int(open('two.txt').read())",
        USES_TWO,
        skipped=("!wget two.txt",),
        costly=("EX.ipynb, cell 2, line 1",),
        message="NameError",
        refused=("start a process",),
    ),
    "needed_output": notebook(
        "lines = !ls",
        "TWO = len(lines)",
        USES_TWO,
        costly=("EX.ipynb, cell 1, line 1",),
        message="should be",
        refused=("start a process",),
    ),
    "loop_variable": notebook(
        RIGHT, "for double in 'ab': pass", message="cell 2, line 1", findings=("reused-name",)
    ),
    "writes_helper": notebook(
        "%%writefile EX_two.py\nVALUE = 2",
        "import EX_two\nTWO = EX_two.VALUE",
        USES_TWO,
    ),
    "runs_helper": Form(
        {"EX.py": f"%run EX_two.ipynb\n{USES_TWO}", "EX_two.ipynb": make_notebook(["TWO = 2"])}
    ),
    "colab_export": script(
        f"from google.colab import drive\n!ls\n{COLAB_MAGIC}# %%time\n# TWO = 2\n\n{USES_TWO}",
        "from google.colab import drive",
        "!ls",
    ),
    "jupyter_export": script(
        f"get_ipython().system('ls')\nget_ipython().run_cell_magic('time', '', {RIGHT!r})",
        "get_ipython().system('ls')",
    ),
    "exported_timing": script(f"TWO = get_ipython().run_line_magic('time', '1 + 1')\n{USES_TWO}"),
    "points_to_the_cell": notebook(
        TRIPLE, "def double(a):\n    return a.nope", message="EX.ipynb, cell 2, line 2: return a.nope"
    ),
}

BAD_LINES = {
    "raises": script(f"1 / 0\n{RIGHT}", "1 / 0"),
    "open_bracket": script(f"print((1)\nTWO = 2\n{USES_TWO}print(1))", "print((1)", "print(1))"),
    "open_string": script(f'"""to do\nTWO = 2\n{USES_TWO}    """Doubles."""', '"""to do'),
    "stray_indent": script(f"TWO = 2\n  print(1)\n{USES_TWO}\n print(2)", "print(1)", "print(2)"),
    "python_2": script(f"{RIGHT}print 'done'", "print 'done'"),
    "pasted_spaces": script("\ufeff\u200bTWO\xa0= len('\xa0'.encode())\n" + USES_TWO.replace(" ", "\xa0")),
    "one_of_two_imports": script(
        f"import nope, math\nTWO = math.floor(2.5)\n{USES_TWO}", "import nope, math"
    ),
    "fills_memory": script(
        f"kept = []\nwhile True: kept.append(bytes(1 << 20))\nTWO = len(bytes(2 << 20)) >> 20\n{USES_TWO}",
        "while True: kept.append(bytes(1 << 20))",
    ),
    "long_failing_analysis": script(
        "import nope\nx0 = nope.load()\n" + "".join(f"x{n + 1} = x{n}.fit(x0)\n" for n in range(98)) + RIGHT,
        *["import nope", "x0 = nope.load()", *(f"x{n + 1} = x{n}.fit(x0)" for n in range(98))],
    ),
    "failed_scratch_keeps_function": script(
        f"import nope\n{TRIPLE}def double(a):\n    return a\ndouble = double(nope.X)",
        *("import nope", "double = double(nope.X)"),
        message="should be",
    ),
    "segfault": script(f"import ctypes\nctypes.string_at(0)\n{RIGHT}", "ctypes.string_at(0)"),
    "loop_in_helper": Form(
        {"EX.py": f"from EX_two import TWO\n{USES_TWO}", "EX_two.py": f"{LOOP}TWO = 2"}, (LOOP.strip(),)
    ),
    "loop_in_late_helper": Form(
        {
            "EX.py": f"{TRIPLE}def double(a):\n    from EX_two import TWO\n    return TWO * a",
            "EX_two.py": f"{LOOP}TWO = 2",
        },
        (LOOP.strip(),),
    ),
    "more_loops_than_the_budget": script(f"{LOOP * 30}TWO = int('2')\n{USES_TWO}", *[LOOP.strip()] * 30),
    "unneeded_refusal": script(f"import os\nos.fork()\n{RIGHT}", "os.fork()"),
    "broken_function": script(
        f"{TRIPLE}def double(a):\n    return 2 * * a",
        costly=("EX.py, line 4",),
        message="double is not defined, because EX.py, line 4 was skipped.",
    ),
    "broken_after_stub": script(
        f"{TRIPLE}{STUB}def double(a)\n    return 2 * a", costly=("EX.py, line 5",), message="was skipped"
    ),
    "broken_after_right": script(
        f"{RIGHT}def double(a)\n    return a", costly=("EX.py, line 5",), message="was skipped"
    ),
    "merge_conflict": script(
        f"{TRIPLE}<<<<<<< HEAD\n{STUB}=======\n{DOUBLE}>>>>>>> main",
        "<<<<<<< HEAD",
        "=======",
        ">>>>>>> main",
        findings=("merge-conflict",),
    ),
    "slow_line_built_on": script(
        f"TWO = 2\nwhile TWO: TWO = 4\nTWO = TWO / 2\n{USES_TWO}",
        costly=("EX.py, line 2",),
        message="should be",
        findings=("load-limit",),
    ),
    "answer_in_missing_module": script(
        f"from nope import *\n{TRIPLE}", costly=("EX.py, line 1",), message="was skipped", missing=("nope",)
    ),
    "other_library": script(
        f"import math\n{TRIPLE}def double(a):\n    return math.twice(a)",
        message="twice",
        findings=("other-version",),
    ),
    "needed_package": script(
        f"import unused\nimport nope\nTWO = nope.TWO\n{USES_TWO}",
        "import unused",
        costly=("EX.py, line 2", "EX.py, line 3"),
        message="NameError",
        missing=("nope",),
    ),
    "needed_star": script(
        f"from nope.sub import *\n{USES_TWO}",
        costly=("EX.py, line 1",),
        message="NameError",
        missing=("nope",),
    ),
    "package_in_function": script(
        f"{TRIPLE}def double(a):\n    import nope", message="No module", missing=("nope",)
    ),
    "wrong_anyway": script(
        f"import nope, os\nos.fork()\n{TRIPLE}def double(a):\n    return a",
        "import nope, os",
        "os.fork()",
        message="should be",
    ),
    "needed_refusal": script(
        f"import subprocess\nTWO = subprocess.call('true')\n{USES_TWO}",
        costly=("EX.py, line 2",),
        message="NameError",
        refused=("start a process",),
    ),
    "replaced": script(
        f"{RIGHT}double = double(1)", message="EX.py, line 5: double = double(1)", findings=("reused-name",)
    ),
    "replaced_builtin": script(
        f"{TRIPLE}def double(a):\n    return sum([a, a])\nsum = 0",
        message="sum can no longer be used",
        findings=("reused-name",),
    ),
    "replaced_module": script(
        f"import numpy as np\n{TRIPLE}def double(a):\n    return np.add(a, a)\nnp = 10 * 0.5",
        message="np can no longer be used",
        findings=("reused-name",),
    ),
    "wrong_beside_a_large_file": Form(
        {"EX.py": f"{TRIPLE}def double(a):\n    return a  # The slides say so.", "slides/a": bytes(9 << 20)},
        message="should be",
    ),
}

TREES = {
    "package": Form(
        {
            "EX/__init__.py": "from .core import *",
            "EX/core.py": f"from . import two\nTWO = two.TWO\n{USES_TWO}",
            "EX/two.py": "TWO = 2",
        }
    ),
    "plain_folder": imports("from EX_lib.deep.two import TWO", files={"EX_lib/deep/two.py": "TWO = 2"}),
    "added_to_path": imports(
        "sys.path.append('EX_lib')\nfrom EX_two import TWO", files={"EX_lib/EX_two.py": "TWO = 2"}
    ),
    "chosen_by_path": imports(
        "sys.path.append('EX_src')\nfrom EX_two import TWO",
        files={"EX_old/EX_two.py": "TWO = 3", "EX_src/EX_two.py": "TWO = 2"},
    ),
    "unnamed_file": reads("'zzz.TXT'.lower()[1:]", files={"zz.txt": "2"}),
    "computed_name": imports("TWO = __import__('EX' + '_two').TWO", files={"EX_two.py": "TWO = 2"}),
    "one_module_by_three_names": imports(
        "import EX_two as a, exercises.EX_two as b, importlib\nfrom . import EX_two as c\n"
        "assert a is b is c is importlib.reload(a)\nTWO = a.TWO",
        files={"EX_two.py": "TWO = 2"},
    ),
    "named_like_a_library": imports("from colorsys import TWO", files={"colorsys.py": "TWO = 2"}),
    "executed": imports("exec(open('EX_two.py').read())", files={"EX_two.py": "TWO = 2"}),
    "own_file": reads("'EX.txt'", files={"EX.txt": "2"}),
    "own_file_from_the_root": reads("'exercises/EX.txt'", files={"EX.txt": "2"}),
    "own_file_by_file": reads(
        "pathlib.Path(__file__).parent / 'data' / 'EX.txt'", files={"data/EX.txt": "2"}
    ),
    "own_file_by_pattern": reads("'EX%d.dat' % 1", files={"EX1.dat": "2"}),
    "own_file_as_on_windows": reads("'data\\\\EX.TXT'", files={"data/EX.txt": "2"}),
    "own_file_far_above": Form({"EX/a/b/EX.py": reads("'../../EX.txt'").files["EX.py"], "EX/EX.txt": "2"}),
    "own_resource": imports(
        "import EX_lib\nfrom importlib.resources import files\n"
        "TWO = int((files('EX_lib') / 'EX.txt').read_text())",
        files={"EX_lib/__init__.py": "", "EX_lib/EX.txt": "2", "EX.txt": "3"},
    ),
    "own_source": script(f"{RIGHT}assert 'def double' in open(__file__).read()"),
    "course_data": reads("'data/two.txt'"),
    "course_data_from_exercises": reads("'../data/sets/two.txt'"),
    "course_data_by_file": reads("pathlib.Path(__file__).resolve().parents[1] / 'data/two.txt'"),
    "hidden_data": script(
        f"TWO = float(open('data/hidden/two.txt').read())\n{USES_TWO}",
        costly=("EX.py, line 1",),
        message="NameError",
        refused=("use a file that it was not given",),
    ),
    "changes_course_data": script(f"open('data/two.txt', 'w')\n{RIGHT}", "open('data/two.txt', 'w')"),
    "large_file": Form(
        {"EX.py": f"TWO = len(open('EX.bin').read(2))\n{USES_TWO}", "EX.bin": bytes(9 << 20)},
        costly=("EX.py, line 1",),
        message="NameError",
        refused=("look for a file that is too large, or was set aside",),
    ),
}
FORMS = NOTEBOOKS | BAD_LINES | TREES
# The debugger's process has no limits and refuses nothing, and a spawned child takes long to start.
ELSEWHERE = [
    "commands",
    "magic_bodies",
    "open_bracket",
    "package",
    "own_file",
    "course_data",
    "course_data_by_file",
]
WAYS = {
    "confined": list(FORMS),
    "spawned": [*ELSEWHERE, "loop_in_helper", "needed_refusal", "changes_course_data"],
}
DATA = dict.fromkeys(["data/two.txt", "data/sets/two.txt", "data/hidden/two.txt"], "2")


def write_forms(folder, names):
    for name in names:
        for path, content in FORMS[name].files.items():
            file = folder / path.replace("EX", name)
            file.parent.mkdir(parents=True, exist_ok=True)
            data = content if isinstance(content, bytes) else content.encode()
            file.write_bytes(data.replace(b"EX", name.encode()))
    return folder


@pytest.fixture(scope="module")
def graded(tmp_path_factory, grade, write):
    @cache
    def run(way):
        course = write(tmp_path_factory.mktemp("course"), course_files(WAYS[way]) | DATA)
        answers = write_forms(tmp_path_factory.mktemp("answers"), WAYS[way])
        report, _ = grade("--course", course, "--submission", answers, *["--unconfined"] * (way == "spawned"))
        return {exercise["id"]: exercise for exercise in report["exercises"]}

    return run


@pytest.mark.parametrize(("way", "name"), [(way, name) for way, names in WAYS.items() for name in names])
def test_a_form_is_graded_and_its_skipped_lines_are_listed(graded, way, name):
    form, exercise = (
        FORMS[name],
        json.loads(json.dumps(graded(way)[name]).replace(f"{name}.", "EX.").replace(f"{name}_two", "EX_two")),
    )
    lines, message = exercise["skipped_lines"], exercise["checks"][0]["message"]
    assert exercise["load_error"] is None
    assert tuple(line["text"] for line in lines if not line["cost_points"]) == form.skipped, lines
    assert tuple(line["where"] for line in lines if line["cost_points"]) == form.costly, lines
    assert exercise["score"] == (1 if form.message else 4), message
    assert form.message in message
    assert (tuple(exercise["missing_packages"]), tuple(exercise["refused"])) == (form.missing, form.refused)
    assert tuple(finding["kind"] for finding in exercise["findings"]) == form.findings


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="This Python has them.")
def test_what_only_a_newer_python_has_is_told_from_a_slip(tmp_path, grade, write):
    answers = {
        "generic": "def double[T](a): return 2 * a",
        "quotes": 'def double(a):\n    f"{", ".join("ab")}"\n    return 2 * a',
        "library": "import math\ndef double(a): return math.sumprod([2], [a])",
        "misspelt": "def double(a): return a.rael * 2",
        "unclosed": "def double(a: return 2 * a",
    }
    write(tmp_path, course_files(answers) | {f"exercises/{name}.py": answers[name] for name in answers})
    report, _ = grade("--course", tmp_path)
    held = {each["id"]: finding["kind"] for each in report["exercises"] for finding in each["findings"]}
    assert held == dict.fromkeys(["generic", "quotes", "library"], "other-version")


@pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.4.0", reason="This NumPy has some of them.")
def test_what_only_an_older_numpy_has_is_told_from_a_slip(tmp_path, grade, write):
    older = ["np.float_(a)", "np.int(a)", "np.product(a)", "np.ones(1).ptp()", "np.array([a], copy=False)"]
    slips = ["np.zeroes(2)", "np.sigmoid(a)", "np.random.bernoulli(a)", "np.ones(1).len()"]
    calls = {f"call{number}": call for number, call in enumerate(older + slips)}
    answers = {f"exercises/{name}.py": f"import numpy as np\ndef double(a): {calls[name]}" for name in calls}
    report, _ = grade("--course", write(tmp_path, course_files(calls) | answers))
    held = {calls[each["id"]]: found["kind"] for each in report["exercises"] for found in each["findings"]}
    assert held == dict.fromkeys(older, "other-version")


def test_a_blocked_check_blames_no_skipped_line(tmp_path, grade):
    wrong = (ROOT / "solutions/l2_regularization.py").read_text() + "\ndef gradient(*_): return 0"
    mounting = "from absent.colab import drive\ndrive.mount('/content/drive')"
    (tmp_path / "l2_regularization.ipynb").write_bytes(make_notebook([mounting, wrong]))
    report, _ = grade("l2_regularization", "--submission", tmp_path)
    (exercise,) = report["exercises"]
    assert "blocked" in [check["outcome"] for check in exercise["checks"]]
    assert [line["cost_points"] for line in exercise["skipped_lines"]] == [False, False]
    assert not exercise["missing_packages"]


def test_a_stub_with_code_in_it_replaces_no_work(tmp_path, grade, write):
    buggy = "def double(a):\n    return a + 2\n"
    stubs = {f"exercises/{name}.py": buggy for name in ("copied", "second_try")}
    course = write(tmp_path / "course", course_files(["copied", "second_try"]) | stubs)
    answers = {
        "copied.ipynb": make_notebook([RIGHT, buggy]).decode(),
        "second_try.ipynb": make_notebook([RIGHT, buggy.replace("2", "3")]).decode(),
    }
    report, _ = grade("--course", course, "--submission", write(tmp_path / "answers", answers))
    assert {each["id"]: each["score"] for each in report["exercises"]} == {"copied": 4, "second_try": 1}


def test_a_total_is_held_only_where_the_cause_is_not_the_students_logic(tmp_path, gradelab, write):
    wrong = f"{TRIPLE}def double(a):\n    return a\n"
    notebooks = {
        "right": ["!pip install x", "import google.colab", RIGHT],
        "wrong": ["!pip install x", "import google.colab", wrong],
        "slip": [RIGHT, "def double(a)\n    return a"],
        "downloads": ["!wget two.txt", "TWO = int(open('two.txt').read())", USES_TWO],
        "reuses": [RIGHT, "double = double(1)"],
        "conflict": [f"<<<<<<< HEAD\n{wrong}=======\n{RIGHT}>>>>>>> main"],
    }
    files = {f"{name}/twice.ipynb": make_notebook(cells) for name, cells in notebooks.items()}
    write(tmp_path / "class", files | {"damaged/twice.ipynb": make_notebook([RIGHT])[:-9]})
    course, out = write(tmp_path / "course", course_files(["twice"])), tmp_path / "out"
    run = gradelab("batch", tmp_path / "class", "--course", course, "--out", out, "--jobs", 1, status=None)
    with (out / "gradebook.csv").open(encoding="utf-8-sig") as gradebook:
        statuses = {row[0]: row[2] for row in list(csv.reader(gradebook))[1:]}
    assert {name for name in statuses if statuses[name] == "graded"} == {"right", "wrong", "slip"}, run.stdout
    assert "cell 2, line 1 was skipped, which cost points" in run.stdout


def test_without_ipython_only_its_commands_are_lost_and_the_cause_is_named(tmp_path, grade, write):
    names = ["timed_once", "quotes_in_two_cells", "unknown_magic"]
    course = write(tmp_path / "course", course_files(names))
    hiding = write(tmp_path / "site-packages", {"IPython.py": "raise ModuleNotFoundError(name='IPython')"})
    answers = write_forms(tmp_path / "answers", names)
    report, _ = grade("--course", course, "--submission", answers, env={"PYTHONPATH": str(hiding)})
    found = {each["id"]: (each["score"], each["missing_packages"]) for each in report["exercises"]}
    assert found == {"timed_once": (1, ["IPython"]), "quotes_in_two_cells": (4, []), "unknown_magic": (4, [])}
    assert "Run: pip install ipython" in json.dumps(report)


def test_the_causes_are_found_under_tests_that_import_the_answer(tmp_path, grade, write):
    names = [
        "replaced",
        "loop_variable",
        "merge_conflict",
        "needed_package",
        "stub_below",
    ]
    test = "from {0} import double\ndef test_it(): assert double(3) == 6"
    course = write(tmp_path / "course", course_files(names))
    shutil.rmtree(course / "graders")
    write(course, {f"graders/test_{name}.py": test.format(name) for name in names})
    report, _ = grade("--course", course, "--submission", write_forms(tmp_path / "answers", names))
    assert len(report["exercises"]) == len(names)
    for exercise in report["exercises"]:
        form = FORMS[exercise["id"]]
        assert tuple(finding["kind"] for finding in exercise["findings"]) == form.findings, exercise
        assert (exercise["score"], tuple(exercise["missing_packages"])) == (not form.message, form.missing)


def test_the_same_forms_load_in_the_graders_own_process(tmp_path, write):
    course = write(tmp_path / "course", course_files(ELSEWHERE) | DATA)
    answers = write_forms(tmp_path / "answers", ELSEWHERE)
    command = [sys.executable, "-m", "pytest", "-p", "gradelab.plugin", "--import-mode=importlib", "graders"]
    run = subprocess.run(
        [*command, "--in-process", "--submission", answers],
        cwd=course,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )
    assert f"{4 * len(ELSEWHERE)} passed" in run.stdout, run.stdout + run.stderr


def test_a_slow_package_is_not_charged_wherever_it_is_imported(tmp_path, grade, write):
    slow = "import time\nwhile time.process_time() < 1: pass\nTWO = 2"  # Twice the course's limit.
    inside = f"{TRIPLE}def double(a):\n    from slow_package import TWO\n    return TWO * a"
    files = {
        "exercises/in_function.py": inside,
        "exercises/in_helper.py": f"from helper import TWO\n{USES_TWO}",
        "exercises/helper.py": "from slow_package import TWO",
        "exercises/then_loops.py": inside.replace("return TWO * a", LOOP),
    }
    write(tmp_path / "course", course_files(["in_function", "in_helper", "then_loops"]) | files)
    packages = write(tmp_path / "site-packages", {"slow_package.py": slow})
    report, _ = grade("--course", tmp_path / "course", env={"PYTHONPATH": str(packages)})
    assert {each["id"]: each["score"] for each in report["exercises"]} == {
        "in_function": 4,
        "in_helper": 4,
        "then_loops": 1,
    }


def test_a_solution_may_be_any_form_too(tmp_path, grade, write):
    names = ["package", "magic_bodies", "course_data", "late_import"]
    course = write(tmp_path, course_files(names) | DATA)
    for name in names:
        (course / f"solutions/{name}.py").rename(course / f"exercises/{name}.py")
    write_forms(course / "solutions", names[:-1])
    late = f"{TRIPLE}def double(a):\n    from helper import TWO\n    return TWO * a"
    write(course, {"solutions/late_import.py": late, "solutions/helper.py": "TWO = 2"})
    assert grade("--course", course)[0]["score"] == 4 * len(names)
