"""The desk's templates, on top of those of the feedback pages."""

from functools import cache
from pathlib import Path

from flask import request, url_for
from jinja2 import ChoiceLoader, Environment, FileSystemLoader

from gradelab.classroom.batch.decisions.kinds import is_for_team
from gradelab.classroom.batch.decisions.log import disagree
from gradelab.classroom.batch.publish import pages
from gradelab.classroom.batch.publish.listing import notebook_listing
from gradelab.classroom.desk.class_index import handle_of
from gradelab.classroom.desk.desk import Desk
from gradelab.findings import Remedy
from gradelab.support.text import printable

TEMPLATES = Path(__file__).with_name("templates")


def render(desk: Desk, template: str, **context: object) -> str:
    page = _environment().get_template(template).render(context, desk=desk)
    return page.encode(errors="backslashreplace").decode()


def render_error(message: str) -> str:
    """Needs no desk, which may be what failed."""
    return _environment().get_template("error.html").render(message=printable(message))


@cache
def _environment() -> Environment:
    loader = ChoiceLoader([FileSystemLoader(TEMPLATES), FileSystemLoader(pages.TEMPLATES)])
    templates = pages.environment().overlay(loader=loader)
    templates.filters = templates.filters | {"whole": lambda text: printable(text, 10**6)}
    templates.globals = {
        **templates.globals,
        "Remedy": Remedy,
        "disagree": disagree,
        "handle": handle_of,
        "is_for_team": is_for_team,
        "link": lambda page, **values: url_for(f"desk.{page}", **values),
        "notebook_listing": notebook_listing,
        "student_link": lambda student, **values: url_for(
            "desk.student", handle=handle_of(student), **values
        ),
        "this_page": lambda changes: url_for(request.endpoint or "", **request.args.to_dict() | changes),
    }
    return templates
