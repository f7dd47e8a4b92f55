import numpy as np
import pytest

from ensemble_workbench.kernels.learners.cholesky import factor_in_place


def test_the_factor_replaces_the_lower_triangle():
    matrix = np.array([[4.0, 99.0], [2.0, 10.0]], order="F")
    factor_in_place(matrix)
    assert matrix.tolist() == [[2, 99], [1, 3]]


def test_an_indefinite_matrix_is_refused():
    with pytest.raises(np.linalg.LinAlgError):
        factor_in_place(np.array([[1.0, 2.0], [2.0, 1.0]], order="F"))
