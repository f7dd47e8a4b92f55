import pytest
from hypothesis import HealthCheck, settings

import ensemble_workbench as ew

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)  # fmt: skip
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def vehicle():
    """Training rows and labels, then test rows and labels."""
    X, y = ew.load_dataset("vehicle")
    return X[:600], y[:600], X[600:], y[600:]


@pytest.fixture(scope="session")
def iris():
    return ew.load_dataset("iris")


def pytest_addoption(parser):
    parser.addoption("--methods", help="of the tests that take an id, run only those for these")


def pytest_collection_modifyitems(config, items):
    if wanted := config.getoption("--methods"):
        ids = lambda item: getattr(getattr(item, "callspec", None), "params", {}).get("id")  # noqa: E731
        items[:] = [item for item in items if ids(item) in wanted.split(",")]
