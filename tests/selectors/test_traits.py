"""A selector or combiner learns of the members only what it asks for, through the record."""

from dataclasses import fields

import numpy as np

import ensemble_workbench as ew
from ensemble_workbench.base import StaticSelector
from ensemble_workbench.core.traits import Traits
from ensemble_workbench.selectors.traits import READERS, record_for
from tests.helpers import blobs

X, y = blobs(90, spread=1.5)


class Curious(StaticSelector):
    reads_traits = ("types", "reject_thresholds", "tree_distances")

    def select(self, held, run):
        self.record_ = held
        return np.arange(len(held.names))


def test_every_trait_has_a_reader():
    assert set(READERS) == {one.name for one in fields(Traits)}


def test_the_record_holds_the_traits_that_were_asked_for_and_that_the_members_have():
    pool = [ew.learners.Tree(), ew.combiners.RejectOption(ew.learners.Tree(), threshold=0.8)]
    record = ew.Ensemble(pool=pool, selector=Curious()).fit(X, y).selector_.record_
    assert record.traits.types == ["tree", "rejectoption"]
    assert record.traits.reject_thresholds.tolist() == [0, 0.8]
    assert record.traits.tree_distances is None
    assert record.select(np.array([1])).traits.types is None


def test_a_stage_that_asks_for_none_shares_the_record_itself():
    model = ew.make("adaboost", n_members=3).fit(X, y)
    held = model.outputs(X).held_out(y)
    assert record_for(ew.selectors.KnoraU(), held, model.members_) is held
    assert record_for(Curious(), held, model.members_).traits.weights is None
    weights = record_for(ew.combiners.EBoost(), held, model.members_).traits.weights
    np.testing.assert_array_equal(weights, model.members_.weights)
