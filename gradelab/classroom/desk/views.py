"""The desk's pages, and the two requests that change anything."""

import re
from collections.abc import Collection, Iterable
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from flask import Blueprint, abort, current_app, redirect, request, url_for
from flask.typing import ResponseReturnValue

from gradelab.classroom.batch.decisions.folding import lines_on
from gradelab.classroom.batch.decisions.log import disagree
from gradelab.classroom.batch.publish.listing import listings
from gradelab.classroom.batch.publish.pages import scaled_total
from gradelab.classroom.batch.scorecard import Scorecard
from gradelab.classroom.desk.class_index import handle_of
from gradelab.classroom.desk.desk import Desk
from gradelab.classroom.desk.forms import OUT_OF_DATE, DecisionForm, rubric_of
from gradelab.classroom.desk.groups import unsealed_checks
from gradelab.classroom.desk.rendering import render
from gradelab.course.source import is_code, source_of
from gradelab.support.errors import InputError
from gradelab.workers.versions import fingerprint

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


def _page(total: int, items: Iterable[object], size: int) -> ListPart:
    start = max(0, min(request.args.get("from", 0, type=int), total - 1)) // size * size
    return ListPart(list(islice(items, start, start + size)), start, size, total)


def _page_of(items: Collection[object], size: int) -> ListPart:
    return _page(len(items), items, size)


def _found(item: Item | None) -> Item:
    return abort(404) if item is None else item


def _card(handle: str) -> Scorecard:
    return _desk().card(_found(_desk().index.by_handle.get(handle)))


@pages.get("/")
def students() -> ResponseReturnValue:
    desk, text = _desk(), request.args.get("search", "")[:200]
    found = desk.index.search(text)
    if text and len(found) == 1 and "go" in request.args:
        return redirect(url_for(".student", handle=handle_of(found[0])))
    if only_held := "held" in request.args:
        found = [student for student in found if student in desk.index.held]
    page = _page_of(found, 50)
    rows = [desk.folder.row(desk.card(student)) for student in page.items]
    return render(desk, "students.html", page=page, rows=rows, search=text, only_held=only_held)


@pages.get("/student/<handle>")
def student(handle: str) -> str:
    desk, card = _desk(), _card(handle)
    row, position = desk.folder.row(card), desk.index.positions[card.person.id]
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
        decided=[line for lines in lines_on(desk.log, card.person.id).values() for line in lines],
        before=desk.index.students[max(0, position - 1) : position],
        after=desk.index.students[position + 1 : position + 2],
        **_answer(card, exercise.id) if exercise else {},
    )


def _answer(card: Scorecard, exercise: str) -> dict[str, object]:
    """What the templates need to show an answer's code beside its failures."""
    checks = unsealed_checks(card.results[exercise])
    code = listings(_desk().folder.store, card, exercise, highlight=True)
    messages = "\n".join(check.message for check in checks)
    raised_at = {
        each.file: sorted(set(re.findall(rf"(?m)^{re.escape(each.file)}, line (\d+):", messages)))
        for each in code
    }
    return {"checks": checks, "listings": code, "raised_at": raised_at}


@pages.get("/student/<handle>/file")
def file(handle: str) -> str:
    desk, card = _desk(), _card(handle)
    names = {origin: name for name, origin in card.work.origins.items()}
    name = _found(names.get(path := request.args.get("path", "")))
    data = desk.folder.store.content(card.work.files[name]) or b""
    text = source_of(name, data) if is_code(name) else data.decode(errors="replace")
    return render(desk, "file.html", card=card, path=path, text=text)


@pages.get("/groups")
def groups() -> str:
    desk = _desk()
    exercises = [name for name in desk.folder.roll.terms.exercises if name in desk.index.groups]
    if not exercises:
        return render(desk, "groups.html", exercises=[])
    exercise = request.args.get("exercise", exercises[0])
    found = _found(desk.index.groups.get(exercise))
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
    if "student" in request.args:
        position = _found(pile.position_of(_card(request.args["student"]).person.id))
    elif (number := request.args.get("number", type=int)) is not None:
        position = max(1, min(number, len(pile.students))) - 1
    else:
        after = request.args.get("after", 0, type=int) - 1
        unmarked = pile.next_unmarked(after)
        position = max(0, after) % len(pile.students) if unmarked is None else unmarked
    card = desk.card(pile.students[position])
    context = _answer(card, pile.exercise)
    check = next(each for each in unsealed_checks(card.results[pile.exercise]) if each.id == pile.check.id)
    return render(
        desk,
        "mark.html",
        piles=piles,
        pile=pile,
        number=position + 1,
        card=card,
        check=check,
        rubric=rubric_of(desk, pile),
        mark=next((each for each in card.decisions.marks if each.check == check.id), None),
        hide_names=request.cookies.get("gradelab-names") == "hidden",
        **context,
    )


@pages.get("/queue")
def queue() -> str:
    desk = _desk()
    trays = {fingerprint(tray)[:8]: (tray, students) for tray, students in desk.index.trays}
    shown = request.args.get("tray", "")
    shown = shown if shown in trays else next(iter(trays), "")
    page = _page_of(trays[shown][1] if trays else (), 10)
    cards = [desk.card(student) for student in page.items]
    return render(desk, "queue.html", trays=trays, shown=shown, page=page, cards=cards)


@pages.get("/history")
def history() -> str:
    lines = _desk().log.lines
    return render(_desk(), "history.html", page=_page(len(lines), reversed(lines.values()), 50))


@pages.get("/status")
def status() -> ResponseReturnValue:
    publisher = _desk().publisher
    return {"behind": publisher.is_behind, "error": publisher.last.error}


@pages.post("/decide")
def decide() -> ResponseReturnValue:
    desk = _desk()
    decision = DecisionForm(desk, request.form).decision()
    line = desk.decide(decision, request.form.getlist("seen"))
    return {"line": line.id, "conflict": disagree(desk.log.in_force(decision.subject))}


@pages.post("/undo")
def undo() -> ResponseReturnValue:
    line = _desk().log.lines.get(request.form.get("line", ""))
    if not (line and line.decision):
        raise InputError(OUT_OF_DATE)
    _desk().undo(line)
    return {}
