"""`Lanes` of int32, which take `&`, `|`, `^`, `<<` and `>>` once this module is imported."""

import operator
from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic, overload

from .bits import LANES
from .lanes import VECTOR, Lanes, broadcast, lanes

WORDS = ir.VectorType(ir.IntType(32), LANES)
HALVES = ir.VectorType(ir.IntType(16), 2 * LANES)
words = Lanes(numba.int32)


@intrinsic
def repeated(typing_context: Any, value: Any) -> Any:
    """`repeated(value)`: the integer in every lane."""
    return words(numba.int32), broadcast


@intrinsic
def as_floats(typing_context: Any, vector: Any) -> Any:
    """`as_floats(vector)`: the nearest float32 to each integer."""
    return lanes(words), lambda _, builder, __, only: builder.sitofp(only[0], VECTOR)


@intrinsic
def clipped_pairs(typing_context: Any, pairs: Any, low: Any, high: Any) -> Any:
    """`clipped_pairs(pairs, low, high)`: NumPy's `clip`, where each lane holds two int16."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values, low, high = (builder.bitcast(one, HALVES) for one in arguments)
        values = builder.select(builder.icmp_signed("<", values, low), low, values)
        values = builder.select(builder.icmp_signed(">", values, high), high, values)
        return builder.bitcast(values, WORDS)

    return words(words, words, words), generate


@intrinsic
def add_squared_differences(typing_context: Any, total: Any, first: Any, second: Any) -> Any:
    """`add_squared_differences(total, first, second)`, where the last two hold two int16 a lane.

    It is written in the form that LLVM knows as x86's multiply-add of words.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        difference = builder.sub(*(builder.bitcast(one, HALVES) for one in arguments[1:]))
        wide = builder.sext(difference, ir.VectorType(ir.IntType(32), 2 * LANES))
        squares = builder.mul(wide, wide)
        even, odd = (
            builder.shuffle_vector(squares, squares, WORDS(list(range(start, 2 * LANES, 2))))
            for start in (0, 1)
        )
        return builder.add(arguments[0], builder.add(even, odd))

    return words(words, words, words), generate


def _operator(symbol: Any, instruction: str) -> None:
    @intrinsic
    def apply(typing_context: Any, first: Any, second: Any) -> Any:
        return words(words, words), lambda _, builder, __, both: getattr(builder, instruction)(
            *both
        )

    @overload(symbol)
    def _for_words(a, b):  # type: ignore[no-untyped-def]  # Numba wants the signatures alike
        return (lambda a, b: apply(a, b)) if a == b == words else None


_operator(operator.and_, "and_")
_operator(operator.or_, "or_")
_operator(operator.xor, "xor")
_operator(operator.lshift, "shl")
_operator(operator.rshift, "ashr")
