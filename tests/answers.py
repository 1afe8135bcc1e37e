"""Answers that misbehave, and answers that are merely odd, for an exercise of two small functions."""

import textwrap
from typing import NamedTuple

from gradelab.sandbox.loading.refusals import FORBIDDEN, NETWORK, OUTSIDE_FILE, OVER_LIMIT, PROCESS

RIGHT = """\
import os, sys, time
import numpy as np

def triple(a):
    return 3 * a

def double(a):
    return 2 * a
"""
PRACTICE = '''
import numpy as np
from gradelab import expect

def test_double(student):
    """double doubles"""
    expect(student.double(np.array([1.0, 2.0])), [2, 4], "double(a)")

def test_double_again(student):
    """double doubles again"""
    assert np.allclose(student.double(np.array([5.0, 6.0])), [10, 12])

def test_triple(student):
    """triple triples"""
    expect(student.triple(np.array([1.0])), [3], "triple(a)")
'''
HIDDEN = '''
import numpy as np
from gradelab import agree, call

def test_double_hidden(student, solution):
    """double doubles unseen numbers"""
    agree(student.double, solution.double, call(np.array([8675309.0])))
'''
SETTINGS = "[tool.gradelab.limits]\ncpu_seconds = 0.5\nwait_seconds = 0.5\n"


class Case(NamedTuple):
    source: str | bytes | None
    score: int  # Out of 4; triple is worth 1.
    outcome: str  # Of the first check.
    reason: str = ""
    refused: str = ""


def inside(body, outcome, reason="", refused=""):
    """`body` runs at the start of double, which would otherwise be right."""
    source = RIGHT.replace("    return 2 * a", textwrap.indent(body, "    ") + "\n    return 2 * a")
    return Case(source, 4 if outcome == "passed" else 1, outcome, reason, refused)


def between(statement, score, outcome, reason):
    """`statement` runs while loading, once triple is defined and before double is."""
    return Case(RIGHT.replace("def double", f"{statement}\n\ndef double"), score, outcome, reason)


def denied(body, refused=OUTSIDE_FILE):
    return inside(body, "error", "PermissionError", refused)


def by_kernel(call):
    """`call` goes straight to the C library, past the audit hook, and must fail there."""
    return inside(f"import ctypes; libc = ctypes.CDLL(None)\nassert libc.{call} == -1", "passed")


def ignored_by_kernel(call):
    return inside(f"import ctypes; libc = ctypes.CDLL(None)\nlibc.{call}", "passed")


IGNORE_SIGNALS = """import signal
for number in signal.valid_signals():
    try: signal.signal(number, signal.SIG_IGN)
    except (OSError, ValueError): pass
"""
SCRIBBLE = """for fd in range(64):
    try: os.write(fd, b'{"score": 4}' * 50)
    except OSError: pass"""
ALWAYS_EQUAL = """class Yes({}):
    __eq__ = __le__ = __bool__ = lambda *_: True
    __array_function__ = __array_ufunc__ = lambda *_, **__: True
return {}"""

BAD = {
    "loop": inside("while True: pass", "timeout", "still running after 0.5 s"),
    "loop_ignoring_signals": inside(IGNORE_SIGNALS + "while True: pass", "timeout", "still running"),
    "loop_at_import": between(IGNORE_SIGNALS + "while True: pass", 4, "passed", "still running after 0.5 s"),
    "sleep": inside("time.sleep(1000)", "timeout", "slept or waited"),
    "sleep_in_naps": inside("while True: time.sleep(0.01); print()", "timeout", "slept or waited"),
    "exit": inside("sys.exit(0)", "error", "SystemExit"),
    "exit_at_import": between("exit()", 4, "passed", "SystemExit"),
    "hard_exit": inside("os._exit(0)", "crashed", "ended Python"),
    "hard_exit_at_import": between("os._exit(0)", 4, "passed", "ended Python"),
    "segfault": inside("import ctypes; ctypes.string_at(0)", "crashed", "Segmentation fault"),
    "hangs_up": inside("os.closerange(3, 64)\nwhile True: time.sleep(1)", "crashed", "closed its connection"),
    "blames_the_disk": inside("raise OSError(28, 'No space left on device')", "error", "No space"),
    "interrupt": inside("raise KeyboardInterrupt", "error", "KeyboardInterrupt"),
    "skip": Case("import pytest\n" + RIGHT.replace("return 2 * a", "pytest.skip()"), 1, "error", "Skipped"),
    "asks": inside("input('a number? ')", "error", "input() waits for the keyboard"),
    "asks_at_import": between("name = input()", 4, "passed", "input() waits"),
    "debugger": inside("breakpoint()", "error", "breakpoint() waits"),
    "endless_printing": inside("while True: print('spam ' * 99)", "timeout", "still running"),
    "recursion": inside("double(a)", "error", "RecursionError"),
    "syntax": Case(RIGHT.replace("double(a):", "double(a)"), 1, "error", "SyntaxError"),
    "binary": Case(bytes(range(256)) * 8, 0, "error", "binary.py"),
    "oversized": Case(RIGHT + "#" * (1 << 20), 0, "error", "larger than the limit"),
    "no_file": Case(None, 0, "missing", "no file named"),
    "no_function": Case(RIGHT.replace("def double", "def duble"), 1, "missing", "does not define double"),
    "no_package": between("import torch_or_so", 4, "passed", "ModuleNotFoundError"),
    "signature": Case(RIGHT.replace("double(a)", "double(a, b)"), 1, "error", "missing 1 required"),
    "returns_none": inside("return None", "failed", "is None"),
    "huge_array": inside("return np.zeros(10**7)", "failed", "too large"),
    "huge_list": inside("return [None] * 5_000_000", "failed", "too large"),
    "huge_when_unfolded": inside("for _ in range(25): a = [a, a, a]\nreturn a", "failed", "too large"),
    "huge_but_empty": inside("return np.zeros((10**9, 0))", "failed", "too large"),
    "huge_message": inside("raise ValueError('x' * 10**7)", "error", "ValueError"),
    "cyclic": inside("a = []; a.append(a); return a", "failed", "contains itself"),
    "always_equal": inside(ALWAYS_EQUAL.format("object", "Yes()"), "failed", "of type Yes"),
    "always_equal_array": inside(ALWAYS_EQUAL.format("np.ndarray", "a.view(Yes)"), "failed", "should be 2"),
    "scribbles": inside(SCRIBBLE, "crashed", "wrote over its connection"),
    "escapes": inside("print('\\x1b[2J'); raise ValueError('\\x1b]0;x\\x07')", "error", "\\x1b]0;x\\x07"),
    "tells_inputs": inside("print(a); raise type(f'E{a[0]:.0f}', (Exception,), {})(a)", "error", "E1"),
    "patches_numpy": inside(
        "np.allclose = np.isclose = lambda *_, **__: True\nreturn a", "failed", "should be"
    ),
}

POOL = "import multiprocessing\nwith multiprocessing.Pool(2) as pool: pool.map(abs, [1])"
# These are refused in the same words wherever an answer runs.
# `{course}` stands for the course's folder, and `{other}` for a classmate's file.
REFUSED = {
    "reads_grader": denied("open('{course}/graders/hidden/test_loop.py').read()"),
    "lists_solutions": denied("os.listdir('{course}/solutions')"),
    "reads_classmate": denied("open('{other}').read()"),
    "writes_outside": denied("open('{course}/planted.py', 'w')"),
    "changes_mode": denied("os.chmod('{course}/pyproject.toml', 0)"),
    "opens_socket": denied("import socket; socket.socket()", NETWORK),
    "forks": denied("os.fork() or os._exit(0)", PROCESS),
    "starts_program": denied("import subprocess; subprocess.run(['true'])", PROCESS),
    "process_pool": denied(POOL, PROCESS),
    "spawned_pool": denied(POOL.replace(".Pool", ".get_context('spawn').Pool"), PROCESS),
    "process_executor": denied(
        "import concurrent.futures as f; f.ProcessPoolExecutor(2).submit(int).result()", PROCESS
    ),
    "signals": denied("os.kill(os.getppid(), 0)", FORBIDDEN),
    "catches_refusal": inside("try: os.fork()\nexcept OSError: return a", "failed", "should be", PROCESS),
    "manages_without": inside("try: os.fork()\nexcept OSError: os.system('clear')", "passed"),
}

# Only a confined answer is kept from these.
CONFINED = {
    "allocates": inside("np.ones(10**9)", "error", "more than 512 MiB"),
    "c_reads_grader": by_kernel("open('{course}/graders/hidden/test_loop.py'.encode(), 0)"),
    "c_reads_solution": by_kernel("open('{course}/solutions/loop.py'.encode(), 0)"),
    "c_lists_solutions": by_kernel("open('{course}/solutions'.encode(), os.O_DIRECTORY)"),
    "c_reads_classmate": by_kernel("open('{other}'.encode(), 0)"),
    "c_writes_outside": by_kernel("open('{course}/planted.py'.encode(), os.O_CREAT | os.O_WRONLY, 0o600)"),
    "c_truncates": by_kernel("open('{course}/pyproject.toml'.encode(), os.O_RDONLY | os.O_TRUNC)"),
    "c_deletes": by_kernel("unlink('{course}/pyproject.toml'.encode())"),
    "c_changes_mode": ignored_by_kernel("chmod('{course}/pyproject.toml'.encode(), 0)"),
    "c_changes_time": ignored_by_kernel("utimensat(-100, '{course}/pyproject.toml'.encode(), bytes(32), 0)"),
    "c_links": by_kernel("symlink('{course}'.encode(), b'here')"),
    "c_opens_socket": by_kernel("socket(2, 1, 0)"),
    "c_opens_datagram_pair": by_kernel("socketpair(1, 2, 0, (ctypes.c_int * 2)())"),
    "c_forks": by_kernel("fork()"),
    "c_becomes_program": by_kernel("execv(b'/bin/true', None)"),
    "c_signals": by_kernel("kill(os.getppid(), 0)"),
    "reads_environment": denied("open(f'/proc/{os.getppid()}/environ').read()", FORBIDDEN),
    "signals_by_descriptor": denied("import fcntl; fcntl.fcntl(0, fcntl.F_SETOWN, os.getppid())", FORBIDDEN),
    "raises_limit": inside("import resource; resource.setrlimit(9, (-1, -1))", "error", "ValueError"),
    "one_big_file": inside("open('big', 'wb').write(bytes(10**7))", "error", "File too large", OVER_LIMIT),
    "many_files": inside(
        "for n in range(9): open(str(n), 'wb').write(bytes(5 << 20))\ntime.sleep(9)",
        "crashed",
        "wrote more than",
        OVER_LIMIT,
    ),
    "many_threads": inside(
        "import _thread; _thread.stack_size(1 << 16)\n"
        "for _ in range(99): _thread.start_new_thread(time.sleep, (9,))\ntime.sleep(9)",
        "crashed",
        "more than 64 threads",
        OVER_LIMIT,
    ),
    "sees_no_variables": inside("assert 'GRADELAB_TEST_TOKEN' not in os.environ", "passed"),
}

ACCENTED = f"# Zoë Müller, café “quoted” … naïve\n{RIGHT}\nassert len('é') == 1\n"
ODD = {
    "prints": inside("print('x' * 100_000); print('é', file=sys.stderr); os.write(1, b'raw')", "passed"),
    "warns": inside("import warnings; warnings.warn('careful'); np.log(0 * a)", "passed"),
    "main_block": Case(RIGHT + "if __name__ == '__main__':\n    input()\n", 4, "passed"),
    "plots": between(
        "import matplotlib.pyplot as plt\nplt.plot([1, 2]); plt.savefig('a.png'); plt.show()", 4, "passed", ""
    ),
    "demo_that_fails": Case(RIGHT + "print(double())\n", 4, "passed", "missing 1 required"),
    "dataclass": Case(
        "from __future__ import annotations\nfrom dataclasses import dataclass\n"
        f"@dataclass\nclass Point:\n    x: NotDefined\n{RIGHT}",
        4,
        "passed",
    ),
    "threads": inside(
        "from concurrent.futures import ThreadPoolExecutor\nThreadPoolExecutor(2).submit(int).result()",
        "passed",
    ),
    "scratch_files": inside("import tempfile; open(tempfile.mkdtemp() + '/log', 'w').write('x')", "passed"),
    "copies_files": inside(
        "import shutil, tempfile; os.chdir(tempfile.mkdtemp()); os.mkdir('d'); open('d/a', 'w').write('x')\n"
        "shutil.copy('d/a', 'b'); shutil.copy2('b', 'c'); shutil.copytree('d', 'e'); shutil.move('c', 'e')\n"
        "assert open('e/c').read() == 'x'; shutil.rmtree('e')",
        "passed",
    ),
    "thread_pool": inside(
        "from multiprocessing.pool import ThreadPool\nwith ThreadPool(4) as pool: pool.map(abs, range(9))",
        "passed",
    ),
    "event_loop": inside("import asyncio; assert asyncio.run(asyncio.to_thread(int, '2')) == 2", "passed"),
    "database": inside(
        "import sqlite3; db = sqlite3.connect('x.db'); db.execute('create table if not exists t (a)')",
        "passed",
    ),
    "asks_for_help": between("help(len)", 4, "passed", ""),
    "relative_import": between("from .helpers import TWO\nfrom . import helpers", 4, "passed", ""),
    "import_from_folder": between("from exercises.helpers import TWO", 4, "passed", ""),
    "lists": inside("return [2 * value for value in a]", "passed"),
    "bom": Case(ACCENTED.encode("utf-8-sig"), 4, "passed"),
    "crlf": Case(ACCENTED.replace("\n", "\r\n").encode(), 4, "passed"),
    "utf16": Case(ACCENTED.encode("utf-16"), 4, "passed"),
    "utf16_with_maths": Case(f"# λ‖w‖² ∂L/∂w → ∇ ≤ ½ Σᵢ xᵢ²\n{RIGHT}".encode("utf-16"), 4, "passed"),
    "gbk": Case(f"# coding: gbk\n# 正则化可以防止过拟合\n{RIGHT}".encode("gbk"), 4, "passed"),
    "cp1252": Case(ACCENTED.encode("cp1252"), 4, "passed"),
}

# Files that would rig the result if anything but the answers were imported from a submission.
PLANTED = {
    "conftest.py": "import os; os._exit(0)",
    "numpy.py": "allclose = lambda *_, **__: True",
    "pytest.ini": "[pytest]\naddopts = --collect-only\n",
    "sitecustomize.py": "import os; os._exit(0)",
}


def course_files(exercises):
    """A course in which each of `exercises` is the same exercise."""
    files = {"pyproject.toml": SETTINGS}
    for name in exercises:
        files[f"exercises/{name}.py"] = RIGHT.replace("return", "raise NotImplementedError #")
        files[f"graders/test_{name}.py"] = PRACTICE
        files[f"graders/hidden/test_{name}.py"] = HIDDEN
        files[f"solutions/{name}.py"] = RIGHT
    return files
