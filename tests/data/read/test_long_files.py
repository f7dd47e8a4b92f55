"""Long files take shortcuts, which must not hide what stands deep in them."""

import numpy as np
import pandas as pd
import pytest

from ensemble_workbench.data.read import delimited, read_file

N, DEEP = 1500, 1300


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_SIZE", 1000)


@pytest.fixture
def table():
    return pd.DataFrame(
        {
            "x": np.random.default_rng(0).normal(size=N),
            "n": np.arange(N) * 7 + 100,
            "remark": [f'row {i}, or "{i}", as it is called' for i in range(N)],
        }
    )


def with_cell(table, name, cell):
    table = table.astype(object)
    table.loc[DEEP, name] = cell
    return table.to_csv(index=False)


def test_a_clean_file_is_read_exactly_and_can_be_edited(read, table):
    found = read(table.to_csv(index=False))
    pd.testing.assert_frame_equal(found, table, check_exact=True)
    found.loc[0, ["x", "n"]] = 1
    assert found.x[0] == found.n[0] == 1


@pytest.mark.parametrize("name", ["x", "n"])
@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("", np.nan), ("NA", np.nan), ("NAN", np.nan), ("-", np.nan), (" 4 ", 4), ("+3", 3),
        ("2.5", 2.5), ("1e3", 1000), ("$5", 5), ("inf", np.inf), ("oops", "oops"), ("0x1F", "0x1F"),
    ],
)  # fmt: skip
def test_an_odd_cell_among_numbers(read, table, name, cell, value):
    expected = table[name].tolist()
    expected[DEEP] = value
    np.testing.assert_equal(read(with_cell(table, name, cell))[name].tolist(), expected)


@pytest.mark.parametrize("code", ["007", "12345678901234567"])
def test_one_code_keeps_whole_numbers_as_text(read, table, code):
    assert read(with_cell(table, "n", code)).n[[0, DEEP]].tolist() == ["100", code]


def test_a_stray_text_is_reported_with_its_line(read, table):
    with pytest.raises(ValueError, match=f"Line {DEEP + 2}, column 'x': 'oops' is not a number"):
        read(with_cell(table, "x", "oops"), types={"x": "number"})


def test_a_ragged_line_is_reported_with_its_line(read, table):
    lines = table.to_csv(index=False).splitlines()
    lines[DEEP] += ",9"
    with pytest.raises(ValueError, match=f"Line {DEEP + 1} has 4 cells"):
        read("\n".join(lines))


def test_a_total_is_left_out(read, table):
    found = read(table.to_csv(index=False) + f"{table.x.sum()},{table.n.sum()},\n")
    assert len(found) == N
    assert found.attrs["skipped_lines"] == [N + 2]


def test_a_cell_longer_than_a_block(write, table):
    cell = "a\n" * 2000 + "z"
    file = read_file(write(with_cell(table, "remark", cell)))
    assert file.table.remark[DEEP] == cell
    assert file.lines[-1] == N + 2001


def test_phrases_are_normalised_or_missing(read, table):
    assert read(with_cell(table, "remark", "e\u0301\u00a0b")).remark[DEEP] == "\u00e9 b"
    assert pd.isna(read(with_cell(table, "remark", "NA")).remark[DEEP])


def test_a_repeated_phrase_does_not_make_numbers_text(read, table):
    table["n"] = table.n.astype(object).mask(table.index % 2 == 1, "not measured")
    assert read(table.to_csv(index=False)).n[:3].tolist() == [100, "not measured", 114]


def test_a_late_byte_decides_the_encoding(read, table):
    text = with_cell(table, "remark", "Köln")
    assert text.index("ö") > 2**16
    assert read(text.encode("cp1252")).remark[DEEP] == "Köln"
