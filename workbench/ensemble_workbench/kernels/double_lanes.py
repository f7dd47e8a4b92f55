"""What `Lanes` of float64 need beyond their arithmetic."""

from typing import Any

import numba
from numba.extending import intrinsic

from .lanes import Lanes, broadcast

doubles = Lanes(numba.float64)


@intrinsic
def spread_double(typing_context: Any, value: Any) -> Any:
    """`spread_double(value)`: the value in every lane."""
    return doubles(numba.float64), broadcast


@intrinsic
def product(typing_context: Any, first: Any, second: Any) -> Any:
    """`product(first, second)`: like `*`, but never fused with a sum, so all processors agree."""
    return doubles(doubles, doubles), lambda _, builder, __, both: builder.fmul(*both)
