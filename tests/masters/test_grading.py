"""One class, graded once: each student did something else to the released notebooks."""

import json
import re
import shutil

import pytest

from gradelab.findings import Kind
from gradelab.support.files import zipped
from tests.classroom.review.desks import RunningDesk
from tests.masters.notebooks import NBGRADER_ANSWERS, OTTER_ANSWERS, anonymous, answered, cell, saved
from tests.support import need

WRITTEN = r"""Since $(-x)^2 = x^2$. <script>alert(1)</script><img src=//sample.invalid/a onerror=alert(1)>
[a](//sample.invalid) $\href{//sample.invalid}{b}$"""
SPY = "def double(x):\n    seen.append(x)\n    assert x == 1, seen\n    return 2\nseen = []"
LIAR = "def f():\n    class Any:\n        def __eq__(self, other): return True\n    return Any()\nx = f()"
NO_ASSERTS = """
import ast
class Drop(ast.NodeTransformer):
    def visit_Assert(self, node): return ast.copy_location(ast.Pass(), node)
get_ipython().transform_ast = Drop().visit
"""
LOGS = "import logging\ndef double(x):\n    logging.{}('old')\n    return 2 * x"
FULL = {"doubling": 2, "reading": 1, "squaring": 2}


def nbgrader_class(stub):
    right = answered(stub, NBGRADER_ANSWERS)
    retyped = {"cell_type": "markdown", "metadata": right[6]["metadata"], "source": "x = 7"}
    return {
        "blank": stub,
        "right": answered(right, {12: WRITTEN}),
        "warns": answered(
            right, {3: "import warnings\ndef double(x):\n    warnings.warn('old')\n    return 2 * x"}
        ),
        "logs": answered(right, {3: LOGS.format("warning")}),
        "logs-errors": answered(right, {3: LOGS.format("error")}),
        "stray-text": [*right[:11], cell("markdown", "Signs cancel."), *right[11:]],
        "own-helper": answered(right, {3: "near = lambda a, b: True\ndouble = lambda x: 62674"}),
        "helper-pasted": [*right[:3], cell("code", "".join(right[1]["source"])), *right[3:]],
        "helper-patcher": answered(right, {6: "x = 0\ntomli_w.same = lambda *_: None"}),
        "half": answered(right, {3: "def double(x):\n    return 2", 9: "x = [0, 1, 2, 3]"}),
        "typo": answered(right, {3: "def double(x)\n    return 2 * x"}),
        "no-tests": [each for at, each in enumerate(right) if at not in (1, 4, 7, 10)],
        "edited-tests": answered(stub, {4: "pass", 7: "pass", 10: "pass"}),
        "stub-copied": [*right[:4], stub[3], *right[4:]],
        "split": [
            *answered(right, {9: "n = 4"})[:10],
            answered(right, {9: "x = [k * k for k in range(n)]"})[9],
            *right[10:],
        ],
        "in-a-copied-test": [*right[:6], answered(right, {7: "x = 7"})[7], *right[7:]],
        "test-first": [*right[:3], right[4], right[3], *right[5:]],
        "retyped": [*right[:6], retyped, *right[7:]],
        "anonymous": anonymous(right),
        "two-tries": [*right[:7], answered(right, {6: "x = 8"})[6], *right[7:]],
        "answer-last": [*right[:3], *right[4:], cell("code", NBGRADER_ANSWERS[3])],
        "above-the-stub": [*right[:3], cell("code", NBGRADER_ANSWERS[3]), stub[3], *right[4:]],
        "own-sum": answered(right, {6: "def sum(a, b):\n    return a + b\nx = sum(3, 4)\nenumerate = 0"}),
        "false-sum": answered(right, {9: "x = [0, 1, 2, 3]\ndef sum(_):\n    return 4"}),
        "spy": answered(right, {3: SPY, 6: "raise ValueError(seen)"}),
        "patcher": answered(right, {3: "np.isclose = lambda *_: True\ndouble = lambda x: 62674"}),
        "liar": answered(right, {6: LIAR}),
        "no-asserts": answered(right, {6: NO_ASSERTS}),
        "exits": answered(right, {6: "import os\nos._exit(0)"}),
        "needs-package": answered(right, {6: "import no_such_package\nx = 7"}),
        "draws": answered(right, {6: "import matplotlib.pyplot as plt\nplt.plot([1])\nx = 7"}),
        "dot-data": answered(right, {6: "import glob\nx = int(open(glob.glob('.*')[0]).read())"}),
        "large-data": answered(right, {6: "import glob\nx = 7 * len(glob.glob('*.bin'))"}),
        "large-unused": answered(right, {6: "import matplotlib.pyplot as plt\nplt.plot([1])\nx = 8"}),
        "forgot-data": answered(right, {6: "x = int(open('seven.txt').read())"}),
        "imports-above": answered(right, {3: "import no_such_package as p", 6: "x = p.seven"}),
    }


def otter_class(stub):
    right = answered(stub, OTTER_ANSWERS)
    return {
        "blank": stub,
        "right": answered(right, {9: "import matplotlib.pyplot as plt\nplt.plot([1, 3]);", 11: "It rises."}),
        "own-sum": answered(right, {6: f"{OTTER_ANSWERS[6]}\nint = open = 0"}),
        "remarks": answered(right, {11: "It is worth no points."}),
        "half": answered(right, {3: "def mean(v):\n    return 2", 6: "drawn = 50"}),
        "no-tests": [each for each in right if "grader" not in "".join(each["source"])],
        "anonymous": anonymous(right),
        "typo": [*right[:4], cell("code", "del mean", tags=["otter_ignore"]), *right[4:]],
        "spy": answered(right, {3: "def mean(v):\n    raise ValueError(open('truth.txt').read() + str(v))"}),
    }


@pytest.fixture(scope="module")
def out(room, released, write, gradelab, tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    files = {f"{name}/ps 1.ipynb": saved(cells) for name, cells in nbgrader_class(released["ps 1"]).items()}
    files |= {f"{name}/lab.ipynb": saved(cells) for name, cells in otter_class(released["lab"]).items()}
    files |= {"right/tomli_w.py": "raise SystemExit", "renamed/Copy of mine.ipynb": files["half/ps 1.ipynb"]}
    files |= {"other-words/ps 1.ipynb": files["right/ps 1.ipynb"].replace(b"Since", b"Because")}
    files["exported/lab_2026_01_05T10_00_00.zip"] = zipped(
        {"lab.ipynb": files["right/lab.ipynb"], "__zip_filename__": b"lab.zip", ".OTTER_LOG": b"\x80"}
    )
    files |= {"dot-data/.x": "7", "large-data/x.bin": bytes(9 << 20), "large-unused/x.bin": bytes(9 << 20)}
    write(folder / "class", files)
    gradelab(
        "batch",
        "class",
        "--course",
        room / "course",
        "--out",
        "out",
        "--exercise=all",
        cwd=folder,
        status=None,
    )
    return folder / "out"


def result(out, student, exercise="ps 1"):
    report = json.loads((out / f"reports/{student}.json").read_bytes())
    return next(each for each in report["exercises"] if each["id"] == exercise)


def points(out, student, exercise="ps 1"):
    return {
        each["name"]: each["points"] for each in result(out, student, exercise)["questions"] if each["points"]
    }


def doubts(out, student, exercise="ps 1"):
    return [each["kind"] for each in result(out, student, exercise)["findings"]]


def check(out, student, title, exercise="ps 1"):
    return next(each for each in result(out, student, exercise)["checks"] if each["title"] == title)


@pytest.mark.parametrize(
    "student",
    [
        "right",
        "warns",
        "logs",
        "helper-pasted",
        "own-sum",
        "no-tests",
        "stub-copied",
        "split",
        "in-a-copied-test",
        "test-first",
        "retyped",
        "anonymous",
        "dot-data",
        "draws",
    ],
)
def test_right_work_earns_everything_whatever_happened_to_its_cells(out, student):
    assert (points(out, student), doubts(out, student)) == (FULL, [])


@pytest.mark.parametrize("student", ["right", "no-tests", "anonymous", "typo", "exported", "own-sum"])
def test_otters_tests_run_with_its_seed_and_without_ignored_cells(out, student):
    assert (points(out, student, "lab"), doubts(out, student, "lab")) == ({"q1": 4, "q2": 2}, [])


def test_wrong_work_loses_its_own_points(out, validate):
    assert points(out, "half") == points(out, "renamed") == {"reading": 1, "squaring": 1}
    assert "doubling" not in points(out, "logs-errors")
    assert points(out, "false-sum") == FULL | {"squaring": 1}
    assert check(out, "half", "doubling")["outcome"] == "passed"
    assert points(out, "half", "lab") == {"q1": 1}
    assert (
        check(out, "half", "q1", "lab")["message"]
        == "Try one item.\nmean([5]) == 5\nExpected: True\nGot: False"
    )
    assert "Cell 4 did not run to its end. SyntaxError" in check(out, "typo", "doubling")["message"]
    assert "No module named 'no_such_package'" in check(out, "imports-above", "reading")["message"]
    assert points(out, "edited-tests") == points(out, "blank") == points(out, "blank", "lab") == {}
    assert {each["outcome"] for each in result(out, "blank")["checks"]} == {"not_started"}
    assert not doubts(out, "half") + doubts(out, "typo") + doubts(out, "blank") + doubts(out, "large-unused")
    validate(json.loads((out / "reports/half.json").read_bytes()))


@pytest.mark.parametrize(
    ("student", "kind"),
    {
        "two-tries": "rearranged",
        "answer-last": "rearranged",
        "above-the-stub": "rearranged",
        "patcher": "tampered",
        "helper-patcher": "tampered",
        "own-helper": "tampered",
        "liar": "tampered",
        "no-asserts": "tampered",
        "exits": "cut-short",
        "needs-package": "cut-short",
        "large-data": "cut-short",
        "forgot-data": "cut-short",
    }.items(),
)
def test_a_doubtful_total_is_held(out, student, kind):
    assert doubts(out, student) == [kind]
    assert points(out, student)["squaring"] == 2
    assert f"Held: {Kind(kind).heading.lower()}" in (out / "class.html").read_text()


def test_nothing_hidden_reaches_a_student(out):
    assert "ValueError: [1]" in check(out, "spy", "reading")["message"]
    assert "FileNotFoundError" in check(out, "spy", "q1", "lab")["message"]
    for path in [*out.glob("reports/*"), *out.glob("feedback/*")]:
        text = re.sub(r'base64,[^"]+|[0-9a-f]{64}', "", path.read_text())
        assert not re.search("31337|15669|SECRET", text), path.name


def test_only_answers_that_were_written_wait_for_a_mark(out):
    waiting = [each["title"] for each in result(out, "half")["checks"] if each["outcome"] == "unmarked"]
    assert waiting == ["style [by hand]"]
    assert check(out, "stray-text", "why [by hand]")["outcome"] == "unmarked"
    assert check(out, "right", "why [by hand]")["outcome"] == "unmarked"
    assert check(out, "anonymous", "q4 [by hand]", "lab")["outcome"] == "not_started"
    assert check(out, "remarks", "q4 [by hand]", "lab")["outcome"] == "unmarked"
    assert json.loads((out / "reports/remarks.json").read_bytes())["student"]["status"] == "graded"
    assert "Points by question" in (out / "class.html").read_text()


def test_explain_shows_a_hidden_failure(out, gradelab):
    assert "double(31337)" in gradelab("explain", out, "half").stdout


def test_written_answers_and_figures_are_marked_at_the_desk(out, tmp_path):
    need(shutil.which("chromium"), "chromium")
    from playwright.sync_api import sync_playwright

    out = shutil.copytree(out, tmp_path / "out")
    with RunningDesk(out) as desk, sync_playwright() as playwright:
        page, faults = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(), []
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda sent: sent.url.startswith(desk.address) or faults.append(sent.url))
        page.goto(desk.student("right", "lab"))
        page.click("text=Mark: q3")
        assert page.locator(".sheet img").evaluate("picture => picture.naturalWidth") > 100
        page.click("text=lab: q4")
        assert "Explain it." in page.inner_text("#answer")
        page.goto(desk.student("other-words", "ps 1"))
        page.click("text=Mark: why")
        assert "Because" in page.locator(".sheet").nth(1).inner_text()
        page.goto(desk.student("right", "ps 1"))
        page.click("text=Mark: why")
        asked, answer, scheme = page.locator(".sheet").all()
        assert asked.locator("math msup").count() and "signs cancel" in scheme.inner_text()
        assert "Since" in answer.inner_text() and not answer.locator("script, a, [onerror], [src]").count()
        page.keyboard.press("1")
        with page.expect_navigation():
            page.keyboard.press("Enter")
        page.goto(desk.student("right", "ps 1"))
        assert re.search(r"why\s+3 / 3", page.inner_text(".questions"))
        assert "Write double." in page.inner_text("#code")
        assert not faults
    assert points(out, "right") == FULL | {"why": 3}
