"""An output folder belongs to one assignment. This decides which terms a run may grade it on."""

import re
import secrets
from contextlib import suppress
from itertools import islice

from msgspec.structs import replace

from gradelab.classroom.batch.folder import OutputFolder, State
from gradelab.classroom.batch.grading import stored_answer
from gradelab.classroom.batch.model import Submitter
from gradelab.classroom.batch.policy.adjustments import read_adjustments
from gradelab.classroom.batch.request import Request
from gradelab.classroom.batch.roll import Roll, StoredDownload
from gradelab.classroom.batch.store import Store, StoredWork
from gradelab.course.assignment import Terms, resolve_assignment
from gradelab.course.layout import Course
from gradelab.findings import Finding, Kind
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
    """Refuse a download in which most students seem to have handed in another week's work."""
    last = StoredDownload.read(store)
    platform = last.platform if last else ""
    occasions = {each.id: _occasion(each, platform) for each in (last.restored().submitters if last else ())}
    known = ((each, keys) for id, each in submitters.items() if (keys := _begun(store.work(id), terms)))
    signs = []
    for submitter, keys in islice(known, STUDENTS_COMPARED):
        work = submitter.read()
        answers = {name: stored_answer(request.course, name, work) for name in keys}
        is_in_doubt = work.refused or any(item.kind.holds for item in work.findings)
        is_gone = not is_in_doubt and not any(each.is_begun for each in answers.values())
        # A zip of the whole course holds the earlier weeks' answers too.
        is_unchanged = all(answers[name].key == key for name, key in keys.items())
        then, now = occasions.get(submitter.id), _occasion(submitter, platform)
        is_later = bool(then and now) and now != then
        signs.append(is_gone or (is_unchanged and is_later))
    if sum(signs) > len(signs) / 2 and sum(signs) > 1:
        raise InputError(
            f"{request.source} seems to be another assignment. The answers that {request.out} holds are "
            f"absent from it, or were handed in again unchanged, for most students. {OWN_FOLDER}"
        )


def _occasion(submitter: Submitter, platform: str) -> object:
    """What tells one handing-in from the next. Canvas gives no time, but numbers each upload."""
    if platform == "canvas":
        return {number for path in submitter.uploads for number in re.findall(r"_\d+_(\d+)_", path)[:1]}
    return submitter.submitted_at


def _begun(work: StoredWork | None, terms: Terms) -> dict[str, str]:
    """The key of each answer that the student had worked on."""
    answers = work.answers if work else {}
    return {name: each.key for name, each in answers.items() if name in terms.exercises and each.is_begun}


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
