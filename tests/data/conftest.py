import pytest

import ensemble_workbench as ew


@pytest.fixture
def write(tmp_path):
    def write(content, name="table.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.fixture
def read(write):
    return lambda content, name="table.csv", **options: ew.read_table(
        write(content, name), **options
    )
