import numpy as np
import pandas as pd
import pytest

import ensemble_workbench as ew

N = 90


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "row": np.arange(N) + 1,
            "customerID": rng.permutation(10**4)[:N],
            "code": [f"K-{i}" for i in range(N)],
            "remark": [f"called {i % 3} times about bill {i}" for i in range(N)],
            "country": "NZ",
            "blank": np.nan,
            "income": rng.permutation(10**5)[:N],
            "plan": rng.choice(["basic", "plus"], N),
            "flag": rng.choice(np.array(["x", None]), N),
            "joined": pd.Timestamp("2020") + pd.to_timedelta(rng.integers(0, 999, N), "D"),
            "Churn": rng.choice(["yes", "no"], N),
        }
    )


def test_roles_and_what_is_left_out(table):
    table.loc[[0, N - 1], "Churn"] = None, " "
    task = ew.prepare(table, "churn")
    assert task.roles == {
        "remark": "free text",
        "income": "numbers",
        "plan": "categories",
        "flag": "categories",
        "joined": "dates",
    }
    assert task.left_out == {
        "row": "identifiers", "customerID": "identifiers", "code": "identifiers",
        "country": "constant", "blank": "empty",
    }  # fmt: skip
    assert (len(task.X), task.unlabelled, task.warnings) == (N - 2, 2, [])
    assert f"yes ({(table.Churn == 'yes').sum()})" in str(task)
    assert "Left out, no label: 2 of the rows" in str(task)


def test_a_row_counter_is_found_though_unlabelled_rows_leave_holes_in_it(table):
    table.loc[5, "Churn"] = None
    assert "row" in ew.prepare(table, "Churn").left_out


def test_keep_drop_groups_and_column_numbers(table):
    task = ew.prepare(table, "11", keep=["row"], drop=["income"], groups="plan")
    assert task.X.columns.tolist() == ["row", "remark", "flag", "joined"]
    assert (task.y.name, task.groups.name) == ("Churn", "plan")


@pytest.mark.parametrize(
    "leak",
    [
        lambda y: y.map({"yes": "left", "no": "stayed"}),
        lambda y: (y == "yes") * 50 + np.linspace(0, 9.9, N),
        lambda y: pd.Series(pd.Timestamp("2021") + pd.to_timedelta(np.arange(N), "D")).where(
            y == "yes"
        ),
    ],
    ids=["category", "number", "date only for one class"],
)
def test_a_column_that_gives_the_target_away(table, leak):
    (warning,) = ew.prepare(table.assign(closed=leak(table.Churn)), "Churn").warnings
    assert "'closed' alone gives the target away" in warning


@pytest.mark.parametrize(
    "name", ["vehicle", "german", "hypothyroid", "iris", "wine", "car", "sonar"]
)
def test_honest_tables_raise_no_alarm(name):
    X, y = ew.load_dataset(name)
    task = ew.prepare(X.assign(target=y), "target")
    assert (task.warnings, task.left_out) == ([], {})


def test_labels_that_differ_in_case_or_spacing_are_pointed_out_and_kept(table):
    table.loc[:1, "Churn"] = "Yes", "y es"
    task = ew.prepare(table, "Churn")
    assert "'Yes' and 'y es' and 'yes' differ only in case or spacing" in task.warnings[0]
    assert task.y.nunique() == 4


def test_a_column_gets_one_warning_for_all_its_spellings():
    names = ["Max", "MAX", "Sam", "sam", "Bo", "B o", "Rex", "REX"]
    table = pd.DataFrame({"name": names * 6, "kind": ["cat", "dog", "dog"] * 16})
    (warning,) = ew.prepare(table, "kind").warnings
    assert "So do 'Sam' and 'sam', 'Bo' and 'B o' and 1 more." in warning


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("income", "looks continuous"),
        ("code", "identifier or free text"),
        ("country", "only one class"),
        ("blank", "is empty"),
        ("Chrun", "Did you mean 'Churn'"),
    ],
)
def test_a_bad_target_names_its_cause(table, target, message):
    with pytest.raises(ValueError, match=message):
        ew.prepare(table, target)


def test_a_stray_word_among_numbers_is_named(table, tmp_path):
    table["income"] = (table.income + 0.5).astype(str).str.replace(".", ",")
    table.loc[7, "income"] = "about 9"
    table.to_csv(tmp_path / "t.csv", sep=";", index=False)
    read = ew.read_table(tmp_path / "t.csv")
    with pytest.raises(ValueError, match=r"'income' holds numbers, but .* 'about 9'"):
        ew.prepare(read, "Churn")
    assert "income" not in ew.prepare(read, "Churn", drop=["income"]).X
