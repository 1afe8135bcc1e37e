"""Where the students are in a download: under which wrappers, and in which platform's layout."""

import re
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from itertools import islice

from gradelab.classroom.platforms.downloads.attempts import Piece
from gradelab.classroom.platforms.downloads.autolab import autolab
from gradelab.classroom.platforms.downloads.blackboard import blackboard
from gradelab.classroom.platforms.downloads.brightspace import brightspace
from gradelab.classroom.platforms.downloads.canvas import canvas
from gradelab.classroom.platforms.downloads.folders import (
    PAPERWORK,
    answered,
    is_unit,
    loose_files,
    piece_of,
    pieces_of,
    student_of,
)
from gradelab.classroom.platforms.downloads.gradescope import gradescope
from gradelab.classroom.platforms.downloads.moodle import moodle
from gradelab.course.layout import FOLDERS as FOLDERS_OF_COURSE
from gradelab.course.layout import TEACHING_FOLDERS
from gradelab.course.source import is_hidden, is_notebook
from gradelab.findings import Finding, Kind
from gradelab.intake import contents
from gradelab.intake.clutter import is_clutter
from gradelab.intake.contents import FOLDER_DEPTH, Contents
from gradelab.intake.doubts import listing
from gradelab.intake.finder import Finder
from gradelab.intake.tree import File, Folder, Hazard, Node, Problem, list_zip, open_zip

FOLDERS = "folders"
# Canvas's names are the least distinctive, so it loses a tie.
_PLATFORMS = (gradescope, moodle, blackboard, brightspace, autolab, canvas)
_USUAL_FOLDERS = {"backups", "code", "data", "docs", "figures", "gradelab", "src", "tests", "venv"}
_PARTS = {*FOLDERS_OF_COURSE, *TEACHING_FOLDERS, *_USUAL_FOLDERS}  # Of one submission.
_TIMED = ("gradescope", "brightspace")
_CLASS_NAME = re.compile(r"(?:.*[-_ ])?(?:submissions|class|students|downloads?|export)", re.IGNORECASE)


@dataclass
class Layout:
    platform: str
    pieces: list[Piece] = field(default_factory=list)
    attention: list[Finding] = field(default_factory=list)


def find_layout(
    title: str, nodes: Sequence[Node], finder: Finder, stack: ExitStack, students: Sequence[str] = ()
) -> Layout:
    """`title` is the download's own name. Zips that wrap the whole class stay open on `stack`.

    `students` are names that the user gave, so a folder with one of them is no wrapper.
    """
    top = nodes
    wrappers: list[Node] = []
    beside: list[Node] = []
    limits = Contents(finder.course.root)
    while True:
        nodes = [node for node in nodes if not (is_hidden(node.name) or is_clutter(node))]
        if layout := _platform(nodes, finder):
            break
        is_class = all(
            _CLASS_NAME.fullmatch(student_of(node)) or student_of(node) == title for node in wrappers
        )
        if is_class and (pieces := loose_files(nodes, finder)):
            taken = {piece.nodes[0].path for piece in pieces}
            layout = Layout(FOLDERS, pieces, _strays([node for node in nodes if node.path not in taken]))
            break
        if _is_one_submission(nodes, finder):
            layout = _one_student(title, wrappers) if wrappers else _whole_download(title, top)
            break
        units = [node for node in nodes if is_unit(node)]
        is_named = any(student_of(node).casefold() in map(str.casefold, students) for node in units)
        if len(units) > 1 or is_named or not (units or wrappers):
            layout = _folders(nodes)
            break
        if not units or len(wrappers) > FOLDER_DEPTH:
            layout = _one_student(title, wrappers)
            break
        wrappers += units
        beside += [node for node in nodes if node is not units[0]]
        nodes = _inside(units[0], limits, stack)
    # Whatever lies within a lone student's folder is that student's, and is reported with their work.
    own = tuple(f"{piece.attempt}/" for piece in layout.pieces) if layout.platform == FOLDERS else ()
    layout.attention += _strays([node for node in beside if not node.path.startswith(own)])
    return layout


def _platform(nodes: list[Node], finder: Finder) -> Layout | None:
    """The platform that explains the most names, if they outnumber all else that could be a student's work.

    A student may name uploads like another platform's, but cannot outnumber a class that includes them.
    """
    name, pieces, others = "", list[Piece](), nodes
    for platform in _PLATFORMS:
        if others and len((reading := platform(nodes, finder.names))[1]) < len(others):
            name, (pieces, others) = platform.__name__, reading
    if len(pieces) <= sum(is_unit(node) or _is_answer(node, finder) for node in others):
        return None
    added = _folders(others)
    attention = added.attention
    for piece in added.pieces:
        detail = f"{piece.attempt} is not named as {name.title()} names things. It was graded as a student."
        attention.append(Finding(Kind.LAYOUT, detail, student=piece.student))
    # Only of interest under a late policy. With the same detail, they are listed as one finding.
    undated = [piece for piece in pieces if name in _TIMED and not piece.when]
    detail = f"The time was not understood in {listing(sorted({piece.attempt for piece in undated}))}."
    for student in sorted({each.student for each in undated}):
        attention.append(Finding(Kind.LATE_UNKNOWN, detail, student=student))
    return Layout(name, pieces + added.pieces, attention)


def _is_one_submission(nodes: list[Node], finder: Finder) -> bool:
    units = [node for node in nodes if is_unit(node)]
    if units and all(_is_part(node, finder) for node in units):
        return True
    if not contents.is_handout(nodes) and not any(_is_answer(node, finder) for node in nodes):
        return False
    # A stub left lying in a class's folder does not make the class one student.
    course_parts = _PARTS | {"submission.zip"}
    students = (node for node in units if node.name.lower() not in course_parts and answered([node], finder))
    return len(list(islice(students, 2))) < 2


def _is_answer(node: Node, finder: Finder) -> bool:
    return not isinstance(node, Folder) and finder.names.match(node.name) is not None


def _is_part(node: Node, finder: Finder) -> bool:
    """Whether this is named like a part of a submission rather than like a student."""
    is_named = bool(finder.names.match(node.name.partition(".")[0] + ".py"))
    return node.name.lower() in _PARTS or is_notebook(node.name) or is_named


def _inside(wrapper: Node, limits: Contents, stack: ExitStack) -> list[Node]:
    """Empty if it cannot be opened: it then counts as a student, whose report gives the cause."""
    with suppress(Problem):
        if isinstance(wrapper, Folder):
            return wrapper.children()
        if isinstance(wrapper, File) and contents.is_zip(wrapper):
            if isinstance(wrapper.source, str):
                return list_zip(
                    stack.enter_context(open_zip(wrapper.source, wrapper.path)), f"{wrapper.path}/"
                )
            return limits.unzip(wrapper)
    return []


def _folders(nodes: list[Node]) -> Layout:
    units = [node for node in nodes if is_unit(node)]
    return Layout(FOLDERS, pieces_of(units), _strays([node for node in nodes if not is_unit(node)]))


def _whole_download(title: str, nodes: Sequence[Node]) -> Layout:
    detail = f"The download holds answers itself, not a folder for each student. It was graded as {title}."
    piece = Piece(title, [Folder("", title, lambda: list(nodes))])
    return Layout(FOLDERS, [piece], [Finding(Kind.LAYOUT, detail, student=title)])


def _one_student(title: str, wrappers: list[Node]) -> Layout:
    """`ada/hw1/` and `hw1/ada/` look alike. The student is the outermost that is not named like a class."""
    likely = [
        node for node in wrappers if student_of(node) != title and not _CLASS_NAME.fullmatch(student_of(node))
    ]
    piece = piece_of((likely or wrappers)[0])
    if len({student_of(node) for node in likely}) == 1:
        return Layout(FOLDERS, [piece])
    detail = f"The download holds one submission, {wrappers[-1].path}. It was graded as {piece.student}."
    return Layout(FOLDERS, [piece], [Finding(Kind.LAYOUT, detail, student=piece.student)])


def _strays(nodes: list[Node]) -> list[Finding]:
    nodes = [node for node in nodes if not PAPERWORK.fullmatch(node.name)]
    hazards = [node for node in nodes if isinstance(node, Hazard)]
    attention = [Finding(Kind.STRAY_FILE, str(node.problem)) for node in hazards[:20]]
    if files := [node.path for node in nodes if isinstance(node, File)]:
        attention.append(Finding(Kind.STRAY_FILE, f"Not graded, as it is no student's: {listing(files)}."))
    return attention
