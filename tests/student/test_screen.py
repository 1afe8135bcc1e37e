"""What the screen says of failures that it leaves out, of hidden checks, and of what to do next."""

import pytest

from tests.support import checks

PRACTICE = '''
    import pytest

    @pytest.mark.parametrize("number", range(1, 8))
    def test_double(student, number, note):
        """Doubles"""
        note("largest", number)
        assert student.double(number) == 2 * number
'''
HIDDEN = '''
    def test_double(student):
        """Doubles a large number"""
        assert student.double(4711) == 9422
'''
COURSE = {
    "graders/test_twice.py": PRACTICE,
    "graders/hidden/test_twice.py": HIDDEN,
    "hints/twice.toml": 'double = ["Multiply."]',
    "questions/twice.toml": """
        [[question]]
        text = "Why?"
        choice = [{text = "No", why = "No."}, {text = "Yes", why = "Yes.", right = true}]
    """,
}


@pytest.fixture
def answered(write, tmp_path):
    def course(expression):
        return write(tmp_path, COURSE | {"exercises/twice.py": f"def double(a): return {expression}"})

    return course


def test_failures_that_are_not_shown_are_counted(grade, answered):
    _, screen = grade("--course", course := answered("0"))
    shown = screen.count("    x Failed: Doubles")
    assert 0 < shown < 8 and f"{8 - shown} more checks failed" in screen
    assert "Stuck? python grade.py hint twice" in screen
    _, screen = grade("--course", course, "--all")
    assert screen.count("    x Failed: Doubles") == 8 and "more checks" not in screen


def test_a_missing_function_is_one_failure_with_its_own_heading(grade, write, tmp_path):
    course = write(tmp_path, COURSE | {"exercises/twice.py": "def triple(a): return 3 * a"})
    _, screen = grade("--course", course, "--all")
    assert screen.count("does not define double") == screen.count("    x ") == 1


def test_a_course_may_have_hundreds_of_solutions(grade, answered, write):
    course = write(answered("2 * a"), {f"solutions/other_{number}.py": "" for number in range(300)})
    assert "8/8" in grade("--course", course)[1]


def test_reveal_unseals_the_terminal_and_no_file(grade, answered):
    _, screen = grade("--course", course := answered("2 * a if a < 100 else 0"))
    assert "9422" not in screen and "Add --reveal" in screen
    report, screen = grade("--course", course, "--reveal")
    assert "9422" in screen and "Add --reveal" not in screen
    assert "9422" not in checks(report)["test_double"]["message"]
    assert "9422" not in (course / ".cache/results.json").read_text().split('"result"')[1]


def test_a_finished_exercise_shows_its_notes_and_offers_its_questions(grade, answered):
    _, screen = grade("--course", answered("2 * a"))
    assert "largest: 7" in screen and "python grade.py why twice" in screen
    assert "--reveal" not in screen


def test_watch_as_a_command_suggests_the_option(gradelab, answered):
    assert "python grade.py --watch" in gradelab("watch", "--course", answered("0"), status=2).stderr


def test_a_renamed_answer_and_a_rival_copy_are_named(grade, answered, write):
    course = answered("NotImplemented")
    write(course, {"theirs/Untitled3.py": "def double(a): return 2 * a"})
    report, screen = grade("--course", course, "--submission", course / "theirs")
    assert report["score"] == 8 and "Graded from Untitled3.py" in screen
    write(course, {"theirs/Untitled4.py": "def double(a): return a"})
    assert "Untitled3.py scores more" in grade("--course", course, "--submission", course / "theirs")[1]


def test_points_given_by_hand_are_no_failure(grade, answered, write):
    by_hand = """
        @pytest.mark.by_hand({"Is clear": 2})
        def test_style(student):
            '''The code is clear'''
    """
    course = write(answered("2 * a"), {"graders/hidden/test_twice.py": "        import pytest" + by_hand})
    _, screen = grade("--course", course)
    assert "Marked by hand later, for up to 2 points: The code is clear" in screen
    assert " passed" in screen and " x " not in screen and "Next:" not in screen


@pytest.mark.parametrize(
    ("points", "body", "shown"),
    [
        (1, "assert student.double(2) == 4", "about 10/10  passed"),
        (0.01, "assert student.double(2) == 5", "about 9.9/10  passes 1 of 2 checks"),
        (0, "note('Estimated points', 7.2); assert False", "about 7.2/10  passes 1 of 2 checks"),
        (0, "assert False", "?/10  passes 1 of 2 checks"),
    ],
)
def test_a_handout_shows_scores_out_of_the_whole_worth(grade, write, tmp_path, points, body, shown):
    grader = f"""
        import pytest
        @pytest.mark.points({4 * bool(points)})
        def test_first(student): assert student.double(1) == 2
        @pytest.mark.points({points})
        def test_second(student, note): {body}
    """
    settings = f"[tool.gradelab.withheld_points]\ntwice = {10 - 4 * bool(points) - points:g}"
    files = {"graders/test_twice.py": grader, "exercises/twice.py": "def double(a): return 2 * a"}
    _, screen = grade("--course", write(tmp_path, files | {"pyproject.toml": settings}))
    assert f"  twice  {shown}\n" in screen and "Estimated points" not in screen


def test_a_finding_is_told_with_what_to_do(grade, answered, write):
    sides = "<<<<<<< HEAD\ndef double(a): return a\n=======\ndef double(a): return 2 * a\n>>>>>>> main\n"
    _, screen = grade("--course", write(answered("0"), {"exercises/twice.py": sides}))
    assert "twice.py holds both sides of a merge conflict. Keep one side" in screen
