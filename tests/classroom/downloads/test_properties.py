"""Whatever one student names a file or does to a zip, the class is read and classmates are untouched."""

import os

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from gradelab.course.source import TOO_LARGE
from gradelab.support.errors import InputError
from gradelab.support.text import printable
from tests.intake.test_contents import ANSWER, MINE, OTHER, answer, read_all, under, zipped

quick = settings(
    max_examples=int(os.environ.get("EXAMPLES", 100)), derandomize=True, database=None, deadline=None
)
WORDS = [
    *"/\\._- \n\x1b",
    *["..", "C:", "ada", "Bob", "1", "4821", "99107", "²", "٣", "ë", "(1)", ".py", ".txt", ".zip", ".ipynb"],
    *["dropout_mask", "dropout_mask.py", "exercises", "solutions", "grade.py", "submission_metadata.yml"],
    *["_LATE", "_4821_99107_", "anon_aB3x9", "_text.html", "_5512_assignsubmission_file"],
    *[
        "_attempt_2026-02-04-13-05-59",
        "_attempt_0000-99-99-99-99-99",
        "7-8821 - ",
        " - ",
        "Feb 4, 2026 105 PM",
    ],
]
letters = st.characters(codec="utf-8", exclude_characters="\0")
names = st.lists(
    st.sampled_from(WORDS) | st.text(letters, min_size=1, max_size=2), min_size=1, max_size=8
).map("".join)
# What a platform puts before the name of a file from student `n`, and that student's id.
PREFIXES = {
    "canvas": ("name{n}_500{n}_9910{n}_", "500{n}"),
    "moodle": ("Name {n}_500{n}_assignsubmission_file_", "500{n}"),
    "blackboard": ("HW 1_user{n}_attempt_2026-02-04-13-05-5{n}_", "user{n}"),
    "brightspace": ("500{n}-8821 - Name {n} - Feb 4, 2026 10{n} PM - ", "500{n}"),
    "folders": ("user{n}/", "user{n}"),
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("download") / "class.zip"

    def run(files):
        path.write_bytes(zipped(files))
        return read_all(path)

    return run


def content(name):
    return zipped(ANSWER) if name.endswith(".zip") else MINE


@quick
@given(st.lists(names, max_size=6))
def test_any_names_give_distinct_printable_students_or_an_input_error(read, chosen):
    try:
        download, works = read({name: content(name) for name in chosen})
    except InputError as error:
        assert printable(str(error), 10_000) == str(error)
        return
    assert len({student.casefold() for student in works}) == len(download.submitters) > 0
    for student, work in works.items():
        assert student and printable(student) == student and not set(student) & set("/\n")
        assert work.files.keys() == work.origins.keys()
        assert work.files or work.findings


@quick
@given(st.sampled_from(list(PREFIXES)), st.lists(names, min_size=1, max_size=5))
@example("canvas", [f"{n}_5_assignsubmission_file_a.zip" for n in range(5)])
def test_a_students_file_names_change_nobody_elses_work(read, platform, chosen):
    prefix, student = PREFIXES[platform]
    if platform != "folders":  # Platforms store an upload under one plain name.
        chosen = [name.replace("/", "_").replace("\\", "_") for name in chosen]
    files = {prefix.format(n=n) + "dropout_mask.py": OTHER for n in (1, 2)}
    download, works = read(files | {prefix.format(n=3) + name: content(name) for name in chosen})
    assert download.platform == platform
    assert list(works) == [student.format(n=n) for n in (1, 2, 3)]
    for work in list(works.values())[:2]:
        assert work.files == {"dropout_mask.py": OTHER} and not work.findings


@quick
@given(st.lists(st.tuples(st.integers(0, 1000), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_corrupted_zip_gives_the_right_bytes_or_a_cause(read, changes):
    archive = bytearray(zipped(ANSWER))
    for position, value in changes:
        archive[position % len(archive)] = value
    _, works = read({"ada.zip": bytes(archive)} | under("bob", ANSWER))
    assert works["ada"].files == ANSWER or (
        answer(works["ada"]) in (None, TOO_LARGE) and works["ada"].findings
    )
    assert works["bob"].files == ANSWER
