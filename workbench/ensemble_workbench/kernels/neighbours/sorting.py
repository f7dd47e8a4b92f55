"""Order the values of `Lanes` without a branch."""

from typing import Any

import numba
from numba.extending import intrinsic

from ..bits import LANES
from ..integer_lanes import WORDS
from ..lanes import lanes


@intrinsic
def kth_smallest(typing_context: Any, vector: Any, k: Any) -> Any:
    """`kth_smallest(vector, k)`, for `k` from 1 to `LANES`, by a bitonic sorting network."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values, k = arguments
        for level in range(1, LANES.bit_length()):
            # Each lane meets its mirror image in a run of 2^level, and then ever nearer lanes.
            for flip in (2**level - 1, *(2**bit for bit in reversed(range(level - 1)))):
                partners = [lane ^ flip for lane in range(LANES)]
                others = builder.shuffle_vector(values, values, WORDS(partners))
                low, high = (
                    builder.select(builder.fcmp_ordered(sign, values, others), values, others)
                    for sign in "<>"
                )
                picks = [lane + LANES * (other < lane) for lane, other in enumerate(partners)]
                values = builder.shuffle_vector(low, high, WORDS(picks))
        return builder.extract_element(values, builder.sub(k, k.type(1)))

    return numba.float32(lanes, numba.intp), generate
