"""Finds which of a student's cells came from which cell of the released notebook."""

from difflib import SequenceMatcher

from gradelab.masters.model import Cell

ALIKE = 0.5  # The share of words in common from which two cells in the same place count as the same cell.


def match_cells(released: list[Cell], cells: list[Cell]) -> dict[int, int]:
    """By index in `cells`, the index in `released`. A cell that the student added has none."""
    known = {key: place for place, cell in enumerate(released) for key in _keys(cell)}
    matches = {at: known[key] for at, cell in enumerate(cells) for key in _keys(cell) if key in known}
    # Some editors drop ids and metadata, and Otter's own release may have none.
    matches |= _with_same_text(released, cells, matches)
    return matches | _edited(released, cells, matches)


def likeness(one: Cell, other: Cell) -> float:
    ours, theirs = set(one.words.split()), set(other.words.split())
    return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)


def _keys(cell: Cell) -> list[str]:
    """What names a cell, the surest last. Some tools number cells, and such short ids name nothing."""
    ids = [each for each in (cell.metadata.get("id"), cell.id) if isinstance(each, str) and len(each) >= 8]
    grade_id = cell.setting("nbgrader", "grade_id")
    return [*ids, f"grade_id {grade_id}"] if grade_id else ids


def _with_same_text(released: list[Cell], cells: list[Cell], matches: dict[int, int]) -> dict[int, int]:
    """A text that was released once is matched wherever it is. Repeated ones, such as stubs, go by order."""
    taken = set(matches.values())
    ours = [place if place in taken else cell.words for place, cell in enumerate(released)]
    theirs = [matches.get(at, cell.words) for at, cell in enumerate(cells)]
    blocks = SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks()
    found = {at + offset: place + offset for place, at, size in blocks for offset in range(size)}
    unique = {words: place for place, words in enumerate(ours) if ours.count(words) == 1}
    found |= {at: unique[words] for at, words in enumerate(theirs) if words in unique}
    return {at: place for at, place in found.items() if theirs[at] != ""}


def _edited(released: list[Cell], cells: list[Cell], matches: dict[int, int]) -> dict[int, int]:
    """Looks for each remaining cell among the unmatched ones that were released in the same gap."""
    taken, pairs, previous = set(matches.values()), [], -1
    for at, cell in enumerate(cells):
        previous = matches.get(at, previous)
        for place in range(previous + 1, len(released)):
            if at in matches or place in taken:
                break
            score = likeness(released[place], cell)
            if cell.is_answer and released[place].is_answer:
                score += 1 + (cell.cell_type == released[place].cell_type)
            pairs.append((-score, at, place))
    found: dict[int, int] = {}
    for score, at, place in sorted(pairs):
        if -score >= ALIKE and at not in found and place not in found.values():
            found[at] = place
    return found
