import json
import os
import pickle
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from scipy import stats
from sklearn import ensemble
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.feature_selection import SelectKBest
from sklearn.frozen import FrozenEstimator
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.metrics import fbeta_score, make_scorer
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    RandomizedSearchCV,
    TimeSeriesSplit,
    TunedThresholdClassifierCV,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    OneHotEncoder,
    SplineTransformer,
    StandardScaler,
)
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

import ensemble_workbench as ew
from ensemble_workbench.persistence import saving, trust
from tests.helpers import blobs, messy, outside_the_schema

SAVED = Path(__file__).with_name("saved")
TRUSTED = {
    "lightgbm-members": ["lightgbm"],
    "adapted-members": ["lightgbm"],
    "own-subclasses": ["tests.study.own_parts"],
}


@pytest.fixture
def path(tmp_path):
    ew.save(ew.make("sum-rule", pool=[GaussianNB()]).fit(*blobs()), tmp_path / "model.ew")
    return tmp_path / "model.ew"


def stored_text(path):
    """All that the file says of the model, but for its arrays."""
    with ZipFile(path) as archive:
        names = {"values.json", "schema.json"} & set(archive.namelist())
        return "".join(archive.read(name).decode() for name in names)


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
@pytest.mark.filterwarnings("ignore:In 12 of 12 rows, .(shop|region). has a value")
def test_files_from_every_release_still_open(file):
    """Never regenerate these: they stand for the files on users' disks."""
    rows = pd.read_parquet(file.with_name("rows.parquet"))
    model = ew.load(file, trusted=TRUSTED.get(file.stem, []))
    assert not outside_the_schema(model)
    if ew.catalog().kind.get(file.stem) in ("multilabel", "rejector"):
        said = pd.DataFrame(model.predict(rows)).to_csv(index=False)
        assert said.splitlines() == file.with_suffix(".csv").read_text().splitlines()
        return
    expected = pd.read_csv(file.with_suffix(".csv"))
    assert model.classes_.tolist() == expected.columns.tolist()
    tolerance = 1e-6 if file.stem == "enriched" else 1e-9  # it scores texts in single precision
    np.testing.assert_allclose(model.predict_proba(rows), expected, atol=tolerance)
    assert len(getattr(model, "best_estimator_", model).explain(rows[:1]))


def test_every_method_has_such_a_file():
    kept = {file.stem for file in SAVED.glob("*/*.ew")}
    assert not set(ew.catalog().query("kind != 'tool'").index) - kept


def test_the_file_names_no_module_of_ours_and_records_its_versions(path):
    assert "ensemble_workbench" not in stored_text(path)
    with ZipFile(path) as archive:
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


def test_any_damage_to_the_archives_directory_is_named_or_harmless(path):
    data, X = path.read_bytes(), blobs()[0][:3]
    expected, refused = ew.load(path).predict_proba(X), 0
    # The last entries of the directory, and the record that ends it.
    for at in range(data.rindex(b"schema.json") - 46, len(data)):
        path.write_bytes(data[:at] + bytes([data[at] ^ 0xA5]) + data[at + 1 :])
        try:
            model = ew.load(path)
        except ValueError as error:
            refused += 1
            assert "damaged" in str(error)  # noqa: PT017
        else:
            np.testing.assert_array_equal(model.predict_proba(X), expected)
    assert refused > 50


@pytest.mark.parametrize("header", ["[]", "{}", '{"format": "2"}', '{"format": 1, "versions": {}}'])
def test_a_damaged_header_is_named(path, header):
    rewrite(path, saving.HEADER, lambda _: header)
    with pytest.raises(ValueError, match="damaged"):
        ew.load(path)


def spoil_ours(tree):
    tree.tree_.left[0] = 10**6


def spoil_theirs(tree):
    tree.tree_.feature[0] = 10**6


@pytest.mark.parametrize(
    ("tree", "spoil"),
    [
        (ew.learners.Tree(), spoil_ours),
        (ew.make("bagging", n_members=1), lambda model: spoil_ours(model.members_[0])),
        (DecisionTreeClassifier(), spoil_theirs),
        (DecisionTreeClassifier(), lambda tree: tree.tree_.children_left.put(0, 0)),
        (
            ensemble.GradientBoostingClassifier(n_estimators=1),
            lambda model: spoil_theirs(model.estimators_[0, 1]),
        ),
        (
            ensemble.HistGradientBoostingClassifier(max_iter=1),
            lambda model: model._predictors[0][0].nodes["left"].put(0, 999),
        ),
    ],
    ids=["ours", "a pool", "theirs", "a loop", "boosted", "histogram"],
)
@pytest.mark.parametrize("place", ["alone", "in a pipeline", "in a search"])
def test_a_tree_that_points_outside_itself_is_refused(tmp_path, tree, spoil, place):
    model = clone(tree) if place == "alone" else make_pipeline(StandardScaler(), clone(tree))
    model = (GridSearchCV(model, {}, cv=2) if place == "in a search" else model).fit(*blobs())
    ew.save(model, tmp_path / "m")
    ew.load(tmp_path / "m")
    spoil(model if place == "alone" else getattr(model, "best_estimator_", model)[-1])
    ew.save(model, tmp_path / "m")
    with pytest.raises(ValueError, match="damaged: a tree points outside"):
        ew.load(tmp_path / "m")


@pytest.mark.parametrize(
    ("module", "name", "trusted"),
    [
        ("sklearn.model_selection._split", "ABCMeta", []),
        ("sklearn.model_selection._split", "Iterable", []),
        ("lightgbm.sklearn", "Path", ["lightgbm"]),
    ],
)
def test_what_a_trusted_module_merely_imports_is_refused(path, module, name, trusted):
    assert hasattr(import_module(module), name)
    rewrite(path, "schema.json", lambda text: text.replace('"GaussianNB"', f'"{name}"'))
    rewrite(path, "schema.json", lambda text: text.replace("sklearn.naive_bayes", module))
    with pytest.raises(ValueError, match=f"not known to be safe.*{name}"):
        ew.load(path, trusted=trusted)


def test_each_known_name_is_defined_where_it_is_listed():
    for module, names in trust.KNOWN.items():
        for name in names.split():
            with suppress(ImportError, AttributeError):  # it belongs to another version
                home = getattr(import_module(module), name).__module__
                assert home.split(".")[0] in (module.split(".")[0], "_loss"), name


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "member",
    [
        *(
            GridSearchCV(GaussianNB(), {"var_smoothing": np.logspace(-2, 0, 2)}, cv=2, scoring=name)
            for name in ("accuracy", "f1_macro", "roc_auc", "neg_log_loss", "average_precision")
        ),
        GridSearchCV(
            SVC(), {"degree": range(2)}, scoring=["recall", "f1"], refit="f1", cv=KFold(2)
        ),
        RandomizedSearchCV(
            SVC(), {"C": stats.loguniform(1, 9), "degree": stats.randint(1, 3)}, n_iter=2, cv=2
        ),
        TunedThresholdClassifierCV(GaussianNB(), cv=2, store_cv_results=True),
        TunedThresholdClassifierCV(GaussianNB(), scoring=make_scorer(fbeta_score, beta=2), cv=2),
        GaussianProcessClassifier(optimizer=None),
        make_pipeline(SplineTransformer(), LogisticRegression()),
    ],
    ids=lambda member: type(member).__name__,
)
def test_searches_and_thresholds_need_no_trust(member, tmp_path):
    X, y = blobs(spread=2)
    model = ew.make("sum-rule", pool=[member]).fit(X, y == 0)
    ew.save(model, tmp_path / "m")
    loaded = ew.load(tmp_path / "m")
    np.testing.assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))
    assert loaded.fit(X, y == 1).score(X, y == 1) > 0.7


@pytest.mark.parametrize(
    "wrap",
    [
        lambda model: make_pipeline(StandardScaler(), model),
        lambda model: GridSearchCV(
            model, {"pool": [model.pool, ew.pools.RandomForest(n_members=2)]}, cv=2
        ),
        lambda model: CalibratedClassifierCV(model, cv=2),
        lambda model: TunedThresholdClassifierCV(model, cv=2),
        lambda model: ensemble.VotingClassifier([("ours", model)], voting="soft"),
        lambda model: FrozenEstimator(model.fit(blobs()[0], blobs()[1] == 0)),
    ],
)
def test_ours_inside_scikit_learns_are_stored_as_records_too(wrap, tmp_path):
    X, y = blobs(spread=2)
    model = wrap(ew.make("bagging", n_members=3)).fit(X, y == 0)
    before = model.predict_proba(X)
    ew.save(model, tmp_path / "m")
    assert "ensemble_workbench" not in stored_text(tmp_path / "m")
    for one in (model, ew.load(tmp_path / "m")):
        np.testing.assert_array_equal(one.predict_proba(X), before)


def test_class_weights_on_booleans_come_back_from_inside_a_search(tmp_path):
    X, y = blobs()
    weights = {True: 3, False: 1}
    ew.save(GridSearchCV(SVC(), {"class_weight": [weights]}).fit(X, y == 0), tmp_path / "m")
    loaded = ew.load(tmp_path / "m")
    assert loaded.best_estimator_.class_weight == loaded.best_params_["class_weight"] == weights
    assert loaded.cv_results_["param_class_weight"][0] == weights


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
