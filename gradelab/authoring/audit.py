"""Proves a course: grades right and wrong answers, and tallies what the graders made of them."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from contextlib import closing

import click

from gradelab.authoring.examples import ExamplesTask
from gradelab.authoring.structure import check_problems, file_problems
from gradelab.authoring.trials import Trial, trials_of
from gradelab.course.layout import Course
from gradelab.support.errors import InputError
from gradelab.support.progress import progress
from gradelab.support.text import printable
from gradelab.workers.pool import LocalWorkers, Setup, stream

COLUMNS = (
    *("right accepted", "right rejected", "wrong accepted", "wrong rejected", "mistakes named"),
    *("mutants killed", "mutants excused", "mutants surviving"),
)


def run_audit(
    course: Course,
    exercises: Sequence[str],
    seeds: int,
    with_mutants: bool,
    jobs: int | None,
    unconfined: bool,
    update: bool = False,
) -> int:
    """Print the table and the problems. Returns the exit status."""
    problems = {exercise: list(file_problems(course, exercise)) for exercise in exercises}
    sound = [exercise for exercise in exercises if not problems[exercise]]
    if update and sound:
        update_examples(course, sound)
    trials: list[Trial] = []
    with closing(
        LocalWorkers(Setup(course, exercises, "unconfined" if unconfined else "best"), jobs)
    ) as workers:
        outdated = {exercise: workers.submit(ExamplesTask(exercise, may_write=False)) for exercise in sound}
        for exercise in sound:
            try:
                own, problems[exercise] = trials_of(course, exercise, seeds, with_mutants)
            except InputError as error:
                own, problems[exercise] = [], [str(error)]
            if problem := outdated[exercise].result():  # Every trial would fail for this one reason.
                own, problems[exercise] = [], [*problems[exercise], problem]
            trials += own
        for exercise, problem in workers.submit(check_problems).result():
            problems[exercise].append(problem)
        verdicts = {
            at: done.result() for at, done in stream(workers, enumerate(progress(trials, "Auditing")))
        }

    tallies = {exercise: Counter[str]() for exercise in exercises}
    first_problems: dict[tuple[str, str, str], str] = {}  # Each answer's, however many seeds show one.
    for at, trial in enumerate(trials):
        tallies[trial.exercise].update(verdicts[at].columns)
        if verdicts[at].problem:
            first_problems.setdefault((trial.exercise, trial.kind, trial.variant.label), verdicts[at].problem)
    for (exercise, *_), problem in first_problems.items():
        problems[exercise].append(problem)

    click.echo(f"{_table(tallies)}\nAn answer counts once for each seed that it was graded on.")
    for note in dict.fromkeys(verdicts[at].note for at in sorted(verdicts) if verdicts[at].note):
        click.echo(f"Note: {printable(note, len(note))}")
    found = [(exercise, problem) for exercise in exercises for problem in problems[exercise]]
    for exercise, problem in found:
        headline, _, detail = printable(problem).partition("\n")
        click.echo(
            f"\n{click.style(exercise, fg='red')}: {headline}\n{textwrap.indent(detail, '    ')}".rstrip()
        )
    click.echo(f"\nThe audit failed. Problems: {len(found)}." if found else "\nThe audit passed.")
    return 1 if found else 0


def update_examples(course: Course, exercises: Sequence[str]) -> None:
    """In a worker of its own, since a worker keeps the examples that it has read. It runs no answer."""
    with closing(LocalWorkers(Setup(course, exercises, "unconfined"), 1)) as workers:
        for exercise in exercises:
            workers.submit(ExamplesTask(exercise, may_write=True)).result()


def _table(tallies: dict[str, Counter[str]]) -> str:
    tallies = tallies | {"total": sum(tallies.values(), Counter())}
    headings = zip(*(heading.split() for heading in COLUMNS), strict=True)
    rows = [("", *heading) for heading in headings]
    rows += [(name, *(f"{tally[column]:,}" for column in COLUMNS)) for name, tally in tallies.items()]
    width = max(map(len, tallies))
    return "\n".join(f"{name:<{width}}" + "".join(f"{cell:>10}" for cell in cells) for name, *cells in rows)
