"""Finding one student's answers: odd names, odd places, what needs attention and what is refused."""

import io
import os
import stat
import warnings
import zipfile

import pytest

from gradelab.classroom.platforms.downloads import open_download
from gradelab.course.layout import Course
from gradelab.course.limits import MIB, SOURCE_BYTES
from gradelab.course.settings import Settings
from gradelab.intake import contents
from gradelab.intake.finder import Finder
from gradelab.intake.reading import read_path
from tests.support import ROOT

COURSE = Course(ROOT, Settings(), ("dropout_mask", "l1_vs_l2"))
# Each has work on the first exercise.
MINE, OTHER = (b"def dropout(a, p, training, rng):\n    return %d\n" % number for number in (1, 2))
STUB = b"def dropout():\n    raise NotImplementedError\n"
ANSWER = {"dropout_mask.py": MINE}
# Where a field lies in an entry of a zip's directory.
FLAGS, METHOD, CHECKSUM, SIZE = 8, 10, 16, 24


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive, warnings.catch_warnings(action="ignore"):
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def patched(archive, field, value):
    at = archive.rindex(b"PK\x01\x02") + field
    return archive[:at] + value + archive[at + len(value) :]


def link_entry(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return info


def nested(depth):
    return {"in.zip": zipped(nested(depth - 1))} if depth else ANSWER


def under(folder, files):
    return {f"{folder}/{name}": data for name, data in files.items()}


def kinds(holder):
    return sorted(
        item.kind for item in (holder.findings if hasattr(holder, "findings") else holder.attention)
    )


def answer(work, exercise="dropout_mask"):
    return work.files.get(work.answers.get(exercise))


def read_all(source, **options):
    with open_download(source, COURSE, **options) as download:
        return download, {each.id: each.read() for each in download.submitters}


@pytest.fixture(params=["folder", "zip", "zip of zips"])
def hand_in(request, tmp_path, write):
    """Ada's work, read from a class in which Bob's must come through untouched."""

    def run(files):
        own = {"ada.zip": zipped(files)} if request.param == "zip of zips" else under("ada", files)
        everything = own | {"bob/dropout_mask.py": OTHER}
        source = tmp_path / "class"
        if request.param == "folder":
            write(source, everything)
        else:
            source.write_bytes(zipped(everything))
        download, works = read_all(source)
        assert list(works) == ["ada", "bob"] and not download.attention
        assert works["bob"].files == {"dropout_mask.py": OTHER} and not works["bob"].findings
        return works["ada"]

    return run


@pytest.mark.parametrize(
    "name",
    [
        "dropout_mask.py",
        "Dropout_Mask.PY",
        "dropout-mask.py",
        "dropout mask .py",
        "dropout_mask-2.py",
        "dropout_mask (1).py",
        "dropout_mask(3).py",
        "dropout_mask - Copy.py",
        "dropout_mask copy 2.py",
        "dropout_mask-Copy1.py",
        "dropout_mask.py.txt",
        "dropout_mask.py.py",
        "dropout_mask.py (1).txt",
        "dropout_mask (1)-2.py.txt",
        "dropout_mask-0f8fad5b-d9cb-469f-a165-70867728950e.py",
        "hw1/hw1/exercises/dropout_mask.py",
        "hw1\\exercises\\dropout_mask.py",
        "./Übung 1/dropout_mask.py",
    ],
)
def test_an_answer_is_found_under_an_odd_name(hand_in, name):
    work = hand_in({name: MINE})
    assert answer(work) == MINE and not work.findings
    assert work.origin(work.answers["dropout_mask"]).endswith(name.replace("\\", "/").removeprefix("./"))


def test_zips_inside_zips_are_opened_and_clutter_is_ignored(hand_in):
    clutter = ["__MACOSX/dropout_mask.py", "._dropout_mask.py", "__pycache__/l1_vs_l2.pyc", "report.pdf"]
    work = hand_in({"hw.ZIP": zipped(nested(2) | dict.fromkeys(clutter, OTHER))})
    assert sorted(work.files) == ["in.zip/in.zip/dropout_mask.py", "report.pdf"]
    assert work.origin(work.answers["dropout_mask"]).endswith("/hw.ZIP/in.zip/in.zip/dropout_mask.py")


def test_a_number_that_belongs_to_an_exercise_is_no_copy_number(tmp_path, write):
    write(tmp_path, {"part_1.py": MINE, "part_1_2.py": OTHER, "part_1-2.py": MINE})
    finder = Finder(Course(tmp_path, Settings(), ("part_1", "part_1_2")))
    assert read_path(finder, tmp_path).answers == {"part_1": "part_1.py", "part_1_2": "part_1_2.py"}


HANDOUT_FOLDERS = [".git", ".stubs", ".venv/lib", "backups", "gradelab", "graders/support", "plots", "env"]
HANDOUT = {"grade.py": b"def main(): ...", "env/pyvenv.cfg": b""} | {
    f"{folder}/lib/{exercise}.py" if folder == "env" else f"{folder}/{exercise}.py": OTHER
    for folder in HANDOUT_FOLDERS
    for exercise in COURSE.exercises
}


@pytest.mark.parametrize("place", ["exercises/", "", "my work/"])
def test_a_handout_gives_only_the_students_own_files(hand_in, place):
    work = hand_in(under("hw1", HANDOUT | {f"{place}dropout_mask.py": MINE}))
    assert answer(work) == MINE and not any(work.copies.values()) and OTHER not in work.files.values()


def test_a_handout_without_answers_gives_nothing(hand_in):
    work = hand_in(HANDOUT)
    assert not work.answers and OTHER not in work.files.values()


@pytest.mark.parametrize("sign", ["exercises/README.md", "grade.py", "graders/test_a.py"])
def test_solutions_in_a_clone_of_the_course_are_set_aside(hand_in, sign):
    work = hand_in({sign: b"", "solutions/dropout_mask.py": OTHER, "samples/a/l1_vs_l2.py": OTHER})
    assert not work.answers
    assert [work.set_aside[copy.path] for copy in work.copies["dropout_mask"]] == [OTHER]


def test_a_handouts_own_zip_counts_only_without_its_exercises(tmp_path, write):
    write(tmp_path, {"grade.py": b"", "submission.zip": zipped({"dropout_mask.py": OTHER})})
    assert read_path(Finder(COURSE), tmp_path).files["submission.zip/dropout_mask.py"] == OTHER
    work = read_path(Finder(COURSE), write(tmp_path, under("exercises", ANSWER)))
    assert answer(work) == MINE and not work.copies["dropout_mask"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_imported_helpers_come_along(hand_in, encoding):
    answer = "# Zoë's naïve café\nimport numpy, utils\ndropout = utils.f\n".encode(encoding)
    utils = b"def f():\n    from deep import x\n"
    work = hand_in(
        {"dropout_mask.py": answer, "utils (1).py": utils, "old/utils.py": b"", "lib/deep.py": b"x = 1"}
    )
    assert list(work.sources("dropout_mask")) == ["dropout_mask.py", "utils.py", "lib/deep.py"]
    assert work.files["utils.py"] == utils


@pytest.mark.parametrize(
    ("name", "data", "kind"),
    [
        ("l1_vs_l2_mine.py", b"def fit(): return 1", "unmatched"),
        ("l1_vs_l2.ipynb", b"{}", "unreadable"),
        ("work.rar", b"Rar!", "unreadable"),
        ("work.7z", b"7z", "unreadable"),
        ("work.tar.gz", b"", "unreadable"),
        ("l1_vs_l2.docx", b"", "unreadable"),
        ("l1_vs_l2.txt", b"I could not do it.", "unreadable"),
        ("l1_vs_l2.py", b"{\\rtf1 x = 1}", "unreadable"),
        ("l1_vs_l2.py", b"\n", "unreadable"),
        pytest.param("l1_vs_l2.py", b"#" * (2 * SOURCE_BYTES), "unreadable", id="unreadable"),
        pytest.param("more.zip", zipped(ANSWER)[:-30], "unreadable", id="cut-short"),
    ],
)
def test_a_file_that_cannot_be_graded_is_named_and_the_rest_counts(hand_in, name, data, kind):
    work = hand_in(ANSWER | {name: data})
    assert work.files["dropout_mask.py"] == MINE and not work.refused
    assert kinds(work) == [kind] and name in work.findings[0].detail
    assert work.findings[0].kind.holds and "l1_vs_l2" in work.findings[0].exercises
    assert len(work.files.get(name, b"")) <= SOURCE_BYTES + 1


REFUSED = {
    "climbs": (zipped(ANSWER | {"../../bob/dropout_mask.py": MINE}), "unsafe"),
    "climbs by backslash": (zipped(ANSWER | {"a\\..\\..\\x.py": MINE}), "unsafe"),
    "absolute": (zipped(ANSWER | {"/tmp/x.py": MINE}), "unsafe"),
    "drive": (zipped(ANSWER | {"C:\\x.py": MINE}), "unsafe"),
    "link": (zipped(ANSWER | {link_entry("l1_vs_l2.py"): b"../../solutions/l1_vs_l2.py"}), "unsafe"),
    "password": (patched(zipped(ANSWER), FLAGS, b"\x01"), "unreadable"),
    "deflate64": (patched(zipped(ANSWER), METHOD, b"\x09"), "unreadable"),
    "bzip2": (zipped(ANSWER, zipfile.ZIP_BZIP2), "unreadable"),
    "not a zip": (b"<html>Sign in</html>", "unreadable"),
    "checksum": (patched(zipped(ANSWER), CHECKSUM, b"\0\0\0\0"), "unreadable"),
    "understates its size": (patched(zipped(ANSWER), SIZE, b"\x01"), "unreadable"),
    "overstates its size": (patched(zipped(ANSWER), SIZE, b"\x7f"), "unreadable"),
    "unpacks too far": (patched(zipped(ANSWER), SIZE, (513 * MIB).to_bytes(4, "little")), "unsafe"),
    "too many entries": (b"PK\x01\x02" * (contents.ENTRIES + 1), "unsafe"),
    "too many zips deep": (zipped(nested(contents.ZIP_DEPTH)), "unsafe"),
    "too many folders deep": (zipped(under("/".join("a" * 3000), ANSWER)), "unsafe"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_bad_zip_refuses_that_student_alone(hand_in, case):
    archive, kind = REFUSED[case]
    work = hand_in({"work.zip": archive})
    assert work.refused and not answer(work) and kinds(work) == [kind]


@pytest.mark.parametrize("depth", [contents.FOLDER_DEPTH, contents.FOLDER_DEPTH + 1])
def test_the_depth_limit_counts_the_students_own_folder(hand_in, depth):
    assert hand_in(under("/".join("a" * (depth - 1)), ANSWER)).refused == (depth > contents.FOLDER_DEPTH)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (lambda: {f"{n}/dropout_mask.py": bytes(MIB) for n in range(33)}, "32 MiB of Python"),
        (lambda: dict.fromkeys(["a.zip", "b.zip"], bytes(65 * MIB)), "128 MiB of zips"),
        (lambda: dict.fromkeys(map(str, range(50_001)), b""), "50,000 files"),
        (lambda: {"a.zip": zipped({f"{n:65000}": b"" for n in range(130)})}, "8 MiB of file names"),
        (lambda: {f"dropout_mask-{n}.py": b"" for n in range(1001)}, "1,000 Python files"),
    ],
    ids=["python", "zips", "files", "names", "copies"],
)
def test_a_bomb_in_the_class_zip_refuses_that_student_alone(tmp_path, files, words):
    (tmp_path / "class.zip").write_bytes(zipped(under("ada", files()) | under("bob", ANSWER)))
    _, works = read_all(tmp_path / "class.zip")
    assert works["ada"].refused and words in works["ada"].findings[0].detail
    assert works["bob"].files == ANSWER


@pytest.mark.skipif(os.name == "nt", reason="makes links and pipes")
@pytest.mark.parametrize("name", ["ada", "ada/l1_vs_l2.py", "ada/more", "ada/pipe.py"])
def test_links_and_pipes_on_disk_are_never_opened(tmp_path, write, name):
    write(tmp_path, under("bob", ANSWER) | (under("ada", ANSWER) if "/" in name else {}))
    if "pipe" in name:
        os.mkfifo(tmp_path / name)
    else:
        (tmp_path / name).symlink_to(tmp_path / ("bob/dropout_mask.py" if ".py" in name else "bob"))
    _, works = read_all(tmp_path)
    assert works["ada"].refused and kinds(works["ada"]) == ["unsafe"]
    assert works["bob"].files == ANSWER


def test_links_inside_a_virtual_environment_refuse_nobody(tmp_path, write):
    links = {link_entry(f"{name}/bin/python"): b"/usr/bin/python3" for name in (".venv", "venv", "env")}
    installed = {f"env/local/lib/python3/{number}.py": b"" for number in range(contents.PYTHON_FILES + 1)}
    packed = {"env.zip": zipped({"pyvenv.cfg": b"", link_entry("bin/python"): b"/usr/bin/python3"})}
    write(tmp_path, {"hw.zip": zipped(ANSWER | links | installed | packed | {"env/pyvenv.cfg": b""})})
    assert answer(read_path(Finder(COURSE), tmp_path)) == MINE


def test_a_file_that_vanishes_after_listing_is_reported(tmp_path, write):
    write(tmp_path, {"ada.zip": zipped(ANSWER), "bob.zip": zipped(ANSWER)})
    with open_download(tmp_path, COURSE) as download:
        (tmp_path / "ada.zip").unlink()
        work = download.submitters[0].read()
    assert work.refused and kinds(work) == ["unreadable"]


def test_a_students_own_zip_of_data_and_package_named_plots_come_along(hand_in):
    source = b"from plots.util import draw\nPOINTS = 'points.zip'\n" + MINE
    files = {"dropout_mask.py": source, "plots/util.py": b"draw = 1", "points.zip": zipped({"a.csv": "1"})}
    assert hand_in(files).files.keys() >= files.keys()
