"""Builds the zip that an instructor uploads to Gradescope."""

import secrets
import sys
from importlib.resources import files as package_files
from pathlib import Path

from msgspec import json
from msgspec.structs import replace

from gradelab.authoring.project import engine_files, pyproject, requirements
from gradelab.course.assignment import Terms
from gradelab.course.autograder import PLAN, AutograderPlan
from gradelab.course.layout import Course
from gradelab.engine.report import total
from gradelab.sandbox.launch import Sandbox
from gradelab.support.errors import GraderFault
from gradelab.support.files import write_atomically, zipped
from gradelab.workers.opening import open_grader

# The platform's defaults are 768 MB, and ten minutes after which it gives no result at all.
MEMORY_MIB = 256
SUBMISSION_SECONDS = 480


def write_autograder(course: Course, terms: Terms, out: Path, seed: int | None) -> str:
    plan = AutograderPlan(secrets.randbits(63) if seed is None else seed, list(terms.exercises))
    maximum = _try_graders(course, plan)
    limits = course.settings.limits
    limits = replace(
        limits,
        memory_mib=min(limits.memory_mib, MEMORY_MIB),
        submission_seconds=limits.submission_seconds or SUBMISSION_SECONDS,
    )
    settings = replace(
        course.settings, title=terms.title, order=plan.exercises, limits=limits, late={}, assignments={}
    )
    scripts = package_files("gradelab.authoring.gradescope")
    engine, added = requirements(course, with_hidden=True)
    files = {
        **{name: (scripts / name).read_text().encode() for name in ("setup.sh", "run_autograder")},
        "requirements.txt": "\n".join([*engine, *added, ""]).encode(),
        "python-version": f"{sys.version_info.major}.{sys.version_info.minor}\n".encode(),
        PLAN: json.encode(plan),
        **{f"course/{name}": data for name, data in course.grading_files().items()},
        # The stubs tell which exercise a file answers, whatever it is called.
        **{f"course/{name}": data for name, data in course.files().items() if name.startswith("exercises/")},
        "course/pyproject.toml": pyproject(settings),
        **engine_files(),
    }
    write_atomically(out, zipped(files), private=True)
    deadline = terms.late.get("deadline")
    return (
        f"Wrote {out}. Set the assignment's autograder points to {maximum:g}.\n"
        "It holds the solutions, the hidden checks and the seed: keep it from students."
        + (f"\nSet the due date ({deadline}) and the late policy on Gradescope." if deadline else "")
    )


def _try_graders(course: Course, plan: AutograderPlan) -> float:
    """Grades the solutions, so that a broken grader shows before it is uploaded. Returns the maximum."""
    with open_grader(course, Sandbox.for_course(course, "best"), plan.exercises) as grader:
        grading = grader.grade(grader.reference.submission, plan.seed)
    for check, fault in grading.faults.items():
        raise GraderFault(f"No autograder was written. {check}: {fault}")
    checks = (check for exercise in grading.report.exercises for check in exercise.checks)
    return total(check.max_points for check in checks if not check.rubric)
