"""A student's code as numbered lines of HTML, with the comments that people left on them."""

from dataclasses import dataclass, field

from markupsafe import Markup, escape

from gradelab.classroom.batch.decisions.kinds import CommentMade
from gradelab.classroom.batch.scorecard import Scorecard
from gradelab.classroom.batch.store import Store
from gradelab.course.source import is_code, is_notebook, python_text
from gradelab.masters.model import notebook_from
from gradelab.support.errors import InputError
from gradelab.support.text import printable

HIGHLIGHTED_CHARACTERS = 100_000  # Longer files would take seconds.


@dataclass
class Listing:
    file: str
    lines: list[str]  # HTML.
    comments: dict[int, list[CommentMade]]  # By line number, from 1.
    # Of a notebook, by line number: the outputs and text cells after it, and the cell that it heads.
    following: dict[int, Markup] = field(default_factory=dict)
    headings: dict[int, int] = field(default_factory=dict)

    @property
    def breaks(self) -> list[int]:
        """The lines after which something other than code is shown, and the last line."""
        return sorted({*self.comments, *self.following, len(self.lines)})

    def place(self, line: int) -> str:
        """As errors name it: "line 3", or "cell 4, line 2"."""
        heading = max((each for each in self.headings if each <= line), default=0)
        return f"cell {self.headings[heading]}, line {line - heading}" if heading else f"line {line}"

    def html(self, start: int, end: int) -> Markup:
        """The lines after line `start`, up to line `end`, as list items, numbered within each cell."""
        heading = max((line for line in self.headings if line <= start + 1), default=0)
        items = []
        for number, line in enumerate(self.lines[start:end], start + 1):
            if number in self.headings:
                heading = number
                items.append(f'<li class="cell">Cell {self.headings[number]}</li>')
            else:
                items.append(f'<li value="{number - heading}">{line}</li>' if heading else f"<li>{line}</li>")
        return Markup("".join(items))


def notebook_listing(file: str, data: bytes, highlight: bool = True) -> Listing:
    """Its lines are those of `python_text`, which is how comments count them."""
    from gradelab.classroom.batch.publish.notebooks import cell_html  # Its libraries are slow to import.

    listing, source = Listing(file, [], {}), list[str]()
    for number, cell in enumerate(notebook_from(file, data).cells, 1):
        if cell.is_code:
            listing.headings[len(source) + 1] = number
            source += ["", *cell.text.split("\n")]
        if html := cell_html(cell):
            listing.following[len(source)] = listing.following.get(len(source), Markup()) + html
    listing.lines = html_lines("\n".join(source), highlight) if source else []
    return listing


def listings(
    store: Store, card: Scorecard, exercise: str | None = None, highlight: bool = False
) -> list[Listing]:
    """The code files of one answer, or of all.

    Highlighting takes longer than grading, so by default only files with comments get it.
    """
    answers = [answer for name, answer in card.work.answers.items() if exercise in (None, name)]
    found = []
    for file in dict.fromkeys(file for answer in answers for file in answer.files if is_code(file)):
        if (source := _source(file, data := store.content(card.work.files[file]))) is None:
            continue
        on_file = [each for each in card.decisions.comments if each.line and _file_of(each, card) == file]
        if data and is_notebook(file):
            listing = notebook_listing(file, data, highlight or bool(on_file))
        else:
            listing = Listing(file, html_lines(source, highlight or bool(on_file)), {})
        for comment in sorted(on_file, key=lambda each: each.line):
            listing.comments.setdefault(min(comment.line, len(listing.lines)), []).append(comment)
        found.append(listing)
    return found


def _file_of(comment: CommentMade, card: Scorecard) -> str:
    """The same answer may have been handed in again in another folder, or under another name."""
    files = card.work.answers[comment.exercise].files
    alike = [path for path in files if path.rpartition("/")[2] == comment.file.rpartition("/")[2]]
    return comment.file if comment.file in files else next(iter([*alike, *files]), "")


def _source(file: str, data: bytes | None) -> str | None:
    try:
        source = None if data is None else python_text(file, data)
    except InputError:  # The exercise's load error says why.
        return None
    return source and source.rstrip("\n")


def html_lines(source: str, highlight: bool) -> list[str]:
    source = printable(source, 10 * len(source))
    if not highlight or len(source) > HIGHLIGHTED_CHARACTERS:
        return str(escape(source)).split("\n")
    import pygments
    from pygments.formatters import HtmlFormatter
    from pygments.lexers.python import PythonLexer

    # The formatter escapes the text, and closes every tag at the end of each line.
    html = pygments.highlight(source + "\n", PythonLexer(stripnl=False), HtmlFormatter(nowrap=True))
    return html.removesuffix("\n").split("\n")
