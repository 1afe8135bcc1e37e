"""`debug`, driven through the debugger's prompt, and `debug --trace`."""

import pytest

AGREE = '''
    from gradelab import agree, call

    def test_days(student):
        """Any day"""
        agree(student.fine, lambda days: 30 * days, call(1), call(2), call(3))
'''


@pytest.fixture
def debug(run, write, handout):
    def session(body, keys="p 'at', days\nq\n"):
        lines = ["MAX_FINE = 500", "def fine(days):", *(f"    {line}" for line in body)]
        write(handout, {"exercises/fines.py": "\n".join(lines).encode()})
        return run("debug", "fines", input=keys).stdout

    return session


def test_an_error_stops_in_the_students_frame(debug):
    screen = debug(["import numpy", "return numpy.linalg.inv(days) if days == 4 else 30"])
    assert "fines.py(4)fine()" in screen
    assert "('at', 4)" in screen


def test_a_wrong_result_stops_in_the_call_that_gave_it(debug, write, handout):
    write(handout, {"graders/test_fines.py": AGREE})
    screen = debug(["cents = 0 if days == 2 else 30 * days", "return cents"], "p days, cents\nq\n")
    assert "(2, 0)" in screen


def test_a_breakpoint_stops_in_the_failing_check_and_q_quits(debug):
    screen = debug(["breakpoint()", "return 30"])
    assert "('at', 4)" in screen  # fine(1) is right, and its check comes first.
    assert screen.endswith("(Pdb) ")
    assert screen.count("(Pdb)") == 2


def test_a_breakpoint_works_in_unfinished_code(debug):
    assert "('at', 1)" in debug(["breakpoint()", "raise NotImplementedError"])


@pytest.mark.parametrize("step", ["pass", "__import__('time').sleep(600)"])
def test_a_hang_is_interrupted_where_it_is_stuck(debug, handout, step):
    settings = handout / "pyproject.toml"
    settings.write_text(
        settings.read_text() + "[tool.gradelab.limits]\ncpu_seconds = 0.5\nwait_seconds = 0.5\n"
    )
    screen = debug(["while days == 4:", f"    {step}", "return 30"])
    assert "interrupted here" in screen
    assert "('at', 4)" in screen


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return 30 * days", "No practice check fails"),
        ("__import__('os')._exit(1)", "put breakpoint()"),
        ("return RATE * days\nRATE = input()", "fines.py, line 4: RATE = input()"),
    ],
)
def test_no_debugger_where_it_cannot_help(debug, body, expected):
    screen = debug([body])
    assert expected in screen
    assert "(Pdb)" not in screen


@pytest.fixture
def trace(run, write, handout):
    def traced(source, grader=None):
        write(handout, {"exercises/fines.py": source} | ({"graders/test_fines.py": grader} if grader else {}))
        return [" ".join(line.split()) for line in run("debug", "fines", "--trace").stdout.splitlines()]

    return traced


def test_a_trace_shows_the_failing_call_with_values_shapes_and_folded_loops(trace, run):
    source = """
        import numpy as np
        SEEN = []

        def rate(day):
            return 30 if day != 60 else 0

        def fine(days):
            cents = np.zeros((days, 2))
            same = cents
            for day in range(days):
                if day == 70:
                    SEEN.append(day)
                cents[day] = rate(day)
            return same[:, 0].sum()
    """
    lines = trace(source, AGREE.replace("call(2), call(3)", "call(100), call(3)"))
    assert [line for line in lines if line.startswith(("fine (", "days ="))] == [
        "fine (fines.py, line 8) starts with",
        "days = 100",
    ]
    zeros = "[0.0, 0.0, 0.0, ..., 0.0, 0.0] shape (100, 2), 200 of them 0"
    assert f"9 cents = np.zeros((days, 2)) cents = {zeros}" in lines
    # It is changed through `cents`.
    assert "same = [30.0, 30.0, 0.0, ..., 0.0, 0.0] shape (100, 2), 198 of them 0" in lines
    rounds = [int(line.split()[2]) for line in lines if line.startswith("# round")]
    assert rounds == [1, 2, 3, 4, 71, 100] and "... rounds 5 to 70 are left out ..." in lines
    assert any(line.startswith("13 SEEN.append(day) SEEN = [70, 70") for line in lines)  # Never emptied.
    assert lines.count("| rate (fines.py, line 5) starts with") == 1
    assert lines[-1] == "15 return same[:, 0].sum() returns 2970.0"
    assert "python grade.py debug fines --trace" in run("fines").stdout


def test_a_trace_of_a_suite_that_imports_the_answer_shows_a_return_inside_the_loop(trace):
    lines = trace("MAX_FINE = 500\ndef fine(days):\n    for day in range(days):\n        return 30\n")
    assert lines[-4:] == [
        "days = 4",
        "# round 1 of 1",
        "3 for day in range(days): day = 0",
        "4 return 30 returns 30",
    ]


def test_a_trace_shows_a_nan_between_the_ends_of_an_array_and_a_tuple_of_one(trace):
    body = "a = np.r_[1, 1, 1, np.nan, 1, 1, 1]\n    return a.shape"
    assert trace(f"import numpy as np\ndef fine(days):\n    {body}\n")[-2:] == [
        "3 a = np.r_[1, 1, 1, np.nan, 1, 1, 1] a = [1.0, 1.0, 1.0, ..., 1.0, 1.0] shape (7,), 1 of them nan",
        "4 return a.shape returns (7,)",
    ]


def test_a_trace_ends_at_an_error_or_an_endless_loop(trace, handout):
    lines = trace("MAX_FINE = 500\ndef fine(days):\n    cents = 30 / (days - 1)\n    return cents")
    assert lines[-1] == "3 cents = 30 / (days - 1) raises ZeroDivisionError"
    with (handout / "pyproject.toml").open("a") as settings:
        settings.write("[tool.gradelab.limits]\ncpu_seconds = 0.5\n")
    lines = trace("MAX_FINE = 500\ndef fine(days):\n    while days:\n        days += 1")
    assert lines[-1] == "It was stopped here, while still running." and len(lines) < 40
