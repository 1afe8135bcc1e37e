"""Grade a class of which 5% misbehave, on oversubscribed cores, and kill the run again and again.

The kills fall in the first 70% of the class, so that one long run is left in which to watch memory.
"""

import ctypes
import json
import os
import random
import signal
import subprocess
import time
from collections import defaultdict
from contextlib import suppress
from itertools import cycle
from pathlib import Path
from statistics import median

import click
import psutil

from benchmarks.harness import CORES, Table, scratch, start
from benchmarks.workloads import batch_command, batch_scores, signed, write_class, write_files
from gradelab.course.layout import Course
from gradelab.support.files import PARTIAL_SUFFIX
from tests.answers import BAD, CONFINED, REFUSED, RIGHT, course_files

EXERCISE = "loop"  # The one whose files the bad answers try to read.
HONEST = [RIGHT, RIGHT, *(RIGHT.replace(*edit) for edit in [("2 *", "2 +"), ("3 *", "-3 *"), ("* a", "/ a")])]
PR_SET_CHILD_SUBREAPER = 36
GROWTH_MB, GROWTH_DESCRIPTORS = 25, 4


def write_classes(course: Course, folder: Path, size: int, rng: random.Random) -> dict[str, int]:
    """Writes the folders `honest` and `everyone`. Returns the score that each bad answer should get."""
    students = [f"sample-{number:06}" for number in range(size)]
    cases = [case for case in (BAD | REFUSED | CONFINED).values() if case.source]
    rng.shuffle(cases)
    bad = dict(zip(rng.sample(students, size // 20), cycle(cases)))
    honest = [(id, {f"{EXERCISE}.py": signed(rng.choice(HONEST), id)}) for id in students if id not in bad]
    write_class(folder / "honest", honest)
    everyone = write_class(folder / "everyone", honest)
    classmate = everyone / honest[0][0] / f"{EXERCISE}.py"
    for student, (source, *_) in bad.items():
        if isinstance(source, str):
            source = source.replace("{course}", str(course.root)).replace("{other}", str(classmate)).encode()
        write_files(everyone / student, {f"{EXERCISE}.py": source + signed("", student).encode()})
    return {student: case.score for student, case in bad.items()}


def kill_at(process: subprocess.Popen[bytes], out: Path, reports: int, rng: random.Random) -> bool:
    """Signal the run once it has written so many reports, or at times as it starts. True if that ended it."""
    if rng.random() < 0.25:
        time.sleep(rng.uniform(0.2, 2))
    else:
        while process.poll() is None and len(_reports(out)) < reports:
            time.sleep(rng.uniform(0, 0.2))
    number = rng.choice([signal.SIGKILL, signal.SIGINT])
    process.send_signal(number)
    return process.wait(timeout=60) in (-number, 128 + number)


def watch_growth(process: subprocess.Popen[bytes]) -> tuple[float, float]:
    """Wait for a run. The most MB and descriptors that a process gained after the run's second quarter."""
    samples, top = defaultdict(list), psutil.Process(process.pid)
    while process.poll() is None:
        with suppress(psutil.Error):
            for each in (top, *top.children(recursive=True)):
                with suppress(psutil.Error):
                    samples[each.pid].append((each.memory_info().rss / 1e6, each.num_fds()))
        time.sleep(0.2)
    if process.returncode:
        raise click.ClickException(f"The batch ended with {process.returncode}.")
    lasting = [series for series in samples.values() if len(series) > len(samples[top.pid]) / 2]

    def gain(values: list[float]) -> float:
        quarter = max(1, len(values) // 4)
        return median(values[-quarter:]) - median(values[quarter : 2 * quarter] or values)

    memory, descriptors = (
        max(gain([each[kind] for each in series]) for series in lasting) for kind in (0, 1)
    )
    return memory, descriptors


def _reports(out: Path) -> list[str]:
    with suppress(FileNotFoundError):
        return [name for name in os.listdir(out / "reports") if name.endswith(".json")]
    return []


def _is_torn(path: Path) -> bool:
    try:
        json.loads(path.read_bytes())
    except ValueError:
        return True
    return False


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--size", default=5000, help="Submissions.")
@click.option("--kills", default=20, help="Each is a SIGKILL or a SIGINT.")
@click.option("--seed", default=0, help="Chooses who misbehaves, and when the kills come.")
def main(size: int, kills: int, seed: int) -> None:
    rng = random.Random(seed)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job would pass on "ignore".
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # Orphans become our children, to be counted.
    with scratch() as folder:
        course = Course.load(write_files(folder / "course", course_files([EXERCISE])))
        due = write_classes(course, folder, size, rng)
        out, temporary = folder / "soaked", write_files(folder / "tmp", {})

        def batch(source: str, out: Path, jobs: int) -> subprocess.Popen[bytes]:
            command = [*batch_command(course, folder / source, out), f"--jobs={jobs}"]
            return start(*command, env={"TMPDIR": str(temporary)}, stderr=None)

        table, began = Table("Measure", "Found"), time.perf_counter()
        growths = {"quiet": watch_growth(batch("honest", folder / "quiet", len(CORES)))}
        landed, torn, lost, written = 0, 0, 0, set()
        for reports in sorted(rng.uniform(0, 0.7 * size) for _ in range(kills)):
            landed += kill_at(batch("everyone", out, 4 * len(CORES)), out, int(reports), rng)
            before, written = written, set(_reports(out))
            torn += sum(_is_torn(out / "reports" / name) for name in written)
            lost += len(before - written)
        growths["last"] = watch_growth(batch("everyone", out, 4 * len(CORES)))
        _, left = psutil.wait_procs(psutil.Process().children(recursive=True), timeout=5)

        scores, quiet = batch_scores(out), batch_scores(folder / "quiet")
        counts = {
            "Honest students without a quiet score": size
            - len(due)
            - sum(s is not None for s in quiet.values()),
            "Honest scores unlike the quiet run's": sum(scores.get(id) != quiet[id] for id in quiet),
            "Bad answers with an unexpected score": sum(scores.get(id) != due[id] for id in due),
            "Reports half written after a kill": torn,
            "Reports lost in a kill": lost,
            "Processes left": len(left),
            "Scratch folders left": len(os.listdir(temporary)),
            "Partial files left": len(list(out.rglob(f"*{PARTIAL_SUFFIX}"))),
        }
        table.row("Submissions (bad ones)", f"{size} ({len(due)})")
        table.row("Runs ended by their kill", landed, target=str(kills), met=landed == kills)
        for name, count in counts.items():
            table.row(name, count, target="0", met=not count)
        for name, (memory, descriptors) in growths.items():
            table.row(
                f"Most growth of a process, {name} run",
                f"{memory:.1f} MB, {descriptors:g} descriptors",
                target=f"{GROWTH_MB} MB, {GROWTH_DESCRIPTORS}",
                met=memory <= GROWTH_MB and descriptors <= GROWTH_DESCRIPTORS,
            )
        table.row("Seconds", f"{time.perf_counter() - began:.0f}")
        table.finish()


if __name__ == "__main__":
    main()
