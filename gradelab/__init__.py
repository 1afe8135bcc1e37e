"""The API for writing graders, described in docs/api.md.

Names load on first use, so the command line starts without NumPy and the fork server without pytest.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gradelab.authoring.variants import equivalent as equivalent
    from gradelab.authoring.variants import right as right
    from gradelab.authoring.variants import wrong as wrong
    from gradelab.checks import *  # noqa: F403

__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    # `from gradelab import some_module` asks here first, and must not pull in NumPy.
    if name.startswith("_") or find_spec(f"gradelab.{name}"):
        raise AttributeError(name)
    home = "authoring.variants" if name in ("right", "wrong", "equivalent") else "checks"
    return globals().setdefault(name, getattr(import_module(f"gradelab.{home}"), name))
