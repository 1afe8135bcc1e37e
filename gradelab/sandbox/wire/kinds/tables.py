"""pandas: DataFrames, Series and indexes, with their labels and dtypes.

A column's snapshot starts with a word for its sort of dtype, and holds nothing that can change.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray, ExtensionDtype

from gradelab.sandbox.wire.kinds.arrays import ARRAY, OBJECTS
from gradelab.sandbox.wire.kinds.kind import Kind, PastLimit, Snapshot

LONGEST_INDEX = 1 << 27


def _column_snapshot(column: Any) -> Snapshot:
    """`column` is a Series, an Index or one of pandas' arrays."""
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return "category", _dtype_snapshot(dtype), _column_snapshot(pd.Categorical(column).codes)
    if isinstance(dtype, pd.DatetimeTZDtype):
        return "zoned", str(dtype.tz), _column_snapshot(pd.DatetimeIndex(column).tz_convert(None))
    if isinstance(dtype, ExtensionDtype) and not isinstance(column, pd.arrays.NumpyExtensionArray):
        return "extension", _dtype_snapshot(dtype), *np.asarray(column.astype(object)).tolist()
    array = np.asarray(column)
    if dtype.kind == "O":
        return "objects", *OBJECTS.snapshot(array)
    return "raw", array.tobytes(), array.dtype.str, len(array)


def _column(sort: str, *parts: Any) -> Any:
    if sort == "category":
        return pd.Categorical.from_codes(_column(*parts[1]), dtype=_dtype(*parts[0]))
    if sort == "zoned":
        return pd.DatetimeIndex(_column(*parts[1])).tz_localize("UTC").tz_convert(_zone(parts[0])).array
    if sort == "extension":
        return pd.array(OBJECTS.create((len(parts) - 1,), *parts[1:]), dtype=_dtype(*parts[0]))
    return OBJECTS.create(*parts) if sort == "objects" else ARRAY.create(*parts[:2], False, True, parts[2])


def _zone(name: str) -> str:
    if name.startswith("dateutil/"):  # pandas would open whichever file the rest names.
        raise ValueError("not a time zone")
    return name


def _dtype_snapshot(dtype: Any) -> Snapshot:
    if isinstance(dtype, pd.CategoricalDtype):
        return "category", bool(dtype.ordered), _index_snapshot(dtype.categories)
    return (str(dtype),)


def _dtype(name: str, *parts: Any) -> Any:
    if parts:
        return pd.CategoricalDtype(_index(*parts[1]), ordered=parts[0])
    if "dateutil/" in name or not isinstance(dtype := pd.api.types.pandas_dtype(name), ExtensionDtype):
        raise ValueError("not a dtype of pandas")
    return dtype


def _index_snapshot(index: Any) -> Snapshot:
    if isinstance(index, pd.RangeIndex):
        return "range", index.name, index.start, index.stop, index.step
    if isinstance(index, pd.MultiIndex):
        return "levels", None, *(_index_snapshot(index.get_level_values(n)) for n in range(index.nlevels))
    frequency = index.freqstr if isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex) else None
    return "labels", index.name, frequency, _column_snapshot(index)


def _index(sort: str, name: Any, *parts: Any) -> Any:
    if sort == "range":
        if range(*parts)[LONGEST_INDEX:]:
            raise PastLimit("has too many rows")
        return pd.RangeIndex.from_range(range(*parts), name)
    if sort == "levels":
        return pd.MultiIndex.from_arrays([_index(*level) for level in parts])
    labels = _column(*parts[1])
    index = pd.Index(labels, dtype=labels.dtype, name=name, tupleize_cols=False)
    with suppress(ValueError):  # A frequency such as DateOffset(months=1) has no name to rebuild it from.
        return type(index)(index, freq=parts[0]) if parts[0] else index
    return index


def _series(name: Any, index: Snapshot, column: Snapshot) -> Any:
    values = _column(*column)
    return pd.Series(values, _index(*index), values.dtype, name, copy=False)


def _frame_snapshot(frame: Any) -> Snapshot:
    columns = (_column_snapshot(column) for _, column in frame.items())
    return _index_snapshot(frame.index), _index_snapshot(frame.columns), *columns


def _frame(index: Snapshot, names: Snapshot, *columns: Snapshot) -> Any:
    rows = _index(*index)
    numbers = ("range", None, 0, len(rows), 1)  # Labels may repeat, so the columns are joined by position.
    frame = pd.DataFrame(
        {n: _series(n, numbers, column) for n, column in enumerate(columns)}, _index(*numbers)
    )
    frame.index, frame.columns = rows, _index(*names)
    return frame


def _restorer(create: Callable[..., Any]) -> Callable[[Any, Snapshot], None]:
    return lambda target, snapshot: target.__init__(create(*snapshot))


def _timestamp(moment: Any, zone: str | None) -> Any:
    stamp = pd.Timestamp(np.datetime64(moment))
    return stamp.tz_localize("UTC").tz_convert(_zone(zone)) if zone else stamp


BY_CLASS: dict[type, Kind] = {
    pd.DataFrame: Kind("tables.frame", _frame_snapshot, _frame, _restorer(_frame)),
    pd.Series: Kind(
        "tables.series",
        lambda series: (series.name, _index_snapshot(series.index), _column_snapshot(series)),
        _series,
        _restorer(_series),
    ),
    pd.Index: Kind("tables.index", _index_snapshot, _index),
    ExtensionArray: Kind(
        "tables.array", _column_snapshot, lambda *parts: pd.array(column := _column(*parts), column.dtype)
    ),
    ExtensionDtype: Kind("tables.dtype", _dtype_snapshot, _dtype),
    pd.Timestamp: Kind(
        "tables.timestamp", lambda stamp: (stamp.to_datetime64(), stamp.tz and str(stamp.tz)), _timestamp
    ),
    pd.Timedelta: Kind("tables.timedelta", lambda span: (span.to_timedelta64(),), pd.Timedelta),
    pd.Period: Kind("tables.period", lambda period: (str(period), period.freqstr), pd.Period),
    pd.Interval: Kind("tables.interval", lambda span: (span.left, span.right, span.closed), pd.Interval),
    type(pd.NA): Kind("tables.NA", lambda _: (), lambda: pd.NA),
    type(pd.NaT): Kind("tables.NaT", lambda _: (), lambda: pd.NaT),
}
KINDS = list(BY_CLASS.values())


def kind_for(cls: type) -> Kind | None:
    """A subclass arrives as the class that it extends."""
    return next((kind for base, kind in BY_CLASS.items() if issubclass(cls, base)), None)
