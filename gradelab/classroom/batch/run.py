"""The batch command: from a download to an output folder."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import click
import msgspec

from gradelab.classroom.batch import migration
from gradelab.classroom.batch.accepting import choice_of
from gradelab.classroom.batch.asking import accept, assign_late_policy
from gradelab.classroom.batch.decisions.kinds import FileChosen
from gradelab.classroom.batch.decisions.log import DecisionLog, login
from gradelab.classroom.batch.folder import FORMAT, OutputFolder, State
from gradelab.classroom.batch.graded_folder import GradedFolder
from gradelab.classroom.batch.grading import ResultCollector, Unread, grading_setup, result_keys
from gradelab.classroom.batch.lateness import remember_attempts
from gradelab.classroom.batch.model import Submitter
from gradelab.classroom.batch.publish.attention import exercises_done
from gradelab.classroom.batch.publish.changes import Baseline, Change, changes_between, changes_csv
from gradelab.classroom.batch.publish.published import PublishedClass
from gradelab.classroom.batch.publish.publisher import Publisher
from gradelab.classroom.batch.request import Request
from gradelab.classroom.batch.roll import Roll, StoredDownload
from gradelab.classroom.batch.store import Store
from gradelab.classroom.batch.summary import describe_results, describe_terms
from gradelab.classroom.batch.terms import (
    differences,
    next_state,
    require_given_again,
    require_same_adjustments,
    require_same_class,
    require_same_work,
)
from gradelab.classroom.platforms.downloads import Download, open_download
from gradelab.findings import Finding, Kind
from gradelab.intake.finder import Finder
from gradelab.support.errors import GraderFault, InputError
from gradelab.support.files import write_atomically
from gradelab.support.progress import progress
from gradelab.workers.pool import LocalWorkers, Setup, Workers


def run_batch(request: Request) -> int:
    """Returns the exit status."""
    folder = OutputFolder(request.out)
    is_old = folder.saved.get("format", FORMAT) < FORMAT
    earlier = migration.upgraded_state(folder, request.course) if is_old else None
    earlier = earlier or (folder.state() if folder.saved else None)
    state = next_state(earlier, request)
    exercises = state.terms.exercises
    setup = grading_setup(request.course, exercises, request.unconfined, [request.source, request.out])
    with ExitStack() as stack:
        download = stack.enter_context(
            open_download(
                request.source, request.course, exercises, skip=request.out, students=request.students
            )
        )
        workers = stack.enter_context(closing(_workers(request, setup)))
        store = stack.enter_context(closing(Store(folder.private)))
        if earlier:
            stack.enter_context(folder.locked())
        if is_old:
            migration.import_results(folder, store, download.platform)
        batch = Batch(request, folder, store, download, state, earlier)
        if not earlier:  # Only now that the input has been read, so that bad input leaves no folder behind.
            stack.enter_context(folder.locked())
        try:
            return batch.run(workers)
        except (KeyboardInterrupt, OSError):
            click.echo("\nFinished work is kept, and the same command resumes.", err=True)
            raise


def _workers(request: Request, setup: Setup) -> Workers:
    if not request.scheduler:
        return LocalWorkers(setup, request.jobs)
    if request.jobs:
        raise InputError("--jobs does not apply with --scheduler: each thread of a Dask worker is one job.")
    try:
        from gradelab.workers.cluster import ClusterWorkers
    except ModuleNotFoundError as error:
        raise InputError("--scheduler needs Dask. Install gradelab with its dask extra.") from error
    return ClusterWorkers(setup, request.scheduler)


def _share_work(one: Submitter | None, other: Submitter | None) -> bool:
    """True for one student, and for a team and its members."""
    if not (one and other):
        return False
    return one.read is other.read or (bool(one.uploads) and one.uploads == other.uploads)


class Batch:
    """One run. Making it reads and checks all input, and `run` writes."""

    def __init__(
        self,
        request: Request,
        folder: OutputFolder,
        store: Store,
        download: Download,
        state: State,
        earlier: State | None,
    ) -> None:
        self._request, self._folder, self._store, self._state = request, folder, store, state
        self._download = download
        self._log = DecisionLog(request.out, login())
        self._roster = (
            request.roster or download.roster or (folder.current(state.roster) if state.roster else None)
        )
        given = list({path.resolve(): path for path in request.adjustments}.values())
        self._adjustments = given or [folder.current(file) for file in state.adjustments]
        if request.column and not self._roster:
            raise InputError("--column names a column of the roster, so it needs --roster FILE.")
        if request.students:
            self._narrow_to_chosen(earlier is not None)
        else:
            self._roll = self._read_roll(self._adjustments)
            self._chosen = {id: each.submitter for id, each in self._roll.people.items() if each.submitter}
            if earlier:
                ids = {each.id for each in download.submitters}
                require_same_class(request, store, ids, set(self._chosen))
                require_same_work(request, state.terms, store, self._chosen)
        if not given:
            require_same_adjustments(folder, self._roll)
        column = earlier.terms.column if earlier else ""
        if earlier and column and column not in (state.terms.column, self._roll.column):
            require_given_again(earlier, request, f"fills the column {column!r}")
        self._accepted = choice_of(self._roll, request.accept)

    def run(self, workers: Workers) -> int:
        request, store, state = self._request, self._store, self._state
        if state.adjustments and not state.first_seen:  # Release 0.2.0 did not note what a time was for.
            with suppress(InputError), closing(GradedFolder(request.out, self._log)) as last:
                remember_attempts(last.roll, store)
                state.timed = last.roll.state.timed
        notes = self._remember_inputs() + differences(request.course, state.terms)
        migration.remove_old_records(self._folder)
        if assign_late_policy(self._roll, request.late_by):
            self._roll = self._read_roll(self._adjustments)
        click.echo(describe_terms(self._roll))
        if not request.students:
            store.delete("class", "download")  # Until the run ends, the store holds only a part of the class.

        seed = state.seed if request.seed is None else request.seed
        keys = result_keys(
            request.course, state, request.unconfined, seed, workers.versions, [request.source, request.out]
        )
        finder = Finder(request.course, state.terms.exercises)
        grading = ResultCollector(finder, store, keys, seed, state.plots, bool(request.students))
        publisher = Publisher(request.out, store, self._roll)
        grading.grade(self._works(), workers, publisher.publish_student)
        remember_attempts(self._roll, store)

        gone = [
            id
            for id in store.names("work")
            if id not in self._roll.people or not self._roll.people[id].submitter
        ]
        notes += [
            Finding(Kind.GONE, "Was in the last run, and is not in this one.", student=id) for id in gone
        ]
        notes += self._outdated(grading.conditions)
        published = publisher.publish_class(notes)
        if request.accept and accept(publisher, published, self._accepted):
            published = publisher.publish_class(notes)
        changes = self._finish(published, gone, notes)
        click.echo(describe_results(published, grading, changes, request.out))
        return GraderFault.exit_status if grading.had_fault else 0

    def _read_roll(self, adjustments: list[Path]) -> Roll:
        return Roll(self._state, self._download, self._roster, adjustments, self._log)

    def _narrow_to_chosen(self, has_run_before: bool) -> None:
        """Take the students that --student names from the download, and everyone else from the folder."""
        in_download = self._read_roll([])
        named = [each.submitter for each in in_download.find(self._request.students, among_submitters=True)]
        fresh = {
            each.id: each
            for each in self._download.submitters
            if any(_share_work(each, one) for one in named)
        }
        chosen = [
            id
            for id, each in in_download.people.items()
            if any(_share_work(each.submitter, one) for one in named)
        ]
        if has_run_before:
            stored = StoredDownload.read(self._store)
            if not stored:
                raise InputError(
                    f"The last run into {self._request.out} did not finish, or its records are damaged. "
                    "Run batch on the whole class first, without --student."
                )
            last, now = stored.restored(), self._download
            everyone = {each.id: each for each in (*now.submitters, *last.submitters)} | fresh
            attention = [item for item in last.attention if item.student not in fresh]
            attention += [item for item in now.attention if item.student in ("", *fresh)]
            self._download = Download(
                last.platform,
                list(everyone.values()),
                list(dict.fromkeys(attention)),
                deducts_late=now.deducts_late,
            )
        self._roll = self._read_roll(self._adjustments)
        people = self._roll.people
        self._chosen = {id: each for id in chosen if id in people and (each := people[id].submitter)}

    def _remember_inputs(self) -> list[Finding]:
        """Save the state, and return a note on each file of adjustments that it no longer has."""
        state, folder = self._state, self._folder
        before = state.adjustments
        known = [] if self._request.adjustments else before
        state.adjustments = [folder.keep_copy(path, known) for path in self._adjustments]
        if self._roster:
            state.roster = folder.keep_copy(self._roster, [state.roster] if state.roster else [])
        state.terms = msgspec.structs.replace(state.terms, column=self._roll.column or state.terms.column)
        folder.save(state)
        kept = {file.original for file in state.adjustments}
        detail = "{} was used by the last run, and is not among the files given now."
        dropped = (Path(file.original).name for file in before if file.original not in kept)
        return [Finding(Kind.ADJUSTMENT_UNUSED, detail.format(name)) for name in dropped]

    def _works(self) -> Iterator[Unread]:
        for student, submitter in progress(list(self._chosen.items()), "Grading"):
            made = (line.decision for line in self._log.on_student.get(student, ()))
            ever_chosen = {each.exercise for each in made if isinstance(each, FileChosen)}
            choices = self._roll.decisions_on(student).files
            yield Unread(student, submitter.read, submitter.stamp(), choices, ever_chosen)

    def _outdated(self, conditions: dict[str, str]) -> list[Finding]:
        """A note for each student whom this run left as they were, though the graders or settings changed."""
        others = {
            id: self._store.work(id)
            for id, each in self._roll.people.items()
            if each.submitter and id not in self._chosen
        }
        return [
            Finding(Kind.OUTDATED, "This score is from earlier graders or settings.", student=student)
            for student, work in others.items()
            if work and not work.is_graded_under(conditions)
        ]

    def _finish(self, published: PublishedClass, gone: list[str], notes: list[Finding]) -> list[Change]:
        """Write changes.csv, and record the run as complete."""
        store, state = self._store, self._state
        before = store.get("class", "baselines", dict[str, Baseline])
        after = {id: Baseline.of(row) for id, row in published.rows.items()}
        at_desk = store.get("class", "baselines at the desk", dict[str, Baseline])
        changes = changes_between([each for each in (before, at_desk) if each], after)
        write_atomically(self._request.out / "changes.csv", changes_csv(changes))
        state.exercises_done = exercises_done(list(published.rows.values()), state.terms.exercises)
        self._folder.save(state)
        download = StoredDownload.of(self._download)
        download.notes = notes
        download.maximum, download.seed = published.maximum, self._request.seed
        with store.transaction():
            for student in gone:
                store.delete("work", student)
            store.put("class", "baselines", after)
            store.delete("class", "baselines at the desk")
            store.put("class", "download", download)
        return changes
