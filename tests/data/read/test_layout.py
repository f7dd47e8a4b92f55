"""Which lines are rows, and where their cells are cut."""

import bz2
import csv
import gzip
import lzma
from io import BytesIO, StringIO
from zipfile import ZipFile

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ensemble_workbench as ew
from ensemble_workbench.data.messages import ReadingError
from ensemble_workbench.data.read import read_file
from ensemble_workbench.utils import limits

ROWS = [[20 + i, i + 0.5, "ab"[i % 2]] for i in range(12)]
BODY = "".join(f"{x},{y},{label}\n" for x, y, label in ROWS)
NAMES = ["age", "score", "class"]
TABLE = "age,score,class\n" + BODY


def refusal(read, content, *name, **options):
    with pytest.raises(ReadingError) as caught:
        read(content, *name, **options)
    return caught.value


@pytest.mark.parametrize(
    "below",
    [
        "How old are you?,Your score out of ten,Did you stay?\n",
        'Age,Score,Outcome\n"{""ImportId"":""Q1""}","{""ImportId"":""Q2""}","{""ImportId"":""Q3""}"\n',
        "Response,Response,Response\n",
        "years,%,label\n",
        "int,float,string\n",
        "-,-,\n",
    ],
    ids=["questions", "Qualtrics", "SurveyMonkey", "units", "types", "no units"],
)
def test_further_header_lines_are_no_rows(read, below):
    table = read("age,score,class\n" + below + BODY)
    assert (table.columns.tolist(), table.to_numpy().tolist()) == (NAMES, ROWS)


def test_two_lines_that_could_be_the_header_are_asked_about(read):
    text = "Survey,North,Draft\n" + TABLE
    error = refusal(read, text)
    assert "line 1 (Survey, North, Draft) or line 2 (age, score, class)" in error.problem
    assert error.option == "header_line"
    assert read(text, header_line=2).columns.tolist() == NAMES
    assert read(text, header_line=1).to_numpy().tolist() == ROWS


def test_a_second_header_over_words_only_is_asked_about(read):
    text = "q1,q2\nDo you like it?,Would you return?\n" + "yes,no\nno,no\nyes,yes\n" * 4
    assert refusal(read, text).option == "skip_lines"
    table = read(text, skip_lines=[2])
    assert (len(table), len(read(text, keep_lines=[2]))) == (12, 13)
    assert len(read(text, like=table)) == 12
    assert len(read("q1,q2\nno,yes\n", like=table)) == 1


@pytest.mark.parametrize("flags", ["\t\tclass\tmeta", "\n\t\tclass\ti"])
@pytest.mark.parametrize("kinds", ["c\td\td\ts", "continuous\t1 2\tdiscrete\tstring"])
def test_orange_declares_types_and_roles(read, kinds, flags):
    rows = "".join(f"{i}.5\t{i % 2 + 1}\t{'ab'[i % 3 > 0]}\t{'xy'[i > 4]}\n" for i in range(9))
    table = read(f"size\tlegs\tkind\tnote\n{kinds}\n{flags}\n{rows}", "zoo.tab")
    task = ew.prepare(table, ew.describe(table).target)
    assert (len(task.y), set(task.y)) == (9, {"a", "b"})
    assert task.roles == {"size": "numbers", "legs": "categories"}
    assert task.left_out == {"note": "as the file asks"}


def test_rows_of_letters_are_not_oranges_header(read):
    assert len(read("x,y\nc,d\nc,i\nd,m\n")) == 3


@pytest.mark.parametrize("last", ["Gesamt,72,", "306,72,Итого", "306,,", "25.5,Average,"])
def test_totals_are_known_by_their_arithmetic(read, last):
    text = f"{TABLE}{last}\n"
    table = read(text)
    assert (table.to_numpy().tolist(), table.attrs["skipped_lines"]) == (ROWS, [14])
    assert len(read(text, keep_lines=[14])) == 13


@pytest.mark.parametrize("last", ["40,71,c", "40,3.5,", "306,72,a"])
def test_a_last_row_that_is_only_odd_is_kept(read, last):
    assert len(read(f"{TABLE}{last}\n")) == 13


def test_a_total_of_other_rows_is_asked_about(read):
    assert refusal(read, f"{TABLE}Summe,70,\n").option == "skip_lines"


def test_a_full_title_over_words_only_is_asked_about(read):
    text = "Survey,Draft\ncolour,class\n" + "red,yes\nblue,no\n" * 6
    assert refusal(read, text).option == "header_line"
    assert read(text, header_line=2).shape == (12, 2)


def test_sparse_first_rows_are_no_titles(read):
    assert len(read(",0.28,,,\n,0.9,,0.5,\n" + "1,0.8,0.4,0.5,2\n2,0.7,0.3,0.5,3\n" * 3)) == 8


def test_new_categories_in_the_first_row_make_it_no_header(read):
    rows = "red,big\nblue,low\n" * 6
    assert len(read("x,y\ngreen,tiny\n" + rows, like=read("x,y\n" + rows))) == 13


def test_a_first_row_with_a_word_among_numbers_is_no_header(read):
    text = "more,yes\n" + "2,no\n4,yes\nmore,no\n" * 3
    assert refusal(read, text).option == "header"
    assert len(read("more,no\n2,no\n", like=read(text, header=False))) == 2


def test_words_separated_by_spaces(read):
    assert read("sex age class\nm young yes\nf old no\n").shape == (2, 3)


@pytest.mark.parametrize(
    "rows",
    [
        "Al,1,2 Bo,2,3 Cy,3,5",
        "Al,1,a Bo,1,b Cy,1,a Di,1,b Ed,4,c",
        "Al,1,a Bo,2,b Cy,1,a Di,2,b Ed,6,",
        "Al,100,a Bo,200,b Cy,100,a Di,200,b Ed,600,",
        "Al,4.4,a Bo,5.1,b Cy,6.3,a Di,5.9,b Ed,5.4,",
        "K1,517,a K2,288,b K3,941,a K4,103,b K5,1849,",
    ],
)
def test_a_row_that_sums_up_the_others_by_chance_is_kept(read, rows):
    assert len(read("name,x,y\n" + rows.replace(" ", "\n"))) == len(rows.split())


@pytest.mark.parametrize("last", [",72,", "1,2,total"])
def test_a_sum_that_may_be_chance_is_asked_about(read, last):
    assert refusal(read, f"{TABLE}{last}\n").option == "skip_lines"


@pytest.mark.parametrize("last", ["25.50,6.00,Mean", "306,72,Summe\n25.5,6,Mittel"])
def test_means_are_no_class(read, last):
    body = BODY.replace(".5,", ".7,", 6).replace(".5,", ".3,")
    assert read(f"age,score,class\n{body}{last}\n")["class"].tolist() == list("ab") * 6


@pytest.mark.parametrize("first", ["K-7,,,c", "K-7,,,", "K-7,1,2,c"])
def test_a_first_row_is_known_by_its_id(read, first):
    text = first + "\n" + "".join(f"K-{i}0,{i},2,a\n" for i in range(1, 6))
    assert read(text).column1.tolist() == ["K-7", "K-10", "K-20", "K-30", "K-40", "K-50"]


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("A17\nB22\nC39\n", {"header": False}),
        ("75-VH,No\n55-GN,Yes\n36-QP,Yes\n", {"header": False}),
        ("Al,?,?,c\nBo,2,3,b\nCy,5,6,a\n", {"header": False}),
        ("Al,,c\nBo,3,b\nCy,0,a\n", {"header": False}),
        ("0,1,2\n1,1,0\n0,0,2\n", {"header": False}),
        ("Al,,,\nBo,2,3,b\nCy,5,6,a\n", {"keep_lines": [1]}),
    ],
)
def test_a_first_line_that_may_be_a_row_is_not_lost(read, text, answer):
    assert "could be a" in refusal(read, text).problem
    assert len(read(text, **answer)) == 3


@pytest.mark.parametrize(
    "text",
    [
        BODY.replace(",", " "),
        "".join(f"  {x:5} {y:7}   {label} \n" for x, y, label in ROWS),
        "".join(f'{x}   {y}\t"{label}"\n' for x, y, label in ROWS),
        "".join(f"{x}\t{chr(9) * (x % 2)}{y}\t{label}\n" for x, y, label in ROWS),
        BODY.replace(",", " ").replace(".", ","),
    ],
    ids=["single", "aligned", "spaces and a tab", "uneven tabs", "decimal comma"],
)
def test_cells_separated_by_spaces(read, text):
    assert read(text, "uci.data").to_numpy().tolist() == ROWS


@pytest.mark.parametrize(
    "text", ["city\nNew York\nLos Angeles\nSan Jose\n", "at\n" + "2024-01-13 10:00\n" * 3]
)
def test_spaces_inside_one_column_separate_nothing(read, text):
    assert read(text).shape == (3, 1)


def test_sentences_under_one_name_are_one_column(read):
    assert read("review\nit is a film\nit was a book\nnot so very good\n").shape == (3, 1)


def test_a_blank_among_spaces_shifts_no_cell(read):
    assert "Line 3 has 2 cells" in refusal(read, "a b c\n1 2 3\n4  6\n7 8 9\n").problem


def test_names_in_the_form_of_their_categories_are_a_header(read):
    assert read("Q1,Q2\n" + "A1,A2\nA2,A1\n" * 5).columns.tolist() == ["Q1", "Q2"]


@pytest.mark.parametrize("separator", [" ", "\t", ","])
def test_r_writes_no_name_over_its_row_names(read, separator):
    lines = [['"age"', '"score"', '"class"']]
    lines += [[f'"{3 * x}"', str(x), str(y), f'"{c} \\"{c}\\""'] for x, y, c in ROWS]
    table = read("\n".join(map(separator.join, lines)), "r.txt")
    assert table.columns.tolist() == ["row id", *NAMES]
    assert table.iloc[1].tolist() == [63, 21, 1.5, 'b "b"']
    assert ew.prepare(table, "class").left_out["row id"] == "identifiers"


def zipped(data):
    with ZipFile(buffer := BytesIO(), "w") as archive:
        archive.writestr("folder/t.csv", data)
        for added_by_macos in ("folder/", "folder/.DS_Store", "__MACOSX/folder/._t.csv"):
            archive.writestr(added_by_macos, b"")
    return buffer.getvalue()


PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zip": zipped}


@pytest.mark.parametrize("ending", PACKERS)
def test_packed_files(read, ending):
    data = PACKERS[ending](TABLE.encode())
    assert read(data, f"t.csv.{ending}").to_numpy().tolist() == ROWS
    assert "cannot be unpacked" in refusal(read, data[:-20], f"t.csv.{ending}").problem


def test_a_packed_file_is_refused_by_its_true_size(read, monkeypatch):
    monkeypatch.setattr(limits, "free_memory", lambda: 10**8)
    with pytest.raises(limits.TooLargeError, match="needs about"):
        read(gzip.compress(b"1,2\n" * 5_000_000, 1), "t.csv.gz")


def test_lines_may_leave_off_an_empty_last_cell(read):
    table = read("x,class,remark\n1,a\n2,b,late\n3,a\n4,b\n5,a,paid\n6,b\n")
    assert table.remark.fillna("").tolist() == ["", "late", "", "", "paid", ""]
    assert "In 4 rows, the line ends early" in ew.describe(table).notes[0]


@pytest.mark.parametrize(
    "text", ["x,y,c\n1,2.5,0\n3,1\n4,5.5,1\n", "x,y,c\nred,big,no\nred,yes\nblue,low,yes\n"]
)
def test_a_label_that_slipped_sideways_is_refused(read, text):
    assert "Line 3 has 2 cells" in refusal(read, text, header=True).problem


@pytest.mark.parametrize("second", ['big"', "big", '"a" and "b"'])
def test_a_stray_quote_among_tabs_is_a_character(read, second):
    table = read(f'n\ttext\tc\n1\t"5 inch\ta\n2\t{second}\tb\n3\t"so, so"\ta\n')
    assert table.text.tolist() == ['"5 inch', second, "so, so"]


@given(
    st.lists(st.text('ab ,;\t"\né', max_size=6).map("x{}x".format), min_size=2, max_size=6),
    st.sampled_from(",;\t"),
)
def test_cells_and_lines_agree_with_pythons_csv(write, texts, separator):
    lines, out = [], StringIO()
    writer = csv.writer(out, delimiter=separator, lineterminator="\n")
    writer.writerow(["n", "text", "class"])
    for i, text in enumerate(texts):
        lines.append(out.getvalue().count("\n") + 1)
        writer.writerow([f"{i}.50", text, "a"])
    file = read_file(write(out.getvalue()), separator=separator)
    assert file.written(["text"]).text.tolist() == texts
    assert file.lines.tolist() == lines


@pytest.mark.parametrize("separator", ["::", "§"])
def test_any_separator_can_be_named(read, separator):
    table = read(TABLE.replace(",", separator), separator=separator)
    assert table.to_numpy().tolist() == ROWS
    assert read(TABLE.replace(",", separator), like=table).equals(table)


def test_an_assumed_encoding_is_named_with_a_word_to_check(read):
    data = ("x,y\n" + "1,да\n2,нет\n" * 3).encode("cp1251")
    task = ew.prepare(read(data), "y")
    assert "read as Windows-1252. Line 2 then has 'äà'" in task.warnings[0]
    assert task.warnings[0].option == "encoding"
    assert "encoded in Windows-1251" in str(ew.prepare(read(data, encoding="cp1251"), "y"))


@pytest.mark.parametrize(
    "options",
    [
        {"encoding": "ansi"},
        {"encoding": "hex"},
        {"decimal": ";"},
        {"separator": '"'},
        {"header_line": 99},
        {"header_line": "two"},
        {"skip_lines": [99]},
        {"earliest_year": 30},
        {"types": {"age": "colour"}},
        {"types": {"aeg": "number"}},
    ],
    ids=str,
)
def test_a_bad_option_is_named(read, options):
    error = refusal(read, TABLE, **options)
    assert [error.option] == list(options)
    assert "--" not in error.problem


def test_the_header_that_pandas_writes_for_a_series_is_no_title(tmp_path):
    pd.Series([0.1, 0.5, 0.7, 0.3], [3, 1, 0, 2], name="pred").to_csv(tmp_path / "t.csv")
    table = ew.read_table(tmp_path / "t.csv")
    assert table["pred"].tolist() == [0.1, 0.5, 0.7, 0.3]


@pytest.mark.parametrize(
    "saved",
    [
        pd.Series([0.2, 0.4, 0.9]),
        pd.Series([0.2, 0.4, 0.9] * 5, index=range(0, 45, 3)),
        pd.DataFrame([[1, 0, 0], [0, 1, 0], [0, 0, 1]]),
    ],
)
def test_pandas_unnamed_columns_beside_their_index_are_a_header(read, saved):
    table = read(saved.to_csv())
    assert table.iloc[:, 0].tolist() == saved.index.tolist()
    assert table.iloc[:, 1:].to_numpy().tolist() == pd.DataFrame(saved).to_numpy().tolist()


def test_a_row_that_only_resembles_that_header_is_not_lost(read):
    assert len(read(",0\n1.5,1\n2.5,0\n3.5,1\n")) == 4
    with pytest.raises(ReadingError, match="could be a header or a row"):
        read(pd.Series([0, 1, 0, 1], index=[5, 2, 9, 4]).to_csv())
