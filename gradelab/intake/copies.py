"""Takes the plainest candidate as each exercise's answer, and lists the copies to grade beside it."""

import posixpath
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice, product

from gradelab.course.notebook import as_last_run
from gradelab.course.source import is_code, is_notebook
from gradelab.course.submission import Copy, Submission
from gradelab.findings import Finding, Kind
from gradelab.intake.doubts import listing
from gradelab.intake.finder import Candidates, Finder
from gradelab.intake.names import unmarked
from gradelab.intake.stubs import read_code

MOST_COPIES = 8  # Graded for one exercise, with the answer itself.
_MOST_COMPARED = 2_000  # Equal copies are not graded, but have to be told from the others.
Alike = dict[str, list[str]]  # By name without copy marks: the files that share it.


def with_answers(finder: Finder, submission: Submission, candidates: Candidates) -> Submission:
    sources, faults = read_code(submission.files)
    answers, others = {}, {}
    for name, found in candidates.items():
        answer, others[name] = _pick(finder, submission, name, found, sources)
        # A file that cannot be read is graded for want of another, so that the student is told why.
        if answer := answer or next((path for path in faults if finder.names.match(path) == name), None):
            answers[name] = answer
    submission = replace(submission, answers=answers)

    findings, copies, aside = list(submission.findings), {}, finder.candidates(submission.set_aside)
    alike = _alike(submission.files)
    for name in finder.exercises:
        # What was set aside matters only where the student's own files have no work on the exercise.
        if aside[name] and not finder.has_begun(submission, name):
            others[name] += _begun(finder, submission, name, aside[name])
        own = [answers[name]] if name in answers else []
        rivals = _distinct(submission, name, own + others[name], alike)[len(own) :]
        copies[name] = rivals[: MOST_COPIES - 1]
        if own and own[0] in sources and _ran_out_of_order(finder, submission, name):
            copies[name].append(Copy(own[0], is_as_run=True))
        if excess := tuple(map(submission.label, rivals[MOST_COPIES - 1 :])):
            detail = f"Only {MOST_COPIES} copies of {name} were graded, and not {listing(excess)}."
            findings.append(Finding(Kind.UNMATCHED, detail, (name,), excess))
    return replace(submission, findings=findings, copies=copies)


def _ran_out_of_order(finder: Finder, submission: Submission, exercise: str) -> bool:
    """A master's notebook runs from top to bottom only, as it does under nbgrader and Otter."""
    path = submission.answers[exercise]
    if not is_notebook(path) or exercise in finder.course.masters:
        return False
    return bool(as_last_run(path, submission.files[path])) and finder.has_begun(submission, exercise)


def _alike(paths: Iterable[str]) -> Alike:
    by_name: Alike = {}
    for path in paths:
        by_name.setdefault(posixpath.basename(unmarked(path)), []).append(path)
    return {name: group for name, group in by_name.items() if len(group) > 1 and name != "__init__.py"}


def _begun(finder: Finder, submission: Submission, exercise: str, paths: Iterable[str]) -> list[str]:
    return [path for path in paths if finder.has_begun(submission.trying(exercise, Copy(path)), exercise)]


def _pick(
    finder: Finder,
    submission: Submission,
    exercise: str,
    found: Mapping[str, bool],
    sources: Mapping[str, str],
) -> tuple[str | None, list[str]]:
    """The candidate to take as the answer, and the others that are worth grading."""
    named = [path for path in found if finder.names.match(path) == exercise]
    if len(found) == len(named) == 1:
        return named[0], []
    stub = finder.stubs[exercise]
    begun = _begun(finder, submission, exercise, found)
    evident = [path for path in begun if found[path]] or named or [path for path in found if found[path]]
    answer = next(iter(finder.plainest_first(exercise, evident, sources)), None)
    # Should a named file hold work that was not seen as such, its score will show it.
    changed = [path for path in named if sources[path] not in stub.sources or not stub.to_write]
    parts = submission.trying(exercise, Copy(answer)).readable_sources(exercise) if answer else {}
    others = [path for path in found if path not in parts and (path in begun or path in changed)]
    return answer, finder.plainest_first(exercise, others, sources)


def _distinct(submission: Submission, exercise: str, paths: list[str], alike: Alike) -> list[Copy]:
    """The ways to answer with `paths`, without those that have an earlier one's code and neighbours."""
    copies = list(islice(_combinations(submission, exercise, paths, alike), _MOST_COMPARED))
    distinct: dict[object, Copy] = {}
    for copy in copies if len(copies) > 1 else ():
        tried, folder = submission.trying(exercise, copy), copy.path[: copy.path.rfind("/") + 1]
        files = ((path, data) for path, data in tried.files.items() if path.startswith(folder))
        data = frozenset((path.removeprefix(folder), data) for path, data in files if not is_code(path))
        distinct.setdefault((*map(tried.files.get, tried.readable_sources(exercise)), data), copy)
    return list(distinct.values()) or copies


def _combinations(
    submission: Submission, exercise: str, paths: Sequence[str], alike: Alike
) -> Iterator[Copy]:
    """Each of `paths`, and then each with every other combination of its helpers' and data's copies."""
    yield from map(Copy, paths)
    files = submission.files
    folders = {posixpath.dirname(path) + "/" for path in paths}
    for answer in (path for path in paths if alike and path in files):
        sources = submission.trying(exercise, Copy(answer)).readable_sources(exercise)
        # What lies in another candidate's folder is graded with that candidate.
        elsewhere = tuple(folder for folder in folders if not answer.startswith(folder))
        code, options = "".join(sources.values()), []
        for name, group in alike.items():
            group = [path for path in group if not path.startswith(elsewhere)]
            for path in group:
                if path in sources and path not in submission.answers.values() and path != answer:
                    rivals = [other for other in group if other not in sources]
                elif name in code and path == unmarked(path) and path not in sources:
                    rivals = [other for other in group if other != path == unmarked(other)]
                else:
                    continue
                options.append([None, *((path, other) for other in rivals if files[other] != files[path])])
        for swaps in product(*options):
            if any(swaps):
                yield Copy(answer, tuple(filter(None, swaps)))
