"""Makes sure that the stubs which are about to be handed out hold no answers."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence

from gradelab.authoring.structure import check_problems, is_existing_suite
from gradelab.course.layout import STUBS, Course
from gradelab.course.source import is_code, python_text
from gradelab.course.statements import parse
from gradelab.course.stubs import original_file
from gradelab.course.submission import Submission
from gradelab.engine.report import ExerciseResult, Report
from gradelab.intake.folder import SubmissionFolder
from gradelab.support.errors import GraderFault, InputError
from gradelab.workers.opening import open_grader


def grade_stubs(course: Course, exercises: Sequence[str]) -> Report:
    for exercise in exercises:
        practice = [
            path for path in course.graders(exercise) if course.root / "graders/hidden" not in path.parents
        ]
        if not practice or not course.stub(exercise).is_file():
            name = f"exercises/{exercise}.py" if practice else f"graders/test_{exercise}.py"
            raise InputError(f"There is no {name}. Students need a stub and a practice check.")
    folder = SubmissionFolder(course, None)
    with open_grader(course, folder.sandbox(), exercises) as grader:
        for _, problem in check_problems(grader):
            raise InputError(f"No handout was written. {problem}")
        grading = grader.grade(Submission.of(course.read("exercises")), seed=0)
    for check_id, fault in grading.faults.items():
        raise GraderFault(f"No handout was written. {check_id}: {fault}")
    return grading.report


def refuse_solved_stubs(course: Course, report: Report, stubs: Mapping[str, bytes]) -> None:
    """`stubs` are given by their paths from exercises/."""
    problems = {
        path: f"has been worked on: {started}"
        for path in stubs
        if (started := ", ".join(_started(course, path, stubs[path])))
    }
    for result in report.exercises:
        is_strict = not is_existing_suite(course, result.id) or _holds_a_solution(course, stubs, result.id)
        if problem := _unfit(result, must_earn_nothing=is_strict):
            problems[course.stub(result.id).relative_to(course.root / "exercises").as_posix()] = problem
    if problems:
        listing = "".join(f"\n  exercises/{path} {problem}" for path, problem in problems.items())
        adopt = f"copy it into {STUBS}" if (course.root / STUBS).is_dir() else "commit it"
        raise InputError(
            f"No handout was written, since it could give answers away.{listing}\n"
            f"Restore each stub, by hand or with `reset EXERCISE`. "
            f"If a change that earns no points is meant, {adopt}."
        )


def _unfit(result: ExerciseResult, must_earn_nothing: bool) -> str:
    """A suite that was not written for gradelab often has a test or two that an empty function passes."""
    # Other lines may well fail, since a stub's top level can call the functions that are still to be written.
    broken = [line for line in result.skipped_lines if re.search("Syntax|Indentation", line.reason)]
    if result.load_error or broken:
        return f"does not load: {result.load_error or f'{broken[0].where}: {broken[0].reason}'}"
    if result.score and (must_earn_nothing or result.score == result.max_score):
        return f"is solved, in whole or in part: it earns {result.score:g} points"
    return ""


def _holds_a_solution(course: Course, stubs: Mapping[str, bytes], exercise: str) -> bool:
    """Whether a function that the suite tests is the solution's, in a stub that has never been committed."""
    tests = b"\n".join(path.read_bytes() for path in course.graders(exercise))
    tested = set(re.findall(r"\w+", tests.decode(errors="replace")))
    for path, stub in stubs.items():
        if original_file(course, path) is None:
            same = _definitions(stub, path).items() & _solved(course, path).items()
            if any(name.rpartition(".")[2] in tested and "return" in code for name, code in same):
                return True
    return False


def _started(course: Course, path: str, stub: bytes) -> Iterator[str]:
    """The names that the original left for students to write, and that now hold other code."""
    original, solved = original_file(course, path), _solved(course, path)
    if original is None or not solved:
        return
    before = _definitions(original, path)
    for name, code in _definitions(stub, path).items():
        is_task = name in before and before[name] != solved.get(name)
        if is_task and code != before[name] and not code.startswith("raise NotImplementedError"):
            yield name


def _solved(course: Course, path: str) -> dict[str, str]:
    solution = course.root / "solutions" / path
    return _definitions(solution.read_bytes(), path) if solution.is_file() else {}


def _definitions(data: bytes, path: str) -> dict[str, str]:
    try:
        return dict(_walk(parse(python_text(path, data)), "")) if is_code(path) else {}
    except InputError:  # Grading reports it.
        return {}


def _walk(body: list[ast.stmt], prefix: str) -> Iterator[tuple[str, str]]:
    """The code of each function and constant, without docstrings, comments or layout."""
    for node in body:
        match node:
            case ast.ClassDef():
                yield from _walk(node.body, f"{prefix}{node.name}.")
            case ast.FunctionDef():
                code = node.body[ast.get_docstring(node) is not None :]
                yield prefix + node.name, "\n".join(map(ast.unparse, code))
            case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                yield prefix + ast.unparse(target), ast.unparse(value)
