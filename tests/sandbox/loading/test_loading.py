"""Loading answers through the real command. All forms are graded in one run, with an exercise for each."""

import csv
import json
import os
import shutil
import subprocess
import sys
from functools import cache

import numpy as np
import pytest

from gradelab.course.notebook import make_notebook
from tests.answers import course_files
from tests.sandbox.loading.forms import FORMS, LOOP, RIGHT, TRIPLE, USES_TWO
from tests.support import ROOT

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
