"""The schema of saved models agrees with the code, and lets the code change under the files."""

import ast
import inspect
import sys
from copy import deepcopy
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from types import ModuleType

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import ensemble_workbench as ew
from ensemble_workbench.persistence import layouts, migrations, plain, trust
from ensemble_workbench.persistence.soundness import reachable_objects
from ensemble_workbench.study import auto
from tests.helpers import blobs, outside_the_schema
from tests.persistence.test_saving import stored_text
from tests.study import own_parts

SAVED = Path(__file__).with_name("saved")
LAYOUTS = layouts.layouts()


@cache
def assigned(code, owner=None):
    """The fitted attributes that a class or module assigns: of any object, or of one so named."""
    return {
        node.attr
        for node in ast.walk(ast.parse(inspect.getsource(code)))
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if node.attr.endswith("_") and owner in (None, getattr(node.value, "id", ""))
    }


def test_every_public_class_is_in_the_schema():
    families = ew.learners, ew.pools, ew.selectors, ew.combiners, auto
    public = {getattr(family, name) for family in families for name in family.__all__}
    assert set(filter(inspect.isclass, public)) <= set(plain.stored_classes().values())


@pytest.mark.parametrize("name", LAYOUTS)
def test_the_schema_lists_what_the_code_sets_and_no_more(name):
    """By the source, which covers every option. The common tests check fitted objects."""
    layout, cls = LAYOUTS[name], LAYOUTS[name].cls
    declared = [one.name for one in fields(cls)] if is_dataclass(cls) else []
    listed = {layout.attributes[name] for name in layout.fields}
    assert listed == set(cls._fields if issubclass(cls, tuple) else declared)
    if hasattr(cls, "get_params"):
        ours = [base for base in cls.__mro__ if base.__module__.startswith("ensemble_workbench")]
        fitted = {layout.attributes[name] for name in layout.fitted}
        fitted -= set(layouts.foreign_layout().stored_names)
        assert set().union(*(assigned(base, "self") for base in ours)) <= fitted
        assert fitted <= set().union(*(assigned(inspect.getmodule(base)) for base in ours))


def test_migrations_name_only_what_the_schema_has():
    for name, added in migrations.ADDED.items():
        assert set(added) <= set(LAYOUTS[name].fields)
    assert set(LAYOUTS) >= migrations.COUNTING_RULES
    assert len({name.rpartition(".")[2] for name in LAYOUTS}) == len(LAYOUTS)


@pytest.fixture
def edit_schema(monkeypatch):
    """Change a class's table, as whoever renames or moves the class would."""
    tables = deepcopy(layouts._tables())
    caches = layouts.layout_named, layouts._by_class, trust._known
    load = layouts.load
    monkeypatch.setattr(layouts, "_tables", lambda: tables)
    monkeypatch.setattr(layouts, "load", lambda path: load(path) if isinstance(path, str) else path)

    def edit(name, **changes):
        tables[name].update(changes)
        for one in caches:
            one.cache_clear()

    yield edit
    for one in caches:
        one.cache_clear()


def moved(cls, renames, monkeypatch):
    """A copy of the class in another module, with these words replaced throughout."""
    source = inspect.getsource(inspect.getmodule(cls))
    for old, new in renames.items():
        source = source.replace(old, new)
    module = ModuleType("ensemble_workbench.elsewhere")
    module.__package__ = inspect.getmodule(cls).__package__
    monkeypatch.setitem(sys.modules, module.__name__, module)
    exec(source, vars(module))
    monkeypatch.delattr(inspect.getmodule(cls), cls.__name__)
    return getattr(module, renames[cls.__name__])


@pytest.mark.filterwarnings("ignore:.*has members fitted by scikit-learn")
@pytest.mark.parametrize("stem", ["inside-a-search", "own-subclasses"])
@pytest.mark.parametrize("folder", ["format-1", "format-2"])
def test_files_open_after_a_class_is_moved_and_renamed_with_its_attribute(
    folder, stem, edit_schema, monkeypatch, tmp_path
):
    cls = moved(ew.selectors.Region, {"Region": "Area", "index_": "search_"}, monkeypatch)
    edit_schema("selectors.Region", **{"class": cls, "renamed": {"index_": "search_"}})
    file, trusted = SAVED / folder / f"{stem}.ew", [own_parts.__name__]
    rows = pd.read_parquet(file.with_name("rows.parquet"))
    ew.save(ew.load(file, trusted=trusted), tmp_path / "again.ew")
    for model in (ew.load(path, trusted=trusted) for path in (file, tmp_path / "again.ew")):
        assert any(type(one) is cls and "search_" in vars(one) for one in reachable_objects(model))
        expected = pd.read_csv(file.with_suffix(".csv"))
        np.testing.assert_allclose(model.predict_proba(rows), expected, atol=1e-9)
    text = stored_text(tmp_path / "again.ew")
    assert [word for word in ("Area", "search_", "ensemble_workbench") if word in text] == []


@pytest.mark.parametrize("folder", ["format-1", "format-2"])
def test_a_users_subclass_follows_a_renamed_attribute_of_its_base(folder, edit_schema, tmp_path):
    edit_schema("base.LocalSelector", renamed={"hits_": "correct_"})
    model = ew.load(SAVED / folder / "own-subclasses.ew", trusted=[own_parts.__name__])
    ew.save(model, tmp_path / "again.ew")
    assert {"hits_", "correct_"} & set(vars(model.members_["local"].selector_)) == {"correct_"}
    assert "correct_" not in stored_text(tmp_path / "again.ew")


def test_an_attribute_outside_the_schema_is_noticed_and_still_kept(tmp_path):
    model = ew.make("bagging", n_members=2).fit(*blobs())
    model.author = {"name": "me"}
    assert outside_the_schema(model) == {"Ensemble.author"}
    ew.save(model, tmp_path / "m")
    assert ew.load(tmp_path / "m").author == {"name": "me"}


class Holder:
    def __init__(self, model):
        self.model = model

    def __call__(self, X):
        return self.model.predict_proba(X)


def test_ours_inside_a_users_plain_object_is_stored_by_the_schema_too(tmp_path):
    X, y = blobs()
    first = FunctionTransformer(Holder(ew.learners.NaiveBayes().fit(X, y)))
    model = make_pipeline(first, ew.learners.Logistic()).fit(X, y)
    ew.save(model, tmp_path / "m")
    assert "ensemble_workbench" not in stored_text(tmp_path / "m")
    loaded = ew.load(tmp_path / "m", trusted=[__name__])
    np.testing.assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))


def test_a_files_description_still_reads_new_rows():
    """Alone, the new file's `1.250` and `03/04/2024` could each be read in two ways."""
    folder = SAVED / "format-2" / "described"
    model = ew.load(folder / "model.ew")
    assert not outside_the_schema(model)
    table = ew.read_table(folder / "new.csv", like=model)
    assert table["amount"].tolist() == [1250, 3500]
    assert table["day"].tolist() == [pd.Timestamp("2024-04-03"), pd.Timestamp("2024-02-01")]
    assert (model.id_column_, model.predict(table).tolist()) == ("id", ["low", "high"])


@pytest.mark.filterwarnings("ignore:.*has members fitted by scikit-learn")
def test_the_format_2_guards_hold_what_they_are_there_for():
    def held(stem, name):
        model = ew.load(SAVED / "format-2" / f"{stem}.ew", trusted=["lightgbm"])
        return [one for one in reachable_objects(model) if type(one) is LAYOUTS[name].cls]

    assert any(scale.tails is not None for scale in held("wild-cells", "Scale"))
    assert any(adapter.casts for adapter in held("adapted-members", "Adapter"))
