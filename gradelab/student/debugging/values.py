"""A value in a few words, for a trace: its first and last entries, and its shape."""

import reprlib
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

ENTRIES = 6  # A longer list or array is shown by its ends.


def is_data(value: object) -> bool:
    return not (callable(value) or isinstance(value, ModuleType | Iterator | np.random.Generator))


def shown(value: Any, depth: int = 0) -> str:
    if isinstance(value, float | np.floating):
        return repr(float(f"{value:.5g}"))
    if isinstance(value, np.generic):
        return str(value)
    if isinstance(value, np.ndarray):
        if value.size <= ENTRIES:
            return f"{shown(value.tolist())} shape {value.shape}"
        return f"[{_ends(value.ravel(), depth)}] shape {value.shape}{'' if depth else _counts(value)}"
    if depth > 2:
        return "..."
    if isinstance(value, list | tuple):
        ends = _ends(value, depth)
        text = f"[{ends}]" if isinstance(value, list) else f"({ends}{',' * (len(value) == 1)})"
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


def _counts(array: NDArray[Any]) -> str:
    """How many entries are 0 and how many NaN, which the ends alone would hide."""
    counts = {"0": np.sum(array == 0), "nan": np.isnan(array).sum()} if array.dtype.kind in "iuf" else {}
    return "".join(f", {count} of them {name}" for name, count in counts.items() if count)


def _ends(entries: Any, depth: int) -> str:
    parts = [entries] if len(entries) <= ENTRIES else [entries[:3], entries[-2:]]
    return ", ..., ".join(", ".join(shown(each, depth + 1) for each in part) for part in parts)
