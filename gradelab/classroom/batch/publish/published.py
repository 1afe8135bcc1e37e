"""What is known of the class once its files are written."""

from dataclasses import dataclass
from decimal import Decimal

from gradelab.classroom.batch.publish.attention import Section
from gradelab.classroom.batch.publish.rows import Row
from gradelab.findings import Finding


@dataclass(frozen=True)
class PublishedClass:
    rows: dict[str, Row]  # By id, in the gradebook's order.
    maximum: Decimal | None
    attention: list[Section]
    notes: list[Finding]  # The findings that are on no student's scorecard.
    uploaded: int | None  # How many totals upload.csv holds. None if there is no such file.

    @property
    def totals(self) -> list[Decimal]:
        """Those that are settled."""
        return [row.final for row in self.rows.values() if row.final is not None]
