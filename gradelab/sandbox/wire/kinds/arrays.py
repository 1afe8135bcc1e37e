"""NumPy's arrays and scalars, and random number generators."""

import math
import random
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any
from zlib import crc32

import numpy as np
from msgspec import json
from numpy import dtype, frombuffer, generic, ndarray  # Bound now, in case an answer patches NumPy.
from numpy.random import Generator, RandomState, SeedSequence

from gradelab.sandbox.wire.kinds.kind import Kind, PastLimit, Snapshot, Unsendable

# Numbers, text and times: the dtypes whose bytes hold no pointers.
RAW_DTYPES = "biufcUSmM"
MOST_EMPTY_ROWS = 1 << 22
MT19937_WORDS = 624


@lru_cache(64)
def _raw_dtype(code: str) -> dtype[Any]:
    if not re.fullmatch(rf"[<>|][{RAW_DTYPES}]\d{{1,6}}(\[\w{{1,8}}\])?", code):
        raise ValueError("not a dtype of plain bytes")
    return dtype(code)


def _snapshot(array: Any) -> Snapshot:
    flags = array.flags
    return (ndarray.tobytes(array), array.dtype.str, flags.fnc, flags.writeable, *array.shape)


def _view(data: Any, code: str, shape: Snapshot) -> Any:
    # Shape (10**9, 0) holds no data, yet a check that looped over it would never finish.
    if not data and math.prod(max(int(length), 1) for length in shape[:64]) > MOST_EMPTY_ROWS:
        raise PastLimit("is too large: an empty array with millions of rows")
    return frombuffer(data, _raw_dtype(code)).reshape(shape)


def _create(data: Any, code: str, is_fortran: bool, is_writeable: bool, *shape: int) -> Any:
    array = _view(data, code, shape)
    if is_fortran or type(data) is not bytearray:  # A child reads a large array into memory that it can keep.
        array = array.copy("F" if is_fortran else "C")
    if not is_writeable:
        array.flags.writeable = False
    return array


def _matches(array: Any, snapshot: Snapshot) -> bool:
    data = snapshot[0]
    if array.shape != snapshot[4:] or array.dtype.str != snapshot[1]:
        return False
    content = array if array.flags.c_contiguous and array.dtype.kind not in "mM" else ndarray.tobytes(array)
    return crc32(content) == data if type(data) is int else bool(data.startswith(content))


def checksummed(snapshot: Snapshot) -> Snapshot:
    """A large array's snapshot without its bytes, which would double the memory that an answer needs."""
    return (crc32(snapshot[0]), *snapshot[1:])


def _restore(array: Any, snapshot: Snapshot) -> None:
    content = _view(snapshot[0], snapshot[1], snapshot[4:])
    if content.size != array.size or content.dtype != array.dtype:
        raise Unsendable("was resized or retyped in place")
    if content.shape != array.shape:
        array.resize(content.shape, refcheck=False)  # The size is the same, so no memory moves.
    if array.flags.writeable:
        array[...] = content


def _view_snapshot(view: Any) -> Snapshot:
    offset = view.__array_interface__["data"][0] - view.base.__array_interface__["data"][0]
    return view.base, view.base.flags.fnc, offset, view.dtype.str, view.shape, view.strides


def _view_of(base: Any, is_fortran: bool, offset: int, code: str, shape: Snapshot, strides: Snapshot) -> Any:
    """NumPy refuses a view that reaches outside its buffer."""
    if not (
        issubclass(type(base), ndarray) and base.dtype.kind in "biufc" and 0 < math.prod(shape) <= base.size
    ):
        raise ValueError("not a view of a numeric array")
    buffer = np.asarray(base, order="F" if is_fortran else "C")  # As the other side's copy is laid out.
    return ndarray(shape, _raw_dtype(code), buffer, offset, strides)


def _masked(data: Snapshot, mask: Snapshot) -> Any:
    return np.ma.array(_create(*data), mask=_create(*mask))


def _restore_masked(array: Any, snapshot: Snapshot) -> None:
    _restore(array.data, snapshot[0])
    array.mask = _create(*snapshot[1])


def _objects(shape: Snapshot, *items: Any) -> Any:
    _view(bytes(len(items)), "|u1", shape)  # Checks the shape.
    return np.fromiter(items, object, len(items)).reshape(shape)


# JSON, because a generator's state holds integers too wide for MessagePack.
_dumps = json.Encoder(enc_hook=lambda value: value.tolist()).encode


def _checked_state(state: dict[str, Any]) -> dict[str, Any]:
    """NumPy trusts these positions as array indices, and a degenerate state would draw zeros forever."""
    words = state["state"]
    if not (0 <= words.get("pos", 0) <= MT19937_WORDS and 0 <= state.get("buffer_pos", 0) <= 4):
        raise ValueError("position out of range")
    if "inc" in words:
        words["inc"] |= 1
    elif "pos" in words and not any(words["key"][1:MT19937_WORDS]):
        raise ValueError("degenerate state")
    return state


def _generator_snapshot(generator: Any) -> Snapshot:
    bits = generator.bit_generator
    seeds = bits.seed_seq
    return _dumps([bits.state, seeds.entropy, seeds.spawn_key]), seeds.n_children_spawned


def _generator(text: bytes, spawned: int) -> Generator:
    state, entropy, spawn_key = json.decode(text)
    seeds = SeedSequence(entropy, spawn_key=spawn_key, n_children_spawned=spawned)
    bits = getattr(np.random, state["bit_generator"])(seeds)
    bits.state = state
    return Generator(bits)


def _restore_generator(generator: Any, snapshot: Snapshot) -> None:
    bits = generator.bit_generator
    bits.state = _checked_state(json.decode(snapshot[0])[0])
    seeds = bits.seed_seq
    if snapshot[1] != seeds.n_children_spawned:  # Read-only, except through the constructor.
        seeds.__init__(seeds.entropy, spawn_key=seeds.spawn_key, n_children_spawned=snapshot[1])


def _set_random_state(generator: Any, text: bytes) -> None:
    generator.set_state(_checked_state(json.decode(text)))


def _set_python_state(generator: Any, text: bytes) -> None:
    version, words, gauss = json.decode(text)
    _checked_state({"state": {"pos": words[-1], "key": words}})
    generator.setstate((version, tuple(words), gauss))


def generator_kind(
    name: str,
    new: Callable[[], Any],
    shared: Any,
    read: Callable[[Any], bytes],
    write: Callable[[Any, bytes], Any],
) -> Kind:
    """`shared` is the library's global generator, which stands for the other side's global one."""

    def create(is_global: bool, state: bytes) -> Any:
        write(generator := shared if is_global else new(), state)
        return generator

    return Kind(
        name,
        lambda generator: (generator is shared, read(generator)),
        create,
        lambda generator, snapshot: write(generator, snapshot[1]),
        grader_only=True,
    )


GLOBAL_GENERATORS = (np.random.random.__self__, random.random.__self__)  # type: ignore[attr-defined]
ARRAY = Kind("arrays.array", _snapshot, _create, _restore, _matches)
OBJECTS = Kind(
    "arrays.objects",
    lambda array: (array.shape, *array.flat),
    _objects,
    lambda array, snapshot: np.copyto(array, _objects(*snapshot)),
)
# Of an array that both sides hold. It shares that array's memory on the other side too.
VIEW = Kind("arrays.view", _view_snapshot, _view_of)
MASKED = Kind(
    "arrays.masked",
    lambda array: (_snapshot(array.data), _snapshot(np.ma.getmaskarray(array))),
    _masked,
    _restore_masked,
)
SCALAR = Kind(
    "arrays.scalar",
    lambda scalar: (scalar.tobytes(), scalar.dtype.str),
    lambda data, code: frombuffer(data, _raw_dtype(code))[0],
)
# Text scalars and arrays of records, which arrive as the Python values that they hold.
AS_PYTHON = Kind("arrays.python", lambda value: (value.tolist(),), lambda value: value)
DTYPE = Kind(
    "arrays.dtype",
    lambda value: (value.str,),
    lambda code: dtype(object) if code == "|O" else _raw_dtype(code),
)
GENERATORS: dict[type, Kind] = {
    Generator: Kind(
        "arrays.Generator", _generator_snapshot, _generator, _restore_generator, grader_only=True
    ),
    RandomState: generator_kind(
        "arrays.RandomState",
        RandomState,
        GLOBAL_GENERATORS[0],
        lambda generator: _dumps(generator.get_state(legacy=False)),
        _set_random_state,
    ),
    random.Random: generator_kind(
        "arrays.Random",
        random.Random,
        GLOBAL_GENERATORS[1],
        lambda generator: _dumps(generator.getstate()),
        _set_python_state,
    ),
}
KINDS = [ARRAY, OBJECTS, VIEW, MASKED, SCALAR, AS_PYTHON, DTYPE, *GENERATORS.values()]


def kind_for(cls: type) -> Kind | Callable[[Any], Kind | None] | None:
    if issubclass(cls, ndarray) and hasattr(cls, "harden_mask"):  # Importing np.ma to ask would be slow.
        return MASKED
    if issubclass(cls, ndarray):
        return lambda array: (
            ARRAY if array.dtype.kind in RAW_DTYPES else OBJECTS if array.dtype == object else AS_PYTHON
        )
    if issubclass(cls, generic):
        return lambda scalar: SCALAR if scalar.dtype.kind in "biufcmM" else AS_PYTHON
    if issubclass(cls, dtype):
        return lambda value: DTYPE if value.kind in f"{RAW_DTYPES}O" else None
    return GENERATORS.get(cls)
