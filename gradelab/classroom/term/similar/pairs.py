"""The likeliest pairs of a graded class: similar.csv, and the record from which the desk shows them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path, PurePosixPath

import msgspec

from gradelab.classroom.batch.decisions.kinds import PairDismissed
from gradelab.classroom.batch.graded_folder import GradedFolder
from gradelab.classroom.batch.store import Store, StoredWork
from gradelab.classroom.platforms.roster.tables import defused, to_csv
from gradelab.classroom.term.similar.ranking import Comparison, rare_among
from gradelab.course.imports import imported_among
from gradelab.course.layout import Course
from gradelab.course.source import is_code, python_text
from gradelab.support.errors import InputError
from gradelab.support.files import write_atomically
from gradelab.support.text import printable
from gradelab.workers.versions import fingerprint


class Pair(msgspec.Struct):
    a: str
    b: str
    exercise: str
    answers: tuple[str, str]  # Their keys, so that a later answer is looked at afresh.
    score: float
    lines: tuple[list[int], list[int]]  # Those to mark, in `code_of` each student.
    failures: list[str]  # The titles of checks that both fail in the same rare way.
    others: list[str] = []  # The other exercises for which these two are listed.

    @property
    def dismissal(self) -> PairDismissed:
        return PairDismissed((self.a, self.b), self.exercise, self.answers)

    @property
    def id(self) -> str:
        return fingerprint(self.dismissal.subject)


class Ranking(msgspec.Struct):
    pairs: list[Pair]  # The likeliest first.
    notes: list[str]


def read_ranking(store: Store) -> Ranking:
    return store.get("class", "similar", Ranking) or Ranking(
        [], ["Run `similar` on this folder to find pairs."]
    )


def write_similar(out: Path) -> str:
    with closing(GradedFolder(out)) as folder, folder.folder.locked():
        ranking = _rank(folder)
        folder.store.put("class", "similar", ranking)
        pairs = [each for each in ranking.pairs if not folder.roll.log.in_force(each.dismissal.subject)]
        rows = [[*map(defused, (each.a, each.b, each.exercise)), f"{each.score:.1f}"] for each in pairs]
        write_atomically(
            out / "similar.csv", to_csv([["a", "b", "exercise", "score"], *rows], encoding="utf-8-sig")
        )
    dismissed = len(ranking.pairs) - len(pairs)
    lines = [
        f"Wrote {out / 'similar.csv'}. Pairs to look at: {len(pairs)}."
        + f" Dismissed: {dismissed}." * bool(dismissed),
        *(f"  {score:>6}  {exercise}: {a} and {b}" for a, b, exercise, score in rows[:10]),
        *ranking.notes,
        "Alike code can have an innocent cause. `review` shows each pair side by side, under Similar."
        * bool(pairs),
    ]
    return "\n".join(map(printable, filter(None, lines)))


def code_of(store: Store, work: StoredWork, exercise: str) -> str:
    """The answer, then the rest of its package and the student's helpers that it imports, as one text."""
    answer, *rest = work.answers[exercise].files
    other_answers = {each.files[0] for each in work.answers.values() if each.files}
    package = answer.removesuffix("__init__.py")
    text = _source(store, work, answer)
    for path in sorted(set(filter(is_code, rest)) - other_answers):
        if path.startswith(package) or imported_among([PurePosixPath(path).stem], text):
            text += f"\n\n# {path!r}\n{_source(store, work, path)}"
    return text


def _source(store: Store, work: StoredWork, path: str) -> str:
    with suppress(InputError):  # Grading has reported why it cannot be read.
        return python_text(path, store.content(work.files.get(path, "")) or b"")
    return ""


def _rank(folder: GradedFolder) -> Ranking:
    roll, ranking = folder.roll, Ranking([], [])
    teams: dict[str, str] = {}  # A team counts as one student: its first member.
    for student, person in sorted(roll.people.items()):
        if person.submitter:
            teams.setdefault(person.submitter.group or min(roll.team(student)), student)
    works = {student: folder.scorecard(student).work for student in teams.values()}
    try:
        course = Course.load(Path(roll.state.course))
    except InputError:
        course = None
        ranking.notes.append(
            f"The course has left {roll.state.course}, so its stubs count as students' code."
        )
    for exercise in roll.terms.exercises:
        begun = {id: work for id, work in works.items() if work.answers and work.answers[exercise].is_begun}
        stubs = course.stub_files(exercise) | course.beside_stubs if course else {}
        stub = "\n".join(python_text(path, stubs[path]) for path in stubs if is_code(path))
        comparison = Comparison({id: code_of(folder.store, begun[id], exercise) for id in begun}, stub)
        failures = {id: set(_failures(folder.store, work, exercise)) for id, work in begun.items()}
        counts = Counter(failure for each in failures.values() for failure in each)
        for (a, b), (score, lines) in comparison.matches().items():
            rare = {each[0] for each in failures[a] & failures[b] if counts[each] <= rare_among(len(begun))}
            keys = begun[a].answers[exercise].key, begun[b].answers[exercise].key
            ranking.pairs.append(Pair(a, b, exercise, keys, score * (2 if rare else 1), lines, sorted(rare)))
        if count := comparison.unjudgeable():
            why = "They are too short or too common, and honest ones are often the same."
            ranking.notes.append(f"{exercise}: {count} of {len(begun)} answers cannot be judged. {why}")
    _add_recurrence(ranking.pairs)
    ranking.pairs.sort(key=lambda each: (-each.score, each.a, each.b, each.exercise))
    return ranking


def _failures(store: Store, work: StoredWork, exercise: str) -> Iterator[tuple[str, str]]:
    """A class is graded on the same inputs, so one message means one wrong result."""
    result = store.result(work.answers[exercise].result)
    for check in (result.unsealed.get(each.id, each) for each in result.exercise.checks):
        if check.outcome == "failed":
            yield check.title, check.message


def _add_recurrence(pairs: list[Pair]) -> None:
    """A pair gains half of what it scores on other exercises."""
    scores: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    for pair in pairs:
        scores[pair.a, pair.b][pair.exercise] = pair.score
    for pair in pairs:
        others = {name: score for name, score in scores[pair.a, pair.b].items() if name != pair.exercise}
        pair.score, pair.others = round(pair.score + sum(others.values()) / 2, 1), list(others)
