"""Time the other things that users wait for, at the usual size and at ten times it.

Ten times a course is ten copies of each exercise. Quick things take the median of several runs.
"""

import shutil
import time
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle
from pathlib import Path
from statistics import median

import click

from benchmarks.harness import Table, programs, run, running, scratch
from benchmarks.workloads import batch_command, draw_class, signed, write_course
from gradelab.course.layout import Course

Figures = Iterator[tuple[str, float]]  # Names, and seconds.

COLD, WARM = "cold run of one exercise", "watch, from save to result"


@dataclass
class Scene:
    folder: Path
    times: int
    exercise: str
    students: int
    repeats: int

    @cached_property
    def original(self) -> Course:
        return write_course("course", self.folder / "original")

    @cached_property
    def course(self) -> Course:
        root = shutil.copytree(self.original.root, self.folder / "course")
        for exercise in self.original.exercises:
            patterns = [f"graders/**/test_{exercise}.py", f"[!g]*/**/{exercise}.py", f"**/{exercise}.json"]
            for path in [path for pattern in patterns for path in root.glob(pattern)]:
                for name in self.copies(exercise)[1:]:
                    shutil.copy(path, path.with_name(path.name.replace(exercise, name)))
        return Course.load(root)

    def copies(self, exercise: str) -> list[str]:
        return [exercise, *(f"{exercise}_{number}" for number in range(1, self.times))]

    def once(self, *arguments: object) -> float:
        return run(programs("gradelab") / "gradelab", *arguments, cwd=self.course.root).seconds

    def typical(self, action: Callable[[int], float]) -> float:
        """The first run is left out, since it compiles bytecode."""
        return median([action(number) for number in range(self.repeats + 1)][1:])

    def seconds(self, *arguments: object) -> float:
        return self.typical(lambda _: self.once(*arguments))


def help_text(scene: Scene) -> Figures:
    yield "--help", scene.seconds("--help")


def watch(scene: Scene) -> Figures:
    without_variants = shutil.ignore_patterns("variants")
    answers = shutil.copytree(
        scene.course.root / "solutions", scene.folder / "answers", ignore=without_variants
    )
    answer, report = answers / f"{scene.exercise}.py", scene.folder / "watched.json"
    yield COLD, scene.seconds(scene.exercise, f"--submission={answers}")

    def save(number: int) -> float:
        time.sleep(0.3)
        before, began = report.read_bytes(), time.perf_counter()
        answer.write_text(signed(answer.read_text(), f"save {number}"))
        _wait_for(lambda: report.read_bytes() != before)  # A report holds the hash of each file.
        return time.perf_counter() - began

    options = ["--watch", f"--submission={answers}", f"--json={report}"]
    with running(programs("gradelab") / "gradelab", *options, cwd=scene.course.root):
        _wait_for(report.exists)
        yield WARM, scene.typical(save)


def student(scene: Scene) -> Figures:
    """In a handout whose exercises are solved, but for one."""
    folder, name = scene.folder / "handout", scene.exercise
    short = [each for each in scene.course.exercises if not each.startswith("tame_overfitting")]
    scene.once("handout", *short, f"--out={folder}")
    for exercise in set(short) - {name}:
        shutil.copy(scene.course.solution(exercise), folder / "exercises")
    answer = folder / "exercises" / f"{name}.py"
    answer.write_text(answer.read_text().replace("raise NotImplementedError", "return 0"))
    for command in ("", f"debug {name} --trace", "submit"):
        arguments = [programs("gradelab") / "python", "grade.py", *command.split()]
        seconds = scene.typical(lambda _, arguments=arguments: run(*arguments, cwd=folder).seconds)
        yield f"grade.py {command}".strip() + ", nothing changed", seconds


def audit(scene: Scene) -> Figures:
    yield "audit of one exercise", scene.once("audit", *scene.copies(scene.exercise))


def plot(scene: Scene) -> Figures:
    yield "plot", scene.seconds("plot", scene.exercise, f"--submission={scene.course.root / 'solutions'}")


def handout(scene: Scene) -> Figures:
    yield "handout", scene.typical(lambda number: scene.once("handout", f"--out=../handout{number}.zip"))


def classroom(scene: Scene) -> Figures:
    """From a Canvas download. Equal submissions are graded once, which leaves the time to read and write."""
    path, out = scene.folder / "submissions.zip", scene.folder / "term/week1"
    answers = cycle(files for _, files in draw_class(scene.original, 10))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as download:
        for number in range(1000, 1000 + scene.students):
            for attachment, (name, source) in enumerate(next(answers).items(), start=1000 * number):
                download.writestr(f"sample_{number}_{attachment}_{name}", source)
    yield "batch, ten distinct submissions", run(*batch_command(scene.original, path, out)).seconds
    yield "batch again", run(*batch_command(scene.original, path, out)).seconds
    yield "similar", scene.once("similar", out)
    yield "term", scene.once("term", out.parent)
    yield from _class_page(scene, out / "class.html")


def _class_page(scene: Scene, page: Path) -> Figures:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()

        def painted(action: Callable[[], object]) -> float:
            began = time.perf_counter()
            action()
            tab.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
            return time.perf_counter() - began

        address, heading = page.as_uri(), tab.locator("#table thead th").last
        yield "class.html, opening", scene.typical(lambda _: painted(lambda: tab.goto(address)))
        yield "class.html, sorting", scene.typical(lambda _: painted(lambda: heading.dispatch_event("click")))
        yield "class.html, searching", scene.typical(lambda n: painted(lambda: tab.fill("#search", str(n))))


def _wait_for(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            raise click.ClickException("Watching gave no result within a minute.")
        time.sleep(0.002)


MEASURES = {"help": help_text} | {
    each.__name__: each for each in (watch, student, audit, plot, handout, classroom)
}


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("names", nargs=-1, type=click.Choice(list(MEASURES)))
@click.option("--exercise", default="l1_vs_l2", help="The one to watch, audit and plot.")
@click.option("--students", default=500, help="The usual size of a class.")
@click.option("--times", default=10, help="How much larger the second size is.")
@click.option("--repeats", default=3, help="Runs of each quick thing.")
def main(names: tuple[str, ...], exercise: str, students: int, times: int, repeats: int) -> None:
    programs("gradelab")
    table = Table("Seconds", "Usual size", f"{times} times it")
    with scratch() as usual, scratch() as large:
        scenes = [
            Scene(folder, n, exercise, n * students, repeats) for folder, n in ((usual, 1), (large, times))
        ]
        for name in names or MEASURES:
            results = [dict(MEASURES[name](scene)) for scene in scenes]
            for label in results[0]:
                table.row(label, *(f"{result[label]:.3f}" for result in results))
            if name == "watch":
                shares = [result[WARM] / result[COLD] for result in results]
                cells = (f"{share:.0%}" for share in shares)
                table.row("watch, as a share of cold", *cells, target="a third", met=max(shares) <= 1 / 3)
    table.finish()


if __name__ == "__main__":
    main()
