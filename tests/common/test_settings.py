"""A field declares what it takes, and a setting that makes no sense is refused by name."""

import re

import pytest
from sklearn.base import clone

import ensemble_workbench as ew
from ensemble_workbench.base import StaticSelector, parameter, parameters
from ensemble_workbench.catalogue.settings import settings_of
from ensemble_workbench.combiners import Layer
from ensemble_workbench.core.domains import domains_of
from tests.helpers import CLASSIFIERS, blobs, small

X, y = blobs(60, spread=1.5)


@pytest.mark.parametrize("id", CLASSIFIERS)
def test_text_does_not_pass_for_true(id):
    for path, value in small(id).get_params().items():
        if isinstance(value, bool):
            with pytest.raises(ValueError, match=f"{path.rpartition('__')[2]} must be one of"):
                small(id).set_params(**{path: "no"}).fit(X, y)


def declared_choices(model):
    """The path and the choices of each such parameter, in the model and in its parts."""
    params = model.get_params()
    parts = {"": model} | {f"{k}__": v for k, v in params.items() if hasattr(v, "get_params")}
    return {
        prefix + name: domain.choices
        for prefix, part in parts.items()
        for name, domain in domains_of(type(part)).items()
        if domain.choices
    }


def refusal(path, choices):
    listed = ", ".join(map(repr, choices))
    return re.escape(f"{path.rpartition('__')[2]} must be one of {listed}, not 'other'.")


@pytest.mark.parametrize("id", CLASSIFIERS)
def test_only_the_declared_choices_are_taken(id):
    for path, choices in declared_choices(model := small(id)).items():
        assert model.get_params()[path] in choices
        with pytest.raises(ValueError, match=refusal(path, choices)):
            small(id).set_params(**{path: "other"}).fit(X, y)


@pytest.mark.parametrize(
    ("rule", "name"),
    [
        (ew.combiners.MajorityVote(), "ties"),
        (ew.combiners.SumRule(), "priors"),
        (ew.combiners.ProductRule(), "priors"),
        (ew.combiners.Yager(reliability=0.9), "mode"),
    ],
)
def test_a_fixed_rule_checks_its_choices_without_a_fit(rule, name):
    combiner = clone(rule).set_params(**{name: "other"})
    with pytest.raises(ValueError, match=f"{name} must be one of"):
        combiner.predict([[[0.2, 0.8], [0.6, 0.4]]])


@pytest.mark.parametrize(
    "parts",
    [
        {"selector": ew.selectors.ClusterSelect(picker="other")},
        {"combiner": ew.combiners.Stacking(meta_features="other")},
        {"combiner": ew.combiners.Layers([Layer(ew.combiners.Stacking(meta_features="other"))])},
    ],
)
def test_a_wrong_choice_is_refused_before_any_member_is_trained(parts):
    fails_in_training = ew.learners.Tree(max_depth=-1)
    with pytest.raises(ValueError, match="not 'other'"):
        ew.Ensemble(pool=[fails_in_training], **parts).fit(X, y)


@parameters
class Own(StaticSelector):
    """Keeps the first member.

    Parameters
    ----------
    note : any text, such as "this" or "that".
    """

    note: str = "this"
    k: int = 3
    average: str = parameter("mean", choices=("mean", "median"))
    score: object = parameter("hits", suggestions=("hits", "margin"))
    slack: float = parameter(0.1, range=(0, 1, 0.1))

    def select(self, held, run):
        return [0]


def offered(part):
    return {one.name: one.choices or one.range for one in settings_of(part)}


def test_menus_and_sliders_come_from_the_field_and_not_from_its_name_or_help():
    assert offered(Own()) == {
        "note": None,
        "k": None,
        "average": ("mean", "median"),
        "score": ("hits", "margin"),
        "slack": (0, 1, 0.1),
    }
    assert settings_of(Own())[0].help == 'any text, such as "this" or "that".'


def test_suggestions_and_ranges_refuse_nothing():
    own = Own(score=len, slack=5)
    assert offered(own)["score"] is None
    assert offered(Own(score="votes"))["score"] == ("hits", "margin", "votes")
    assert len(ew.Ensemble(selector=own).fit(X, y).members_) == 1


def test_a_subclass_keeps_a_declaration_unless_it_makes_its_own():
    @parameters
    class Other(Own):
        average: str = "median"
        slack: float = parameter(1, range=(1, 5, 1))

    assert offered(Other()) == offered(Own()) | {"slack": (1, 5, 1)}


@pytest.mark.parametrize(
    ("id", "name", "value"),
    [
        ("sbcb", "n_folds", 1),
        ("diverse-adaboost-svm", "min_diversity", -1),
        ("knn-bsp", "n_units", 0),
        ("stackingc", "regressor", "ridge"),
        ("lasso-stackingc", "l1_ratio", 2),
    ],
)
def test_the_error_names_the_setting(id, name, value):
    with pytest.raises((ValueError, TypeError), match=f"{name} must be"):
        small(id, **{name: value}).fit(X, y)


def test_a_layers_flags_are_checked_too():
    with pytest.raises(ValueError, match="keep_inputs must be one of"):
        ew.Ensemble(combiner=ew.combiners.Layers([Layer(keep_inputs="no")])).fit(X, y)


def test_a_function_of_the_catalogue_drops_no_setting_in_silence():
    with pytest.raises(TypeError, match="is a function, not a classifier"):
        ew.make("disagreement", on="labels")
