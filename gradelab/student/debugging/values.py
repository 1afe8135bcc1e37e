"""A value in a few words, for a trace: its first and last entries, and its shape."""

import reprlib
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import numpy as np

ENTRIES = 6  # A longer list or array is shown by its ends.


def is_data(value: object) -> bool:
    return not (callable(value) or isinstance(value, ModuleType | Iterator | np.random.Generator))


def shown(value: Any, depth: int = 0) -> str:
    if isinstance(value, float | np.floating):
        return repr(float(f"{value:.5g}"))
    if isinstance(value, np.generic):
        return str(value)
    if isinstance(value, np.ndarray):
        entries = shown(value.tolist()) if value.size <= ENTRIES else f"[{_ends(value.ravel(), depth)}]"
        return f"{entries} shape {value.shape}"
    if depth > 2:
        return "..."
    if isinstance(value, list | tuple):
        text = f"[{_ends(value, depth)}]" if isinstance(value, list) else f"({_ends(value, depth)})"
        return text + f" ({len(value)} items)" * (len(value) > ENTRIES)
    if isinstance(value, dict):
        pairs = [f"{shown(key)}: {shown(each, depth + 1)}" for key, each in list(value.items())[:ENTRIES]]
        return "{" + ", ".join(pairs + ["..."] * (len(value) > ENTRIES)) + "}"
    if callable(value):
        return f"<function {getattr(value, '__name__', '')}>"
    if hasattr(type(value), "shape"):
        return f"<{type(value).__name__}> shape {tuple(value.shape)}"
    if " object at 0x" in repr(value):
        return f"{type(value).__name__} {shown(getattr(value, '__dict__', {}), depth + 1)}"
    return reprlib.repr(value)


def _ends(entries: Any, depth: int) -> str:
    parts = [entries] if len(entries) <= ENTRIES else [entries[:3], entries[-2:]]
    return ", ..., ".join(", ".join(shown(each, depth + 1) for each in part) for part in parts)
