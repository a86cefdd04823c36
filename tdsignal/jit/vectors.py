"""Short vectors of float64, for a few bars of one account or one bar of a few accounts.

They work as lanes do, with exact IEEE arithmetic in each place, but hold money. Nothing
here checks an index.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_cast, models, register_model

from tdsignal.jit.lanes import LanesType, call, choose, compare, define
from tdsignal.jit.width import WIDTH


class _VectorType(LanesType):
    def __init__(self, dtype: Any) -> None:
        super().__init__(dtype)
        self.name = f"Vector({dtype})"


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _VectorType) -> None:
        super().__init__(manager, vector, _of(manager.lookup(vector.dtype).get_value_type()))


MONEY, MASK = _VectorType(types.float64), _VectorType(types.boolean)


def _of(element: Any) -> Any:
    return ir.VectorType(element, WIDTH)


def _build(builder: Any, elements: list[Any]) -> Any:
    vector = ir.Constant(_of(elements[0].type), ir.Undefined)
    for at, element in enumerate(elements):
        vector = builder.insert_element(vector, element, cgutils.int32_t(at))
    return vector


@lower_cast(types.Number, _VectorType)
def _repeat(context: Any, builder: Any, source: Any, target: _VectorType, value: Any) -> Any:
    return _build(builder, [context.cast(builder, value, source, target.dtype)] * WIDTH)


_Builder = ir.IRBuilder
for _function, _emit in (
    (operator.add, _Builder.fadd),
    (operator.iadd, _Builder.fadd),
    (operator.sub, _Builder.fsub),
    (operator.mul, _Builder.fmul),
    (operator.truediv, _Builder.fdiv),
    (max, choose(">")),
    (min, choose("<")),
):
    define(_function, (MONEY, MONEY), MONEY, _emit)
for _function, _sign in ((operator.lt, "<"), (operator.le, "<="), (operator.ge, ">=")):
    define(_function, (MONEY, MONEY), MASK, compare(_sign))
define(abs, (MONEY,), MONEY, lambda builder, x: call(builder, f"fabs.v{WIDTH}f64", x.type, x))
define(operator.or_, (MASK, MASK), MASK, _Builder.or_)
define(operator.and_, (MASK, MASK), MASK, _Builder.and_)


def _pointer(builder: Any, base: Any, offset: Any, held: Any) -> Any:
    return builder.bitcast(builder.gep(base, [offset], inbounds=True), held.as_pointer())


def _place_of(builder: Any, base: Any, index: Any) -> Any:
    return _pointer(builder, base, builder.mul(index, index.type(8)), _of(ir.DoubleType()))


@intrinsic
def load(typing: Any, table: Any, index: Any) -> Any:
    """table[index : index + WIDTH], of a table of float64 or an array of float32."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if not isinstance(table, types.Array):
            return builder.load(_place_of(builder, *args), align=8)
        data = context.make_array(table)(context, builder, args[0]).data
        narrow = builder.load(_pointer(builder, data, args[1], _of(ir.FloatType())), align=4)
        return builder.fpext(narrow, _of(ir.DoubleType()))

    return MONEY(table, types.intp), emit


@intrinsic
def store(typing: Any, table: Any, index: Any, values: Any) -> Any:
    """table[index : index + WIDTH] = values"""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _place_of(builder, *args[:2]), align=8)

    return types.none(table, types.intp, MONEY), emit


def _column(builder: Any, table: Any, key: Any, base: Any, index: Any) -> list[Any]:
    named = isinstance(key, types.StringLiteral)
    offset = cgutils.intp_t(table.item.fields.offset(key.literal_value)) if named else None
    offset = offset or builder.mul(index, index.type(8))
    offsets = (builder.add(offset, offset.type(row * table.stride)) for row in range(WIDTH))
    return [_pointer(builder, base, each, ir.DoubleType()) for each in offsets]


@intrinsic(prefer_literal=True)
def across(typing: Any, table: Any, key: Any) -> Any:
    """One field, or one index, of each of a table's first WIDTH items."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _build(builder, [builder.load(at) for at in _column(builder, table, key, *args)])

    return MONEY(table, key), emit


@intrinsic(prefer_literal=True)
def set_across(typing: Any, table: Any, key: Any, values: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        for row, at in enumerate(_column(builder, table, key, *args[:2])):
            builder.store(builder.extract_element(args[2], cgutils.int32_t(row)), at)

    return types.none(table, key, MONEY), emit


@intrinsic
def repeat(typing: Any, value: Any) -> Any:
    return MONEY(MONEY), lambda context, builder, signature, args: args[0]


@intrinsic
def first(typing: Any, mask: Any) -> Any:
    """The first place at which the mask holds; past WIDTH if there is none."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.zext(builder.bitcast(args[0], ir.IntType(WIDTH)), cgutils.intp_t)
        return builder.cttz(bits, cgutils.false_bit)

    return types.intp(MASK), emit


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start to bring array[index] into the cache. An index out of range does no harm."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = builder.gep(context.make_array(array)(context, builder, args[0]).data, [args[1]])
        read, keep, data = (cgutils.int32_t(code) for code in (0, 3, 1))
        call(builder, "prefetch.p0", ir.VoidType(), address, read, keep, data)

    return types.none(array, types.intp), emit


@intrinsic
def rarely(typing: Any, condition: Any) -> Any:
    """The condition, as a branch: the processor then runs on without waiting for it."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return call(builder, "expect.i1", args[0].type, args[0], cgutils.false_bit)

    return types.boolean(types.boolean), emit


@intrinsic
def leading(typing: Any, count: Any, values: Any, others: Any) -> Any:
    """The first `count` of `values`, and then the rest of `others`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        places = ir.Constant(_of(cgutils.intp_t), list(range(WIDTH)))
        counted = builder.icmp_signed("<", places, _build(builder, [args[0]] * WIDTH))
        return builder.select(counted, args[1], args[2])

    return MONEY(types.intp, MONEY, MONEY), emit


def _extreme(sign: str) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        found = args[0]
        for power in reversed(range(WIDTH.bit_length() - 1)):
            pairs = ir.Constant(_of(cgutils.int32_t), [at ^ 1 << power for at in range(WIDTH)])
            found = choose(sign)(builder, found, builder.shuffle_vector(found, found, pairs))
        return builder.extract_element(found, cgutils.int32_t(0))

    return intrinsic(lambda typing, values: (types.float64(MONEY), emit))


highest, lowest = _extreme(">"), _extreme("<")
