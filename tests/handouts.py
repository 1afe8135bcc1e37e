"""A handout of the small library course, built once and copied for each test."""

import json
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import partial

import pytest

from tests.support import ROOT, wait_until


@pytest.fixture(scope="session")
def library():
    return ROOT / "tests/courses/library"


@pytest.fixture(scope="session")
def built(gradelab, library, tmp_path_factory):
    out = tmp_path_factory.mktemp("built") / "handout"
    gradelab("handout", "--course", library, "--out", out)
    return out


@pytest.fixture
def handout(built, tmp_path):
    return shutil.copytree(built, tmp_path / "Zoë's homework")


@pytest.fixture
def course(library, tmp_path):
    return shutil.copytree(library, tmp_path / "course", ignore=shutil.ignore_patterns(".cache"))


@pytest.fixture
def run(gradelab, handout):
    """`run(*args)` runs the handout's own grade.py, in its folder."""
    return partial(gradelab, script=handout / "grade.py", cwd=handout)


@pytest.fixture(scope="session")
def commit():
    def run(folder):
        git = ["git", "-c", "user.name=Sample", "-c", "user.email=sample@example.com"]
        for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Sample"]):
            subprocess.run([*git, *command], cwd=folder, check=True, capture_output=True)

    return run


class Watcher:
    def __init__(self, process, folder):
        self.process, self.folder = process, folder
        self._lines = []
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        with self.process.stdout as pipe:
            for line in pipe:
                self._lines.append(line.decode(errors="replace"))

    def screens(self):
        return "".join(self._lines).split("Ctrl-C stops watching.")

    def report_once(self, condition):
        """The report, as soon as `condition(screen)` holds for the latest screen."""
        wait_until(lambda: self.process.poll() is not None or any(map(condition, self.screens()[-2:-1])), 120)
        assert self.process.poll() is None, self.screens()[-1]
        return json.loads((self.folder / "report.json").read_bytes())


@pytest.fixture(scope="session")
def watching():
    @contextmanager
    def start(folder, python=(sys.executable,)):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        process = subprocess.Popen([*python, "grade.py", "--watch"], cwd=folder, **pipes)
        try:
            yield Watcher(process, folder)
        finally:
            process.kill()
            process.wait()

    return start
