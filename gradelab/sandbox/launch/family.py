"""The processes that a test has started from a child. They count toward the child's limits."""

from contextlib import suppress

import psutil

from gradelab.course.limits import MIB, PROCESSES, Limits


def descendants(pid: int) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return psutil.Process(pid).children(recursive=True)
    return []


def cpu_seconds(pid: int) -> float:
    """The CPU time of all descendants, running or ended."""
    seconds = 0.0
    with suppress(psutil.Error):
        seconds += sum(psutil.Process(pid).cpu_times()[2:4])
        for process in descendants(pid):
            seconds += sum(process.cpu_times()[:4])
    return seconds


def is_running(pid: int) -> bool:
    with suppress(psutil.Error):
        return any(each.status() in ("running", "disk-sleep") for each in descendants(pid))
    return True  # One has just ended.


def excess(pid: int, limits: Limits) -> str:
    """The limit that the descendants have passed, in words that complete "your code ..."."""
    processes = descendants(pid)
    if len(processes) > PROCESSES:
        return f"started more than {PROCESSES} processes"
    with suppress(psutil.Error):
        if sum(each.memory_info().rss for each in processes) > limits.memory_mib * MIB:
            return f"used more than {limits.memory_mib} MiB of memory"
    return ""


def send_signal(pid: int, target: int, number: int) -> None:
    """A child cannot send signals, so the grader does it for a test that ends a process of its own."""
    for process in descendants(pid):
        if process.pid == target:
            with suppress(psutil.Error, OSError, ValueError, OverflowError):
                process.send_signal(number)
