"""NumPy records whose fields hold lanes, and the view through which kernels use them.

`view(records)[i].q_v[state]` is a `Lanes` value that can be read or assigned. A view is a bare
pointer with constant strides: it checks no bounds and takes no negative index.
"""

import math
import operator
from typing import Any, TypeAlias

import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import (
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    type_callable,
)
from numpy.typing import NDArray

from tdsignal.jit.lanes import LanesType
from tdsignal.jit.width import LANES

Record: TypeAlias = Any  # what kernels annotate a view of one record with
Table: TypeAlias = Any  # and a view of several things in a row
CACHE_LINE = 64


def lanes(*shape: int, dtype: type = np.float32) -> np.dtype[Any]:
    """The type of a field that holds lanes: 4-byte numbers, whose last dimension is LANES."""
    return np.dtype((dtype, (*shape, LANES)))


def record(**fields: Any) -> np.dtype[Any]:
    """A record type, laid out so that no vector or number straddles two cache lines."""
    ordered = sorted(
        fields.items(), key=lambda field: -math.gcd(np.dtype(field[1]).itemsize, CACHE_LINE)
    )
    packed = np.dtype(ordered)
    size = -(-packed.itemsize // CACHE_LINE) * CACHE_LINE
    names, formats = zip(*ordered, strict=True)
    return np.dtype({"names": names, "formats": formats, "itemsize": size})


def allocate(count: int, dtype: np.dtype[Any]) -> NDArray[Any]:
    """Zeroed records that start on a cache line."""
    raw = np.zeros(count * dtype.itemsize + CACHE_LINE, np.uint8)
    return np.ndarray(count, dtype, raw, -raw.ctypes.data % CACHE_LINE)


class _Pointer(types.Type):
    pass


class _RecordView(_Pointer):
    def __init__(self, fields: Any) -> None:
        self.fields = fields
        super().__init__(f"View({fields})")

    @property
    def mangling_args(self) -> tuple[str, tuple[Any, ...]]:
        return "View", (self.fields,)


class _TableView(_Pointer):
    def __init__(self, item: Any, stride: int) -> None:
        self.item, self.stride = item, stride
        super().__init__(f"Table({item}, {stride})")

    @property
    def mangling_args(self) -> tuple[str, tuple[Any, ...]]:
        return "Table", (self.item, self.stride)


@register_model(_RecordView)
@register_model(_TableView)
class _PointerModel(models.PrimitiveModel):
    def __init__(self, manager: Any, pointer: _Pointer) -> None:
        super().__init__(manager, pointer, cgutils.voidptr_t)


def _viewed(dtype: Any, shape: tuple[int, ...]) -> Any:
    """What a kernel sees of an array field."""
    size = dtype.bitwidth // 8
    if not shape:
        return dtype
    if shape == (LANES,) and size == 4:
        return LanesType(dtype)
    return _TableView(_viewed(dtype, shape[1:]), size * math.prod(shape[1:]))


def _field_type(owner: _RecordView, name: str) -> Any:
    field = owner.fields.typeof(name)
    return _viewed(field.dtype, field.shape) if isinstance(field, types.NestedArray) else field


def _address(context: Any, builder: Any, base: Any, offset: Any, held: Any) -> Any:
    address = builder.gep(base, [offset], inbounds=True)
    return builder.bitcast(address, context.get_value_type(held).as_pointer())


def _read(context: Any, builder: Any, base: Any, offset: Any, held: Any) -> Any:
    if isinstance(held, _Pointer):
        return builder.gep(base, [offset], inbounds=True)
    return builder.load(_address(context, builder, base, offset, held), align=4)


@infer_getattr
class _Fields(AttributeTemplate):
    key = _RecordView

    def generic_resolve(self, owner: _RecordView, name: str) -> Any:
        return _field_type(owner, name) if name in owner.fields.fields else None


@lower_getattr_generic(_RecordView)
def _get_field(context: Any, builder: Any, owner: _RecordView, base: Any, name: str) -> Any:
    offset = cgutils.intp_t(owner.fields.offset(name))
    return _read(context, builder, base, offset, _field_type(owner, name))


@lower_setattr_generic(_RecordView)
def _set_field(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    (owner, given), (base, value) = signature.args, args
    held, offset = _field_type(owner, name), cgutils.intp_t(owner.fields.offset(name))
    value = context.cast(builder, value, given, held)
    builder.store(value, _address(context, builder, base, offset, held), align=4)


@type_callable(operator.getitem)
def _type_get_item(context: Any) -> Any:
    def typer(table: Any, index: Any) -> Any:
        return table.item(table, types.intp) if isinstance(table, _TableView) else None

    return typer


@type_callable(operator.setitem)
def _type_set_item(context: Any) -> Any:
    def typer(table: Any, index: Any, value: Any) -> Any:
        return types.none(table, types.intp, table.item) if isinstance(table, _TableView) else None

    return typer


@lower_builtin(operator.getitem, _TableView, types.intp)
def _get_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    table, (base, index) = signature.args[0], args
    return _read(context, builder, base, builder.mul(index, index.type(table.stride)), table.item)


@lower_builtin(operator.setitem, _TableView, types.intp, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    table, (base, index, value) = signature.args[0], args
    offset = builder.mul(index, index.type(table.stride))
    builder.store(value, _address(context, builder, base, offset, table.item), align=4)
    return context.get_dummy_value()


@intrinsic
def _view(typing: Any, records: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(records)(context, builder, args[0]).data
        return builder.bitcast(data, cgutils.voidptr_t)

    if records.layout != "C":
        return None
    return _TableView(_RecordView(records.dtype), records.dtype.size)(records), emit


@intrinsic
def _after(typing: Any, table: Any, count: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        offset = builder.mul(args[1], cgutils.intp_t(table.stride))
        return builder.gep(args[0], [offset], inbounds=True)

    return table(table, types.intp), emit


@intrinsic
def _lane(typing: Any, values: Any, index: Any) -> Any:
    return values.dtype(values, types.intp), lambda _, builder, __, args: builder.extract_element(
        *args
    )


view: Any = _view  # view(records): a table of the records in a contiguous array
after: Any = _after  # after(table, count): the table without its first `count` items
lane: Any = _lane  # lane(values, index): one lane's number
