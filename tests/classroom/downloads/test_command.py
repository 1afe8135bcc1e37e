"""From a download to the gradebook, through `grade.py batch`."""

import csv
import hashlib
import json
import zipfile

import pytest

from gradelab.course.notebook import make_notebook
from tests.answers import RIGHT, course_files
from tests.intake.test_contents import FLAGS, link_entry, patched, under, zipped
from tests.support import ROOT, gradebook

HALF_RIGHT = RIGHT.replace("2 * a", "a")


@pytest.fixture
def batch(tmp_path, write, gradelab):
    """Grades a zip of `files` into `out/`, and returns the gradebook's status and total by student."""

    def run(files):
        write(tmp_path, course_files(["twice"]) | {"download.zip": zipped(files)})
        gradelab("batch", "download.zip", "--out=out", "--course=.", "--jobs=1", cwd=tmp_path)
        return {id: (row["status"], row["total"]) for id, row in gradebook(tmp_path / "out").items()}

    return run


def test_a_messy_canvas_download(batch, tmp_path):
    handout = course_files(["twice"]) | {"exercises/twice.py": HALF_RIGHT, "backups/twice.py": RIGHT}
    with_helper = {"twice.py": "from mine import double, triple\n", "lib\\mine.py": RIGHT}
    uploads = {
        "101": ("Twice (1)-2.py.txt", RIGHT),
        "102": ("hw.zip", zipped(under("hw", handout))),
        "103": ("hw.zip", zipped(with_helper)),
        "105": ("twice.ipynb", "{}"),
        "106": ("hw.rar", "Rar!"),
        "107": ("hw.zip", patched(zipped({"twice.py": RIGHT}), FLAGS, b"\x01")),
        "108": ("hw.zip", zipped({"twice.py": RIGHT, "../planted.py": ""})),
        "109": ("hw.zip", zipped({link_entry("twice.py"): str(tmp_path / "solutions/twice.py")})),
    }
    scores = batch({f"sample_{id}_9{id}_{name}": data for id, (name, data) in uploads.items()})
    assert scores == {
        **{id: ("graded", total) for id, total in {"101": "4", "102": "1", "103": "4"}.items()},
        **dict.fromkeys(["105", "106"], ("held", "0")),
        **dict.fromkeys(["107", "108", "109"], ("refused", "")),
    }
    page = (tmp_path / "out/class.html").read_text(encoding="utf-8")
    for cause in ("twice.ipynb", "hw.rar", "password", "climbs out", "a link"):
        assert cause in page
    assert not list(tmp_path.rglob("planted.py"))

    report = (tmp_path / "out/reports/101.json").read_text(encoding="utf-8")
    assert json.loads(report)["student"]["files"] == {"twice.py": "sample_101_9101_Twice (1)-2.py.txt"}
    assert hashlib.sha256(RIGHT.encode()).hexdigest() in report


def test_moodle_teams_get_their_own_grades_and_no_files(tmp_path, write, gradelab):
    header = (
        "Identifier,Full name,Status,Group,Grade,Maximum grade,"
        "Last modified (submission),Last modified (grade)"
    )
    rows = {
        "11,Ann Able": ("Submitted for grading", "Owls", "4 February 2026 1:05 PM"),
        "12,Bo Baker": ("Submitted for grading", "Larks", "5 February 2026 1:05 PM"),
        "13,Cy Cole": (
            "Submitted for grading - Extension granted until: 6 February 2026 1:00 PM",
            "Larks",
            "5 February 2026 1:05 PM",
        ),
        "14,Di Dunn": ("Draft (not submitted)", "Wrens", "4 February 2026 1:05 PM"),
    }
    lines = [f"Participant {who},{status},{team},,8,{time},-" for who, (status, team, time) in rows.items()]
    teams = {"Owls_12": HALF_RIGHT, "Larks_11": RIGHT, "Wrens_13": RIGHT}
    download = zipped({f"{team}_assignsubmission_file/twice.py": code for team, code in teams.items()})
    files = course_files(["twice"]) | {"download.zip": download, "roster.csv": "\n".join([header, *lines])}
    files["pyproject.toml"] += '[tool.gradelab.late]\ndeadline = "2026-02-04"\npercent_per_day = 25\n'
    write(tmp_path, files)
    gradelab(
        "batch", "download.zip", "--roster=roster.csv", "--out=out", "--course=.", "--jobs=1", cwd=tmp_path
    )

    upload = csv.DictReader((tmp_path / "out/upload.csv").read_text().splitlines())
    grades = {row["Identifier"]: row["Grade"] for row in upload}
    assert grades == {"Participant 11": "2", "Participant 12": "6", "Participant 13": "8"}
    assert gradebook(tmp_path / "out")["14"]["status"] == "held"
    with zipfile.ZipFile(tmp_path / "out/feedback.zip") as feedback:
        assert not feedback.namelist()  # No folder's number is sure to reach the right team.


def test_a_teams_unclear_time_holds_every_member(tmp_path, write, gradelab):
    files = course_files(["twice"]) | {"roster.csv": "id,name,group\nann,Ann Able,Owls\nbo,Bo Baker,Owls"}
    files["pyproject.toml"] += '[tool.gradelab.late]\ndeadline = "2026-02-04"\npercent_per_day = 25\n'
    write(tmp_path, files | {"class/7-8821 - Owls - 03-04-2026 1305/twice.py": RIGHT})
    gradelab("batch", "class", "--roster=roster.csv", "--out=out", "--course=.", "--jobs=1", cwd=tmp_path)
    assert {id: row["status"] for id, row in gradebook(tmp_path / "out").items()} == {
        "ann": "held",
        "bo": "held",
    }


def test_batch_and_submission_find_the_same_answers(batch, grade, tmp_path, write):
    stub = course_files(["twice"])["exercises/twice.py"]
    students = {
        "ada": {"exercises/twice.py": stub, "Untitled3.ipynb": make_notebook(["!pip install numpy", RIGHT])},
        "ben": {"hw.zip": zipped({"hw/ben_FINAL.py": HALF_RIGHT})},
        "cy": {"1/twice.py": HALF_RIGHT, "2/twice (1).py": RIGHT},
    }
    files = {f"{student}/{name}": data for student, own in students.items() for name, data in own.items()}
    assert batch(files) == {"ada": ("graded", "4"), "ben": ("graded", "1"), "cy": ("graded", "4")}
    write(tmp_path / "class", files)
    options = {"cwd": tmp_path, "status": None}
    scores = {id: grade("--course=.", f"--submission=class/{id}", **options)[0]["score"] for id in students}
    assert scores == {"ada": 4, "ben": 1, "cy": 4}


def test_a_later_attempt_replaces_the_score_even_if_it_is_worse(batch):
    first = {f"HW 1_{user}_attempt_2026-02-03-09-00-00_twice.py": RIGHT for user in ("ada", "007")}
    assert batch(first) == {"007": ("graded", "4"), "ada": ("graded", "4")}
    again = first | {"HW 1_ada_attempt_2026-02-04-09-00-00_twice.py": HALF_RIGHT}
    assert batch(again) == {"007": ("graded", "4"), "ada": ("graded", "1")}


def test_awkward_folder_names_each_get_a_report(batch, tmp_path):
    names = ["Ada", "ada", "Zoë Park", "CON", "a:b*c?", "x" * 300, "x" * 301, "tab\there"]
    scores = batch({f"{name}/twice.py": RIGHT for name in names})
    assert [total for _, total in scores.values()] == ["4"] * len(names)
    assert [id for id, (status, _) in scores.items() if status == "held"] == ["Ada", "ada~2"]
    assert len({path.name.casefold() for path in (tmp_path / "out/reports").iterdir()}) == len(names)


def test_comments_in_any_encoding_cost_no_points(batch):
    comments = {"utf-16": "λ‖w‖² ∂L/∂w → ∇ ≤ ½ Σᵢ xᵢ²", "gbk": "计算正则化损失", "cp1252": "ÀÉÎÕÜ àéîõü"}
    files = {}
    for encoding, comment in comments.items():
        header = f"# coding: {encoding}\n# {comment}\n"
        files[f"{encoding}/twice.py"] = f"{header}from mine import *\n".encode(encoding)
        files[f"{encoding}/mine.py"] = (header + RIGHT).encode(encoding)
    assert batch(files) == dict.fromkeys(comments, ("graded", "4"))


def test_the_sample_class(gradelab, tmp_path):
    samples, out = ROOT / "samples", tmp_path / "out"
    options = ("--roster", samples / "roster.csv", "--out", out, "--jobs=1", "--seed=1")
    gradelab("batch", samples / "class", *options)
    rows = gradebook(out)
    assert rows["sample-ada"]["total"] == "40"
    assert {row["name"] for row in rows.values() if row["status"] != "graded"} == {"Sample, Ivo"}
    reports = (out / "reports").iterdir()
    unscaled = {path.stem for path in reports if b'"no-scaling"' in path.read_bytes()}
    assert unscaled == {"sample-ben", "sample-chen", "sample-emeka"}
