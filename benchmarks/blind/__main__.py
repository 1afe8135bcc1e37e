"""Grades right and wrong answers in many styles, and prints how right the scores and messages are.

    python -m benchmarks.blind [EXERCISE]... [--seeds N] [--messages]

Each TOML file here holds one exercise's answers. A language model wrote them, and labelled each wrong
answer's message: "true" if it leads to a fault, "false" if any of it is untrue or misleading, and otherwise
"vague". The graders have since been tuned on these answers, so new ones will get true messages less often.

A label holds for the message whose fingerprint is stored with it. When a message changes, read it with
--messages, and store its new label and fingerprint.
"""

import hashlib
from pathlib import Path
from typing import Literal

import click
import msgspec
from msgspec import Struct

from benchmarks.harness import GRADE, Table, run, scratch
from benchmarks.workloads import write_files
from gradelab.engine.causes import causes
from gradelab.engine.report import Report

HERE = Path(__file__).parent


class Wrong(Struct, forbid_unknown_fields=True, kw_only=True):
    fault: str
    kind: Literal["ordinary", "subtle", "rare edge", "several", "structural"]
    verdict: Literal["true", "vague", "false", ""] = ""
    judged: str = ""  # The fingerprint of the message that the verdict is about.


class Slip(Wrong):
    """A wrong answer: the right one that `edits` names, with `old` replaced by `new`, and so on in `more`."""

    edits: str
    old: str
    new: str
    more: list[tuple[str, str]] = []


class Attempt(Wrong):
    """A wrong answer in full, written from the stub and the lesson by a model that had seen no grader."""

    source: str


class ExerciseFile(Struct, forbid_unknown_fields=True):
    right: dict[str, str]  # Each right answer, by the name of its style.
    slips: list[Slip]
    attempts: list[Attempt]
    given: str = ""  # Code that the stub supplies, which starts every answer.


def read_answers(exercises):
    """(exercise, source, wrong) for each answer. `wrong` is None for a right one."""
    for exercise in exercises:
        file = msgspec.toml.decode((HERE / f"{exercise}.toml").read_bytes(), type=ExerciseFile)
        yield from ((exercise, file.given + source, None) for source in file.right.values())
        for slip in file.slips:
            source = file.given + file.right[slip.edits]
            for old, new in (slip.old, slip.new), *slip.more:
                if source.count(old) != 1:
                    raise click.ClickException(f"{exercise}: {old!r} must occur once in {slip.edits}.")
                source = source.replace(old, new)
            yield exercise, source, slip
        yield from ((exercise, file.given + each.source, each) for each in file.attempts)


def grade(answers, folder, name, *options):
    """Each answer's result, from one batch in which each is a student."""
    run(*GRADE, "batch", folder / "class", "--out", folder / name, *options)
    for number, (exercise, _, _) in enumerate(answers):
        report = msgspec.json.decode((folder / name / f"reports/s{number}.json").read_bytes(), type=Report)
        yield next(each for each in report.exercises if each.id == exercise)


def message_of(result):
    return "\n".join(f"{it.title}\n{it.message}\n{it.hint_line}".strip() for it in causes(result))


@click.command(help=__doc__)
@click.argument("exercises", nargs=-1, type=click.Choice(sorted(it.stem for it in HERE.glob("*.toml"))))
@click.option("--seeds", default=3, type=click.IntRange(min=1), help="How many seeds to mark on.")
@click.option("--messages", is_flag=True, help="Print each message that has no label yet.")
def main(exercises, seeds, messages):
    answers = list(read_answers(exercises or sorted(it.stem for it in HERE.glob("*.toml"))))
    with scratch() as folder:
        for number, (exercise, source, _) in enumerate(answers):
            write_files(folder / f"class/s{number}", {f"{exercise}.py": source})
        run(*GRADE, "handout", "--out", folder / "handout")
        practice = list(grade(answers, folder, "practice", "--course", folder / "handout", "--seed", "0"))
        marking = [list(grade(answers, folder, str(seed), "--seed", str(seed))) for seed in range(seeds)]

    rejected, accepted, caught, verdicts, messy = [], [], [], [], []
    for (exercise, _, wrong), practised, *marked in zip(answers, practice, *marking, strict=True):
        scores = [each.score for each in marked]
        if not wrong:
            rejected.append(min(scores) < 10 or not practised.is_finished)
            continue
        accepted.append(max(scores) == 10)
        caught.append(not practised.is_finished)
        message = message_of(practised) or message_of(marked[0])
        fingerprint = hashlib.sha256(message.encode()).hexdigest()[:8]
        verdicts.append(wrong.verdict if wrong.judged == fingerprint else "")
        messy += verdicts[-1:] if wrong.kind in ("several", "structural") else []
        if messages and not verdicts[-1]:
            print(f"{exercise}: {wrong.fault}\n  (scores {scores}; fingerprint {fingerprint})\n{message}\n")

    table = Table("Measure", "Result")
    for label, flags, low, high in [
        ("Right answers rejected", rejected, 0, 0),
        ("Wrong answers accepted on any seed", accepted, 0, 0),
        ("Wrong answers that fail a practice check", caught, 0.9, 1),
        ("Messages labelled true", [it == "true" for it in verdicts], 0.85, 1),
        ("The same, for several slips or a structural one", [it == "true" for it in messy], 0.8, 1),
        ("Messages labelled false", [it == "false" for it in verdicts], 0, 0),
        ("Messages changed since they were labelled", [not it for it in verdicts], 0, 0),
    ]:
        is_met = low * len(flags) <= sum(flags) <= high * len(flags)
        table.row(label, f"{sum(flags)} of {len(flags)}", target=f"{low:.0%}", met=is_met)
    table.finish()


if __name__ == "__main__":
    main()
