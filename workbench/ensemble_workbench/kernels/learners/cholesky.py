"""LAPACK's Cholesky factorisation, free of the GIL.

SciPy's wrapper holds the GIL, and NumPy's copies the matrix twice, which takes 60% longer.
"""

from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int

import numpy as np
from numba.extending import get_cython_function_address

from ...typing import Array

_INT = POINTER(c_int)
_MATRIX = np.ctypeslib.ndpointer(np.float64, ndim=2, flags=("F", "W"))
_dpotrf = CFUNCTYPE(None, c_char_p, _INT, _MATRIX, _INT, _INT)(
    get_cython_function_address("scipy.linalg.cython_lapack", "dpotrf")
)


def factor_in_place(matrix: Array) -> None:
    """Replace the lower triangle of a square matrix in Fortran order by its Cholesky factor."""
    size, failed_at = c_int(len(matrix)), c_int()
    _dpotrf(b"L", size, matrix, size, failed_at)
    if failed_at.value:
        raise np.linalg.LinAlgError("The matrix is not positive definite.")
