"""The terminal's text as a notebook's rich output, which is HTML with a plain version beside it."""

import re
import textwrap
from collections.abc import Sequence
from html import escape

from click import unstyle

from gradelab.engine.report import CheckResult, ExerciseResult
from gradelab.student.details import FAILING, has_failure

# These can be read on both a light and a dark page.
GREEN, RED, YELLOW, CYAN, GREY = "#2e9144", "#e0433a", "#b27700", "#1f87c4", "#858585"
CSS_OF_ANSI = {
    "1": "font-weight:bold",
    "2": f"color:{GREY}",
    "31": f"color:{RED}",
    "32": f"color:{GREEN}",
    "33": f"color:{YELLOW}",
    "36": f"color:{CYAN}",
}
STYLED = re.compile(r"\x1b\[(\d+)m(.*?)\x1b\[0m", re.DOTALL)
# Without this class, Jupyter would read text between two dollar signs as a formula.
PLAIN = 'class="tex2jax_ignore mathjax_ignore"'
BLOCK = "white-space:pre-wrap;word-break:normal;margin:0.6em 0 0;background:none;text-align:left"


def text(styled: str) -> dict[str, str]:
    return {"text/plain": unstyle(styled), "text/html": f'<pre {PLAIN} style="{BLOCK}">{_html(styled)}</pre>'}


def verdict(
    result: ExerciseResult, heading: str, status: str, details: Sequence[str], footer: Sequence[str]
) -> dict[str, str]:
    body = textwrap.dedent("\n".join(re.sub(r"^(\x1b\[\d+m)( +)", r"\2\1", line) for line in details))
    passed = sum(check.outcome == "passed" for check in result.checks)
    colour = GREEN if result.is_finished else RED if has_failure(result) else GREY
    parts = [
        f'<div style="font-size:1.15em"><b>{escape(heading)}</b> &nbsp;{_html(status)}</div>',
        f'<details><summary style="cursor:pointer">{passed} of {len(result.checks)} checks pass</summary>',
        *map(_check_row, result.checks),
        "</details>",
        text(body)["text/html"] if body else "",
        *(f'<div style="white-space:pre-wrap;margin-top:0.6em">{_html(each)}</div>' for each in footer),
    ]
    frame = f"border-left:4px solid {colour};padding:0.3em 0.9em;max-width:70em"
    plain = "\n\n".join(filter(None, [f"{heading} {status}".rstrip(), body, *footer]))
    return {"text/plain": unstyle(plain), "text/html": f'<div {PLAIN} style="{frame}">{"".join(parts)}</div>'}


def _check_row(check: CheckResult) -> str:
    colour = GREEN if check.outcome == "passed" else RED if check.outcome in FAILING else GREY
    outcome = "marked by hand later" if check.outcome == "unmarked" else check.outcome.replace("_", " ")
    return f'<div><span style="color:{colour}">{outcome}:</span> {escape(check.title)}</div>'


def _html(styled: str) -> str:
    """The student's own text reaches here with its escape characters spelt out, so it cannot add a style."""
    return STYLED.sub(
        lambda match: f'<span style="{CSS_OF_ANSI.get(match[1], "")}">{match[2]}</span>', escape(styled)
    )
