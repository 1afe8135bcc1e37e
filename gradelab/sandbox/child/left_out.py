"""Notices when an answer looks for a file that was handed in but left out, however it comes by the name."""

import os
import sys
from collections.abc import Callable, Collection
from traceback import walk_stack
from typing import Any

from gradelab.sandbox.child.guard import READING_EVENTS
from gradelab.sandbox.loading.libraries import is_importing

SEARCHING_FOR_CODE = ("_pytest", "importlib", "_frozen_importlib")


def watch_for(names: Collection[str], scratch: str, on_search: Callable[[], object]) -> None:
    """Calls `on_search` for each path in `scratch` with one of `names`, and for each folder listed there."""
    inside = os.path.join(scratch, "")

    def note(path: object, is_listing: bool = False) -> None:
        if isinstance(path, str | bytes | os.PathLike) and not is_importing():
            whole = os.path.join(os.path.abspath(os.fsdecode(path)), "")
            is_named = any(part in names for part in whole.removeprefix(inside).split(os.sep))
            if whole.startswith(inside) and (is_listing or is_named) and _is_for_data():
                on_search()

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" or event in READING_EVENTS:
            note(arguments[0] or ".", is_listing=event != "open")

    def noting(function: Callable[..., object]) -> Callable[..., object]:
        def noted(path: object, *arguments: object, **keywords: object) -> object:
            note(path)
            return function(path, *arguments, **keywords)

        return noted

    sys.addaudithook(hook)
    for name in ("stat", "lstat", "access"):  # Asking whether a file exists raises no audit event.
        setattr(os, name, noting(getattr(os, name)))


def _is_for_data() -> bool:
    callers = (str(frame.f_globals.get("__name__")) for frame, _ in walk_stack(sys._getframe()))
    return not next(name for name in callers if name != __name__).startswith(SEARCHING_FOR_CODE)
