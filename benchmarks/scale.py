"""How a batch's time and memory grow with the class, on all cores, and what it costs to run again."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from benchmarks.harness import Cost, Table, programs, run, running, scratch
from benchmarks.workloads import WORKLOADS, batch_command, draw_class, write_class, write_course
from gradelab.course.layout import Course

DASK = "gradelab-dask"
AWAIT_WORKERS = """\
import sys, distributed
with distributed.Client(scheduler_file=sys.argv[1]) as client:
    client.wait_for_workers(2, timeout=60)
    print(client.scheduler.address)
"""


def growth(course: Course, folder: Path, size: int) -> None:
    def batch(count: int) -> Cost:
        return run(*batch_command(course, folder / f"class{count}", folder / f"out{count}"))

    for count in (1, size, 10 * size):
        write_class(folder / f"class{count}", draw_class(course, count))
    batch(1)  # Compiles the checks.
    table = Table("Batch", "Seconds", "Largest process, MB", "Ratio")
    smaller = batch(size)
    table.row(size, *_figures(smaller), "")
    larger = batch(10 * size)
    ratio, met = larger.seconds / smaller.seconds, larger.peak_mb <= 500
    table.row(10 * size, *_figures(larger), f"{ratio:.1f}x", target="11x, 500 MB", met=met and ratio <= 11)
    exercise = course.exercises[0]
    changes = {
        "Unchanged": None,
        "One answer changed": min(folder.glob(f"class{10 * size}/*/{exercise}.py")),
        "One grader changed": course.graders(exercise)[-1],
    }
    for label, path in changes.items():
        if path:
            path.write_text(f"{path.read_text()}\n# Changed.\n")
        again = batch(10 * size)
        table.row(label, *_figures(again), f"{again.seconds / larger.seconds:.1%}")
    table.finish()


def dask_overhead(course: Course, folder: Path, size: int) -> None:
    def batch(source: Path, out: str, option: str) -> Cost:
        return run(*batch_command(course, source, folder / out, DASK), option)

    batch(write_class(folder / "one", draw_class(course, 1)), "compiles", "--jobs=1")
    source = write_class(folder / "class", draw_class(course, size))
    table = Table(f"Batch of {size}", "Seconds", "Against local")
    local = batch(source, "local", "--jobs=2")
    table.row("Two local jobs", f"{local.seconds:.1f}", "")
    with cluster(folder) as address:
        remote = batch(source, "remote", f"--scheduler={address}")
    same = len({(folder / out / "gradebook.csv").read_bytes() for out in ("local", "remote")}) == 1
    overhead = f"{remote.seconds / local.seconds - 1:+.0%}"
    table.row("Two Dask workers", f"{remote.seconds:.1f}", overhead, target="The same gradebook", met=same)
    table.finish()


@contextmanager
def cluster(folder: Path) -> Iterator[str]:
    """The address of a scheduler with two single-thread workers, all on loopback."""
    dask, contact = programs(DASK) / "dask", folder / "scheduler.json"
    shared = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    shared.append(f"--scheduler-file={contact}")
    with (
        running(dask, "scheduler", *shared, "--port=0", cwd=folder),
        running(dask, "worker", *shared, "--nworkers=2", "--nthreads=1", cwd=folder),
    ):
        command = [programs(DASK) / "python", "-c", AWAIT_WORKERS, contact]
        yield subprocess.check_output(command, text=True, timeout=90).strip()


def _figures(cost: Cost) -> tuple[str, str]:
    return f"{cost.seconds:.1f}", f"{cost.peak_mb:.0f}"


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--workload", type=click.Choice(WORKLOADS), default="core")
@click.option("--size", type=click.IntRange(2), default=500, help="The larger batch is ten times this.")
@click.option("--dask", is_flag=True, help="Compare two local jobs with two Dask workers instead.")
def main(workload: str, size: int, dask: bool) -> None:
    with scratch() as folder:
        (dask_overhead if dask else growth)(write_course(workload, folder / "course"), folder, size)


if __name__ == "__main__":
    main()
