"""A student's code as numbered lines of HTML, with the comments that people left on them."""

from dataclasses import dataclass

from markupsafe import Markup, escape

from gradelab.classroom.batch.decisions.kinds import CommentMade
from gradelab.classroom.batch.scorecard import Scorecard
from gradelab.classroom.batch.store import Store
from gradelab.course.source import is_code, source_of
from gradelab.support.errors import InputError
from gradelab.support.text import printable

HIGHLIGHTED_CHARACTERS = 100_000  # Longer files would take seconds.


@dataclass
class Listing:
    file: str
    lines: list[str]  # HTML.
    comments: dict[int, list[CommentMade]]  # By line number, from 1.

    def html(self, start: int, end: int) -> Markup:
        """The lines after line `start`, up to line `end`, as list items."""
        return Markup("".join([f"<li>{line}</li>" for line in self.lines[start:end]]))


def listings(
    store: Store, card: Scorecard, exercise: str | None = None, highlight: bool = False
) -> list[Listing]:
    """The code files of one answer, or of all.

    Highlighting takes longer than grading, so by default only files with comments get it.
    """
    answers = [answer for name, answer in card.work.answers.items() if exercise in (None, name)]
    found = []
    for file in dict.fromkeys(file for answer in answers for file in answer.files if is_code(file)):
        if (source := _source(file, store.content(card.work.files[file]))) is None:
            continue
        on_file = [each for each in card.decisions.comments if each.file == file and each.line]
        lines = _lines(source, highlight or bool(on_file))
        comments: dict[int, list[CommentMade]] = {}
        for comment in sorted(on_file, key=lambda each: each.line):
            comments.setdefault(min(comment.line, len(lines)), []).append(comment)
        found.append(Listing(file, lines, comments))
    return found


def _source(file: str, data: bytes | None) -> str | None:
    try:
        source = None if data is None else source_of(file, data)
    except InputError:  # The exercise's load error says why.
        return None
    return source and printable(source.rstrip("\n"), 10 * len(source))


def _lines(source: str, highlight: bool) -> list[str]:
    if not highlight or len(source) > HIGHLIGHTED_CHARACTERS:
        return str(escape(source)).split("\n")
    import pygments
    from pygments.formatters import HtmlFormatter
    from pygments.lexers.python import PythonLexer

    # The formatter escapes the text, and closes every tag at the end of each line.
    html = pygments.highlight(source + "\n", PythonLexer(stripnl=False), HtmlFormatter(nowrap=True))
    return html.removesuffix("\n").split("\n")
