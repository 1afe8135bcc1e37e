"""`hint` and `why`, on a small course of another subject."""

import pytest

COURSE = {
    "graders/test_shapes.py": '''
        def test_area(student):
            """area"""
            assert student.area(3) == 9

        def test_volume(student):
            """volume"""
            assert student.volume(3) == 27
    ''',
    "graders/test_bare.py": "def test_one(student):\n    assert student.one() == 1",
    "hints/shapes.toml": """
        area = ["Draw it.", '''Count the
            squares.''']
        volume = ["Stack them."]
    """,
    "questions/shapes.toml": """
        [[question]]
        text = "Double the side. What does the area do?"
        choice = [
            {text = "It doubles.", why = "Two sides grow."},
            {text = "It quadruples.", why = "Two times two.", right = true},
        ]
        [[question]]
        text = "And the volume?"
        choice = [{text = "Eightfold.", why = "Three sides.", right = true}, {text = "Sixfold.", why = "No."}]
    """,
}
VOLUME = "def volume(side): return side * area(side)\n"


@pytest.fixture
def course(tmp_path, write):
    return write(tmp_path, COURSE | {"exercises/shapes.py": f"def area(side): return 2 * side\n{VOLUME}"})


@pytest.fixture
def run(gradelab, course):
    def run(*args, status=0):
        process = gradelab(*args, "--course", course, status=status)
        return process.stderr if status else process.stdout

    return run


def test_hints_come_one_at_a_time_for_the_first_failing_function(run, course, write):
    first, second, third = (run("hint", "shapes") for _ in range(3))
    assert first.startswith("Hint 1 of 2 for area\n\n1. Draw it.\n") and "Count" not in first
    assert (
        second
        == third
        == "Hint 2 of 2 for area\n\n1. Draw it.\n\n2. Count the squares.\n\nThat is the last hint.\n"
    )

    write(course, {"exercises/shapes.py": "def area(side): return side**2\n"})
    assert run("hint", "shapes").startswith("Hint 1 of 1 for volume")
    write(course, {"exercises/shapes.py": f"def area(side): return side**2\n{VOLUME}"})
    assert "passes its checks" in run("hint", "shapes")


def test_a_line_that_does_not_load_comes_before_any_hint(run, course, write):
    write(course, {"exercises/shapes.py": f"def area(side) return side**2\n{VOLUME}"})
    screen = run("hint", "shapes")
    assert "shapes.py, line 1" in screen and "Draw it" not in screen


def test_a_damaged_record_starts_the_hints_again(run, course, write):
    write(course, {".progress.json": '{"hints_seen": 3'})
    assert run("hint", "shapes").startswith("Hint 1 of 2")


def test_questions_are_asked_without_their_answers_and_each_choice_is_explained(run):
    asked = run("why", "shapes")
    assert "- B. It quadruples.\n\nAnd the volume?\n\n- C. Eightfold." in asked and "Two times" not in asked
    assert (
        run("why", "shapes", "a,", "(C)") == "A is not right. Two sides grow.\n\nC is right. Three sides.\n"
    )


def test_a_finished_exercise_points_to_its_questions_until_all_are_answered(run, course, write):
    write(course, {"exercises/shapes.py": f"def area(side): return side**2\n{VOLUME}"})
    run("why", "shapes", "A", "C")
    assert "why shapes" in run("shapes")
    run("why", "shapes", "B")
    assert "why shapes" not in run("shapes")


@pytest.mark.parametrize(
    ("files", "args", "message"),
    [
        ({}, ["hint", "bare"], "bare has no hints"),
        ({}, ["why", "bare"], "bare has no questions"),
        ({}, ["why", "shapes", "E"], "Choose from the letters A, B, C, D"),
        ({"hints/shapes.toml": "area = 'one'"}, ["hint", "shapes"], "hints/shapes.toml cannot be read"),
        ({"questions/shapes.toml": "[[question"}, ["why", "shapes"], "questions/shapes.toml cannot be read"),
        (
            {"questions/shapes.toml": COURSE["questions/shapes.toml"].replace("true", "false")},
            ["why", "shapes"],
            "exactly one of them with right = true",
        ),
    ],
)
def test_bad_input_gets_a_clear_message(run, course, write, files, args, message):
    write(course, files)
    assert message in run(*args, status=2)


def test_hints_start_from_the_mistake_that_was_just_named(run, course, write):
    named = """
        from gradelab import Mistake, fail

        def test_area(student):
            assert student.area(3) == 9

        def test_volume(student):
            if student.volume(3) == 18:
                fail("It is 18.", Mistake("flat", "A cube has three dimensions."))
    """
    write(course, {"graders/test_shapes.py": named})
    start = "Start from what the check found. A cube has three dimensions.\n\n"
    assert run("hint").startswith(f"{start}Hint 1 of 1 for volume\n\n1. Stack them.")
    write(course, {"hints/shapes.toml": 'volume = ["Stack them."]\nflat = ["Count its edges."]'})
    assert run("hint").startswith(f"{start}Hint 1 of 2 for volume\n\n1. Count its edges.")
    assert "2. Stack them." in run("hint")
