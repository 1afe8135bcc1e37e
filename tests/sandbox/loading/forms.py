"""The forms in which a right answer is handed in, with what loading should say of each."""

import json
from typing import NamedTuple

from gradelab.course.notebook import make_notebook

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
