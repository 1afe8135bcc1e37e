"""An output folder belongs to one assignment. This decides which terms a run may grade it on."""

import posixpath
import re
import secrets
from contextlib import suppress
from itertools import islice

from msgspec.structs import replace

from gradelab.classroom.batch.folder import OutputFolder, State
from gradelab.classroom.batch.model import Submitter
from gradelab.classroom.batch.policy.adjustments import read_adjustments
from gradelab.classroom.batch.request import Request
from gradelab.classroom.batch.roll import Roll, StoredDownload
from gradelab.classroom.batch.store import Store
from gradelab.course.assignment import Terms, resolve_assignment
from gradelab.course.layout import Course
from gradelab.course.submission import Submission
from gradelab.findings import Finding, Kind
from gradelab.intake.finder import Finder
from gradelab.intake.stubs import read_code
from gradelab.support.errors import InputError

OWN_FOLDER = "Give each assignment its own --out folder."
STUDENTS_COMPARED = 20


def next_state(earlier: State | None, request: Request) -> State:
    """The folder's state with what this run gives. Raises InputError if that is another assignment."""
    course = request.course
    names = [name.strip() for given in request.exercises for name in given.split(",") if name.strip()]
    is_named = bool(names) or request.assignment is not None
    asked = resolve_assignment(course, request.assignment, () if names == ["all"] else names)
    if earlier and earlier.is_whole_course and names == ["all"] and not request.update_terms:
        asked = replace(asked, exercises=earlier.terms.exercises)  # The course may have grown since.
    if earlier is None:
        state = State(seed=secrets.randbits(63) if request.seed is None else request.seed, terms=asked)
    else:
        state = replace(earlier, terms=_next_terms(earlier, asked if is_named else None, request))
    if is_named or earlier is None:
        state.is_whole_course = names == ["all"] or not is_named
    state.exercises_named |= is_named
    state.plots = state.plots if request.plots is None else request.plots
    state.terms = replace(state.terms, column=request.column or state.terms.column)
    state.course = str(course.root)
    if lost := [name for name in state.terms.exercises if name not in course.exercises]:
        raise InputError(
            f"{request.out} was graded on {', '.join(lost)}, which {course.root} does not have. "
            "Give the right --course, or the remaining exercises with --exercise."
        )
    if not state.terms.exercises:
        raise InputError(f"{course.root / 'graders'} holds no test_<exercise>.py.")
    return state


def _next_terms(earlier: State, asked: Terms | None, request: Request) -> Terms:
    kept = terms = earlier.terms
    if asked and kept.name and asked.name != kept.name:
        if asked.name or set(asked.exercises) != set(kept.exercises):
            raise InputError(f"{request.out} holds the assignment {kept.name}. {OWN_FOLDER}")
    elif asked and not kept.name:
        terms = asked if asked.name else replace(kept, exercises=asked.exercises)
    if request.update_terms:
        today = resolve_assignment(request.course, terms.name or None)
        terms = today if terms.name else replace(terms, title=today.title, late=today.late)
    terms = replace(terms, column=terms.column or kept.column)
    if request.students and replace(terms, exercises=kept.exercises) != kept:
        raise InputError("Other terms could change everyone's total. Leave out --student.")
    if set(terms.exercises) == set(kept.exercises) and terms.name == kept.name:
        return terms
    if request.students:
        raise InputError("Other exercises would change everyone's maximum. Leave out --student.")
    done = earlier.exercises_done or kept.exercises
    if set(done).isdisjoint(terms.exercises):
        raise InputError(f"{request.out} holds the grades for {', '.join(done)}. {OWN_FOLDER}")
    only_drops_the_undone = set(done) <= set(terms.exercises) <= set(kept.exercises)
    if request.update_terms or (only_drops_the_undone and not earlier.exercises_named):
        return terms
    # This may be a correction or the next assignment, so nothing is carried over unasked.
    require_given_again(earlier, request, f"was graded on {', '.join(kept.exercises)}")
    return replace(terms, column=asked.column if asked else "")


def require_given_again(earlier: State, request: Request, difference: str) -> None:
    """Refuse to apply the folder's adjustments or column to what may be another assignment."""
    lacking = {
        "--adjustments": earlier.adjustments and not request.adjustments,
        "--roster": earlier.roster and not (request.roster or request.column),
    }
    if options := [option for option, is_lacking in lacking.items() if is_lacking]:
        raise InputError(
            f"{request.out} {difference}. {OWN_FOLDER} "
            f"If this is the same assignment, confirm it by giving {' and '.join(options)} again."
        )


def require_same_adjustments(folder: OutputFolder, roll: Roll) -> None:
    """Refuse a remembered file that has lost a student, as when next week's was saved under its name."""
    for file in roll.state.adjustments:
        now, then = folder.current(file), folder.copy_of(file)
        if not then.is_file() or now.read_bytes() == then.read_bytes():
            continue
        before, after = (read_adjustments([path], list(roll.people.values()))[0] for path in (then, now))
        if lost := sorted(before.keys() - after.keys()):
            raise InputError(
                f"{now} no longer has rows for {', '.join(lost[:5])}, so it may be another assignment's. "
                f"To use it, give it with --adjustments. To keep the earlier rows, give {then} instead."
            )


def require_same_class(request: Request, store: Store, submitters: set[str], people: set[str]) -> None:
    """Refuse a download of mostly other ids. Moodle numbers its participants anew for each assignment."""
    last = StoredDownload.read(store)
    before = {each.id for each in last.restored().submitters} if last else set(store.names("work"))
    # After an interrupted run, only the people who were graded are known.
    now = submitters if last else people
    if len(before) > 1 and len(before & now) < min(len(before), len(now)) / 2:
        raise InputError(
            f"{request.source} seems to be another assignment or class: most of its submitters are not those "
            f"whom {request.out} holds. {OWN_FOLDER} To add single students, name each with --student."
        )


def require_same_work(request: Request, terms: Terms, store: Store, submitters: dict[str, Submitter]) -> None:
    """Refuse a download in which most students handed in something else than this assignment."""
    finder = Finder(request.course, terms.exercises)
    works = ((each, store.work(id)) for id, each in submitters.items())
    begun = (
        (each, work)
        for each, work in works
        if work and any(answer.is_begun for answer in work.answers.values())
    )
    compared = list(islice(begun, STUDENTS_COMPARED))
    last = StoredDownload.read(store)
    occasions = {each.id: _occasion(each) for each in (last.restored().submitters if last else ())}
    is_named, signs = bool(request.exercises or request.assignment), 0
    for submitter, work in compared:
        is_again = occasions.get(submitter.id) not in (None, _occasion(submitter))
        if not is_again and work.stamp == submitter.stamp() != "":
            continue
        files = {path: store.content(work.files.get(path, "")) or b"" for path in work.python}
        then = Submission(files, {name: path for name, path in work.paths.items() if path in files})
        now = submitter.read()
        # Release 0.2.0 stored no other exercises, so any work on one looks new. A name removes the doubt.
        has_other_work = not (work.is_former and is_named) and _has_begun_others(finder, then, now)
        signs += has_other_work or _is_gone_or_repeated(finder, then, now, is_again, work.is_former)
    if signs > max(1, len(compared) / 2) and not request.update_terms:
        may_name = not is_named and any(work.is_former for _, work in compared)
        raise InputError(
            f"{request.source} seems to be another assignment. Most students have dropped their work on "
            f"{', '.join(terms.exercises)}, handed it in again unchanged, or begun other exercises. "
            f"{OWN_FOLDER} If it is the same assignment, "
            + ("name it with --assignment or --exercise." if may_name else "give --update-terms.")
        )


def _has_begun_others(finder: Finder, then: Submission, now: Submission) -> bool:
    others = now.answers.keys() - finder.exercises
    return any(finder.has_begun(now, name) and not finder.has_begun(then, name) for name in others)


def _is_gone_or_repeated(
    finder: Finder, then: Submission, now: Submission, is_again: bool, is_former: bool
) -> bool:
    """Whether the work on this assignment is gone, or is as it was in a submission that is new."""
    if not any(finder.has_begun(now, name) for name in finder.exercises):
        return not (now.refused or any(item.kind.holds for item in now.findings))
    stored = read_code(then.files)[0]
    sources, names = read_code(now.files)[0], set(map(posixpath.basename, stored))
    changed = {path for path, source in sources.items() if source not in stored.values()}
    tried = [now, *(now.trying(name, copy) for name in now.copies for copy in now.copies[name])]
    used = {path for each in tried for name in finder.exercises for path in each.readable_sources(name)}
    # Next week's code need not be an exercise of this course.
    has_more = not is_former and any(
        path in changed or posixpath.basename(path) not in names for path in sources.keys() - used
    )
    return changed.isdisjoint(used) and (is_again or has_more)


def _occasion(submitter: Submitter) -> object:
    """Platforms date each upload, or number it in its name."""
    numbers = [re.findall(r"\d+", posixpath.basename(path)) for path in submitter.uploads]
    return submitter.submitted_at, sorted(numbers)


def differences(course: Course, kept: Terms) -> list[Finding]:
    """A note if the course now says something else than the terms that the folder keeps."""
    with suppress(InputError):  # An assignment may be taken out of the course once it is over.
        today = resolve_assignment(course, kept.name or None)
        now, then = today.late, kept.late
        if kept.name and set(today.exercises) != set(kept.exercises):
            now, then = (each.late | {"exercises": ", ".join(each.exercises)} for each in (today, kept))
        if changed := [
            f"{name} = {then.get(name, 'none')} (the course now says {now.get(name, 'none')})"
            for name in then | now
            if then.get(name) != now.get(name)
        ]:
            return [Finding(Kind.TERMS_KEPT, f"This folder keeps {'; '.join(changed)}.")]
    return []
