"""Builds what students get. It is tried, and searched for secrets, before it is written."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from zlib import crc32

from msgspec.structs import replace

from gradelab import __version__
from gradelab.authoring.handout.markers import refuse_marked_secrets
from gradelab.authoring.handout.masters import masters_part
from gradelab.authoring.handout.notebooks import FORWARDING, notebook_of, without_outputs
from gradelab.authoring.handout.selection import select_files
from gradelab.authoring.handout.trial import solutions_as_answers, try_handout
from gradelab.authoring.handout.unsolved import grade_stubs, refuse_solved_stubs
from gradelab.authoring.project import (
    HOME,
    engine_files,
    pyproject,
    rendered,
    require_vacant,
    requirements,
    write_new,
)
from gradelab.course.assignment import Terms
from gradelab.course.imports import imported_modules
from gradelab.course.layout import STUBS, Course
from gradelab.course.marking import MARKING, Marking, describe_marking
from gradelab.course.source import is_code, python_text
from gradelab.course.statements import defined_names
from gradelab.engine.report import QuestionResult, Report, total
from gradelab.intake.doubts import listing
from gradelab.support.files import write_atomically, zipped

STUDENT_ENGINE = re.compile(
    r"gradelab/((cli/)?\w+\.py|(checks|course|engine|intake|masters|sandbox|student|support)/.*"
    r"|workers/(__init__|opening|result_key|versions)\.py)"
)
INSTRUCTOR_PACKAGES = (
    "anyascii",
    "dateparser",
    "filelock",
    "flask",
    "jinja2",
    "latex2mathml",
    "markdown-it-py",
    "mdit-py-plugins",
    "nh3",
    "pathvalidate",
    "pygments",
    "python-calamine",
    "python-dateutil",
    "pyyaml",
    "tomli-w",
)
NOTEBOOK_PACKAGES = ("ipython", "nbformat")
NOTEBOOK_FUNCTIONS = ("check", "show_plot", "submit")
GUIDE_ENDS_AT = "\n## Platforms"


def write_handout(
    course: Course,
    terms: Terms,
    out: Path,
    left_out: Sequence[str],
    as_notebooks: bool,
    questions: Mapping[str, str],
) -> str:
    """`left_out` names the instructors' commands, which a handout refuses. `questions` go into notebooks."""
    require_vacant(out)
    plain = [exercise for exercise in terms.exercises if exercise not in course.masters]
    report = grade_stubs(course, plain) if plain else Report.of([], None, {})
    files, withheld = select_files(course, plain) if plain else ({}, [])
    files |= {name: without_outputs(name, files[name]) for name in files if name.endswith(".ipynb")}
    masters = masters_part(course, [exercise for exercise in terms.exercises if exercise not in plain])
    files |= masters.files
    refuse_marked_secrets(files)
    stubs = {name.partition("/")[2]: files[name] for name in files if name.startswith("exercises/")}
    refuse_solved_stubs(course, report, stubs)
    report = Report.of([*report.exercises, *masters.stubs], None, {})
    has_notebooks = as_notebooks or any(path.endswith(".ipynb") for path in stubs)
    engine, added = requirements(course, with_hidden=False)
    data = {name: crc32(files[name]) for name in files if name.startswith("data/")}
    marking = replace(describe_marking([*engine, *added], added), data=data)
    unneeded = INSTRUCTOR_PACKAGES + (() if has_notebooks else NOTEBOOK_PACKAGES)
    needed = [each for each in engine if not each.startswith(unneeded)] + added
    files |= {
        "README.md": _readme(terms.title),
        "grade.py": (HOME / "grade.py").read_bytes(),
        "pyproject.toml": _pyproject(course, terms, report, needed),
        MARKING: marking.to_json(),
        **{f"{STUBS}/{path}": stubs[path] for path in stubs if is_code(path)},
        **_student_engine(left_out),
    }
    try_handout(course.root, files, solutions_as_answers(course))
    for exercise in _notebook_exercises(terms, stubs) if as_notebooks else ():
        notebook = notebook_of(
            course, exercise, files.pop(f"exercises/{exercise}.py"), files, questions[exercise]
        )
        files |= {f"{folder}/{exercise}.ipynb": notebook for folder in ("exercises", STUBS)}
    if as_notebooks:
        files["exercises/grade.py"] = FORWARDING.encode()
    if out.suffix.lower() == ".zip":
        write_atomically(out, zipped(files))
    else:
        write_new(out, files)
    return "\n".join([*_summary(out, report, marking, withheld), *masters.warnings])


def _summary(out: Path, report: Report, marking: Marking, withheld: list[str]) -> list[str]:
    hidden = total(_hidden_points(report).values())
    python, packages = "{}.{}".format(*marking.python), ", ".join(marking.packages)
    lines = [
        f"Wrote {out}. Exercises: {len(report.exercises)}. Its practice checks hold "
        f"{report.max_score - hidden:g} points; hidden checks, which it leaves out, hold {hidden:g}.",
        f"It tells students that marking has Python {python} with {packages}. "
        "To allow another package, add it to the dependencies in pyproject.toml.",
        *(
            f"The stub of {each.id} earns {each.score:g} of its {each.max_score:g} points as it is."
            for each in report.exercises
            if each.score
        ),
    ]
    if withheld:
        lines.append(
            f"Left out, since practice does not use them: {listing(withheld)}. Answers can read them in "
            "marking, so move any secret to data/hidden. Add what students need to `public` in the settings."
        )
    return lines


def _notebook_exercises(terms: Terms, stubs: Mapping[str, bytes]) -> Iterator[str]:
    """A package stays as it is. So does a module that another stub imports, or that defines `check`."""
    imported = {name for path in stubs if path.endswith(".py") for name in imported_modules(stubs[path])}
    for exercise in terms.exercises:
        path = f"{exercise}.py"
        is_free = path in stubs and exercise not in imported
        if is_free and defined_names(python_text(path, stubs[path])).isdisjoint(NOTEBOOK_FUNCTIONS):
            yield exercise


def _hidden_points(report: Report) -> dict[str, float]:
    return {
        each.id: total(check.max_points for check in each.checks if check.hidden) for each in report.exercises
    }


def _hidden_points_by_question(report: Report) -> dict[str, float]:
    return {
        f"{exercise.id}/{question.name}": question.max_points
        for exercise in report.exercises
        for question in QuestionResult.each_of([check for check in exercise.checks if check.hidden])
    }


def _pyproject(course: Course, terms: Terms, report: Report, packages: list[str]) -> bytes:
    # The late policy and the other assignments are the instructor's to announce.
    settings = replace(
        course.settings,
        title=terms.title,
        order=list(terms.exercises),
        late={},
        assignments={},
        public=[],
        withheld_points=_hidden_points(report) | _hidden_points_by_question(report),
    )
    project = {
        "name": "handout",
        "version": __version__,
        "requires-python": ">=3.11",
        "dependencies": packages,
    }
    return pyproject(settings, project=project)


def _student_engine(left_out: Sequence[str]) -> dict[str, bytes]:
    files = {name: data for name, data in engine_files().items() if STUDENT_ENGINE.fullmatch(name)}
    refusals = rendered("instructor", names=list(left_out))
    licence = (HOME / "LICENSE").read_bytes()
    return files | {"gradelab/cli/instructor.py": refusals, "gradelab/LICENSE": licence}


def _readme(title: str) -> bytes:
    guide = (HOME / "docs/students.md").read_text("utf-8").partition(GUIDE_ENDS_AT)[0]
    return "\n".join([f"# {title}", *guide.splitlines()[1:], ""]).encode()
