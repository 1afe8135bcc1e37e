r"""The real handout under Windows Python. WINDOWS_PYTHON is the command, such as `wine DIR/python.exe`.

CI skips these. To run them on Debian, with wine, wine64 and binutils-mingw-w64-x86-64 installed:

    python grade.py handout --out /tmp/handout
    micromamba create -p /tmp/win --platform win-64 -c conda-forge python=3.11
    uv pip install --python-platform windows --python-version 3.11 --target /tmp/win/Lib/site-packages \
        -r /tmp/handout/pyproject.toml
    wine winecfg -v win10
    # watchfiles needs one function that Windows 10 has and Wine 8 lacks.
    echo 'EXPORTS ProcessPrng=advapi32.SystemFunction036' > /tmp/prng.def
    x86_64-w64-mingw32-ld --shared -e 0 /tmp/prng.def -o /tmp/win/bcryptprimitives.dll
    WINEDLLOVERRIDES=ucrtbase=n,b WINDOWS_PYTHON="wine /tmp/win/python.exe" \
        pytest tests/student/test_windows.py
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
from zipfile import ZipFile

import pytest

from gradelab.course.layout import Course
from tests.support import ROOT, outcomes

WINDOWS = shlex.split(os.environ.get("WINDOWS_PYTHON", ""))
pytestmark = pytest.mark.skipif(not WINDOWS, reason="set WINDOWS_PYTHON, as this file's docstring describes")
ANSWER = "exercises/robust_ridge.py"


@pytest.fixture(scope="module")
def built(gradelab, tmp_path_factory):
    gradelab("handout", "--out", out := tmp_path_factory.mktemp("built") / "handout")
    for exercise in Course.load(ROOT).exercises:
        shutil.copy(ROOT / f"solutions/{exercise}.py", out / "exercises")
    return out


def run(python, handout, *args, keys=""):
    command = [*python, "grade.py", *args]
    process = subprocess.run(command, cwd=handout, input=keys.encode(), capture_output=True, timeout=500)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout.decode("cp1252")


def same_report(handout, *args):
    """The report from Windows, once its outcomes are seen to be those of this machine."""
    reports = []
    for python in (WINDOWS, [sys.executable]):
        run(python, handout, *args)
        reports.append(json.loads((handout / "report.json").read_bytes()))
    assert outcomes(reports[0]) == outcomes(reports[1])
    assert reports[0]["score"] == reports[1]["score"]
    assert reports[0]["confinement"] == "unconfined"
    return reports[0]


def replace_loss(handout, body):
    with (handout / ANSWER).open("a", encoding="utf-8") as answer:
        answer.write(f"\ndef loss(X, y, w, b, lam):\n    {body}\n")


def test_solutions_and_stubs(handout):
    report = same_report(handout)
    assert report["score"] == report["max_score"]
    shutil.copytree(handout / ".stubs", handout / "exercises", dirs_exist_ok=True)
    assert same_report(handout)["score"] == 0


@pytest.mark.parametrize(
    ("body", "outcome"),
    [
        ("while True: pass", "timeout"),
        ("__import__('time').sleep(600)", "timeout"),
        ("__import__('os').abort()", "crashed"),
        ("np.lib.stride_tricks.as_strided(np.ones(1), (9,), (1 << 40,)).sum()", "crashed"),
        ("print('λ → ∞'); return 0.0", "failed"),
    ],
)
def test_bad_answers(handout, body, outcome):
    replace_loss(handout, body)
    assert {outcome, "passed"} <= set(outcomes(same_report(handout, "robust_ridge")))


def test_watch(watching, handout):
    with watching(handout, WINDOWS) as watcher:
        full = watcher.report_once(lambda screen: "Total" in screen)["score"]
        (handout / ANSWER).write_text("def loss(")
        assert 0 < watcher.report_once(lambda screen: "SyntaxError" in screen)["score"] < full
        shutil.copy(ROOT / "solutions/robust_ridge.py", handout / "exercises/.tmp").replace(handout / ANSWER)
        assert watcher.report_once(lambda screen: "passed" in screen)["score"] == full


def test_debug_interrupts_a_sleep(handout):
    replace_loss(handout, "__import__('time').sleep(600)")
    assert "interrupted here" in run(WINDOWS, handout, "debug", "robust_ridge", keys="q\n")


def test_plot_debug_submit_and_reset(handout):
    run(WINDOWS, handout, "plot", "l1_vs_l2")
    assert (handout / "l1_vs_l2.png").read_bytes().startswith(b"\x89PNG")
    replace_loss(handout, "mine = 41; return 1 / 0")
    assert "(Pdb) 42" in run(WINDOWS, handout, "debug", r"exercises\robust_ridge.py", keys="p mine + 1\nq\n")
    assert "ZeroDivisionError" in run(WINDOWS, handout, "submit")
    run(WINDOWS, handout, "reset", "robust_ridge")
    with ZipFile(handout / "submission.zip") as archive:
        assert archive.read("robust_ridge.py") == (handout / "backups/robust_ridge_1.py").read_bytes()
