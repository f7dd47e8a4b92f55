"""A table is understood once, and later files are read by its description."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline

import ensemble_workbench as ew
from ensemble_workbench.data.description import TYPES, Description
from ensemble_workbench.data.messages import ReadingError

pytestmark = pytest.mark.filterwarnings("ignore::ensemble_workbench.UnfamiliarRowsWarning")
DAY = pd.Timestamp


def column(*cells, separator=";"):
    return f"x{separator}c\n" + "".join(
        f"{x}{separator}{'ab'[i % 2]}\n" for i, x in enumerate(cells)
    )


def fit(table):
    return ew.make("bagging", n_members=3).fit(table.drop(columns="c"), table.c)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (["5.250,50", "3,5"], ["5.250"], [5250]),
        (["5,250.50", "3.5"], ["5,250"], [5250]),
        (["5.250,50", "3,5"], ["5.25", "1.125"], [5.25, 1.125]),
        (["980", "12400"], ["5.250"], [5250]),
        (["13/02/2024", "01/03/2024"], ["02/01/2024"], [DAY("2024-01-02")]),
        (["02/13/2024", "03/01/2024"], ["02/01/2024"], [DAY("2024-02-01")]),
        (["13/02/2024", "01/03/2024"], ["02/13/2024"], [DAY("2024-02-13")]),
        (["1/20/1940", "6/1/2005"], ["3/15/55", "3/15/07"], [DAY("1955-03-15"), DAY("2007-03-15")]),
        (["98-03-15", "99-01-01"], ["01-02-03"], [DAY("2001-02-03")]),
        (["10%", "20%", "free"], ["10%", "20%"], ["10%", "20%"]),
        (["007", "010"], ["123"], ["123"]),
        (["1", "2", "3"], ["007"], [7]),
        (["true", "false"], ["1", "0"], [1, 0]),
        (["5%", "30%"], ["0.07", "0.2"], [7, 20]),
        (["5%", "30%"], ["7", "20"], [7, 20]),
        (["5%", "100%"], ["1"], [1]),
        (["0.05", "0.3"], ["7%", "0.2%"], [0.07, 0.002]),
        (["5", "30"], ["7%"], [7]),
    ],
    ids=str,
)  # fmt: skip
def test_a_new_file_is_read_as_the_training_file(read, tmp_path, old, new, expected):
    table = read(column(*old))
    ew.save(fit(table), tmp_path / "m.ew")
    for like in (table, ew.load(tmp_path / "m.ew")):
        assert read(column(*new), like=like).x.tolist() == expected


def test_one_date_shows_that_the_order_has_changed(read):
    table = read(column("02/01/2024", "02/13/2024"), like=read(column("13/02/2024")))
    assert table.x.dt.month.tolist() == [2, 2]


def test_one_column_shows_that_the_file_has_another_convention(read):
    model = fit(read("x;y;c\n5.250,50;1,5;a\n3,5;2,5;b\n"))
    assert read("x;y\n5.250;1.5\n", like=model).x[0] == 5.25
    assert read("x;y\n5.250;1,5\n", like=model).x[0] == 5250


def test_semicolons_put_a_remembered_decimal_point_in_doubt(read):
    model = fit(read(column("0.5", "9000.5", separator=",")))
    with pytest.raises(ReadingError, match="thousands mark"):
        read(column("5.250"), like=model)


def test_a_workbooks_percentages_are_those_of_its_csv(read, tmp_path):
    rates = [0.05, 0.07, 0.29, 1.5]
    pd.DataFrame({"x": rates, "c": list("aabb")}).to_excel(tmp_path / "t.xlsx", index=False)
    text, stored = column("5%", "7%", "29%", "150%"), ew.read_table(tmp_path / "t.xlsx")
    assert read(text, like=fit(stored)).x.tolist() == rates
    assert read(column("1%"), like=fit(stored)).x.tolist() == [0.01]
    assert ew.read_table(tmp_path / "t.xlsx", like=fit(read(text))).x.tolist() == [5, 7, 29, 150]
    assert read(text, like=fit(stored), types={"x": "number"}).x[0] == 5


@pytest.mark.parametrize(
    ("known", "written"),
    [
        ("Zürich", "Zu\u0308rich"),
        ("Zu\u0308rich", "Zürich"),
        ("New York", "New\u00a0York"),
        ("O'Hare", "O\u2019Hare"),
        ("10%", 10),
        ("10%", 0.1),
        ("0.1", "10%"),
    ],
)
def test_a_category_is_known_in_another_spelling(known, written):
    model = fit(pd.DataFrame({"x": [known, "free"] * 8, "c": list("ab") * 8}))
    new = pd.DataFrame({"x": [written]})
    assert model.predict_proba(new).tolist() == [[1, 0]]
    assert ew.check_rows(model, new) == []


def test_na_stays_a_category_if_it_was_one(read):
    model = fit(pd.DataFrame({"x": ["NA", "EU"], "c": list("ab")}))
    assert read(column("NA", "?"), like=model).x.fillna("").tolist() == ["NA", ""]


def test_the_dialect_is_remembered_but_not_forced(read):
    old = "город;n;c\nПищ;-9;a\nШия;1,5;b\n".encode("cp1251")
    model = fit(read(old, encoding="cp1251", missing=["-9"]))
    for new in ("город;n\nПищ;-9\n".encode("cp1251"), "Report\n\nN,ГОРОД\n-9.0,Пищ\n"):
        table = read(new, like=model)
        assert (table["город"][0], np.isnan(table.n[0])) == ("Пищ", True)


def test_one_column_with_decimal_commas_is_not_cut(read):
    assert read("x\n5,5\n6,5\n", like=read(column("1,5", "2,5"))).x.tolist() == [5.5, 6.5]


def test_a_headerless_file_is_not_given_a_header(read):
    old = read("red,big,a\nred,low,b\nblue,big,a\nblue,low,b\n")
    assert read("green,huge\nred,big\n", like=old).column1.tolist() == ["green", "red"]
    assert read("1,a\n", like=read(column(1, 2)), header=False).columns.tolist() == ["x", "c"]


def test_only_the_models_columns_must_be_readable(read):
    model = fit(read(column(1, 2)))
    assert read("x,seen\n1,01/02/2024\n", like=model).seen[0] == "01/02/2024"
    with pytest.raises(ReadingError, match="Line 3, column 'x': 'high' is not a number"):
        read(column(1, "high"), like=model)


@pytest.mark.parametrize(
    ("cells", "option", "correction", "expected"),
    [
        (["24-03-15", "24-04-02"], "types", {"x": "date-ymd"}, DAY("2024-03-15")),
        ([f"24/03/{day}" for day in range(15, 22)], "types", {"x": "date-ymd"}, DAY("2024-03-15")),
        (["1.250", "980", "12.400"], "decimal", ",", 1250),
        (
            [f"3/15/{year:02}" for year in range(5, 100, 5)],
            "earliest_year",
            1903,
            DAY("1905-03-15"),
        ),
    ],
)
def test_what_is_open_is_asked(read, cells, option, correction, expected):
    with pytest.raises(ReadingError, match="Line 2, column 'x'") as caught:
        read(column(*cells, separator=","))
    assert caught.value.option == option
    assert read(column(*cells, separator=","), **{option: correction}).x[0] == expected


@pytest.mark.parametrize(
    ("cells", "years"),
    [
        (["3/15/40", "3/15/60", "3/15/85", "3/15/05"], [1940, 1960, 1985, 2005]),
        (["18.08.26", "02-OCT-1926"], [1926, 1926]),
    ],
)
def test_a_column_shows_its_own_century(read, cells, years):
    assert read(column(*cells)).x.dt.year.tolist() == years


def test_lone_decimals_of_three_places_need_no_question(read):
    assert read(column("1.250", "12.400", "0", separator=",")).x.tolist() == [1.25, 12.4, 0]


@pytest.mark.parametrize(
    ("cells", "options", "role"),
    [
        ([f"{i:05}" for i in range(30)], {}, "categories"),
        (range(30), {"types": {"x": "category"}}, "categories"),
        ([f"{i:05}" for i in range(30)], {"types": {"x": "number"}}, "numbers"),
    ],
)
def test_the_model_takes_a_column_as_it_was_described(read, cells, options, role):
    table = read(column(*[*cells] * 3), **options)
    assert ew.describe(table).columns[0].words == role
    assert ew.prepare(table, "c", keep=["x"]).roles == {"x": role}


def test_the_description_in_words_and_as_json(read):
    text = "Shop\n\nprice;seen;rate;c\n1,5;13.02.2024;5%;a\n2;14.02.2024;7%;b\n"
    description = ew.describe(fit(read(text)))
    assert str(description).splitlines() == [
        "Read as text with semicolons, header on line 3.",
        "Left out, titles, notes or totals: line 1",
        "  price  numbers, decimal comma",
        "  seen   dates, day first",
        "  rate   numbers, decimal comma, 5% is 5",
        "  c      categories",
    ]
    assert Description.from_json(description.to_json()) == description
    types = {one.name: one.type for one in description.columns}
    assert set(types.values()) <= set(TYPES)
    assert read(text, types=types).astype({"c": "str"}).equals(read(text))


@pytest.mark.parametrize(
    "wrap",
    [
        lambda model: ew.make("reject-option", estimator=model),
        lambda model: CalibratedClassifierCV(model, cv=2),
        lambda model: GridSearchCV(model, {"random_state": [2]}, cv=2),
        make_pipeline,
    ],
    ids=["rejector", "calibrated", "search", "pipeline"],
)
def test_a_wrapped_model_remembers_too(read, wrap):
    table = read(column(*["5.250,50", "3,5"] * 4))
    model = wrap(clone(fit(table))).fit(table[["x"]], table.c)
    assert read(column("5.250"), like=model).x[0] == 5250
    assert read(column("5.250"), like=FrozenEstimator(model)).x[0] == 5250
    assert "outside its training range" in ew.check_rows(model, pd.DataFrame({"x": [-1.0]}))[0]


def test_unfamiliar_rows_are_counted(read):
    old = pd.DataFrame({"n": range(40), "m": range(40), "k": list("xy") * 20, "c": list("ab") * 20})
    new = "n,m,k\n" + "100,,x\n" * 7 + "1,,z\n" * 4 + ",,?\n"
    with pytest.warns(ew.UnfamiliarRowsWarning) as heard:
        read(new, like=fit(old))
    assert [str(one.message) for one in heard] == [
        "In 7 of 11 rows with a value, 'n' is outside its training range of 0 to 39, such as 100.",
        "'m' is blank in all 12 rows.",
        "In 4 of 12 rows, 'k' has a value that the model does not know, such as 'z'.",
    ]


def test_predict_warns_where_most_rows_are_unfamiliar(recwarn):
    old = pd.DataFrame({"n": range(40), "k": list("xy") * 20, "c": list("ab") * 20})
    model = fit(old)
    for usual in (old, old.assign(k=["z", "x", "y", "x"] * 10), old[:3].assign(n=-5)):
        model.predict(usual)
    assert not recwarn
    for change, message in [
        ({"n": -5}, "In 40 of 40 rows with a value, 'n' is outside"),
        ({"n": np.nan}, "'n' is blank in all 40 rows"),
        ({"k": "z"}, "In 40 of 40 rows, 'k' has a value"),
    ]:
        with pytest.warns(ew.UnfamiliarRowsWarning, match=message):
            model.predict(old.assign(**change))


@pytest.mark.parametrize(
    ("old", "new"),
    [(["0.05", "0.3"], "0.2%"), (["5%", "30%"], "0.07"), (["3,5", "7.000,5"], "5.250")],
)
def test_predict_warns_of_a_file_that_was_read_otherwise(read, recwarn, old, new):
    model = fit(read(column(*old)))
    model.predict(read(f"x\n{new}\n", like=model))
    model.predict(read(f"x\n{new}\n", like=model, types={"x": "number"})[:1])
    model.predict(read(column(*old[::-1], old[0])))
    model.predict(read(f"x\n{new}\n") * 1000)
    assert not [one for one in recwarn if "like=" in str(one.message)]
    with pytest.warns(ew.UnfamiliarRowsWarning, match="'x' was read as .*like=model"):
        model.predict(read(f"x\n{new}\n"))


def test_folds_of_a_sorted_table_raise_no_warning(recwarn):
    X, y = pd.DataFrame({"n": np.arange(100.0) + 5}), np.arange(100) % 2
    model = ew.make("bagging", n_members=2)
    cross_val_score(model, X, y)
    assert not recwarn
    with pytest.warns(ew.UnfamiliarRowsWarning, match="outside its training range"):
        model.fit(X, y).predict(X / 1000)


def test_a_model_inside_a_member_raises_no_warning(recwarn):
    X, y = pd.DataFrame({"n": 1.5 ** np.arange(60)}), np.arange(60) % 2
    member = CalibratedClassifierCV(ew.make("bagging", n_members=2), cv=KFold(2))
    ew.make("stacking", pool={"inner": member}, cv=KFold(2)).fit(X, y)
    assert not [one for one in recwarn if one.category is ew.UnfamiliarRowsWarning]


def test_rare_training_values_are_not_unknown():
    codes = [f"k{i}" for i in range(400)] * 2 + [f"once{i}" for i in range(50)]
    old = pd.DataFrame({"x": codes, "c": list("ab") * 425})
    model = fit(old)
    assert ew.check_rows(model, old) == []
    (note,) = ew.check_rows(model, pd.DataFrame({"x": ["once3", "k399", "new"]}))
    assert note.startswith("In 1 of 3 rows")


def test_the_target_cannot_be_the_groups(read):
    with pytest.raises(ValueError, match="'c' cannot be both the target and the groups"):
        ew.prepare(read(column(1, 2, 1, 2)), "c", groups=2)


class TestSerialNumbers:
    """A spreadsheet saves a date as its count of days if the cell has lost its format."""

    def test_they_are_dates_where_the_training_file_had_dates(self, read):
        old = read(column("2024-01-05", "2024-03-07"))
        new = read(column("45356", "45357,5", "2024-05-01", ""), like=old)
        assert new.x[:3].tolist() == [DAY("2024-03-05"), DAY("2024-03-06 12:00"), DAY("2024-05-01")]
        assert pd.isna(new.x[3])
        assert "45356 is 2024-03-05" in ew.describe(new).notes[0]

    def test_they_are_dates_if_the_user_says_so_and_otherwise_numbers(self, read):
        assert read(column(45356, 45357), types={"x": "date"}).x[0] == DAY("2024-03-05")
        assert read(column(45356, 45357)).x.tolist() == [45356, 45357]

    @pytest.mark.parametrize("cell", ["12345", "2024"])
    def test_a_year_or_a_number_far_from_the_training_dates_is_none(self, read, cell):
        model = fit(read(column(*pd.date_range("2024-01-01", periods=30).date)))
        with pytest.raises(ReadingError, match="is not a date"):
            read(column("2024-01-09", cell), like=model)
