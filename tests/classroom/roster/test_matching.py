"""Who is who: numbers against names, groups, and downloads that cannot be matched."""

import pytest

from gradelab.classroom.platforms.roster.matching import free_rows
from tests.classroom.roster.joining import Joined, submitter

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,HW 1 (7),Group
"Able, Ann Marie",41,901,aable,A,,Team 1-1
"Bøe, Robert",42,902,rboe,A,,Team 11
"Cole, Cy",43,903,ccole,A,,Team 1-1
"""
UNGROUPED = CANVAS.replace(",Group", ",Notes")
MOODLE = """\
Identifier,Full name,Status,Group,Grade,Maximum grade,Last modified (submission),Last modified (grade)
Participant 11,Ann Able,Submitted for grading,Team_A,,10,-,-
Participant 12,Bo Baker,Submitted for grading,Team B,,10,-,-
Participant 13,Cy Cole,Submitted for grading,Team_A,,10,-,-
Participant 14,Di Dunn,Submitted for grading,Default group,,10,-,-
"""
BLIND = "".join(",".join(row.split(",")[:1] + row.split(",")[2:]) for row in MOODLE.splitlines(True))


@pytest.mark.parametrize(
    "roster",
    [MOODLE, BLIND, MOODLE.replace("Status,Group", "状态,小组"), MOODLE.replace("Status,Group", "Olek,Rühm")],
)
def test_each_member_of_a_moodle_team_gets_its_work(tmp_path, roster):
    teams = [
        submitter("12", "Team A"),
        submitter("13", "Team B"),
        submitter("Default group", "Default group"),
    ]
    run = Joined(tmp_path, teams, roster, "moodle")
    assert run.work_by_row == {"11": "12", "12": "13", "13": "12", "14": "Default group"}
    assert sorted(run.people) == ["11", "12", "13", "14"] and not run.attention


@pytest.mark.parametrize("roster", [MOODLE, BLIND])
def test_a_team_that_the_worksheet_lacks_gets_nobodys_row(tmp_path, roster):
    run = Joined(tmp_path, [submitter("99", "Team A"), submitter("12", "Team Z")], roster, "moodle")
    assert run.work_by_row == {"11": "99", "13": "99"}
    assert ("12", "ambiguous-match") in run.findings


def test_canvas_groups_are_matched_through_a_group_column(tmp_path):
    run = Joined(tmp_path, [submitter("43", "team11"), submitter("42", "team11")], CANVAS, "canvas")
    assert run.work_by_row == {"41": "43", "42": "42", "43": "43"}


def test_folders_may_be_named_after_teams(tmp_path):
    folders = [submitter("hw1-red", aliases=("red",)), submitter("blue")]
    run = Joined(tmp_path, folders, "id,team\n1,Red\n2,Blue\n3,red\n4,\n")
    assert run.work_by_row == {"1": "hw1-red", "2": "blue", "3": "hw1-red"}


@pytest.mark.parametrize(
    ("platform", "roster", "submitters", "kind"),
    [
        ("canvas", UNGROUPED, [("41", "owls"), ("42", "larks")], "groups"),
        ("canvas", UNGROUPED, [("aB3xZ", ""), ("Qw9Lm", "")], "anonymous"),
        ("moodle", MOODLE, [("12", "Ann Able"), ("13", "Bo Baker")], "other-roster"),
    ],
)
def test_a_download_that_cannot_be_matched_gets_one_finding(tmp_path, platform, roster, submitters, kind):
    run = Joined(tmp_path, [submitter(*each) for each in submitters], roster, platform)
    assert run.work_by_row == {} and run.held == set(run.people)
    [(found, _)] = {(item.kind, item.detail) for item in run.attention if item.kind != "upload"}
    assert found == kind


@pytest.mark.parametrize(
    ("platform", "id", "name", "row"),
    [
        ("canvas", "41", "ableannmarie", "41"),
        ("canvas", "41", "ableann", "41"),
        ("canvas", "42", "berobert", "42"),
        ("gradescope", "901", "ann able", "41"),
        ("gradescope", "902", "Robert Boe", "42"),
        ("blackboard", "rboe", "Bob Bøe", "42"),
    ],
)
def test_other_spellings_of_a_name_agree(tmp_path, platform, id, name, row):
    assert Joined(tmp_path, [submitter(id, name)], UNGROUPED, platform).work_by_row == {row: id}


@pytest.mark.parametrize(
    ("platform", "id", "name", "row_if_accepted"),
    [
        ("canvas", "41", "boerobert", None),
        ("gradescope", "901", "Eve Eng", None),
        ("gradescope", "901", "Robert Bøe", "42"),
        ("gradescope", "902", "Bob Bøe", "42"),
        ("blackboard", "rboe", "Eve Eng", "42"),
    ],
)
def test_an_id_beside_another_name_is_held(tmp_path, platform, id, name, row_if_accepted):
    cy = submitter("43" if platform == "canvas" else "ccole", "Cy Cole")
    run = Joined(tmp_path, [submitter(id, name), cy], UNGROUPED, platform)
    assert run.work_by_row == {"43": cy.id} and (id, "ambiguous-match") in run.findings
    entry = run.people[id].entry
    assert (entry and entry.id) == row_if_accepted


def test_an_address_outweighs_a_mistyped_number(tmp_path):
    ann = submitter("2", "Ann Able", aliases=("ann@example.edu",))
    roster = "sid,name,email\n1,Ann Able,ann@example.edu\n2,Bo Baker,bo@example.edu"
    assert Joined(tmp_path, [ann], roster, "gradescope").work_by_row == {"1": "2"}


def test_a_namesake_under_another_id_is_not_matched(tmp_path):
    run = Joined(tmp_path, [submitter("5000", "colecy")], UNGROUPED, "canvas")
    assert run.work_by_row == {} and run.held == {"5000", "43"}


@pytest.mark.parametrize(
    ("ids", "roster"), [(["1"], "Bo Sample,a@x.edu\nBo Sample,b@x.edu"), (["1", "2"], "Bo Sample,a@x.edu")]
)
def test_namesakes_are_held_until_the_instructor_decides(tmp_path, ids, roster):
    arguments = (tmp_path, [submitter(id, "Bo Sample") for id in ids], f"name,email\n{roster}", "brightspace")
    run = Joined(*arguments)
    assert run.upload == ["name,email,grade"]
    assert {(id, "ambiguous-match") for id in ids} <= run.findings
    assert Joined(*arguments, matches={"1": "a@x.edu"}).work_by_row == {"a@x.edu": "1"}


@pytest.mark.parametrize(
    ("typed", "listed"),
    [
        ("Lukasz Kowalski", "Kowalski, Łukasz"),
        ("Soren Boe", "Søren Bøe"),
        ("Soeren Mueller", "Søren Müller"),
        ("Isil Yildiz", "Işıl Yıldız"),  # noqa: RUF001
        ("Dorde Dukic", "Đorđe Đukić"),
        ("Ivan Petrov", "Иван Петров"),
        ("Đorđe Strauß", "Dorde Strauss"),
    ],
)
def test_a_name_matches_as_it_is_typed_on_another_keyboard(tmp_path, typed, listed):
    run = Joined(tmp_path, [submitter(typed)], f'id,name\n1,"{listed}"\n2,Bo Sample')
    assert run.work_by_row == {"1": typed}


def test_names_that_only_sound_alike_stay_apart(tmp_path):
    run = Joined(tmp_path, [submitter("李明"), submitter("黎明")], "id,name\n1,黎明\n2,李明")
    assert run.work_by_row == {"1": "黎明", "2": "李明"}


@pytest.mark.parametrize("owner", ["ann", "Ann Able"])
def test_a_match_cannot_take_a_row_that_has_its_submitter(tmp_path, owner):
    arguments = (tmp_path, [submitter(owner), submitter("x9")], "id,name\nann,Ann Able\nbo,Bo Baker")
    assert list(free_rows(Joined(*arguments).people.values())) == ["bo"]
    run = Joined(*arguments, matches={"x9": "ann"})
    assert run.work_by_row == {"ann": owner} and run.held == {"x9"}
    assert Joined(*arguments, matches={"x9": "ann", owner: "bo"}).work_by_row == {"ann": "x9", "bo": owner}


def test_no_id_or_heading_in_the_upload_is_a_formula(tmp_path):
    roster = 'id,=HW\n+1+1,\n"=""007""",\n'
    run = Joined(tmp_path, [submitter("+1+1"), submitter("007")], roster, column="=HW")
    assert run.upload == ["id,'=HW", "'+1+1,8.5", "007,8.5"] and run.findings == {("+1+1", "upload")}
