"""Operations on `Lanes` that only the tree growers need."""

from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic

from ..bits import LANES
from ..lanes import VECTOR, lanes

MAX_WHOLE = 1 << 24  # float32 holds every whole number up to this


@intrinsic
def where(typing_context: Any, bits: Any, chosen: Any, other: Any) -> Any:
    """`where(bits, chosen, other)`: `chosen` in the lanes whose bit is set, else `other`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        low = builder.trunc(arguments[0], ir.IntType(LANES))
        return builder.select(
            builder.bitcast(low, ir.VectorType(ir.IntType(1), LANES)), *arguments[1:]
        )

    return chosen(bits, chosen, other), generate


@intrinsic
def gathered(typing_context: Any, values: Any, places: Any, start: Any) -> Any:
    """`gathered(values, places, start)`: `values[places[start:][:LANES]]`, all unsigned."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        source, index = (
            context.make_array(kind)(context, builder, array).data
            for kind, array in zip(signature.args[:2], arguments, strict=False)
        )
        index = builder.gep(index, [arguments[2]])
        found = ir.VectorType(context.get_data_type(values.dtype), LANES)(None)
        for lane in map(ir.IntType(32), range(LANES)):
            at = builder.zext(builder.load(builder.gep(index, [lane])), ir.IntType(64))
            found = builder.insert_element(found, builder.load(builder.gep(source, [at])), lane)
        return builder.uitofp(found, VECTOR)

    return lanes(values, places, numba.intp), generate


@intrinsic
def running_sums(typing_context: Any, counts: Any) -> Any:
    """`running_sums(counts)`: each lane's integer plus those of the lanes before it, as float32."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums, shift, order = arguments[0], 1, ir.VectorType(ir.IntType(32), LANES)
        while shift < LANES:
            moved = order(list(range(LANES - shift, 2 * LANES - shift)))
            sums = builder.add(sums, builder.shuffle_vector(sums.type(None), sums, moved))
            shift *= 2
        return builder.sitofp(sums, VECTOR)

    return lanes(counts), generate
