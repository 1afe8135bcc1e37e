"""feedback.zip for each platform, made from what was read from its download."""

import ast
import io
import zipfile

import nbformat
import pytest

from gradelab.classroom.platforms.downloads import open_download
from gradelab.classroom.platforms.handback import Feedback, write_feedback_zip
from gradelab.classroom.platforms.roster.matching import gather
from gradelab.classroom.platforms.roster.reading import read_roster
from gradelab.course.notebook import make_notebook
from tests.intake.test_contents import ANSWER, COURSE, MINE, zipped

TEXT = "8 of 10\nimport os\rimport sys\x0cimport re"
TEAMS = """\
Identifier,Full name,Status,Group,Grade,Maximum grade,Last modified (grade)
Participant 11,Ann_Able,Submitted,Owls,,10,-
Participant 12,Bo/Baker,Submitted,Larks,,10,-
Participant 13,Cy Cole,Submitted,Owls,,10,-
"""


@pytest.fixture
def hand_back(tmp_path):
    """Returns the zip's files and the students left out. A student's page is their id."""

    def run(files, roster=None):
        (tmp_path / "download.zip").write_bytes(zipped(files))
        (tmp_path / "roster.csv").write_text(roster or "")
        listed = roster and read_roster(tmp_path / "roster.csv")
        with open_download(tmp_path / "download.zip", COURSE) as download:
            feedback = []
            for person in gather(download.submitters, listed, download.platform):
                if person.submitter:
                    work = person.submitter.read()
                    sources = {work.origins[path]: work.files[path] for path in work.answers.values()}
                    feedback.append(Feedback(person, person.id, person.id.encode(), TEXT, sources))
            left_out = write_feedback_zip(tmp_path / "feedback.zip", download.platform, feedback)
        return unzipped((tmp_path / "feedback.zip").read_bytes()), left_out

    return run


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        assert len(set(archive.namelist())) == len(archive.namelist())
        return {name: archive.read(name) for name in archive.namelist()}


def test_canvas_gets_a_file_of_each_uploads_name_and_type(hand_back):
    names = ["ann_LATE_41_901_dropout_mask-1.py", "bo_42_902_hw.zip", "cy_43_903_Untitled3.ipynb"]
    uploads = dict(zip(names, [MINE, zipped(ANSWER), make_notebook([MINE.decode()])], strict=True))
    uploads |= {"ann_LATE_41_900_a_scratch.py": b"", "di_44_904_essay.pdf": b"", "eve_45_text.html": b""}
    files, left_out = hand_back({f"submissions/{name}": data for name, data in uploads.items()})
    assert list(files) == names and left_out == ["44", "45"]

    module, archive, notebook = files.values()
    assert module.startswith(MINE) and b"# 8 of 10\n" in module
    assert ast.dump(ast.parse(module)) == ast.dump(ast.parse(MINE))
    assert unzipped(archive) == {"feedback.html": b"42"}
    opened = nbformat.reads(notebook.decode(), as_version=4)
    nbformat.validate(opened)
    assert [cell.cell_type for cell in opened.cells] == ["code", "raw"]
    assert opened.cells[0].source == MINE.decode() and "8 of 10" in opened.cells[1].source


def test_a_canvas_group_gets_one_file(hand_back):
    roster = "Student,ID,Section,Group\nAnn,41,A,Owls\nBo,42,A,Owls"
    files, left_out = hand_back({"owls_41_901_dropout_mask.py": MINE}, roster)
    assert list(files) == ["owls_41_901_dropout_mask.py"] and not left_out


def test_canvas_gets_no_name_that_it_would_ignore(hand_back):
    names = ["ann_41_901_links.py", "bo_42_902_my_linker.zip", "bo_42_903_notes.py", "cy_43_904_link_a.py"]
    files, left_out = hand_back({name: zipped(ANSWER) if "zip" in name else MINE for name in names})
    assert list(files) == names[2:] and left_out == ["41"]


def test_a_moodle_team_gets_no_folder_since_its_numbers_mean_two_things(hand_back):
    """Where Moodle reads group ids, Bo's number 12 is the Owls'. Elsewhere, the Larks' 13 is Cy's."""
    folders = ["Owls_12_assignsubmission_file", "Larks_13_assignsubmission_file"]
    files, left_out = hand_back({f"{folder}/dropout_mask.py": MINE for folder in folders}, TEAMS)
    assert (files, sorted(left_out)) == ({}, ["11", "12", "13"])


@pytest.mark.parametrize("heading", ["Group", "Marker"])
def test_a_moodle_student_gets_a_folder(hand_back, heading):
    roster = TEAMS.replace("Group", heading)
    files, _ = hand_back({"Bo Baker_12_assignsubmission_file/dropout_mask.py": MINE}, roster)
    assert files == {"BoBaker_12_assignsubmission_file/feedback.html": b"12"}


@pytest.mark.parametrize(
    ("team", "roster"),
    [("Owls", "name\nZoë Park"), ("Owls", "name,group\nAnn,Owls\nZoë Park,")],
)
def test_a_moodle_teams_number_is_never_used(hand_back, team, roster):
    folders = [f"{team}_12_assignsubmission_file", "Zoë Park_55_assignsubmission_file"]
    files, left_out = hand_back({f"{folder}/dropout_mask.py": MINE for folder in folders}, roster)
    assert files == {f"{folders[1]}/feedback.html": b"55"} and len(left_out) == 1


def test_without_a_roster_no_moodle_number_is_trusted(hand_back):
    folders = ["Night Owls_12_assignsubmission_file", "Zoë Park_55_assignsubmission_file"]
    assert hand_back({f"{folder}/dropout_mask.py": MINE for folder in folders}) == ({}, ["12", "55"])


@pytest.mark.parametrize(
    ("upload", "folder"),
    [
        ("7-88 - Li - Feb 4, 2026 105 PM/", "7-88 - Li - Feb 4, 2026 105 PM"),
        ("7-88 - N2026 - Li- 4 February, 2026 105 PM - ", "7-88 - N2026 - Li- 4 February, 2026 105 PM"),
        ("HW 1_zpark_attempt_2026-02-04-13-05-59_", "zpark"),
        ("zpark/", "zpark"),
    ],
)
def test_other_platforms_get_a_folder_for_each_student(hand_back, upload, folder):
    assert list(hand_back({f"{upload}dropout_mask.py": MINE})[0]) == [f"{folder}/feedback.html"]
