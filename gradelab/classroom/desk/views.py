"""The desk's pages, and the two requests that change anything."""

import re
from collections.abc import Iterable
from io import BytesIO
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from flask import Blueprint, abort, current_app, redirect, request, send_file, url_for
from flask.typing import ResponseReturnValue
from werkzeug.utils import secure_filename

from gradelab.classroom.batch.decisions.kinds import OnStudent
from gradelab.classroom.batch.decisions.log import LogLine, disagree
from gradelab.classroom.batch.publish.listing import listings
from gradelab.classroom.batch.publish.pages import scaled_total
from gradelab.classroom.batch.scorecard import Scorecard
from gradelab.classroom.desk.class_index import handle_of
from gradelab.classroom.desk.desk import Desk
from gradelab.classroom.desk.forms import OUT_OF_DATE, DecisionForm, acceptance_of, rubric_of
from gradelab.classroom.desk.groups import unsealed_checks
from gradelab.classroom.desk.rendering import render
from gradelab.classroom.desk.similar import similar_page
from gradelab.course.source import is_code, python_text
from gradelab.findings import Kind
from gradelab.support.errors import InputError

pages = Blueprint("desk", __name__)
Item = TypeVar("Item")


class ListPart(NamedTuple):
    """A part of a long list."""

    items: list[Any]
    start: int
    size: int
    total: int


def _desk() -> Desk:
    desk: Desk = current_app.extensions["desk"]
    return desk


def _page_of(items: Iterable[object], size: int) -> ListPart:
    items = list(items)
    start = max(0, min(request.args.get("from", 0, type=int), len(items) - 1)) // size * size
    return ListPart(items[start : start + size], start, size, len(items))


def _found(item: Item | None) -> Item:
    return abort(404) if item is None else item


def _card(handle: str) -> Scorecard:
    return _desk().card(_found(_desk().index.by_handle.get(handle)))


@pages.get("/")
def students() -> ResponseReturnValue:
    desk, text = _desk(), request.args.get("search", "")[:200]
    found = desk.index.search(text, sort := request.args.get("sort", "id"))
    if text and len(found) == 1 and "go" in request.args:
        return redirect(url_for(".student", handle=handle_of(found[0])))
    if only_held := "held" in request.args:
        found = [student for student in found if student in desk.index.held]
    page = _page_of(found, 50)
    rows = [desk.folder.row(desk.card(student)) for student in page.items]
    return render(desk, "students.html", page=page, rows=rows, search=text, sort=sort, only_held=only_held)


@pages.get("/student/<handle>")
def student(handle: str) -> str:
    desk, card = _desk(), _card(handle)
    row, position = desk.folder.row(card), desk.index.students.index(card.person.id)
    exercises = {each.id: each for each in card.report.exercises}
    with_losses = (each.id for each in card.answered if each.score != each.max_score)
    first = next(with_losses, next((each.id for each in (*card.answered, *exercises.values())), ""))
    exercise = exercises.get(request.args.get("exercise", first)) or exercises.get(first)
    return render(
        desk,
        "student.html",
        card=card,
        row=row,
        scaled=scaled_total(desk.folder.roll, row),
        exercise=exercise,
        before=desk.index.students[max(0, position - 1) : position],
        after=desk.index.students[position + 1 : position + 2],
        **_answer(card, exercise.id) if exercise else {},
    )


def _answer(card: Scorecard, exercise: str) -> dict[str, object]:
    """What the templates need to show an answer's code beside its failures."""
    checks = unsealed_checks(card.results[exercise])
    code = listings(_desk().folder.store, card, exercise, highlight=True)
    places = set(
        re.findall(r"(?m)^(.+?), ((?:cell \d+, )?line \d+):", "\n".join(each.message for each in checks))
    )
    raised_at = {
        each.file: [line for line in range(1, len(each.lines) + 1) if (each.file, each.place(line)) in places]
        for each in code
    }
    return {"checks": checks, "listings": code, "raised_at": raised_at}


@pages.get("/student/<handle>/file")
def file(handle: str) -> ResponseReturnValue:
    desk, card = _desk(), _card(handle)
    names = {origin: name for name, origin in card.work.origins.items()}
    name = _found(names.get(path := request.args.get("path", "")))
    data = desk.folder.store.content(card.work.files[name]) or b""
    if not is_code(name) and (b"\0" in data or data.startswith(b"%PDF")):
        return send_file(BytesIO(data), "application/octet-stream", True, secure_filename(path) or "file")
    text = python_text(name, data) if is_code(name) else data.decode(errors="replace")
    return render(desk, "file.html", card=card, path=path, text=text)


@pages.get("/groups")
def groups() -> str:
    desk = _desk()
    exercises = [name for name in desk.folder.roll.terms.exercises if name in desk.index.groups()]
    if not exercises:
        return render(desk, "groups.html", exercises=[])
    exercise = request.args.get("exercise", exercises[0])
    found = _found(desk.index.groups().get(exercise))
    position = next((at for at, each in enumerate(found) if each.id == request.args.get("group")), 0)
    group, start = found[position], position // 20 * 20
    number = max(0, min(request.args.get("example", 0, type=int), len(group.members) - 1))
    card = desk.card(next(islice(group.members, number, None)))
    return render(
        desk,
        "groups.html",
        exercises=exercises,
        exercise=card.results[exercise].exercise,
        groups=found,
        listed=found[start : start + 20],
        start=start,
        wrong=sum(len(each.members) for each in found),
        position=position,
        group=group,
        number=number,
        card=card,
        **_answer(card, exercise),
    )


@pages.get("/mark")
def mark() -> str:
    desk = _desk()
    piles = list(desk.index.piles.values())
    if not piles:
        return render(desk, "mark.html", piles=[])
    first = next((each for each in piles if each.unmarked), piles[0])
    pile = _found(desk.index.piles.get(request.args.get("check", first.check.id)))
    count = len(pile.students)
    last = max(1, min(request.args.get("last", count, type=int), count))  # The end of the marker's share.
    after = max(0, request.args.get("after", 0, type=int))
    if "student" in request.args:
        first_member = desk.folder.roll.team(_card(request.args["student"]).person.id)[0]
        position = pile.students.index(first_member) if first_member in pile.students else abort(404)
    elif (number := request.args.get("number", type=int)) is not None:
        position = max(1, min(number, count)) - 1
    elif (unmarked := pile.next_unmarked(after, last)) is not None or not after:
        position = unmarked or 0
    else:
        shown = {"number": min(after, count), "last": last, "rubric": rubric_of(desk, pile)}
        return render(desk, "mark.html", piles=piles, pile=pile, card=None, **shown)
    card = desk.card(pile.students[position])
    return render(
        desk,
        "mark.html",
        piles=piles,
        pile=pile,
        number=position + 1,
        last=last,
        card=card,
        check=next(each for each in unsealed_checks(card.results[pile.exercise]) if each.id == pile.check.id),
        rubric=rubric_of(desk, pile),
        hide_names=request.cookies.get("gradelab-names") == "hidden",
        **_answer(card, pile.exercise),
    )


@pages.get("/queue")
def queue() -> str:
    desk = _desk()
    trays = desk.index.trays
    shown = next((kind for kind in trays if kind == request.args.get("tray")), next(iter(trays), None))
    page = _page_of(trays[shown] if shown else (), 10)
    cards = [desk.card(student) for student in page.items]
    return render(desk, "queue.html", trays=trays, shown=shown, page=page, cards=cards)


@pages.get("/queue/accept")
def accept() -> str:
    acceptance, effect = acceptance_of(_desk(), kind := Kind(request.args.get("kind", "")))
    return render(_desk(), "accept.html", kind=kind, acceptance=acceptance, effect=effect)


@pages.get("/similar")
def similar() -> str:
    return similar_page(_desk())


@pages.get("/history")
def history() -> str:
    return render(_desk(), "history.html", page=_page_of(reversed(_desk().log.lines.values()), 50))


@pages.get("/status")
def status() -> ResponseReturnValue:
    publisher = _desk().publisher
    return {"behind": publisher.is_behind, "error": publisher.last.error}


@pages.post("/decide")
def decide() -> ResponseReturnValue:
    desk = _desk()
    lines = desk.decide(DecisionForm(desk, request.form).decisions(), request.form.getlist("seen"))
    conflict = len(lines) == 1 and disagree(desk.on_subject_of(lines[0]))
    message = "Saved, but it conflicts with another decision." if conflict else f"Saved.{_result(lines)}"
    return {"lines": [line.id for line in lines], "conflict": conflict, "message": message}


@pages.post("/undo")
def undo() -> ResponseReturnValue:
    desk, ids = _desk(), request.form.getlist("line")
    if not all(id in desk.log.lines and desk.log.lines[id].decision for id in ids):
        raise InputError(OUT_OF_DATE)
    desk.undo(ids)
    return {"lines": [], "message": f"Undone.{_result([desk.log.lines[id] for id in ids])}"}


def _result(lines: list[LogLine]) -> str:
    """What a decision on one student has led to. It names nobody, as names may be hidden."""
    desk, decision = _desk(), lines[0].decision if len(lines) == 1 else None
    if not (isinstance(decision, OnStudent) and decision.student in desk.folder.roll.people):
        return ""
    row = desk.folder.row(desk.card(decision.student))
    return "" if row.tally.total is None else f" The student {'is ' * (row.status == 'held')}{row.standing}."
