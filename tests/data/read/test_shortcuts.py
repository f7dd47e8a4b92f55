"""Whatever lies deep in a long file, it is read as it would be without any shortcut."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ensemble_workbench.data.cells import Cells
from ensemble_workbench.data.read import content, convert, long, read_file

N = 6000
WRITERS = {
    "whole": lambda i: str(i % 997 - 20),
    "count": lambda i: str(i % 4),
    "decimal": lambda i: f"{i % 9973 / 7 - 100:.4f}",
    "thousandths": lambda i: f"{1 + i % 4000 / 1000:.3f}",
    "comma": lambda i: f'"{i % 300},{i % 7}"',
    "percent": lambda i: f"{i % 90}%",
    "gaps": lambda i: ["", "NA", str(i % 50), "7", "12"][i % 5],
    "blank": lambda i: "",
    "zip": lambda i: f"{i % 3000:05}",
    "word": lambda i: ["red", "green", "dark blue", "Köln", "NA", "may"][i % 6],
    "band": lambda i: ["<=50K", "1st", "B6", "x"][i % 4],
    "id": lambda i: f"u{i}",
    "key": lambda i: f"{i}-KX",
    "phrase": lambda i: f'"row {i}, or ""{i % 9}"" of 08:30"',
    "lines": lambda i: '"two\nlines"' if i % 9 == 0 else "one",
    "boolean": lambda i: ["True", "False"][i % 2],
    "day": lambda i: f"20{10 + i % 13}-{1 + i % 12:02}-{1 + i % 28:02}",
    "moment": lambda i: f"2024-03-{1 + i % 28:02} {i % 23:02}:{i % 59:02}:07",
    "zoned": lambda i: f"2024-03-{1 + i % 28:02}T{i % 23:02}:30:00+01:00",
    "day first": lambda i: f"{1 + i % 28:02}/{1 + i % 12:02}/2021",
    "time": lambda i: f"{i % 23:02}:{i % 59:02}",
}
ODD_CELLS = [
    "007", "00", '"012"', " 05", "-007", "-0", "+3", "0x1F", "0X1f", "12345678901234567", "9" * 20,
    "2.5", "1.234", "1e3", ".5", "5.", "1e999", '"1,5"', '"1,234"', "1.234.567", "$5", "5%", "(3)",
    "\u22124", "\uff15", "inf", "-Infinity", "NAN", "nan", "", " ", "NA", " NA", "NA ", '"?"', "-",
    "none", "null", "-999", "-999.0", " 4 ", "4\u00a0", "\t", "oops", " red", "e\u0301", "\ufeffa",
    "true", '5" nail', '"open', 'a""b', '"a" ', ' "a"', '"a\r\nb"', '"a\rb"', "a\rb", '""',
    "2024-02-30", "2024-02-03", "2024-02-03 04", "2024-02-03T04:05Z", "2024-02-03 24:00:00",
    "2024-02-03 04:05:06.1234567", "0001-01-01", "3 Feb 2024", "02/13/2021", "12:30",
]  # fmt: skip
ODD_LINES = ["header", "blank", "separators", "short", "long", "note", "total", "sums", "mean"]
OPTIONS = [
    {"missing": ["-999", "red"]}, {"missing": []}, {"decimal": ","}, {"decimal": "."},
    {"dayfirst": True}, {"header": False}, {"text": ["c0", "c1"]}, {"skip_lines": [3]},
    {"skip_lines": [N // 2]}, {"keep_lines": [N + 2]}, {"header_line": N - 50},
    {"types": {"1": "category"}}, {"types": {"1": "number"}}, {"types": {"2": "fraction"}},
]  # fmt: skip


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def odd_line(kind, names, rows):
    numbers = pd.DataFrame(rows).apply(pd.to_numeric, errors="coerce") if kind in (
        "total", "sums", "mean") else None  # fmt: skip
    if numbers is not None:
        found = numbers.mean() if kind == "mean" else numbers.sum(min_count=1)
        cells = ["" if np.isnan(value) else f"{value:.12g}" for value in found]
        return ["Total", *cells[1:]] if kind == "total" else cells
    return {
        "header": names, "blank": [], "separators": [""] * len(names), "short": rows[7][:-1],
        "long": [*rows[7], "9"], "note": ["Source: our own survey"],
    }[kind]  # fmt: skip


def long_text(rng):
    """A table with a few oddities, its first rows without them, and options to read it by."""
    kinds = rng.choice(list(WRITERS), rng.integers(1, 6))
    columns = [map(WRITERS[kind], rng.integers(10**6, size=N).tolist()) for kind in kinds]
    rows = list(map(list, zip(*columns, strict=True)))
    names = [f"c{i}" for i in range(len(kinds))]
    names = pick(rng, [names] * 6 + [["", *names[1:]], [name[1:] for name in names]])
    clean, lines = [names, *map(list, rows[:300])], [names, *rows]
    for _ in range(rng.integers(4)):
        column, start, cell = rng.integers(len(kinds)), rng.integers(N), pick(rng, ODD_CELLS)
        for row in rows[start : start + pick(rng, [1, 1, 1, N])]:
            row[column] = cell
    for place in (rng.integers(N), N + 2):
        if rng.random() < 0.2:
            lines.insert(place, odd_line(pick(rng, ODD_LINES), names, rows))
    lines = pick(rng, [lines] * 5 + [lines[1:], [["Our survey"], [], *lines]])
    separator, end = pick(rng, [",", ",", ";", "\t", "|", ", "]), pick(rng, ["\n", "\n", "\r\n"])
    text, first = (end.join(map(separator.join, part)) for part in (lines, clean))
    return text + pick(rng, [end, ""]), first, pick(rng, OPTIONS) if rng.random() < 0.3 else {}


def outcome(read, path, **options):
    try:
        return read(path, **options)
    except ValueError as error:
        return str(error)


def assert_same(found, expected):
    if isinstance(expected, str) or isinstance(found, str):
        assert found == expected
        return
    pd.testing.assert_frame_equal(found.table, expected.table, check_exact=True)
    assert found.table.attrs == expected.table.attrs
    np.testing.assert_array_equal(found.lines, expected.lines)
    assert found.blank_lines == expected.blank_lines
    assert found.written(found.table).equals(expected.written(expected.table))


def with_small_blocks(patch):
    patch.setattr(long, "MIN_SIZE", 0)
    patch.setattr(long, "BLOCK_SIZE", 2**14)
    patch.setattr(long, "BLOCK_SIZE_PER_COLUMN", 0)
    patch.setattr(convert, "LONG_COLUMN", N // 2)


def without_shortcuts(patch):
    def cells(self, source, missing, kinds):
        return Cells(source.written, missing, None, kinds), None

    patch.setattr(content, "read_long", lambda *_: None)
    patch.setattr(convert.Converter, "_shortcut", cells)


def assert_shortcuts_change_nothing(path, **options):
    outcomes = []
    for prepare in (with_small_blocks, without_shortcuts):
        with pytest.MonkeyPatch.context() as patch:
            prepare(patch)
            outcomes.append(outcome(read_file, path, **options))
    assert_same(*outcomes)


@settings(max_examples=150)
@given(seed=st.integers(0, 2**32))
def test_any_long_file(tmp_path_factory, seed):
    rng, folder = np.random.default_rng(seed), tmp_path_factory.getbasetemp()
    text, first, options = long_text(rng)
    if rng.random() < 0.3:
        (folder / "first.csv").write_bytes(first.encode())
        earlier = outcome(read_file, folder / "first.csv")
        options = options | {"like": getattr(earlier, "description", None)}
    (folder / "long.csv").write_bytes(text.encode())
    assert_shortcuts_change_nothing(folder / "long.csv", **options)


def regular_text(kinds, cell=None):
    rows = [[WRITERS[kind](i * 7919) for kind in kinds] for i in range(N)]
    rows[N * 2 // 3] = rows[N * 2 // 3] if cell is None else [cell] * (len(kinds) - 1) + ["red"]
    return "".join(",".join(row) + "\n" for row in [kinds, *rows])


@pytest.mark.parametrize("cell", ODD_CELLS)
def test_each_odd_cell_in_each_type(write, cell):
    kinds = ["whole", "decimal", "blank", "id", "word"]
    kinds = ["moment", "zoned", "day", "word"] if cell.count("-") > 1 else kinds
    assert_shortcuts_change_nothing(write(regular_text(kinds, cell)))


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_only_the_ends_of_a_regular_table_are_split(write, monkeypatch, end):
    with_small_blocks(monkeypatch)
    monkeypatch.delattr(content, "split")
    text = "Our survey\n\n" + regular_text(list(WRITERS)) + "\nSource: our own\n"
    file = read_file(write(text.replace("\n", end)))
    assert file.table.shape == (N, len(WRITERS))
    assert file.description.skipped_lines == (1, text.count("\n"))
