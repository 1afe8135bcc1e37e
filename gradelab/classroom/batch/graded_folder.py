"""An output folder opened without its download, to look at students and to apply decisions."""

from contextlib import closing
from pathlib import Path

from gradelab.classroom.batch.decisions.log import DecisionLog
from gradelab.classroom.batch.folder import FORMAT, OutputFolder
from gradelab.classroom.batch.grading import ResultCollector, grading_setup, result_keys
from gradelab.classroom.batch.publish.changes import Baseline
from gradelab.classroom.batch.publish.published import PublishedClass
from gradelab.classroom.batch.publish.publisher import Publisher
from gradelab.classroom.batch.publish.rows import Row
from gradelab.classroom.batch.roll import Roll, StoredDownload
from gradelab.classroom.batch.scorecard import Scorecard
from gradelab.classroom.batch.store import Store
from gradelab.course.layout import Course
from gradelab.intake.finder import Finder
from gradelab.support.errors import InputError
from gradelab.workers.pool import LocalWorkers


class GradedFolder:
    """Opening it and `publish_class` take time in proportion to the class. Nothing else does.

    Whatever writes raises FolderBusy while a batch runs, and after one has run: open the folder again then.
    """

    def __init__(self, root: Path, log: DecisionLog | None = None) -> None:
        self.folder = folder = OutputFolder(root)
        if not folder.saved:
            raise InputError(f"{root} holds no results. Give the folder that batch wrote with --out.")
        if folder.saved["format"] < FORMAT:
            raise InputError(
                f"{root} is from an earlier gradelab, which kept no code. Run batch on it again."
            )
        state, self.store = folder.state(), Store(folder.private)
        if not (download := StoredDownload.read(self.store)):
            raise InputError(f"The last batch into {root} has not finished. Run it to its end first.")
        self._download = download
        roster = folder.copy_of(state.roster) if state.roster else None
        adjustments = [folder.copy_of(file) for file in state.adjustments]
        self.roll = Roll(state, download.restored(), roster, adjustments, log or DecisionLog(root))
        self.publisher = Publisher(root, self.store, self.roll)
        self.publisher.maximum = download.maximum

    def scorecard(self, student: str) -> Scorecard:
        """The student as they stand now, with every decision that the log has read. Nothing is written."""
        return self.publisher.scorecard(student)

    def row(self, card: Scorecard) -> Row:
        return self.publisher.row_of(card)

    def publish_class(self) -> PublishedClass:
        """Bring every file in the folder up to date."""
        with self.folder.locked():
            self.publisher.rows.clear()
            published = self.publisher.publish_class(self._download.notes)
            baselines = {id: Baseline.of(row) for id, row in published.rows.items()}
            self.store.put("class", "baselines at the desk", baselines)
        return published

    def regrade(self, student: str) -> None:
        """Grade the files that the student's decisions choose as answers, if they have no result yet."""
        state, work = self.roll.state, self.store.work(student)
        choices = self.roll.decisions_on(student).files
        if not (work and work.ungraded(choices)):
            return
        course, exercises = Course.load(Path(state.course)), state.terms.exercises
        seed, own = state.seed if self._download.seed is None else self._download.seed, [self.folder.root]
        with (
            self.folder.locked(),
            closing(LocalWorkers(grading_setup(course, exercises, False, own), 1)) as workers,
        ):
            confined, unconfined = (
                ResultCollector(
                    Finder(course, exercises),
                    self.store,
                    result_keys(course, state, flag, seed, workers.versions, own),
                    seed,
                    state.plots,
                )
                for flag in (False, True)
            )
            if not work.is_graded_under(confined.conditions, unconfined.conditions):
                raise InputError("the graders, settings or packages have changed since the class was graded.")
            confined.grade_choices(student, work, choices, workers)

    def close(self) -> None:
        self.store.close()
