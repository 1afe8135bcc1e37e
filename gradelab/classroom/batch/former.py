"""Keeps the decisions in a folder from release 0.2.0 valid when its class is graded again.

They name an answer by a key, and a finding by a token, which that release made from the files it had picked.
So what it stored of each student is kept, and an answer with the same code goes on under its former key.
"""

from collections.abc import Collection
from dataclasses import replace

from gradelab.classroom.batch.store import FormerWork, Store
from gradelab.course.submission import Copy, Files, Submission
from gradelab.intake.stubs import read_code

_KIND = "former work"


def keep_former(store: Store, student: str, chosen: Collection[str]) -> None:
    """Keep what that release stored of a student, before it is replaced."""
    if work := store.get("work", student, FormerWork):
        work.chosen = sorted(chosen)
        store.put(_KIND, student, work)


class FormerAnswers:
    def __init__(self, store: Store, student: str, files: Files) -> None:
        """`files` are the student's now."""
        self._work = store.get(_KIND, student, FormerWork)
        hashes = self._work.files if self._work else {}
        # That release had entries under .answers/ that were no files.
        old = {
            path: store.content(hashes[path]) or b"" for path in hashes if not path.startswith(".answers/")
        }
        self._then, self._now = _contents(old), _contents(files if old else {})

    def key_of(self, exercise: str, paths: list[str]) -> str | None:
        """The former key of the answer that is made of `paths`, if it is the same answer."""
        old = self._work.answers.get(exercise) if self._work else None
        if not (old and old.files and paths and self._now):
            return None
        then, now = [self._then[path] for path in old.files], [self._now[path] for path in paths]
        is_same_code = then[0] == now[0] and all(each in then for each in now if isinstance(each, str))
        return old.key if is_same_code and all(each in self._now.values() for each in then) else None

    def if_unchanged(self) -> FormerWork | None:
        return self._work if {*self._then.values()} <= {*self._now.values()} else None

    def as_graded(self, submission: Submission) -> Submission:
        """The submission whose answers are the copies that were graded then, unless a marker chose those."""
        for name in sorted(submission.copies.keys() - self._work.chosen) if self._work else ():
            picked = Copy(submission.answers.get(name, ""))
            own = [copy for copy in (picked, *submission.copies[name]) if copy.path in submission.files]
            before = next((copy for copy in own if self._was_graded(submission, name, copy)), picked)
            if before != picked:
                # Two copies of a helper change places, so that the other is the one left to be tried.
                swaps = {**dict(before.swaps), **{other: path for path, other in before.swaps}}
                self._now |= {path: self._now[other] for path, other in swaps.items()}
                submission = replace(
                    submission,
                    files={path: submission.files[swaps.get(path, path)] for path in submission.files},
                    origins={path: submission.origin(swaps.get(path, path)) for path in submission.origins},
                    answers={**submission.answers, name: before.path},
                    copies={**submission.copies, name: [each for each in own if each != Copy(before.path)]},
                )
        return submission

    def _was_graded(self, submission: Submission, exercise: str, copy: Copy) -> bool:
        """The same code in another place, such as old/, is a draft that the student has since replaced."""
        sources, swaps = submission.trying(exercise, copy).readable_sources(exercise), dict(copy.swaps)
        paths = [swaps.get(path, path) for path in sources]
        places = set(self._work.origins.values() if self._work else ())
        return places.issuperset(map(submission.origin, paths)) and bool(self.key_of(exercise, paths))


def _contents(files: Files) -> dict[str, str | bytes]:
    """Code is compared as text, since release 0.2.0 stored a notebook without its outputs."""
    return {**files, **read_code(files)[0]}
