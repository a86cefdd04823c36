"""Lanes: one number for each of LANES configurations, computed on by vector instructions.

In a kernel, a `Lanes` value takes Python's arithmetic, comparison and bit operators and the
functions below, and a scalar stands for itself in every lane. So a kernel reads like its
formula, and no branch or option can drop it off the vector path. Each operation is exact IEEE
arithmetic within a lane, so the bits do not depend on the lane, the width or the processor.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.extending import lower_builtin, lower_cast, models, register_model, type_callable

from tdsignal.jit.width import LANES

Lanes: TypeAlias = Any  # what kernels annotate with; numba infers a LanesType
SCALARS = (types.Number, types.Boolean)


class LanesType(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, SCALARS) else None


MASK, WORDS, FLOATS = LanesType(types.boolean), LanesType(types.uint32), LanesType(types.float32)


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: LanesType) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, LANES))


@lower_cast(types.Number, LanesType)
@lower_cast(types.Boolean, LanesType)
def _spread(context: Any, builder: Any, source: Any, target: LanesType, value: Any) -> Any:
    empty = ir.Constant(context.get_value_type(target), ir.Undefined)
    element = context.cast(builder, value, source, target.dtype)
    first = builder.insert_element(empty, element, cgutils.int32_t(0))
    everywhere = ir.Constant(ir.VectorType(cgutils.int32_t, LANES), None)
    return builder.shuffle_vector(first, empty, everywhere)


def define(
    function: Any, takes: tuple[LanesType, ...], gives: LanesType, emit: Callable[..., Any]
) -> None:
    """Teach numba that `function` on these lanes, or scalars for some, is `emit`'s instruction."""

    def typer(*arguments: Any, **_: Any) -> Any:
        fits = len(arguments) == len(takes) and all(
            given == wanted or isinstance(given, SCALARS)
            for given, wanted in zip(arguments, takes, strict=True)
        )
        ours = function.__module__ == __name__ or any(isinstance(a, LanesType) for a in arguments)
        return gives(*takes) if fits and ours else None

    arities = {
        1: lambda a: typer(a),
        2: lambda a, b: typer(a, b),
        3: lambda a, b, c: typer(a, b, c),
    }
    type_callable(function)(lambda context: arities[len(takes)])
    lower_builtin(function, *takes)(lambda context, builder, signature, args: emit(builder, *args))


def call(builder: Any, name: str, gives: Any, *values: Any) -> Any:
    """Emit one of LLVM's own functions."""
    kind = ir.FunctionType(gives, [value.type for value in values])
    callee = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}")
    return builder.call(callee, values)


def compare(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.fcmp_ordered(sign, a, b)


def choose(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(compare(sign)(builder, a, b), a, b)


def _llvm(name: str) -> Callable[..., Any]:
    return lambda builder, *values: call(builder, f"{name}.v{LANES}f32", values[0].type, *values)


def _only_in_kernels(name: str, meaning: str) -> Callable[..., Lanes]:
    def function(*arguments: Lanes) -> Lanes:
        raise TypeError(f"{name} works only inside a kernel")

    function.__name__ = function.__qualname__ = name
    function.__doc__ = meaning
    return function


in_lanes = _only_in_kernels("in_lanes", "A scalar, in every lane.")
fma = _only_in_kernels("fma", "a * b + c, rounded once.")
where = _only_in_kernels("where", "b where the mask a holds, else c.")
larger = _only_in_kernels("larger", "a where a > b, else b.")
smaller = _only_in_kernels("smaller", "a where a < b, else b.")
sqrt = _only_in_kernels("sqrt", "The square root.")
bits_of = _only_in_kernels("bits_of", "A float's bits, as a word.")
from_bits = _only_in_kernels("from_bits", "The float that has these bits.")

_Builder = ir.IRBuilder
for _lanes, _name, _emit in (
    (FLOATS, "add", _Builder.fadd),
    (FLOATS, "sub", _Builder.fsub),
    (FLOATS, "mul", _Builder.fmul),
    (FLOATS, "truediv", _Builder.fdiv),
    (WORDS, "add", _Builder.add),
    (WORDS, "xor", _Builder.xor),
    (WORDS, "lshift", _Builder.shl),
    (WORDS, "rshift", _Builder.lshr),
    (MASK, "and", _Builder.and_),
    (MASK, "or", _Builder.or_),
):
    for _method in (f"__{_name}__", f"__i{_name}__"):
        define(getattr(operator, _method), (_lanes, _lanes), _lanes, _emit)

for _name, _sign in (("lt", "<"), ("le", "<="), ("gt", ">"), ("ge", ">="), ("eq", "==")):
    define(getattr(operator, _name), (FLOATS, FLOATS), MASK, compare(_sign))

define(in_lanes, (FLOATS,), FLOATS, lambda _, value: value)
define(operator.neg, (FLOATS,), FLOATS, _Builder.fneg)
define(operator.invert, (MASK,), MASK, _Builder.not_)
define(abs, (FLOATS,), FLOATS, _llvm("fabs"))
define(sqrt, (FLOATS,), FLOATS, _llvm("sqrt"))
define(fma, (FLOATS, FLOATS, FLOATS), FLOATS, _llvm("fma"))
define(where, (MASK, FLOATS, FLOATS), FLOATS, _Builder.select)
define(larger, (FLOATS, FLOATS), FLOATS, choose(">"))
define(smaller, (FLOATS, FLOATS), FLOATS, choose("<"))
define(bits_of, (FLOATS,), WORDS, lambda b, x: b.bitcast(x, ir.VectorType(cgutils.int32_t, LANES)))
define(from_bits, (WORDS,), FLOATS, lambda b, x: b.bitcast(x, ir.VectorType(ir.FloatType(), LANES)))
