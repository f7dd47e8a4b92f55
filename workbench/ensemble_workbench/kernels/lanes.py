"""`LANES` values that a kernel holds in registers and works on at once.

They are float32, or float64 if loaded from such an array, and take `+`, `-`, `*` and `/`. An array
that is loaded or stored must reach `LANES` past the start, which counts from its first element
whatever its shape.
"""

import operator
from collections.abc import Callable
from math import prod
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from ..typing import Array
from .bits import LANES
from .jit import part, signed

VECTOR = ir.VectorType(ir.FloatType(), LANES)


def empty_aligned(shape: tuple[int, ...], dtype: type = np.float32) -> Array:
    """An array that starts on a cache line, so that no load straddles two."""
    room: Array = np.empty(prod(shape) + 16, dtype)
    start = -room.ctypes.data % 64 // room.itemsize
    return room[start : start + prod(shape)].reshape(shape)


@part
def empty_lanes(size: int) -> Array:
    """As `empty_aligned`, inside a kernel."""
    room = np.empty(size + 16, np.float32)
    start = -signed(room.ctypes.data) % 64 // 4
    return room[start : start + size]


def aligned(values: Array, dtype: type = np.float32) -> Array:
    """A copy that starts on a cache line."""
    copy = empty_aligned(values.shape, dtype)
    copy[...] = values
    return copy


def in_lanes(items: Array, dtype: type = np.float32) -> Array:
    """Blocks of `LANES` items, the item last. Copies of the final one fill the last block."""
    blocks = np.arange(-(-len(items) // LANES) * LANES).reshape(-1, LANES)
    return aligned(np.moveaxis(items.take(blocks, axis=0, mode="clip"), 1, -1), dtype)


class Lanes(numba.types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


lanes = Lanes(numba.float32)


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, front: Lanes) -> None:
        single = manager.lookup(front.dtype).get_value_type()
        super().__init__(manager, front, ir.VectorType(single, LANES))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    vector = context.get_value_type(Lanes(signature.args[0].dtype))
    return builder.bitcast(builder.gep(data, [arguments[1]]), vector.as_pointer())


@intrinsic
def load(typing_context: Any, values: Any, start: Any) -> Any:
    """`load(values, start)`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return Lanes(values.dtype)(values, numba.intp), generate


@intrinsic
def store(typing_context: Any, values: Any, start: Any, vector: Any) -> Any:
    """`store(values, start, vector)`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return numba.void(values, numba.intp, Lanes(values.dtype)), generate


def broadcast(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Generate the code of an intrinsic that puts its argument in every lane."""
    empty = context.get_value_type(signature.return_type)(None)
    single = builder.insert_element(empty, arguments[0], ir.IntType(32)(0))
    return builder.shuffle_vector(single, single, ir.VectorType(ir.IntType(32), LANES)(None))


@intrinsic
def spread(typing_context: Any, value: Any) -> Any:
    """`spread(value)`: the value in every lane."""
    return lanes(numba.float32), broadcast


@intrinsic
def least(typing_context: Any, vector: Any) -> Any:
    """`least(vector)`: the smallest lane. None may be NaN."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.FloatType(), [VECTOR])
        name = f"llvm.vector.reduce.fmin.v{LANES}f32"
        reduce = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(reduce, arguments, fastmath=["nnan"])

    return numba.float32(lanes), generate


@intrinsic
def summed(typing_context: Any, vector: Any) -> Any:
    """`summed(vector)`: the sum of the lanes, added by halves on every processor."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums, n = arguments[0], LANES
        while n := n // 2:
            halves = (ir.VectorType(ir.IntType(32), n)(list(range(at, at + n))) for at in (0, n))
            sums = builder.fadd(*(builder.shuffle_vector(sums, sums, half) for half in halves))
        return builder.extract_element(sums, ir.IntType(32)(0))

    return vector.dtype(vector), generate


@intrinsic
def at_most(typing_context: Any, vector: Any, limit: Any) -> Any:
    """`at_most(vector, limit)`: a bit for each lane, set unless it is over that of the limit."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_unordered("<=", *arguments), ir.IntType(LANES))
        return builder.zext(bits, ir.IntType(64))

    return numba.uint64(lanes, lanes), generate


def _pairwise(emit: Callable[[Any, Any, Any], Any]) -> Any:
    def typed(typing_context: Any, first: Any, second: Any) -> Any:
        return first(first, first), lambda context, builder, signature, both: emit(builder, *both)

    return intrinsic(typed)


def _operator(symbol: Any, instruction: str) -> None:
    apply = _pairwise(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=["contract"]))

    @overload(symbol)
    def _for_lanes(a, b):  # type: ignore[no-untyped-def]  # Numba wants the signatures alike
        return (lambda a, b: apply(a, b)) if isinstance(a, Lanes) and a == b else None


larger = _pairwise(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
smaller = _pairwise(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
_operator(operator.add, "fadd")
_operator(operator.sub, "fsub")
_operator(operator.mul, "fmul")
_operator(operator.truediv, "fdiv")
