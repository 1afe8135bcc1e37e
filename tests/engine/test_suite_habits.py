"""What real suites do besides calling functions costs an answer no point, and raises no doubt."""

import json

import pytest

from tests.support import checks

# By exercise: its tests, its solution, an answer that is right in part, and the tests that this one passes.
HABITS = {
    "package": (
        """
        from package.sub import f, g
        def test_f(): assert f() == 1
        def test_g(): assert g() == 2
        def test_unwritten(): import package.other
        """,
        "def f(): return 1\ndef g(): return 2",
        "def f(): return 1",
        {"test_f"},
    ),
    "program": (
        """
        import builtins, importlib
        def test_runs_on_import(capsys, monkeypatch):
            monkeypatch.setattr(builtins, "input", lambda: "7")
            importlib.import_module("program")
            assert capsys.readouterr().out == "7\\n"
        def test_leaves_its_patch_when_it_fails():
            real, builtins.print = print, lambda *_: None
            importlib.import_module("program").f()
            builtins.print = real
        """,
        "print(input())\ndef f(): pass",
        "max = max(int(input()), 0)\nprint(max)",
        {"test_runs_on_import"},
    ),
    "files": (
        """
        import pathlib, files
        from gradescope_utils.autograder_utils.files import check_submitted_files
        def test_submitted(): assert check_submitted_files(["files.py", "absent.py"]) == ["absent.py"]
        def test_touch(tmp_path):
            (tmp_path / "new").touch()
            assert (tmp_path / "new").exists()
        def test_large(): assert len(pathlib.Path(__file__).with_name("large.bin").read_bytes()) > files.N
        def test_expected(): assert str(files.N) == open("graders/expected.txt").read()
        def test_source(): assert "import" not in open("exercises/files.py").read()
        """,
        "N = 1",
        "N = 2",
        {"test_submitted", "test_touch", "test_large", "test_source"},
    ),
    "slow": (
        """
        import time, pytest, slow
        @pytest.fixture(scope="module", autouse=True)
        def trained(): time.sleep(0.5)
        @pytest.mark.limits(wait_seconds=0.2)
        class TestSlow:
            def test_first(self): pass
            def test_hangs(self): slow.f()
            def test_after_a_hang(self): pass
        """,
        "def f(): pass",
        "import time\ndef f(): time.sleep(600)",
        {"test_first", "test_after_a_hang"},
    ),
    "copied": (
        """
        import copied, reference
        def test_agrees(): assert copied.f() == reference.f()
        """,
        "def f(): return 1",
        "def f():\n    import reference\n    return reference.f()",
        set(),
    ),
}


@pytest.fixture(scope="module")
def habits(gradelab, write, tmp_path_factory):
    """Each exercise's checks by name, for the student who is right in part."""
    folder = tmp_path_factory.mktemp("habits")
    for name, (tests, solution, answer, _) in HABITS.items():
        file = "package/sub.py" if name == "package" else f"{name}.py"
        write(
            folder, {f"graders/test_{name}.py": tests, f"solutions/{file}": solution, f"mine/{file}": answer}
        )
    write(folder, {f"{top}/package/__init__.py": "" for top in ("solutions", "mine")})
    write(folder, {"solutions/package/other.py": ""})
    write(folder, {"graders/expected.txt": "1", "mine/graders/expected.txt": "2", "exercises/files.py": ""})
    (folder / "graders/large.bin").write_bytes(bytes(9 << 20))
    write(folder, {"graders/reference.py": "def f(): return 2 - 1"})
    gradelab("--course=.", "--submission=mine", "--json=report.json", cwd=folder)
    return {each["id"]: each for each in json.loads((folder / "report.json").read_bytes())["exercises"]}


@pytest.mark.parametrize("name", HABITS)
def test_habits_of_real_suites_cost_nothing_and_hold_nobody(habits, name):
    passed = {test for test, each in checks({"exercises": [habits[name]]}).items() if each["points"]}
    assert (passed, habits[name]["score"], habits[name]["findings"]) == (HABITS[name][3], len(passed), [])
    assert habits[name]["missing_packages"] == ["reference"] * (name == "copied")


def test_a_test_that_would_read_the_stub_outside_confirms_nothing(habits):
    assert checks({"exercises": [habits["files"]]})["test_source"]["verdict_from"] == "inside"
