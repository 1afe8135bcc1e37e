"""A small graded class, and the real review command on it."""

import json
import os
import re
import subprocess
import sys
import time
import urllib.request
from html import unescape
from urllib.error import HTTPError
from urllib.parse import urlencode

from gradelab.classroom.desk.class_index import handle_of
from tests.answers import RIGHT, course_files
from tests.classroom.term import HALF_RIGHT, late_policy, rows_of
from tests.conftest import ROOT
from tests.support import gradebook

HOSTILE = """</textarea></pre></script>"'><img id=planted src=x onerror="document.title='ran'">{{ 7*7 }}"""
ESSAY = '''
import pytest

@pytest.mark.by_hand({"Names overfitting": 2, "Gives an example": 1})
def test_why(student, note):
    """Says why"""
    note("Why", student.WHY)
'''
RAISES = RIGHT.replace("return 2 * a", f"print('got', a, '\\x1b[2J')\n    return a[5]  # {HOSTILE}")
ROSTER = "Last Name,First Name,Username,HW [Total Pts: 7 Score] |101\n" + "".join(
    f"Sample,{name},{login},\n"
    for login, name in {"ann": "Ann", "bo": "Bo", "cy": "Cy", "di": "Søren", "ed": "Ed", "flo": "Flo"}.items()
)
# By login: the day of February, and the files. `a` is worth 4 points, and `essay` 3.
ATTEMPTS = {
    "ann": (3, {"a.py": RIGHT, "essay.py": f"WHY = {HOSTILE!r}"}),
    "bo": (5, {"a.py": HALF_RIGHT, "essay.py": "WHY = 'It overfits.'"}),
    "cy": (3, {"a.py": RIGHT.replace("return 2 * a", "same = a + 0\n    return same")}),
    "di": (3, {"a.py": RAISES}),
    "ed": (3, {"a.py": RIGHT.replace("3 * a", "a"), "second.py": RIGHT, "scratch.py": "x = 1"}),
    "stranger": (3, {"a.py": RIGHT}),
}
COURSE = course_files("a") | {
    "pyproject.toml": late_policy("2026-02-04"),
    "exercises/essay.py": "WHY = ''",
    "solutions/essay.py": "WHY = 'It overfits.'",
    "graders/test_essay.py": ESSAY,
    "roster.csv": ROSTER,
}


class RunningDesk:
    def __init__(self, out, marker="kim", browser=None, says=""):
        self.out, self._says = out, says
        self.process = subprocess.Popen(
            [sys.executable, ROOT / "grade.py", "review", out, "--marker", marker]
            + ["--no-browser"] * (not browser),
            env=os.environ | {"BROWSER": str(browser)},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.address = self.process.stdout.readline().strip()
        assert self.address.startswith("http://127.0.0.1:"), self.process.stderr.read()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        said, errors = self.process.communicate(timeout=60)
        assert not errors and (self._says in said if self._says else not said)

    def student(self, id, exercise="a"):
        return f"{self.address}student/{handle_of(id)}?exercise={exercise}"

    def send(self, address, fields=None, headers=None):
        """The status and text of the response. `address` is whole, or goes on from the desk's own."""
        address = address if address.startswith("http") else self.address + address
        data = None if fields is None else urlencode(fields, doseq=True).encode()
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            response = direct.open(urllib.request.Request(address, data, headers or {}))
        except HTTPError as refusal:
            response = refusal
        with response:
            return response.status, response.read().decode()

    def form(self, address, kind):
        """The hidden fields of the page's first form of this kind, or for points, of the exercise's own."""
        forms = re.findall(rf'(?s)data-kind="{kind}".*?</form>', self.send(address)[1])
        form = forms[-1 if kind == "points" else 0]
        fields = {}
        for name, value in re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', form):
            fields.setdefault(name, []).append(unescape(value))
        return fields

    def decide(self, address, kind, **typed):
        return json.loads(self.send("decide", self.form(address, kind) | typed)[1])

    def published(self):
        """The gradebook, once it has every decision."""
        wait_until(lambda: json.loads(self.send("status")[1]) == {"behind": False, "error": ""})
        return book_of(self.out)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def book_of(out):
    return {id: (row["status"], row["total"]) for id, row in gradebook(out).items()}


def upload_of(out):
    return {row["Username"]: row["HW [Total Pts: 7 Score] |101"] for row in rows_of(out / "upload.csv")}
