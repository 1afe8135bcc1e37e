"""`submit`: packs the saved answers, grades that zip, and keeps it unless the student has seen better."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from click import style

from gradelab.course.layout import Course
from gradelab.engine.report import ExerciseResult
from gradelab.intake.folder import SubmissionFolder
from gradelab.student import details
from gradelab.student.screen import Screen
from gradelab.student.session import Session
from gradelab.student.submit.packing import Packing, read_zip
from gradelab.student.submit.shortfalls import Shortfalls
from gradelab.support.errors import InputError
from gradelab.support.files import write_atomically
from gradelab.support.text import printable


def write_submission(
    course: Course, out: Path, anyway: bool, how_to_insist: str, notebooks: Mapping[str, Path] = {}
) -> tuple[str, bool]:
    """What to tell the student, and whether `out` was written. `notebooks` are further answers to weigh."""
    if out.suffix.lower() != ".zip":
        raise InputError(f"{out} must end in .zip.")
    session = Session(SubmissionFolder(course, None), course.exercises)
    packing = Packing(session, notebooks)
    with TemporaryDirectory() as folder:
        write_atomically(new := Path(folder, out.name), data := packing.zipped())
        if anyway:  # Before it is graded, so that nothing an answer does can keep it from being handed in.
            write_atomically(out, data)
        packed = read_zip(course, new)
    # A file that cannot be read is not in the zip, so only the folder has a finding about it.
    findings = list(dict.fromkeys([*packed.findings, *packing.saved.findings]))
    screen = session.grade(replace(packed, findings=findings))
    shortfalls = Shortfalls(packing, screen)
    losses = [] if anyway else shortfalls.losses(out)
    warnings = [*packing.warnings, *screen.doubts(), *shortfalls.unsaved_notebooks()]

    lines = [style("The zip, as marking will read it:", bold=True), ""]
    lines += screen.table(lambda exercise: list(_exercise_lines(screen, exercise)))
    lines += details.paragraphs([f"Warning: {each}" for each in warnings], "yellow")
    lines += details.paragraphs(screen.practice_notice())
    name = printable(str(out.resolve()))
    if losses:
        verdict = f"{name} is left as it was" if out.exists() else "No zip was written"
        advice = f"{verdict}. Mend that and submit again. To hand in the lower score, {how_to_insist}."
        return "\n".join([*lines, *details.paragraphs(losses, "red"), "", style(advice, bold=True)]), False
    if not anyway:
        write_atomically(out, data)
    return "\n".join([*lines, "", style(f"Wrote {name}. Upload that file to hand in.", bold=True)]), True


def _exercise_lines(screen: Screen, exercise: ExerciseResult) -> Iterator[str]:
    """Less than a run of `grade.py` shows: of the failures, only one that kept a check from finishing."""
    if not screen.is_waiting(exercise):
        yield from screen.file_lines(exercise)
        broken = [each for each in exercise.checks if each.outcome in ("error", "timeout", "crashed")]
        yield from details.wrap(broken[0].message.partition("\n")[0] if broken else "", details.MARGIN)
        yield from screen.marking_lines(exercise)
