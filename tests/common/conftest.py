import pytest

from ensemble_workbench.catalogue import entries


def pytest_runtest_setup(item):
    """Skip a promise that the method's catalogue entry says its own definition rules out."""
    method = entries().get(getattr(getattr(item, "callspec", None), "params", {}).get("id"))
    if method and item.originalname in method.exempt:
        pytest.skip(method.exempt[item.originalname])
