"""A setting that makes no sense is refused by name."""

import pytest

import ensemble_workbench as ew
from ensemble_workbench.combiners import Layer
from tests.helpers import CLASSIFIERS, blobs, small

X, y = blobs(60, spread=1.5)


@pytest.mark.parametrize("id", CLASSIFIERS)
def test_text_does_not_pass_for_true(id):
    for path, value in small(id).get_params().items():
        if isinstance(value, bool):
            with pytest.raises(ValueError, match=f"{path.rpartition('__')[2]} must be one of"):
                small(id).set_params(**{path: "no"}).fit(X, y)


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
