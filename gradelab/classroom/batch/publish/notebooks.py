"""Draws a notebook's text cells and outputs as HTML. All of it is a student's, so all of it is made inert."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from gradelab.masters.model import Cell
from gradelab.support.text import printable

TEXT_CHARACTERS, OUTPUT_CHARACTERS, MOST_OUTPUTS = 30_000, 5_000, 20
PICTURE = re.compile(r"data:image/(?:png|jpeg|gif);base64,[\w+/=]+", re.ASCII)
COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
TAGS = """b blockquote br code del div em h1 h2 h3 h4 h5 h6 hr i img li ol p pre s span strong sub sup table
    tbody td th thead tr u ul math menclose mfrac mi mn mo mover mroot mrow mspace msqrt mstyle msub msubsup
    msup mtable mtd mtext mtr munder munderover"""
ATTRIBUTES = "accent alt columnalign display displaystyle linethickness mathvariant src start stretchy"


def cell_html(cell: Cell) -> Markup:
    """A text cell whole, or what a code cell gave."""
    if cell.is_code:
        return Markup("").join(part for output in cell.outputs[:MOST_OUTPUTS] for part in _output(output))
    if cell.cell_type != "markdown":
        return _preformatted(cell.text, TEXT_CHARACTERS)
    text = cell.text
    for name, bundle in (cell.attachments or {}).items():
        if picture := _picture(bundle):
            text = re.sub(rf"""(?<=[("'])(attachment:)?{re.escape(name)}""", picture, text, count=1)
    return _markdown(text)


def _output(output: dict[str, Any]) -> Iterator[Markup]:
    """HTML and scripts are never shown. Such an output has a plain version too."""
    data: Any = output["data"] if isinstance(output.get("data"), dict) else {}
    if picture := _picture(data):
        yield Markup('<img class="output" alt="A figure" src="{}">').format(picture)
    elif text := _text(output.get("text") or data.get("text/plain")):
        yield _preformatted(text, OUTPUT_CHARACTERS)
    elif "ename" in output:
        yield _preformatted(f"{output['ename']}: {output.get('evalue')}", OUTPUT_CHARACTERS)


def _text(value: object) -> str:
    return "".join(map(str, value)) if isinstance(value, list) else str(value or "")


def _picture(bundle: object) -> str:
    formats = bundle.items() if isinstance(bundle, dict) else ()
    addresses = (f"data:{kind};base64,{''.join(_text(data).split())}" for kind, data in formats)
    return next(filter(PICTURE.fullmatch, addresses), "")


def _preformatted(text: str, limit: int) -> Markup:
    return Markup('<pre class="output">{}</pre>').format(printable(COLOUR_CODE.sub("", text).rstrip(), limit))


@lru_cache(1000)  # A class repeats the assignment's own cells.
def _markdown(text: str) -> Markup:
    if len(PICTURE.sub("", text)) > TEXT_CHARACTERS:
        return _preformatted(text, TEXT_CHARACTERS)
    return Markup(f'<div class="prose">{_CLEANER.clean(_MARKDOWN.render(text))}</div>')


def _formula(latex: str, is_block: bool = True) -> str:
    with suppress(Exception):  # The converter raises many kinds of error on LaTeX that it does not know.
        if not re.search(r"\\(def|\w*command|\w*environment)", latex):  # Macros can expand without end.
            return convert(latex, display="block" if is_block else "inline")
    return Markup("<code>{}</code>").format(latex)


_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_MARKDOWN.use(
    dollarmath_plugin, double_inline=True, renderer=lambda latex, how: _formula(latex, how["display_mode"])
)
_MARKDOWN.use(amsmath_plugin, renderer=_formula)
_CLEANER = nh3.Cleaner(
    tags=set(TAGS.split()),
    attributes={"*": set(ATTRIBUTES.split())},
    attribute_filter=lambda _, name, value: value if name != "src" or PICTURE.fullmatch(value) else None,
    url_schemes={"data"},
)
