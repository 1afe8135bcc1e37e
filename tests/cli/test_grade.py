"""Grading one submission: the screen, the report and the exit status."""

import json
import os
import pty
import subprocess
import sys

import msgspec
import pytest

from gradelab.engine.report import Report
from tests.answers import PLANTED, PRACTICE, RIGHT, course_files
from tests.support import ROOT, checks, outcomes

WRONG = RIGHT.replace("return 2 * a", "print('a is', a, 'é→'); return -2 * a")
DRAWS = '''
def test_first(student, rng, note):
    """Draws"""
    note("input", rng.random())
'''


@pytest.fixture
def course(tmp_path, write):
    return write(tmp_path / "course", course_files(["twice", "again"]))


def test_unwritten_functions_read_not_started(course, grade):
    report, screen = grade("--course=.", cwd=course)
    assert set(outcomes(report)) == {"not_started"}
    assert screen.split("\n")[2:] == [
        "  again  0/4  not started",
        "  twice  0/4  not started",
        "",
        "  Total  0/8",
        "",
        "Next: open exercises/again.py",
        "",
    ]


def test_one_cause_gives_one_message_with_its_hint_and_output(course, grade, write):
    write(course, {"exercises/twice.py": WRONG})
    report, screen = grade("twice", "--course", course)
    assert outcomes(report) == ["failed", "failed", "passed", "failed"]
    assert screen.count("    x ") == 1
    assert "double(a) at [0] is -2, but should be 2" in screen
    assert "Hint: The values have the right size and the opposite sign" in screen
    assert "| a is [1. 2.] é→" in screen
    assert "= double(array([5., 6.]))" in checks(report)["test_double_again"]["message"]
    assert "<" not in checks(report)["test_double_again"]["message"]
    hidden = checks(report)["test_double_hidden"]
    assert (hidden["mistake"], hidden["output"]) == ("sign-flipped", "")


def test_an_exception_shows_the_students_line(course, grade, write):
    write(course, {"exercises/twice.py": RIGHT.replace("2 * a", "np.linalg.inv(a)")})
    _, screen = grade("twice", "--course", course)
    assert "double raised LinAlgError" in screen
    assert "twice.py, line 8: return np.linalg.inv(a)" in screen
    assert "site-packages" not in screen


def test_a_legacy_encoding_does_not_crash(course, gradelab, write):
    write(course, {"exercises/twice.py": WRONG})
    assert "\\u2192" in gradelab("--course", course, env={"PYTHONIOENCODING": "cp437"}).stdout


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal_unless_refused(course, no_color, coloured):
    ours, theirs = pty.openpty()
    command = [sys.executable, ROOT / "grade.py", "--course=."]
    subprocess.run(command, cwd=course, stdout=theirs, env=os.environ | {"NO_COLOR": no_color}, check=True)
    assert (b"\x1b[" in os.read(ours, 4096)) == coloured
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize("name", ["Twice", "exercises/twice.py", ".\\exercises\\twice.py"])
def test_a_path_to_the_stub_is_its_name(course, grade, name):
    report, _ = grade(name, "--course", course)
    assert [exercise["id"] for exercise in report["exercises"]] == ["twice"]


def test_the_letter_case_of_a_file_name_does_not_matter(course, grade, write):
    write(course, {"mine/Twice.py": RIGHT})
    assert grade("--course", course, "--submission", course / "mine")[0]["score"] == 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["twcie"], "Did you mean twice?"),
        (["--submission", "nowhere"], "does not exist"),
        (["--course", "exercises"], "is not a course"),
        (["--json", "pyproject.toml/report.json"], "pyproject.toml"),
        (["--json", "exercises/twice.py"], "is left as it is"),
        (["--fail-under", "101"], "not in the range"),
    ],
)
def test_bad_usage_gets_a_clear_error(course, gradelab, arguments, message):
    assert message in gradelab("--course=.", *arguments, cwd=course, status=2).stderr


def test_a_report_can_go_to_a_device(course, gradelab):
    assert '"max_score": 8' in gradelab("--course", course, "--json=/dev/stdout").stdout


def test_a_mistyped_setting_is_named(course, gradelab, write):
    write(course, {"pyproject.toml": "[tool.gradelab.limits]\ncpu = 3"})
    assert "unknown field `cpu`" in gradelab("--course", course, status=2).stderr


@pytest.mark.parametrize(("percent", "status"), [(50, 0), (50.1, 1)])
def test_fail_under(course, gradelab, write, percent, status):
    write(course, {"exercises/twice.py": RIGHT})
    assert "4/8" in gradelab("--course", course, "--fail-under", percent, status=status).stdout


def test_inputs_depend_on_the_seed_and_not_on_the_selection(course, grade, write):
    write(course, {"graders/test_twice.py": DRAWS, "graders/test_again.py": DRAWS})

    def drawn(*arguments, exercise="twice"):
        return checks(grade("--course", course, *arguments)[0], exercise)["test_first"]["notes"]

    first = drawn("--seed=1")
    assert first == drawn("--seed=1", "twice")
    assert first != drawn("--seed=2")
    assert first != drawn("--seed=1", exercise="again")


BROKEN = {
    "syntax": "def test_a(:",
    "empty": "",
    "own_bug": "def test_a(student):\n    student.double(1) + undefined",
    "contradicts_solution": "def test_a(student):\n    assert student.double(1) == 3",
    "skips": "import pytest\ndef test_a(student):\n    pytest.skip()",
    "marked_skip": "import pytest\n@pytest.mark.skip\ndef test_a(student):\n    pass",
    "xfail": "import pytest\n@pytest.mark.xfail\ndef test_a(student):\n    assert student.double(0)",
    "exits": "import pytest\ndef test_a(student):\n    pytest.exit('')",
    "unknown_fixture": "def test_a(studnet):\n    pass",
    "unknown_prerequisite": "import pytest\n@pytest.mark.requires('test_b')\ndef test_a(student):\n    pass",
    "negative_points": "import pytest\n@pytest.mark.points(-1)\ndef test_a(student):\n    pass",
    "generator": "def test_a(student):\n    yield",
}


def test_a_broken_grader_is_never_the_students_zero(tmp_path, grade, write):
    files = course_files([*BROKEN, "sound"]) | {
        f"graders/test_{name}.py": text for name, text in BROKEN.items()
    }
    write(tmp_path, files)
    report, screen = grade("--course", tmp_path, "--submission", tmp_path / "solutions", status=3)
    assert {each["id"]: each["score"] for each in report["exercises"]} == dict.fromkeys(BROKEN) | {"sound": 4}
    assert report["score"] is None
    assert "Grader fault in graders/test_own_bug.py::test_a" in screen


def test_a_grader_beside_a_folder_of_its_name_is_told_where_to_go(course, grade, write):
    write(
        course, {"graders/test_again/test_more.py": "def test_more(student): assert student.double(1) == 2"}
    )
    _, screen = grade("--course", course, "again", status=3)
    assert "Move it into graders/test_again/." in screen
    (course / "graders/test_again.py").rename(course / "graders/test_again/test_again.py")
    report, _ = grade("--course", course, "again", "--submission", course / "solutions")
    assert report["score"] == report["max_score"] > 1


@pytest.mark.parametrize("options", [[], ["--in-process"]], ids=["confined", "in-process"])
def test_the_solution_reads_the_files_beside_it(tmp_path, write, options):
    files = {
        "pyproject.toml": '[tool.pytest.ini_options]\naddopts = "-p gradelab.plugin --import-mode=importlib"',
        "data/one.txt": "1",
        "solutions/two.txt": "2",
        "solutions/six.py": "A = int(open('two.txt').read()) + int(open('data/one.txt').read())\n"
        "def six(): return A * int(open('two.txt').read())",
        "exercises/six.py": "def six(): return 6",
        "graders/test_six.py": "def test_six(student, solution): assert student.six() == solution.six()",
    }
    command = [sys.executable, "-m", "pytest", "graders", "--json-report", *options]
    run = subprocess.run(command, cwd=write(tmp_path, files), capture_output=True, encoding="utf-8")
    assert run.returncode == 0 and "1 passed" in run.stdout, run.stdout + run.stderr


def test_a_submission_has_a_time_limit_if_the_course_sets_one(course, grade, write):
    settings = "[tool.gradelab.limits]\nsubmission_seconds = 1"
    write(course, {"pyproject.toml": settings, "exercises/again.py": f"{RIGHT}\ntime.sleep(1.1)"})
    report, _ = grade("--course", course)
    assert (outcomes(report, "again"), report["stalled"]) == (
        ["passed", "blocked", "blocked", "blocked"],
        True,
    )


@pytest.mark.parametrize("options", [[], ["--in-process"]], ids=["confined", "in-process"])
def test_pytest_by_itself_gives_the_same_scores(course, grade, validate, write, options):
    settings = '[tool.pytest.ini_options]\naddopts = "-p gradelab.plugin --import-mode=importlib"'
    write(course, {"pyproject.toml": settings, "graders/test_again.py": PRACTICE + DRAWS})
    mine = write(course / "mine", PLANTED | {"twice.py": WRONG, "again.py": RIGHT})
    command = [sys.executable, "-m", "pytest", "graders", f"--submission={mine}", "--json-report", *options]
    run = subprocess.run(command, cwd=course, capture_output=True, encoding="utf-8")
    assert run.returncode == 1, run.stdout + run.stderr
    assert "Total        6/9" in run.stdout

    theirs = validate(json.loads((course / ".report.json").read_bytes())["gradelab"])
    ours, _ = grade("--course", course, "--submission", mine)
    for exercise in ("twice", "again"):
        for name, check in checks(ours, exercise).items():
            twin = checks(theirs, exercise)[name]
            assert all(check[field] == twin[field] for field in ("outcome", "points", "mistake", "notes"))


def test_the_published_schema_is_the_reports_own():
    schema = json.loads((ROOT / "docs/report.schema.json").read_bytes())
    del schema["$schema"]
    assert schema == json.loads(json.dumps(msgspec.json.schema(Report)))
