"""Plant disguised copies in classes made of real students' answers, and see who finds them.

Each TASK is a folder of answers to one task, such as Refactory's question_2/code/correct. A student of the
trial hands in one answer to each task, in one file. Twelve students in the half with the longest files are
copied, and the copies count as found if they are among the first twelve pairs.
"""

import ast
import os
import random
import re
import warnings
from collections import Counter
from pathlib import Path

import click

from benchmarks import disguises
from benchmarks.harness import GRADE, Cost, Table, one_core, programs, run, scratch
from benchmarks.workloads import write_files
from gradelab.classroom.term.similar.ranking import Comparison

Pair = tuple[str, str]
PLANTED = 12
# Every copy also has its variables renamed and its comments removed.
DISGUISES = {
    "renamed": [],
    "reordered": [disguises.reorder],
    "dead code": [disguises.add_dead_code],
    "rewritten loops": [disguises.rewrite_loops],
    "one function": [],
    "all at once": [disguises.reorder, disguises.add_dead_code, disguises.rewrite_loops],
}


def independent_answers(folder: Path) -> list[str]:
    """Leaves out a student's further attempts, which repeat most lines of an earlier one, odd ones too."""
    sources = [path.read_text() for path in sorted(folder.glob("*.py"))]
    lines = [{"".join(line.split()) for line in source.splitlines()} - {""} for source in sources]
    counts = Counter(line for each in lines for line in each)

    def repeats(a: set[str], b: set[str]) -> bool:
        return len(a & b) >= 0.6 * min(len(a), len(b)) and any(counts[line] <= 10 for line in a & b)

    kept: list[int] = []
    for index in range(len(sources)):
        if not any(repeats(lines[index], lines[earlier]) for earlier in kept):
            kept.append(index)
    return [sources[index] for index in kept]


def planted_class(tasks: list[list[str]], size: int, seed: int) -> tuple[dict[str, str], dict[Pair, str]]:
    """Each student's file, and the disguise of each planted pair."""
    rng = random.Random(seed)
    drawn = zip(*(rng.sample(answers, size) for answers in tasks), strict=True)
    students = sorted((ast.parse("\n".join(each)) for each in drawn), key=lambda each: -len(ast.dump(each)))
    students[: size // 2] = rng.sample(students[: size // 2], size // 2)
    planted = {}
    for number in range(PLANTED):
        kind, (source, copier) = list(DISGUISES)[number % 6], students[2 * number : 2 * number + 2]
        copy = ast.parse(ast.unparse(source))
        if kind == "one function":
            copy.body = [max(copy.body, key=lambda each: len(ast.dump(each)))]
        for disguise in (*DISGUISES[kind], disguises.rename):
            disguise(copy, rng)
        name = getattr(copy.body[0], "name", "")
        own = [each for each in copier.body if kind == "one function" and getattr(each, "name", "") != name]
        copier.body = own + copy.body
        planted[f"s{2 * number:04}", f"s{2 * number + 1:04}"] = kind
    return {f"s{number:04}": ast.unparse(tree) for number, tree in enumerate(students)}, planted


def write_class(folder: Path, sources: dict[str, str]) -> Path:
    files = {f"{student}/homework.py": source for student, source in sources.items()}
    return write_files(folder / "class", files)


def compare50(programs: Path, sources: dict[str, str]) -> tuple[list[Pair], Cost]:
    """Its first twelve pairs. It ranks by its first pass, so the others are left out."""
    with scratch() as folder:
        options = ["-n", PLANTED, "-p", "structure", "-o", folder / "out", "--debug"]
        path = {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
        cost = run(programs / "compare50", *sources, *options, cwd=write_class(folder, sources), env=path)
        pages = [page.read_text() for page in folder.glob("out/match_*.html")]
        return [tuple(sorted(set(re.findall(r"\bs\d{4}\b", page)))) for page in pages], cost


def time_command(sources: dict[str, str]) -> Cost:
    """`similar` on a graded class."""
    with scratch() as folder:
        course = {"exercises/homework.py": "", "graders/test_homework.py": "def test_it(student): 0"}
        write_files(folder, course)
        source, out = write_class(folder, sources), folder / "out"
        run(*GRADE, "batch", source, "--course", folder, "--out", out, statuses=(0, 1))
        with one_core():
            return run(*GRADE, "similar", out)


@click.command(help=__doc__)
@click.argument(
    "tasks", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path), metavar="TASK..."
)
@click.option("--classes", default=6, help="How many classes of 60 to draw.")
@click.option("--students", default=1000, help="The size of the class that is timed. 0 for none.")
@click.option("--peer", type=click.Path(path_type=Path), help="The bin folder of an installed compare50.")
def main(tasks: tuple[Path, ...], classes: int, students: int, peer: Path | None) -> None:
    warnings.simplefilter("ignore", SyntaxWarning)
    answers, peer = [independent_answers(folder) for folder in tasks], peer or programs("compare50")
    found: dict[str, Counter[str]] = {"gradelab": Counter(), "compare50": Counter()}
    for seed in range(classes):
        sources, planted = planted_class(answers, 60, seed)
        matches = Comparison(sources).matches()
        ours = sorted(matches, key=lambda pair: -matches[pair].score)[:PLANTED]
        for tool, pairs in zip(found, (ours, compare50(peer, sources)[0]), strict=True):
            found[tool].update(planted[pair] for pair in pairs if pair in planted)
    table = Table("Copies found", *found)
    for kind in DISGUISES:
        table.row(f"{kind}, of {2 * classes}", *(each[kind] for each in found.values()))
    rates = [2 * each.total() / classes for each in found.values()]
    table.row("Of every 24", *(f"{rate:.1f}" for rate in rates), target="22", met=rates[0] >= 22)
    if students:
        rng = random.Random(0)
        sources = {f"s{number:04}": "\n".join(map(rng.choice, answers)) for number in range(students)}
        # No two are equal.
        sources = {student: f"{source}\n# {student}" for student, source in sources.items()}
        seconds = [time_command(sources).cpu_seconds, compare50(peer, sources)[1].cpu_seconds]
        label = f"CPU seconds for {students:,} students"
        table.row(label, *(f"{each:.1f}" for each in seconds), target="faster", met=seconds[0] < seconds[1])
    table.finish()


if __name__ == "__main__":
    main()
