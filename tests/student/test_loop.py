"""Watch, plot, reset and submit, in a handout."""

import json
import re
import shutil
import signal
from zipfile import ZipFile

from tests.support import ROOT, wait_until

PLOT = """
    def draw(student, figure, rng):
        figure.subplots().set_title(f"{student.fine(4)} cents")
"""


def test_watch_regrades_only_what_was_saved(watching, validate, library, handout):
    exercises = handout / "exercises"
    with watching(handout) as watcher:
        assert watcher.report_once(lambda screen: "lending" in screen)["score"] == 0

        shutil.copy(library / "solutions/lending.py", exercises)
        shutil.copy(library / "solutions/helpers.py", exercises)
        watcher.report_once(lambda screen: "All exercises: about 5/10. Next: fines" in screen)

        (exercises / "fines.py").write_text("def fine(")
        report = watcher.report_once(lambda screen: "SyntaxError" in screen and "lending" not in screen)
        assert [exercise["score"] for exercise in validate(report)["exercises"]] == [0, 3]

        (exercises / "fines.py").rename(exercises / "fines.py~")
        shutil.copy(library / "solutions/fines.py", exercises / ".fines.tmp").rename(exercises / "fines.py")
        assert watcher.report_once(lambda screen: "All exercises: about 10/10" in screen)["score"] == 6

        (exercises / "helpers.py").unlink()
        assert watcher.report_once(lambda screen: "about 5/10" in screen)["score"] == 3

        unnamed = "import glob\ndef fine(days): raise ValueError(glob.glob('*.csv'))"
        (exercises / "fines.py").write_text(unnamed)
        watcher.report_once(lambda screen: "ValueError: []" in screen)
        (exercises / "rates.csv").write_text("")
        watcher.report_once(lambda screen: "ValueError: ['rates.csv']" in screen)

        watcher.process.send_signal(signal.SIGINT)
        assert watcher.process.wait(60) == 0
        wait_until(lambda: watcher.screens()[-1].strip() == "Stopped watching.")


def test_plot_draws_the_students_results_or_says_why_not(run, write, handout):
    write(handout, {"plots/fines.py": PLOT})
    assert "fine is not written yet" in run("plot", "fines", status=2).stderr
    assert "These have one: fines" in run("plot", "lending", status=2).stderr
    assert ".png or .svg" in run("plot", "fines", "--out", "exercises/fines.py", status=2).stderr
    assert not (handout / "fines.png").exists()

    write(handout, {"exercises/fines.py": "def fine(days): return 7 * days"})
    run("plot", "exercises/fines.py", "--out", "fines.svg")
    assert "28 cents" in (handout / "fines.svg").read_text()


def test_plot_of_the_real_course(gradelab, tmp_path):
    gradelab("plot", "l1_vs_l2", f"--submission={ROOT / 'solutions'}", cwd=tmp_path)
    assert (tmp_path / "l1_vs_l2.png").read_bytes().startswith(b"\x89PNG")


def test_reset_keeps_every_version(run, commit, library, handout):
    answer, stub = handout / "exercises/fines.py", (library / "exercises/fines.py").read_bytes()
    versions = [b"first = 1\r\n", "second = 'é'".encode("utf-16")]
    for version in versions:
        answer.write_bytes(version)
        commit(handout)  # A student's own history is not the original.
        run("reset", "fines")
        assert answer.read_bytes() == stub
    assert "Nothing was changed" in run("reset", "fines").stdout
    answer.unlink()
    run("reset", "fines")
    assert answer.read_bytes() == stub
    assert [path.read_bytes() for path in sorted(handout.glob("backups/*"))] == versions


def test_reset_names_another_file_that_is_graded(run, library, handout):
    shutil.copy(library / "solutions/fines.py", handout / "exercises/mine.py")
    assert "mine.py answers it too" in run("reset", "fines").stdout


def test_reset_in_a_checkout_uses_git(gradelab, commit, course):
    assert "no original" in gradelab("reset", "fines", "--course", course, status=2).stderr
    commit(course)
    answer = course / "exercises/fines.py"
    stub = answer.read_text()
    answer.write_text("mine = 1")
    gradelab("reset", "fines", "--course", course)
    assert (answer.read_text(), (course / "backups/fines_1.py").read_text()) == (stub, "mine = 1")


def test_submit_writes_a_zip_that_batch_grades(gradelab, run, library, handout, tmp_path):
    for solution in library.glob("solutions/*.py"):
        shutil.copy(solution, handout / "exercises")
    assert "Warning" not in run("submit", "--out", tmp_path / "class/zoe.zip").stdout
    gradelab("batch", tmp_path / "class", "--course", library, "--out", tmp_path / "graded", "--jobs", 1)
    assert json.loads((tmp_path / "graded/reports/zoe.json").read_bytes())["score"] == 10


def test_submit_warns_and_still_writes(run, write, handout):
    write(handout, {"exercises/fines.py": "\ndef fine("})
    screen = " ".join(run("submit").stdout.split())
    assert "fines 0/5 a line was skipped" in screen and "fines.py, line 2" in screen
    assert "lending 0/5 not started" in screen
    with ZipFile(handout / "submission.zip") as archive:
        assert archive.namelist() == ["fines.py", "helpers.py", "lending.py"]

    write(handout, {"exercises/fines.py": "def fine(days): breakpoint()"})
    (handout / "exercises/lending.py").unlink()
    screen = run("submit").stdout
    assert "breakpoint() waits for the keyboard" in screen and "there is no lending.py" in screen
    assert "must end in .zip" in run("submit", "--out", "exercises/fines.py", status=2).stderr


def test_submit_stops_before_it_hands_in_less_than_the_last_check_or_the_old_zip(
    run, write, handout, library
):
    right, out = (library / "solutions/fines.py").read_text(), handout / "submission.zip"

    def refusal():
        write(handout, {"exercises/fines.py": right.replace("30 *", "3 *")})
        screen = " ".join(run("submit", status=1).stdout.split())
        assert re.search(r"fines.py, line 8: was: return min\(30 .* now: return min\(3 ", screen)
        return screen

    write(handout, {"exercises/fines.py": right})
    run("fines")
    assert "but your last check gave about 5/5" in refusal() and not out.exists()
    write(handout, {"exercises/fines.py": right})
    run("submit")
    first = out.read_bytes()
    shutil.rmtree(handout / ".cache")
    assert "but the submission.zip that you have scores about 5/5" in refusal() and out.read_bytes() == first
    run("submit", "--anyway")
    with ZipFile(out) as archive:
        assert b"min(3 " in archive.read("fines.py")


def test_submit_packs_the_best_copy_and_calls_it_by_its_own_name(run, write, handout, library):
    right = (library / "solutions/fines.py").read_text()
    copy = right + "1 / 0\n"
    write(handout, {"exercises/fines.py": right.replace("30 *", "3 *"), "exercises/fines (1).py": copy})
    screen = " ".join(run("submit").stdout.split())
    assert "fines about 5/5 passed Graded from fines (1).py - Skipped, at no cost: fines (1).py" in screen
    assert "fines.py also answers fines, and is left out" in screen
    with ZipFile(handout / "submission.zip") as archive:
        assert [name for name in archive.namelist() if "fines" in name] == ["fines (1).py"]
