"""NumPy to Arrow and back through buffers, because pyarrow's own conversions import pandas."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


def to_numpy(array: pa.Array | pa.ChunkedArray) -> NDArray[Any]:
    """A writable copy. Nulls become NaN (so integers with nulls become floats), NaT or ""."""
    kind = array.type
    if not (pa.types.is_primitive(kind) or pa.types.is_null(kind)):
        return np.array(["" if item is None else item for item in array.to_pylist()], dtype=str)
    chunks = array.chunks if isinstance(array, pa.ChunkedArray) else [array]
    dtype = _dtype(kind)
    if array.null_count and dtype.kind in "biu":
        dtype = np.dtype(np.float64)
    result, at = np.empty(len(array), dtype), 0
    for chunk in filter(len, chunks):
        part = result[at : at + len(chunk)]
        at += len(chunk)
        if chunk.null_count == len(chunk):
            part[:] = None
            continue
        part[:] = _values(chunk)
        if chunk.null_count:
            part[~_bits(chunk, 0)] = None
    return result


def from_numpy(values: NDArray[Any]) -> pa.Array:
    """Floats, integers, booleans, datetime64 or text. NaN and NaT become nulls."""
    if values.dtype.kind in "UOT":
        return _strings(values.tolist())
    kind, valid = pa.from_numpy_dtype(values.dtype), None
    if values.dtype.kind in "fM" and (missing := np.isnan(values)).any():
        valid = pa.py_buffer(np.packbits(~missing, bitorder="little"))
    if values.dtype.kind == "b":
        data = np.packbits(values, bitorder="little")
    elif values.dtype.kind == "M":
        data = np.ascontiguousarray(values.view(np.int64), f"i{kind.byte_width}")
    else:
        data = np.ascontiguousarray(values)
    return pa.Array.from_buffers(kind, len(values), [valid, pa.py_buffer(data)])


def _dtype(kind: pa.DataType) -> np.dtype[Any]:
    if pa.types.is_timestamp(kind):
        return np.dtype(f"datetime64[{kind.unit}]")
    if pa.types.is_date(kind):
        return np.dtype("datetime64[D]" if pa.types.is_date32(kind) else "datetime64[ms]")
    if pa.types.is_time(kind) or pa.types.is_duration(kind):
        return np.dtype(f"timedelta64[{kind.unit}]")
    return np.dtype({"null": "f8", "float": "f4", "halffloat": "f2"}.get(str(kind), str(kind)))


def _values(chunk: pa.Array) -> NDArray[Any]:
    if pa.types.is_boolean(chunk.type):
        return _bits(chunk, 1)
    stored = f"i{chunk.type.byte_width}" if pa.types.is_temporal(chunk.type) else _dtype(chunk.type)
    return np.frombuffer(chunk.buffers()[1], stored, chunk.offset + len(chunk))[chunk.offset :]


def _bits(chunk: pa.Array, buffer: int) -> NDArray[np.bool_]:
    bits = np.unpackbits(np.frombuffer(chunk.buffers()[buffer], np.uint8), bitorder="little")
    return bits[chunk.offset : chunk.offset + len(chunk)].view(np.bool_)


def _strings(texts: list[Any]) -> pa.Array:
    encoded = [b"" if text is None else str(text).encode(errors="replace") for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(texts), buffers)
