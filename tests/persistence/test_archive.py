"""Values come back from an archive with their types, and a damaged one is refused."""

import json
from collections import OrderedDict
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pytest

import ensemble_workbench as ew
from ensemble_workbench.persistence import archive
from ensemble_workbench.utils.limits import TooLargeError
from tests.helpers import messy
from tests.persistence.test_saving import rewrite

GRID = np.arange(12.0).reshape(3, 4)
PLAIN = [
    ["é\n", "1", "\ud800", 1, 1.0, 0.1 + 0.2, np.inf, np.nan, 2**70, True, None],
    {"a": {"": []}},
    [np.float64(1), np.float32(0.1), np.int8(-1), np.True_, np.str_(""), np.datetime64("2020-01")],
    [GRID, GRID[::2, ::-1], GRID.T[::2], GRID[:0], np.array(3), GRID.astype(">i2")],
    [np.array(["a", "bé"]), np.array(["a", 1, None], object), np.array([], object)],
]
OTHERS = [
    [(1, 2), {1: "a"}, {"@array": 0}, b"bytes", OrderedDict(a=1)],
    [np.ma.array([1, 2], mask=[0, 1]), np.array([[1], ["a"]], object), np.zeros(1, "i4,f8")],
]


def round_trip(value):
    data = archive.dumps(value)
    return archive.loads(data, archive.unknown_types(data))


@pytest.mark.parametrize("value", PLAIN + OTHERS)
def test_values_keep_their_types_and_only_others_go_to_skops(value):
    assert repr(round_trip(value)) == repr(value)
    entries = ZipFile(BytesIO(archive.dumps(value))).namelist()
    assert (archive.SKOPS in entries) == any(value is one for one in OTHERS)


def test_arrays_keep_their_order_and_identity_and_can_be_written_to():
    _, first, second, transposed = round_trip([np.ones(1, bool), GRID, GRID, GRID.T])
    assert first is second
    assert first.flags.carray
    assert transposed.flags.farray
    np.testing.assert_array_equal(transposed, GRID.T)


@pytest.fixture
def path(tmp_path):
    ew.save(ew.make("random-forest", n_members=2).fit(*messy()), tmp_path / "model.ew")
    return tmp_path / "model.ew"


def test_a_forest_needs_no_skops(path):
    assert archive.SKOPS not in ZipFile(path).namelist()


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"dtype": "|O"}, ValueError),
        ({"shape": [1]}, ValueError),
        ({"shape": [-1]}, ValueError),
        ({"shape": [10**15]}, TooLargeError),
    ],
)
def test_an_array_that_is_wrongly_described_is_refused(path, change, error):
    def spoil(text):
        values = json.loads(text)
        floats = (one for one in values["arrays"] if one.get("dtype") == "<f8")
        max(floats, key=lambda one: one["shape"]).update(change)
        return json.dumps(values)

    rewrite(path, archive.VALUES, spoil)
    with pytest.raises(error, match="damaged"):
        ew.load(path)
