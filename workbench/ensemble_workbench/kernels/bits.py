"""Operations that processors have and Numba's NumPy does not."""

from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic

LANES = 32


@intrinsic
def count_bits(typing_context: Any, word: Any) -> Any:
    """`count_bits(word)`: how many bits are set."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return word(word), generate


@intrinsic
def first_bit(typing_context: Any, word: Any) -> Any:
    """`first_bit(word)`: the position of the lowest bit that is set."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return numba.intp(numba.uint64), generate


@intrinsic
def mask_below(typing_context: Any, values: Any, start: Any, limit: Any) -> Any:
    """`mask_below(values, start, limit)`: one bit for each of `LANES` values, set unless it is at
    or over the limit. The array must reach that far."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(context.get_data_type(values.dtype), LANES)
        data = context.make_array(values)(context, builder, arguments[0]).data
        first = builder.bitcast(builder.gep(data, [arguments[1]]), vector.as_pointer())
        single = builder.insert_element(vector(None), arguments[2], ir.IntType(32)(0))
        limits = builder.shuffle_vector(single, single, ir.VectorType(ir.IntType(32), LANES)(None))
        is_float = isinstance(values.dtype, numba.types.Float)
        compare = builder.fcmp_unordered if is_float else builder.icmp_signed
        below = compare("<", builder.load(first, align=4), limits)
        return builder.zext(builder.bitcast(below, ir.IntType(LANES)), ir.IntType(64))

    return numba.uint64(values, numba.intp, values.dtype), generate
