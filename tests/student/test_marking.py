"""What passes at home passes in marking, or the student is told at once."""

import json
from zipfile import ZipFile

import pytest

from gradelab.course.marking import looks_newer
from gradelab.course.submission import Submission
from gradelab.student.obstacles import find_obstacles


@pytest.fixture
def solution(library):
    return (library / "solutions/fines.py").read_text()


def test_a_package_that_only_the_student_has_fails_at_home_too(run, write, handout, solution):
    write(
        handout,
        {"exercises/fines.py": f"import scipy\n{solution}\ndef fine(days): return scipy.pi"},
    )
    for screen in (run("fines").stdout, run("submit").stdout):
        assert screen.count("Skipped, and a check failed without it: fines.py, line 1\n") == 1
        assert screen.count("Marking has no scipy. Write this with numpy, matplotlib") == 1


def test_a_harmless_line_in_a_shared_file_is_shown_once(run, write, handout, library, solution):
    files = {f"exercises/{path.name}": path.read_text() for path in library.glob("solutions/*.py")}
    files["exercises/fines.py"] += "import helpers\n"
    files["exercises/helpers.py"] = "import scipy\n" + files["exercises/helpers.py"]
    write(handout, files)
    screen = run().stdout
    assert "about 10/10" in screen
    assert screen.count("Skipped, at no cost: helpers.py, line 1") == screen.count("import scipy") == 1


def test_a_process_is_refused_with_what_to_do_instead(run, write, handout):
    write(handout, {"exercises/fines.py": "import subprocess\ndef fine(days): subprocess.run(['true'])"})
    assert run("fines").stdout.count("Marking does not let an answer start a process. Use a plain loop") == 1


def test_code_that_practice_does_not_reach_is_read(run, write, handout, solution):
    write(handout, {"exercises/fines.py": f"def rare():\n    from scipy import special\n{solution}"})
    screen = run("fines").stdout
    assert "passed here, but marking will refuse a line" in screen
    assert "This line cannot run in marking: fines.py, line 2" in screen
    assert "marking will refuse a line" in run("submit").stdout


@pytest.mark.parametrize(
    ("source", "causes"),
    [
        ("def f():\n    import pandas.io, json, numpy.linalg, helpers", ["pandas"]),
        ("def f():\n    try:\n        import scipy\n    except ImportError:\n        pass", []),
        ("if __name__ == '__main__':\n    import scipy", []),
        ("def f[T](a: T): pass", ["syntax"]),
    ],
)
def test_what_is_found_by_reading(handout, source, causes):
    marking = json.loads((handout / "marking.json").read_bytes())
    marking["python"] = [3, 10]
    (handout / "marking.json").write_text(json.dumps(marking))
    files = {"fines.py": source.encode(), "helpers.py": b""}
    assert [obstacle.cause for obstacle in find_obstacles(handout, "fines", Submission.of(files))] == causes


@pytest.mark.parametrize(
    ("text", "is_newer"),
    [
        ('f"{d["a"]}"', True),
        ("f\"{'\\n'.join(a)}\"", True),
        ('f"{f"{a}"}"', True),
        ("def f[T](a: T): pass", True),
        ('f"{d[\'a\']:>{width}}\\n\\""', False),
        ("f'''{d['a'] +\nb}'''", False),
    ],
)
def test_syntax_of_python_312(text, is_newer):
    assert looks_newer(text, (3, 11)) == is_newer
    assert not looks_newer(text, (3, 12))


def test_submit_packs_packages_and_data(run, write, handout, grade, library, tmp_path):
    files = {
        "exercises/fines.py": "from rules.rates import RATE\nMAX_FINE = 500\n"
        "def fine(days): return min(RATE * max(days, 0), MAX_FINE)",
        "exercises/rules/__init__.py": "",
        "exercises/rules/rates.py": "RATE = int(open('rate.txt').read())",
        "exercises/rate.txt": "30",
        "exercises/scratch.py": "",
    }
    write(handout, files)
    assert "Warning" not in run("submit").stdout
    with ZipFile(handout / "submission.zip") as archive:
        archive.extractall(tmp_path / "handed-in")
    report, _ = grade("fines", "--course", library, "--submission", tmp_path / "handed-in")
    assert report["exercises"][0]["skipped_lines"] == []
    assert (tmp_path / "handed-in/rate.txt").exists() and report["score"] > 0


@pytest.mark.parametrize(
    "path", ["'data/rate.txt'", "__import__('pathlib').Path(__file__).parents[1] / 'data' / 'rate.txt'"]
)
def test_submit_packs_what_the_student_added_to_the_courses_data(run, write, handout, grade, library, path):
    answer = f"MAX_FINE = 500\ndef fine(days): return min(int(open({path}).read()) * max(days, 0), MAX_FINE)"
    write(handout, {"exercises/fines.py": answer, "data/rate.txt": "30"})
    assert "fines.py" not in run("submit").stdout
    with ZipFile(handout / "submission.zip") as archive:
        assert {"exercises/fines.py", "data/rate.txt"} <= set(archive.namelist())
    report, _ = grade("fines", "--course", library, "--submission", handout / "submission.zip")
    assert {check["outcome"] for check in report["exercises"][0]["checks"] if not check["hidden"]} == {
        "passed"
    }
