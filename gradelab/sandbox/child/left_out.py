"""Notices when an answer looks for a file that was handed in but left out, however it comes by the name."""

import os
import sys
from collections.abc import Callable, Collection
from pathlib import Path
from traceback import walk_stack
from typing import Any

from gradelab.sandbox.child.guard import READING_EVENTS
from gradelab.sandbox.loading.libraries import is_importing

SEARCHING_FOR_CODE = ("_pytest", "importlib", "_frozen_importlib")


def watch_for(places: Collection[str], on_search: Callable[[], object]) -> None:
    """Calls `on_search` when a path has the name of one of `places`, or a listing could have led to one.

    They count from the working folder, which lies in the scratch folder.
    """
    scratch = os.path.join(os.path.dirname(os.getcwd()), "")
    names, folders = set(map(os.path.basename, places)), set(map(_nearest_folder, places))

    def note(path: object, is_listing: bool = False) -> None:
        if isinstance(path, str | bytes | os.PathLike) and not is_importing():
            whole = os.path.abspath(os.fsdecode(path))
            is_named = whole.startswith(scratch) and not names.isdisjoint(whole[len(scratch) :].split(os.sep))
            is_absent = is_listing and whole.startswith(scratch) and not os.path.isdir(whole)
            if (is_named or is_absent or (is_listing and whole in folders)) and _is_for_data():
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


def _nearest_folder(place: str) -> str:
    return str(next(folder for folder in Path(os.path.abspath(place)).parents if os.path.isdir(folder)))


def _is_for_data() -> bool:
    callers = (str(frame.f_globals.get("__name__")) for frame, _ in walk_stack(sys._getframe()))
    return not next(name for name in callers if name != __name__).startswith(SEARCHING_FOR_CODE)
