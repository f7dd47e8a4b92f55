import subprocess
import sys

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.utils import estimator_html_repr

import ensemble_workbench as ew
from tests.helpers import CLASSIFIERS, small


def test_parameters_find_their_part():
    model = ew.make("knora-e", n_members=12, k=3, max_depth=2, n_jobs=2, random_state=4)
    assert (model.pool.n_members, model.selector.region.k, model.pool.learner.max_depth) == (
        12,
        3,
        2,
    )
    assert (model.n_jobs, model.random_state) == (2, 4)


def test_the_outer_part_wins_and_a_path_reaches_the_inner():
    pool = ew.pools.Bagging(ew.learners.Neighbours())
    with pytest.raises(TypeError, match="Name one of"):
        ew.make("ola", pool=pool, k=3)
    model = ew.make("ola", pool=pool, region__k=3, learner__k=9, random_state=1)
    assert (model.selector.region.k, model.pool.learner.k) == (3, 9)
    assert pool.learner.k == 5


@pytest.mark.parametrize(
    ("id", "params", "error", "message"),
    [
        ("knora", {}, ValueError, "Did you mean 'knora-"),
        ("bagging", {"n_member": 3}, TypeError, "Did you mean 'n_members'"),
        ("bagging", {"pool": [GaussianNB()]}, ValueError, "takes no pool"),
        ("bagging", {"voting": "loud"}, ValueError, "'hard', 'soft'"),
        ("bagging", {"n_members": 0}, ValueError, "n_members must be a whole number"),
        ("bagging", {"max_depth": 1.5}, ValueError, "max_depth must be"),
        ("knora-e", {"k": 0}, ValueError, "k must be"),
        ("ola", {"tie": "last"}, ValueError, "tie must be"),
        ("sum-rule", {"priors": "flat"}, ValueError, "priors must be"),
        ("stacking", {"cv": 1}, ValueError, "cv must be"),
    ],
)
def test_mistakes_are_named(iris, id, params, error, message):
    with pytest.raises(error, match=message):
        ew.make(id, **params).fit(*iris).predict(iris[0])


def test_recipes_work_in_a_grid_search(iris):
    grid = {"pool__n_members": [3, 5], "selector__region__k": [1, 5]}
    assert GridSearchCV(ew.make("knora-u", random_state=0), grid, cv=2).fit(*iris).best_score_ > 0.9


@pytest.mark.parametrize("id", CLASSIFIERS)
def test_the_html_diagram_shows_the_pool(id, iris):
    model = small(id)
    assert type(getattr(model, "pool", model)).__name__ in estimator_html_repr(model.fit(*iris))


def test_outputs_are_read_only_and_lazy(iris):
    outputs = ew.make("bagging", n_members=4).fit(*iris).outputs(iris[0])
    assert outputs.votes.shape == (150, 4)
    assert "_proba" not in vars(outputs)
    for array in (outputs.votes, outputs.proba):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
    np.testing.assert_allclose(outputs.blend(), outputs.proba.sum(axis=1))


def test_importing_the_library_loads_no_jupyter_package_and_compiles_nothing():
    code = """if True:
        import sys
        from ensemble_workbench import *
        from ensemble_workbench.kernels.trees.grow import grow
        heavy = {"IPython", "ipywidgets", "bqplot", "matplotlib", "skops"}
        print(heavy & set(sys.modules), grow.signatures)
    """
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set() []"


def test_a_parameter_by_its_scikit_learn_name_is_pointed_to_ours():
    with pytest.raises(TypeError, match="Did you mean 'n_members'"):
        ew.make("random-forest", n_estimators=5)
