"""What is known of a student's work without reading it."""

from collections.abc import Sequence
from hashlib import sha256

from gradelab.intake.clutter import is_clutter
from gradelab.intake.finder import Finder
from gradelab.intake.tree import File, Folder, Node, Problem

_MOST_STAMPED = 5_000


def stamp(finder: Finder, current: Sequence[Sequence[Node]], earlier: Sequence[Sequence[Node]]) -> str:
    """Changes whenever reading these attempts may give something else. Empty if it cannot tell."""
    nodes = [node for attempt in (*current, *earlier) for node in attempt]
    facts: list[object] = [finder.fingerprint, list(map(len, current))]
    try:
        for node in nodes:  # The list grows by what each folder holds.
            if len(nodes) > _MOST_STAMPED:
                return ""
            facts += [node.name, node.path, node.version if isinstance(node, File) else type(node).__name__]
            if isinstance(node, Folder) and not is_clutter(node):
                nodes += node.children()
    except (Problem, OSError):
        return ""
    return sha256(ascii(facts).encode()).hexdigest()
