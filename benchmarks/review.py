"""How long the review desk takes to open a page and to save a decision, in a class of 500 and of 5,000.

    python -m benchmarks.review

Both desks run at once and take turns, so that the machine's load falls on both alike. Each figure is the
median of requests over HTTP, while the desks rewrite their gradebooks after every decision.
"""

import json
import re
import subprocess
import time
import urllib.request
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from html import unescape
from itertools import zip_longest
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

from benchmarks.harness import GRADE, Table, run, running, scratch
from benchmarks.workloads import write_files
from gradelab.classroom.desk.class_index import handle_of

SIZES, ROUNDS, TARGET = (500, 5000), 31, 1.5
ANSWERS = ["2 * x", "x + x", "x", "x * x", "x + 2", "None", "1 / 0", "-2 * x", "2 * x + 1", "import_me"]
COURSE = {
    "pyproject.toml": "[tool.gradelab]\n",
    "exercises/double.py": "def double(x):\n    raise NotImplementedError\n",
    "solutions/double.py": "def double(x):\n    return 2 * x\n",
    "graders/test_double.py": """
import pytest

def test_double(student):
    assert student.double(3) == 6

@pytest.mark.by_hand({"Is clear": 1, "Is short": 1})
def test_style(source, note):
    note("The code", source)
""",
}


def graded_class(room: Path, size: int) -> Path:
    """Few answers differ, so that grading is quick. Every tenth student is not on the roster."""
    files = COURSE | {
        f"class/s{n}/double.py": f"def double(x):\n    return {ANSWERS[n % len(ANSWERS)]}\n"
        for n in range(size)
    }
    files["roster.csv"] = "id,name\n" + "".join(
        f"{'s' if n % 10 else 'r'}{n},Sample {n}\n" for n in range(size)
    )
    write_files(room, files)
    run(*GRADE, "batch", "class", "--out=out", "--course=.", "--roster=roster.csv", cwd=room)
    return room / "out"


class Marker:
    """Uses a desk as a browser would, and keeps the seconds that each kind of request took."""

    def __init__(self, address: str) -> None:
        self.seconds: defaultdict[str, list[float]] = defaultdict(list)
        self._address = address
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def request(self, label: str, path: str, fields: list[tuple[str, str]] | None = None) -> str:
        began = time.perf_counter()
        with self._opener.open(self._address + path, fields and urlencode(fields).encode()) as response:
            text = response.read().decode()
        self.seconds[label].append(time.perf_counter() - began)
        return text

    def save(self, label: str, page: str, kind: str, **typed: str) -> str:
        form = re.search(rf'(?s)data-kind="{kind}".*?</form>', page)[0]
        hidden = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', form)
        fields = [*((name, unescape(value)) for name, value in hidden), *typed.items()]
        return json.loads(self.request(label, "decide", fields))["lines"][0]

    def work(self, round: int) -> Iterator[None]:
        """Yields after each step, so that the other desk can take the same step."""
        self.request("Open the list of students", "")
        self.request("Search", "?search=sample+1")  # It fills a page in both classes.
        yield
        page = self.request("Open a student", f"student/{handle_of(f's{10 * round + 2}')}")
        self.save("Save a comment", page, "comment", text="See line 2.", file="double.py", line="2")
        line = self.save("Save points", page, "points", points="1", reason="Close")
        self.request("Undo", "undo", [("line", line)])
        yield
        page = self.request("Open a group", "groups")
        self.save("Answer a tenth of the class", page, "group", text=f"Note {round}", points="0.5")
        yield
        page = self.request("Open an answer to mark", "mark")
        self.save("Save a mark", page, "mark", item="Is clear")
        self.save(
            "Change a rubric item",
            page.partition("edit-rubric")[2],
            "rubric",
            wording="Is clear",
            points=f"0.{round + 1}",
        )
        yield
        self.save("Accept a finding", self.request("Open the queue", "queue"), "accept")
        self.request("Open the history", "history")

    def match(self, number: int) -> None:
        page = self.request("Open a student", f"student/{handle_of(f's{number}')}")
        self.save("Match to the roster", page, "roster", row=f"r{number}")


def main() -> None:
    table = Table("Request", *(f"{size:,} students, ms" for size in SIZES), "Ratio")
    with scratch() as folder, ExitStack() as desks:
        markers = []
        for out in [graded_class(folder / str(size), size) for size in SIZES]:
            began, command = time.perf_counter(), [*GRADE, "review", out, "--no-browser"]
            desk = desks.enter_context(running(*command, stdout=subprocess.PIPE))
            markers.append(Marker(desk.stdout.readline().decode().strip()))
            markers[-1].seconds["Start"].append(time.perf_counter() - began)
        for round in range(ROUNDS):
            for _ in zip_longest(*(marker.work(round) for marker in markers)):
                pass
        for number in (470, 480, 490):
            for marker in markers:
                marker.match(number)
    for label in markers[0].seconds:
        small, large = (1000 * median(marker.seconds[label]) for marker in markers)
        target = {} if label == "Start" else {"target": f"{TARGET}", "met": large / small <= TARGET}
        table.row(label, f"{small:.1f}", f"{large:.1f}", f"{large / small:.2f}", **target)
    table.finish()


if __name__ == "__main__":
    main()
