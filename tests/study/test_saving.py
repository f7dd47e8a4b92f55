import json
import os
import pickle
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from sklearn import ensemble
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from xgboost import XGBClassifier

import ensemble_workbench as ew
from ensemble_workbench.study import saving
from tests.helpers import blobs, messy

SAVED = Path(__file__).with_name("saved")


@pytest.fixture
def path(tmp_path):
    ew.save(ew.make("sum-rule", pool=[GaussianNB()]).fit(*blobs()), tmp_path / "model.ew")
    return tmp_path / "model.ew"


def rewrite(path, name, change):
    with ZipFile(path) as archive:
        entries = {entry: archive.read(entry) for entry in archive.namelist()}
    entries[name] = change(entries[name].decode()).encode()
    with ZipFile(path, "w") as archive:
        for entry, data in entries.items():
            archive.writestr(entry, data)


@pytest.mark.filterwarnings("ignore:.*has members fitted by scikit-learn")
@pytest.mark.parametrize(
    "file", sorted(SAVED.glob("*/*.ew")), ids=lambda file: f"{file.parent.name}/{file.stem}"
)
def test_files_from_every_release_still_open(file):
    """Never regenerate these: they stand for the files on users' disks."""
    rows = pd.read_parquet(file.with_name("rows.parquet"))
    model = ew.load(file, trusted=["lightgbm"] if file.stem == "lightgbm-members" else [])
    if ew.catalog().kind.get(file.stem) in ("multilabel", "rejector"):
        said = pd.DataFrame(model.predict(rows)).to_csv(index=False)
        assert said.splitlines() == file.with_suffix(".csv").read_text().splitlines()
        return
    expected = pd.read_csv(file.with_suffix(".csv"))
    assert model.classes_.tolist() == expected.columns.tolist()
    np.testing.assert_allclose(model.predict_proba(rows), expected, atol=1e-9)
    assert len(model.explain(rows[:1]))


def test_every_method_has_such_a_file():
    """But for gradient boosting, whose fitted state is scikit-learn's and tied to its version."""
    kept = {file.stem for file in SAVED.glob("*/*.ew")}
    assert set(ew.catalog().query("kind != 'tool'").index) - kept == {"gradient-boosting"}


def test_the_file_names_no_module_of_ours_and_records_its_versions(path):
    with ZipFile(path) as archive:
        assert "ensemble_workbench" not in archive.read("schema.json").decode()
        header = json.loads(archive.read("ensemble-workbench.json"))
    assert header["format"] == 2
    assert "GaussianNB" in header["recipe"]
    assert {"scikit-learn", "ensemble-workbench"} <= set(header["versions"])


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_scikit_learn_members_need_no_trust(tmp_path):
    X, y = messy()
    words = make_column_transformer((OneHotEncoder(), make_column_selector("colour")))
    members = [
        ensemble.RandomForestClassifier(3),
        ensemble.GradientBoostingClassifier(n_estimators=2),
        CalibratedClassifierCV(SVC(), cv=2),
        KNeighborsClassifier(algorithm="kd_tree"),
        MLPClassifier(4, max_iter=3),
        SGDClassifier(),
        ensemble.HistGradientBoostingClassifier(max_iter=2),
        make_pipeline(words, LogisticRegression()),
        GridSearchCV(GaussianNB(), {"var_smoothing": [1]}, cv=2),
        make_pipeline(StandardScaler(), ew.learners.Tree()),
    ]
    X = X.drop(columns=["nothing", "since"])
    model = ew.make("sum-rule", pool=members, cv=TimeSeriesSplit(2)).fit(X, y)
    ew.save(model, tmp_path / "m")
    np.testing.assert_array_equal(ew.load(tmp_path / "m").predict_proba(X), model.predict_proba(X))


def test_nor_do_their_usual_helpers(tmp_path):
    X, y = blobs()
    X["shop"] = pd.Categorical(y)
    numbers = make_column_transformer(
        ("passthrough", make_column_selector(dtype_include=np.number))
    )
    members = [
        make_pipeline(numbers, SelectKBest(k=2), GaussianNB()),
        ensemble.HistGradientBoostingClassifier(max_iter=2),
    ]
    for model in (
        ew.make("sum-rule", pool=members).fit(X, y),
        ew.make("bagging").fit(X, pd.qcut(X.a, 3)),
    ):
        ew.save(model, tmp_path / "m")
        np.testing.assert_array_equal(ew.load(tmp_path / "m").predict(X), model.predict(X))


def test_a_prefit_pool_and_class_weights_on_booleans_come_back_whole(tmp_path):
    X, y = blobs()
    member = LogisticRegression(class_weight={True: 3, False: 1}).fit(X, y == 0)
    ew.save(ew.make("ola", pool=ew.pools.Prefit([member])).fit(X, y == 0), tmp_path / "m")
    loaded = ew.load(tmp_path / "m")
    assert loaded.pool.learners[0] is loaded.members_[0]
    assert loaded.members_[0].class_weight == {True: 3, False: 1}


@pytest.mark.parametrize(
    "member",
    [XGBClassifier(n_estimators=2, n_jobs=1), LGBMClassifier(n_estimators=2, verbose=-1, n_jobs=1)],
    ids=["xgboost", "lightgbm"],
)
def test_other_libraries_load_only_when_trusted(member, tmp_path):
    X, y = messy()
    model, package = (
        ew.make("sum-rule", pool=[member]).fit(X, y),
        type(member).__module__.split(".")[0],
    )
    ew.save(model, tmp_path / "m")
    with pytest.raises(ValueError, match=f"{package}.*trusted="):
        ew.load(tmp_path / "m")
    for trusted in ([package], [type(member)]):
        np.testing.assert_array_equal(
            ew.load(tmp_path / "m", trusted=trusted).predict_proba(X), model.predict_proba(X)
        )


def test_a_file_that_names_a_function_is_refused(tmp_path):
    model = ew.make("sum-rule", pool=[GaussianNB()]).fit(*blobs())
    model.hook_ = os.getcwd
    ew.save(model, tmp_path / "m")
    with pytest.raises(ValueError, match="getcwd"):
        ew.load(tmp_path / "m")


def test_a_lambda_is_refused_at_saving_and_the_old_file_stays(path):
    before = path.read_bytes()
    model = ew.make(
        "sum-rule", pool=[make_pipeline(FunctionTransformer(lambda X: X), GaussianNB())]
    )
    with pytest.raises(ValueError, match="lambda"):
        ew.save(model.fit(*blobs()), path)
    assert path.read_bytes() == before


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(path, monkeypatch):
    before = path.read_bytes()

    def full(_):
        raise OSError("No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        ew.save(ew.make("bagging").fit(*blobs()), path)
    assert {file: file.read_bytes() for file in path.parent.iterdir()} == {path: before}


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: data[:-40],
        lambda data: b"",
        lambda data: pickle.dumps(1),
        lambda data: data[:200] + b"xxxx" + data[204:],
    ],
)
def test_what_is_not_a_whole_model_is_refused(path, spoil):
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(ValueError, match=r"not a model|damaged"):
        ew.load(path)


def test_a_tree_that_points_outside_itself_is_refused(tmp_path):
    model = ew.make("bagging", n_members=1).fit(*blobs())
    model.members_[0].tree_.left[0] = 10**6
    ew.save(model, tmp_path / "m")
    with pytest.raises(ValueError, match="damaged"):
        ew.load(tmp_path / "m")


def test_a_newer_format_names_the_release_to_install(path):
    rewrite(path, saving.HEADER, lambda text: text.replace('"format": 2', '"format": 99'))
    with pytest.raises(ValueError, match=r"format 99.*Install ensemble-workbench"):
        ew.load(path)


def test_a_member_that_scikit_learn_cannot_read_names_the_version_that_can(path):
    rewrite(path, "schema.json", lambda text: text.replace('"GaussianNB"', '"GoneNB"'))
    old = {"format": 1, "versions": {"scikit-learn": "1.8.0"}}
    rewrite(path, saving.HEADER, lambda _: json.dumps(old))
    with pytest.raises(ValueError, match=r"scikit-learn==1\.8\.0"):
        ew.load(path)
