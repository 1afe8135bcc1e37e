"""The desk's page of alike answers: the pairs that `similar` ranked, one of them side by side."""

from flask import request

from gradelab.classroom.batch.publish.listing import html_lines
from gradelab.classroom.desk.desk import Desk
from gradelab.classroom.desk.rendering import render
from gradelab.classroom.term.similar.pairs import code_of, read_ranking
from gradelab.course.notebook import CELL_MARK


def similar_page(desk: Desk) -> str:
    ranking = read_ranking(desk.folder.store)
    pairs = [each for each in ranking.pairs if {each.a, each.b} <= desk.folder.roll.people.keys()]
    dismissals = [desk.log.in_force(each.dismissal.subject) for each in pairs]
    first_open = next((at for at, lines in enumerate(dismissals) if not lines), 0)
    position = max(0, min(request.args.get("number", first_open + 1, type=int), len(pairs)) - 1)
    sides = []
    for pair in pairs[position : position + 1]:
        for student, key, shared in zip((pair.a, pair.b), pair.answers, pair.lines, strict=True):
            card = desk.card(student)
            answer = card.work.answers.get(pair.exercise)
            code = (
                code_of(desk.folder.store, card.work, pair.exercise) if answer and answer.key == key else ""
            )
            lines = html_lines(code.rstrip(), highlight=True) if code else []
            cells = [CELL_MARK.match(line + "\n") for line in code.split("\n")]
            sides.append((card.person, list(zip(lines, cells, strict=False)), set(shared)))
    context = {"notes": ranking.notes, "pairs": pairs, "dismissals": dismissals, "sides": sides}
    return render(desk, "similar.html", position=position, **context)
