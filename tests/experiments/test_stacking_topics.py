"""The designs and the effects of the topics on stacking, Troika and CBCA."""

import numpy as np
import pandas as pd
import pytest

from ensemble_workbench.core.run import Run
from ensemble_workbench.experiments.replication.reshaping import typical_leads
from ensemble_workbench.experiments.replication.topics import cbca, troika


def test_leads_are_paired_and_the_largest_comes_first():
    base = np.arange(20.0) ** 2
    found = typical_leads(pd.DataFrame({"a": base - 1, "b": base, "c": base + 2}), "b")
    assert found.T.to_dict("list") == {"c": [2, 2, 2], "a": [-1, -1, -1]}
    assert found.index.tolist() == ["c", "a"]


def test_more_classes_only_add_rows_and_none_is_both_trained_on_and_tested():
    y = np.arange(1500) % 5
    few, more = (troika.some_classes(y, count, 3) for count in (2, 4))
    assert not set(more[0]) & set(more[1])
    for small, large, size in zip(few, more, (40, 100), strict=True):
        assert set(small) < set(large)
        assert np.unique(y[large], return_counts=True)[1].tolist() == [size] * 4


def test_growth_is_the_change_in_a_lead_from_2_classes_to_26():
    row = {f"stackingc at {n}": 80 + n / 4 for n in troika.COUNTS}
    row |= {f"stacking-mlr at {n}": 70 for n in troika.COUNTS}
    effects = troika.protocol.topic.claims["mlr-weakens"].effects(pd.DataFrame([row]))
    assert effects.iloc[0, 0] == pytest.approx(6)


def test_labelled_rows_are_training_rows_of_every_class():
    y, train = np.arange(400) % 4, np.arange(100, 300)
    least, some = (cbca.labelled_rows(y, train, share, Run.of(0)) for share in (1, 20))
    assert np.bincount(y[least]).tolist() == [2] * 4
    assert np.bincount(y[some]).tolist() == [10] * 4
    assert set(least) < set(some) < set(train)
