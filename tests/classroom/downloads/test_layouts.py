"""Finding the students: each platform's download, plain folders, and which attempt counts."""

from datetime import UTC, datetime
from zipfile import ZipInfo

import pytest

from gradelab.classroom.platforms.downloads import open_download
from gradelab.course.notebook import make_notebook
from gradelab.support.errors import InputError
from tests.intake.test_contents import (
    ANSWER,
    COURSE,
    HANDOUT,
    MINE,
    OTHER,
    answer,
    kinds,
    read_all,
    under,
    zipped,
)

THEIRS = {"dropout_mask.py": OTHER}
CANVAS = {
    "obrienzoë_LATE_4821_99107_dropout_mask-2.py": MINE,
    "park_0_77_99108_hw_2026_1_final.zip": zipped(THEIRS),
}
MOODLE = {
    "Zoë Park_5512_assignsubmission_file/hw/dropout_mask.py": MINE,
    "Zoë Park_5512_assignsubmission_onlinetext/onlinetext.html": b"<p>Done</p>",
    "Bob Li_5513_assignsubmission_file_/dropout_mask.py": OTHER,
}
BLACKBOARD = {
    "HW_1_z_park_attempt_2026-02-04-13-05-59.txt": "Name: Zoë Park (z_park)\r\nFiles:\r\n"
    "\tOriginal filename: dropout_mask.py\r\n"
    "\tFilename: HW_1_z_park_attempt_2026-02-04-13-05-59_dropout5fmask.py\r\n".encode(),
    "HW_1_z_park_attempt_2026-02-04-13-05-59_dropout5fmask.py": MINE,
    "HW_1_b_li_poging_2026-02-03-09-00-00_dropout_mask.py": OTHER,
}
BRIGHTSPACE = {
    "30417-8821 - Zoë Park - 4 February 2026 105 PM/dropout_mask.py": MINE,
    "30418-8821 - bli - Bob Li - Feb 3, 2026 1205 AM - dropout_mask.py": OTHER,
    "index.html": b"",
}
METADATA = """\
---
submission_1:
  :submitters:
  - :name: Zoë Park
    :sid: 00123
    :email: zpark@example.edu
  :created_at: 2026-02-04 13:05:59.000000000 Z
  :results:
    output: |
      :created_at: never
  :history:
  - :id: 7
    :created_at: 2026-02-01 10:00:00.000000000 Z
submission_2:
  :submitters:
  - :name: Bob Li
    :sid:
    :email: bli@example.edu
  :created_at: 2026-02-03 01:00:00.000000000 -08:00
"""
GRADESCOPE = {
    "submission_metadata.yml": METADATA.encode(),
    "submission_1/dropout_mask.py": MINE,
    "submission_2/dropout_mask.py": OTHER,
}
FOLDERS = {
    "zpark/dropout_mask.py": MINE,
    "zpark/.git/HEAD": b"",
    "bli.zip": zipped(THEIRS),
    "roster.csv": b"",
}
# The files; then the id, name and time of the student who wrote MINE, and of the one who wrote OTHER.
PLATFORMS = {
    "canvas": (CANVAS, ("4821", "obrienzoë", None), ("77", "park_0", None)),
    "moodle": (MOODLE, ("5512", "Zoë Park", None), ("5513", "Bob Li", None)),
    "blackboard": (
        BLACKBOARD,
        ("z_park", "Zoë Park", datetime(2026, 2, 4, 13, 5, 59)),
        ("b_li", "", datetime(2026, 2, 3, 9)),
    ),
    "brightspace": (
        BRIGHTSPACE,
        ("30417", "Zoë Park", datetime(2026, 2, 4, 13, 5)),
        ("30418", "Bob Li", datetime(2026, 2, 3, 0, 5)),
    ),
    "gradescope": (
        GRADESCOPE,
        ("00123", "Zoë Park", datetime(2026, 2, 4, 13, 5, 59, tzinfo=UTC)),
        ("bli@example.edu", "Bob Li", datetime(2026, 2, 3, 9, tzinfo=UTC)),
    ),
    "folders": (FOLDERS, ("zpark", "", None), ("bli", "", None)),
}
WRAPPINGS = {
    "as it came": lambda files: files,
    "wrapped": lambda files: under("hw1/export", files) | {"__MACOSX/hw1/._export": b""},
    "zipped again": lambda files: {"download.zip": zipped(files)},
}


@pytest.fixture(params=["folder", "zip"])
def read(request, tmp_path, write):
    def run(files):
        if request.param == "folder":
            return read_all(write(tmp_path / "hw1", files))
        return read_all(write(tmp_path, {"hw1.zip": zipped(files)}) / "hw1.zip")

    return run


def files_of(works):
    return {
        student: {f"{name}.py": work.files[path] for name, path in work.answers.items()}
        for student, work in works.items()
    }


@pytest.mark.parametrize("wrapping", WRAPPINGS)
@pytest.mark.parametrize("platform", PLATFORMS)
def test_each_platform_is_recognized(read, platform, wrapping):
    files, one, other = PLATFORMS[platform]
    download, works = read(WRAPPINGS[wrapping](files))
    assert download.platform == platform
    assert [(each.id, each.name, each.submitted_at) for each in download.submitters] == sorted([one, other])
    assert files_of(works) == {one[0]: ANSWER, other[0]: THEIRS}
    assert not download.attention and not any(work.findings for work in works.values())


@pytest.mark.parametrize(
    ("name", "student", "late"),
    [
        ("parkzoe_4821_99107_dropout_mask.py", "4821", False),
        ("parkzoe_LATE_4821_99107_dropout_mask.py", "4821", True),
        ("LATE_anon_aB3x9_99107_dropout_mask.py", "aB3x9", True),
        ("team_1_4821_99107_dropout_mask.py", "4821", False),
        ("parkzoe_4821_99107_LATE_4822_99108_hw.zip", "4821", False),
        ("parkzoe_4821_99107_hw_1_assignsubmission_file.zip", "4821", False),
        ("parkzoe_4821_99107_a_attempt_2026-02-04-13-05-59_hw.zip", "4821", False),
        ("Zoë Park_5512_assignsubmission_file_dropout_mask.py", "5512", False),
        ("Zoë Park_5512_assignsubmission_file_a_5513_assignsubmission_file_hw.zip", "5512", False),
        ("Default group_assignsubmission_file/dropout_mask.py", "Default group", False),
        ("HW 1_zpark_attempt_2026-02-04-13-05-59_bli_4822_99108_hw.zip", "zpark", False),
    ],
)
def test_whose_a_file_is(read, name, student, late):
    # What follows the platform's part of a name is the student's to choose.
    classmates = CANVAS if name.startswith("parkzoe") else {}
    classmates = {key.replace("4821", "4800"): data for key, data in classmates.items()}
    download, works = read(classmates | {name: zipped(ANSWER) if name.endswith(".zip") else MINE})
    assert works[student].files == ANSWER and len(works) == len(classmates) + 1
    assert {each.id: each.marked_late for each in download.submitters}[student] == late


@pytest.mark.parametrize("change", [{"zpark/dropout_mask.py": OTHER}, {"zpark/data/points.csv": b"1"}])
def test_a_stamp_changes_with_a_students_files_alone(tmp_path, change):
    def stamps(files):
        (tmp_path / "a.zip").write_bytes(zipped({ZipInfo(name): data for name, data in files.items()}))
        with open_download(tmp_path / "a.zip", COURSE) as download:
            return {each.id: each.stamp() for each in download.submitters}

    before, after = stamps(FOLDERS), stamps(FOLDERS | change)
    assert before["bli"] == after["bli"] and before["zpark"] != after["zpark"]


def test_numbered_zips_are_not_taken_for_canvas(read):
    download, works = read({f"{name}_2026_1_hw.zip": zipped(ANSWER) for name in ("ada", "bob")})
    assert download.platform == "folders" and list(works) == ["ada_2026_1_hw", "bob_2026_1_hw"]


@pytest.mark.parametrize(
    ("name", "student"),
    [
        ("li_5_text.html", "5"),
        ("Li_5_assignsubmission_onlinetext/onlinetext.html", "5"),
        ("HW 1_bli_attempt_2026-02-04-13-05-59.txt", "bli"),
    ],
)
def test_a_student_who_attached_nothing_is_listed(read, name, student):
    _, works = read({name: b"Sorry"})
    assert list(works) == [student] and kinds(works[student]) == ["no-files"]


def test_two_canvas_uploads_of_one_file_are_copies(read):
    _, works = read({"li_50_999_dropout_mask-1.py": OTHER, "li_50_1000_dropout_mask.py": MINE})
    assert answer(works["50"]) == MINE and len(works["50"].copies["dropout_mask"]) == 1


@pytest.mark.parametrize(
    ("earlier", "latest"),
    [
        ("HW_7_attempt_2026-01-31-23-00-00_", "HW_7_attempt_2026-02-04-13-05-00_"),
        ("7-8821 - Li - Feb 4, 2026 1230 PM/", "7-8821 - Li - Feb 4, 2026 105 PM/"),
        ("7-8821 - Li - 2026-02-04 905/", "7-8821 - Li - 2026-02-04 1305/"),
    ],
)
def test_only_the_latest_attempt_counts(read, earlier, latest):
    download, works = read(
        {f"{earlier}dropout_mask.py": OTHER, f"{earlier}l1_vs_l2.py": b"def fit_l1(X): return X"}
        | {f"{latest}dropout_mask.py": MINE}
    )
    assert download.submitters[0].submitted_at == datetime(2026, 2, 4, 13, 5)
    assert files_of(works) == {"7": ANSWER}
    copies = {name: [copy.path for copy in own] for name, own in works["7"].copies.items()}
    assert copies == {"dropout_mask": [], "l1_vs_l2": ["earlier attempt 1/l1_vs_l2.py"]}


@pytest.mark.parametrize("date", ["4 nivôse 2026 1305", "02-04-2026 1305"])
def test_an_unclear_date_is_not_guessed(read, date):
    download, works = read(
        under(f"7-8821 - Li - {date}", ANSWER) | under("7-8821 - Li - Feb 1, 2026 105 PM", THEIRS)
    )
    assert download.submitters[0].submitted_at is None
    assert kinds(download) == ["late-unknown"] and len(works["7"].copies["dropout_mask"]) == 1


@pytest.mark.parametrize(
    ("middle", "aliases"),
    [
        ("Ann Able-Li- 4 February, 2026 105 PM", ()),
        ("N2026001 - Ann Able-Li- Feb 4, 2026 105 PM", ("N2026001",)),
        ("Ann Able-Li - 0012345 - 4 février 2026 13h05", ("0012345",)),
        ("aable - Ann Able-Li - 4. Februar 2026 1305", ("aable",)),
        ("Ann Able-Li - 2026年2月4日 1305", ()),
    ],
)
@pytest.mark.parametrize("separator", ["/", " - "])
def test_brightspace_names_vary_by_site(read, middle, aliases, separator):
    download, works = read({f"7-8821 - {middle}{separator}dropout_mask.py": MINE})
    [ann] = download.submitters
    assert (ann.name, ann.aliases, ann.submitted_at) == ("Ann Able-Li", aliases, datetime(2026, 2, 4, 13, 5))
    assert files_of(works) == {"7": ANSWER}


@pytest.mark.parametrize(
    "aliases",
    [
        {"hw1-annx": ("annx",), "hw1-bo-codes": ("bo-codes",)},
        {"ml-hw-1-ann-main": ("ann",), "ml-hw-1-bo-main": ("bo",), "by email": ()},
        {"20260001_hw1": ("20260001",), "20260002_hw1": ("20260002",)},
        {"submission_1": (), "submission_2": ()},
        {"ann-able": (), "bo-baker": ()},
    ],
)
def test_what_most_folders_share_is_no_part_of_a_name(read, aliases):
    download, _ = read({f"{folder}/dropout_mask.py": MINE for folder in aliases})
    assert {each.id: each.aliases for each in download.submitters} == aliases


def test_each_member_of_a_gradescope_group_gets_its_files(read):
    group = METADATA.replace("  - :name: Bob", "  - :name: Cy\n    :sid: '9'\n  - :name: Bob")
    download, works = read(GRADESCOPE | {"submission_metadata.yml": group.encode()})
    assert files_of(works) == {"00123": ANSWER, "9": THEIRS, "bli@example.edu": THEIRS}
    assert download.submitters[0].aliases == ("zpark@example.edu",)


@pytest.mark.parametrize("text", [b"", b"a: [", b"- 1", bytes(range(256))])
def test_broken_gradescope_metadata_is_an_input_error(read, text):
    with pytest.raises(InputError, match=r"submission_metadata\.yml"):
        read(GRADESCOPE | {"submission_metadata.yml": text})


def test_a_folder_added_to_a_download_is_graded_and_reported(read):
    download, works = read(CANVAS | under("by email", ANSWER) | {"notes.py": b""})
    assert works["by email"].files == ANSWER and kinds(download) == ["layout", "stray-file"]


def test_ids_that_differ_only_in_case_are_kept_apart(tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped(under("Ada", ANSWER) | under("ada", THEIRS)))
    download, works = read_all(tmp_path / "a.zip")
    assert files_of(works) == {"Ada": ANSWER, "ada~2": THEIRS}
    assert [(item.student, item.kind) for item in download.attention] == [(id, "collision") for id in works]


@pytest.mark.parametrize(("in_zip", "expected"), [(ANSWER, 0), (THEIRS, 1)])
def test_a_zip_beside_its_folder_is_one_student(read, in_zip, expected):
    _, works = read(FOLDERS | {"zpark.zip": zipped(in_zip)})
    assert answer(works["zpark"]) in (MINE, OTHER) and len(works["zpark"].copies["dropout_mask"]) == expected


def test_an_unreadable_upload_beside_a_students_folder_keeps_its_cause(read):
    _, works = read(FOLDERS | {"cy/notes.pdf": b"", "cy.rar": b"Rar!"})
    assert "unreadable" in kinds(works["cy"])


def test_a_students_rar_or_notebook_at_the_top_is_that_students(read):
    _, works = read(FOLDERS | {"cy.tar.gz": b"", "di.ipynb": b"{}"})
    assert (kinds(works["cy"]), kinds(works["di"])) == (["unreadable"], ["unreadable"])


@pytest.mark.parametrize(
    ("files", "student", "expected"),
    [
        (under("ada", ANSWER), "ada", []),
        (under("submissions/ada/exercises", ANSWER), "ada", []),
        ({"ada.zip": zipped(HANDOUT | under("exercises", ANSWER))}, "ada", []),
        (under("ada/week 1", ANSWER), "ada", ["layout"]),
        (ANSWER, "hw1", ["layout"]),
        (HANDOUT | under("exercises", ANSWER), "hw1", ["layout"]),
    ],
)
def test_a_class_of_one(read, files, student, expected):
    download, works = read(files)
    assert files_of(works) == {student: ANSWER} and kinds(download) == expected


@pytest.mark.parametrize(
    ("names", "students"),
    [
        (["ada.py", "ben.py"], ["ada", "ben"]),
        (["ada_dropout_mask.py", "ada_l1_vs_l2.py", "dropout_mask-ben (1).py"], ["ada", "ben"]),
        (["20260001.ipynb", "20260002.py"], ["20260001", "20260002"]),
        (["Untitled.ipynb", "Untitled1.ipynb"], ["hw1"]),
    ],
)
def test_a_file_for_each_student(read, names, students):
    notebook = make_notebook([MINE.decode()])
    _, works = read({name: notebook if name.endswith("ipynb") else MINE for name in names})
    assert list(works) == students
    assert all(b"def dropout" in answer(work) for work in works.values())


@pytest.mark.parametrize("stray", ["dropout_mask.py", "grade.py"])
def test_a_stray_file_does_not_make_the_class_one_student(read, stray):
    download, works = read(FOLDERS | {stray: b"", "cy/notes.pdf": b""})
    assert list(works) == ["bli", "cy", "zpark"] and kinds(download) == ["stray-file"]


def test_a_path_that_climbs_out_of_the_class_zip_reaches_nobody(tmp_path):
    climbers = ["ada/../bob/l1_vs_l2.py", "../bob/l1_vs_l2.py", "/bob/l1_vs_l2.py"]
    files = under("ada", ANSWER) | under("bob", THEIRS) | dict.fromkeys(climbers, MINE)
    (tmp_path / "a.zip").write_bytes(zipped(files))
    download, works = read_all(tmp_path / "a.zip")
    assert files_of(works) == {"ada": {}, "bob": THEIRS} and works["ada"].refused
    assert kinds(download) == ["stray-file", "stray-file"]


@pytest.mark.parametrize("spelling", ["Zoë".encode(), "Zoe\u0308".encode(), "Zoë".encode("cp437")])
def test_names_without_the_utf8_flag(tmp_path, spelling):
    blank = "#" * len(spelling)
    archive = zipped(under(blank, ANSWER) | under("bob", THEIRS))
    (tmp_path / "a.zip").write_bytes(archive.replace(blank.encode(), spelling))
    assert files_of(read_all(tmp_path / "a.zip")[1]) == {"Zoë": ANSWER, "bob": THEIRS}


@pytest.mark.parametrize("out", ["graded", "results/hw1"])
def test_the_output_folder_is_no_student(tmp_path, write, out):
    write(tmp_path, FOLDERS | {f"{out}/gradebook.csv": b""})
    assert list(read_all(tmp_path, skip=tmp_path / out)[1]) == ["bli", "zpark"]


@pytest.mark.parametrize(
    ("files", "source", "words"),
    [
        ({}, "nowhere", "does not exist"),
        ({}, "", "holds no submissions"),
        ({"ada_dropout_mask.py": MINE}, "", "holds no submissions.*ada_dropout_mask.py"),
        ({"a.zip": zipped({})}, "a.zip", "holds no submissions"),
        ({"a.zip": zipped(FOLDERS)[:-40]}, "a.zip", "damaged.*complete zip"),
        ({"a.rar": b"Rar!"}, "a.rar", "Only zip archives"),
    ],
)
def test_a_source_that_cannot_be_used(tmp_path, write, files, source, words):
    with pytest.raises(InputError, match=words):
        read_all(write(tmp_path, files) / source)


def test_autolabs_highest_version_counts(tmp_path, write):
    files = {f"z_park@example.edu_{n}_dropout_mask.py": MINE if n == 10 else OTHER for n in (2, 9, 10)}
    with open_download(
        write(tmp_path, files | {"li@example.edu_1_hw.zip": zipped(THEIRS)}), COURSE
    ) as download:
        graded = {each.id: list(each.read().files.values()) for each in download.submitters}
    assert graded == {"z_park@example.edu": [MINE], "li@example.edu": [OTHER]}
