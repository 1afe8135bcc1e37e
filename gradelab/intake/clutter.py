"""What tools leave among a student's files. No answer gets it."""

import re
from collections.abc import Sequence

from gradelab.course.source import is_code
from gradelab.intake.tree import Folder, Node

CLUTTER = re.compile(
    r"__macosx|\._.*|\.ds_store|thumbs\.db|desktop\.ini"  # From file managers.
    r"|\.git|\..*\.sw[a-p]|\.#.*"  # From Git and from editors.
    r"|__pycache__|node_modules|(?:site|dist)-packages"
    r"|\.stubs|\.gradelab",  # Our own. The last holds an output folder's seed.
    re.IGNORECASE,
)
# In a virtual or conda environment.
LIBRARIES = {"envs", "lib", "lib64", "library", "pkgs", "share", "tools"}
PROGRAMS = {"bin", "etc", "include", "scripts", "pyvenv.cfg", ".gitignore", "cachedir.tag"}


def is_clutter(node: Node) -> bool:
    if isinstance(node, Folder) and node.name.lower() == "gradelab":
        # The package comes with each handout. A clone of the course has the same name, and holds the work.
        return any(child.name == "__init__.py" for child in node.children())
    return bool(CLUTTER.fullmatch(node.name))


def is_cache(children: Sequence[Node]) -> bool:
    """pytest, mypy, Ruff and many other tools mark their caches with this file."""
    return any(node.name == "CACHEDIR.TAG" for node in children)


def is_environment(name: str, children: Sequence[Node]) -> bool:
    """A virtual environment, as opposed to a project that had one made in its own folder."""
    is_marked = any(node.name in ("pyvenv.cfg", "conda-meta") for node in children)
    is_project = any(is_code(node.name) or node.name == "exercises" for node in children)
    return name.lower() in ("venv", ".venv") or (is_marked and not is_project)
