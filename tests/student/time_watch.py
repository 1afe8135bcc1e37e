"""Times save-to-screen under --watch against a cold run: `python tests/student/time_watch.py HANDOUT`."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

REPEATS = 7
GRADE = [sys.executable, "grade.py"]
SOLUTIONS = Path(__file__).resolve().parents[2] / "solutions"


def milliseconds(action):
    times = []
    for _ in range(REPEATS):
        time.sleep(0.2)
        start = time.perf_counter()
        action()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def measure(handout, answer):
    def save():
        answer.write_bytes((SOLUTIONS / answer.name).read_bytes())
        next(line for line in watcher.stdout if b"Ctrl-C" in line)

    stub = answer.read_bytes()
    with subprocess.Popen([*GRADE, "--watch"], cwd=handout, stdout=subprocess.PIPE) as watcher:
        next(line for line in watcher.stdout if b"Ctrl-C" in line)
        warm = milliseconds(save)
        watcher.terminate()
    cold = milliseconds(lambda: subprocess.check_output([*GRADE, answer.stem], cwd=handout))
    answer.write_bytes(stub)
    print(f"{answer.stem:<22} cold {cold:4.0f} ms   watch {warm:4.0f} ms   {warm / cold:.2f}", flush=True)


if __name__ == "__main__":
    for path in sorted(Path(sys.argv[1]).glob("exercises/*.py")):
        measure(sys.argv[1], path)
