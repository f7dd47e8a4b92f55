"""The large frame that keeps deep calls in one block of memory."""

import pytest

from ensemble_workbench.utils.stack import with_roomy_stack


def test_arguments_results_and_errors_pass_through():
    assert with_roomy_stack(int)("ff", base=16) == 255
    with pytest.raises(ValueError, match="invalid literal"):
        with_roomy_stack(int)("ff")
