"""The two kinds of page. Both are single files that load nothing from anywhere."""

import base64
import hashlib
import os
from collections import defaultdict
from datetime import datetime, time
from decimal import Decimal
from functools import cache
from pathlib import Path
from statistics import mean, median

from anyascii import anyascii
from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from gradelab import __version__
from gradelab.classroom.batch.publish import overview
from gradelab.classroom.batch.publish.listing import listings
from gradelab.classroom.batch.publish.published import PublishedClass
from gradelab.classroom.batch.publish.rows import Outline, Row
from gradelab.classroom.batch.publish.student_files import page_url
from gradelab.classroom.batch.roll import Roll
from gradelab.classroom.batch.scorecard import Scorecard
from gradelab.classroom.batch.store import Store
from gradelab.classroom.platforms.roster.cells import END_OF_DAY, exact, plain, signed
from gradelab.classroom.platforms.roster.matching import Person
from gradelab.engine.causes import causes
from gradelab.engine.report import CheckResult, ExerciseResult
from gradelab.findings import Kind
from gradelab.support.text import printable
from gradelab.workers.versions import fingerprint

TEMPLATES = Path(__file__).with_name("templates")
STUDENTS_NAMED = 6  # Beside each mistake.


@cache
def version() -> str:
    """Differs whenever the same results could give other pages."""
    sources = sorted([*TEMPLATES.iterdir(), *TEMPLATES.parents[1].rglob("*.py")])
    return fingerprint(__version__, [path.read_bytes() for path in sources if path.is_file()])


@cache
def environment() -> Environment:
    """The templates, with their filters. The review desk adds its own to an overlay of this."""
    # Compiling the templates costs as much as a hundred pages, so they are kept with Python's bytecode.
    kept = str(TEMPLATES.with_name("__pycache__"))
    compiled = FileSystemBytecodeCache(kept, f"%s.{__version__}.jinja") if os.access(kept, os.W_OK) else None
    templates = Environment(
        loader=FileSystemLoader(TEMPLATES),
        bytecode_cache=compiled,
        autoescape=True,
        auto_reload=False,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "points": _points,
        "signed": lambda value: signed(Decimal(_points(value))),
        "when": _when,
        "printable": lambda text: printable(text, 10_000),
        "base64": lambda data: Markup(base64.b64encode(data).decode()),
        "page": lambda row: page_url(row.stem),
        "hex": lambda number: f"{number:x}",
    }
    templates.globals |= {
        "asset": _asset,
        "causes": causes,
        "percent": overview.percent,
        "shown_outcome": _shown_outcome,
        "with_outcome": _with_outcome,
    }
    return templates


def feedback_page(roll: Roll, store: Store, card: Scorecard, row: Row) -> bytes:
    # These can name a classmate, or a classmate's files.
    notices = [
        item.detail for item in card.work.attention if item.kind not in (Kind.COLLISION, Kind.LATE_UNKNOWN)
    ]
    context = {"card": card, "row": row, "notices": notices, "listings": listings(store, card)}
    return _render(
        "feedback.html", title=roll.terms.title, roll=roll, scaled=scaled_total(roll, row), **context
    )


def scaled_total(roll: Roll, row: Row) -> tuple[Decimal, Decimal] | None:
    """The total as it is uploaded and what that is out of, if the platform counts in other points."""
    upload, total = roll.upload, row.tally.total
    if not (upload and upload.points_possible and row.maximum) or total is None:
        return None
    out_of = upload.points_possible
    return None if out_of == row.maximum else (upload.scaled(total, row.maximum), out_of)


def class_page(roll: Roll, published: PublishedClass, outlines: dict[str, Outline]) -> bytes:
    rows, exercises = list(published.rows.values()), roll.terms.exercises
    totals = published.totals
    rates = overview.check_rates(rows, outlines)
    by_exercise = defaultdict(list)
    for rate in rates:
        by_exercise[rate.exercise].append(rate)
    return _render(
        "class.html",
        title=roll.terms.title,
        roll=roll,
        exercises=exercises,
        published=published,
        rows=rows,
        graded=len(totals),
        held=sum(row.status == "held" for row in rows),
        answering=sum(bool(row.scores) for row in rows),
        mean=totals and round(mean(totals), 2),
        median=totals and round(median(totals), 2),
        histogram=overview.histogram(totals, published.maximum),
        rates=by_exercise,
        hardest=overview.hardest(rates),
        mistakes=overview.common_mistakes(rows, STUDENTS_NAMED),
        questions=overview.question_points(rows),
        words=overview.own_words(rows),
        script_hash=base64.b64encode(hashlib.sha256(_asset("class.js").encode()).digest()).decode(),
        adjusted=any(row.tally.late_penalty or row.tally.adjustment for row in rows),
        score_cells=lambda row: Markup(
            "".join([f"<td>{_points(row.scores.get(name))}" for name in exercises])
        ),
        other_names=lambda row: other_names(roll.people[row.id]),
    )


def other_names(person: Person) -> str:
    """What else a search should find a person by: their logins, and their name typed on a plain keyboard."""
    aliases = person.submitter.aliases if person.submitter else ()
    keys = [key for _, key in person.entry.keys] if person.entry else []
    given = [person.id, person.name, *aliases, *keys]
    others = dict.fromkeys([*given, *map(anyascii, given)])
    return printable(" ".join(name for name in others if name not in (person.id, person.name)))


def _render(template: str, **context: object) -> bytes:
    return environment().get_template(template).render(context).encode(errors="backslashreplace")


@cache
def _points(value: Decimal | float | None) -> str:
    return "" if value is None else plain(round(exact(float(value)), 4))


def _when(text: str) -> str:
    """An ISO day or time as people write it."""
    moment = datetime.fromisoformat(text)
    day = f"{moment:%a} {moment.day} {moment:%b %Y}"
    if ":" not in text:
        return day
    seconds = "" if moment.time() in (END_OF_DAY, time(moment.hour, moment.minute)) else f":{moment:%S}"
    return f"{day}, {moment:%H:%M}{seconds} {moment:%Z}".strip()


@cache
def _asset(name: str) -> Markup:
    return Markup((TEMPLATES / name).read_text(encoding="utf-8"))


def _with_outcome(exercise: ExerciseResult, outcome: str) -> list[CheckResult]:
    return [check for check in exercise.checks if _shown_outcome(check) == outcome]


def _shown_outcome(check: CheckResult) -> str:
    """Less than full marks from a person is no failure."""
    return "marked" if check.rubric and check.outcome == "failed" and not check.message else check.outcome
