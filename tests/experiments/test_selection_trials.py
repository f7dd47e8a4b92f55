from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import ensemble_workbench as ew
from ensemble_workbench.experiments import selection_maps as maps
from ensemble_workbench.experiments import selection_trials as trials
from ensemble_workbench.experiments.replication.reshaping import leads
from ensemble_workbench.selectors import EfficientModels, KappaPruning, MultiCriteriaGA
from tests.selectors.static.records import drawn, from_votes


@pytest.mark.parametrize("search", trials.SEARCHES)
@pytest.mark.parametrize("criterion", trials.CRITERIA)
def test_every_criterion_gets_a_team_of_the_same_size(search, criterion):
    selector = trials.FixedSize(search=search, criterion=criterion, size=5).fit(drawn(0, 12))
    assert len(selector.selected_) == 5


@pytest.mark.parametrize("search", trials.SEARCHES)
def test_the_lowest_mean_error_is_that_of_the_best_members(search):
    held = drawn(0, 8)
    selector = trials.FixedSize(search=search, criterion="mean-error", size=3).fit(held)
    assert sorted(held.accuracy[selector.selected_]) == pytest.approx(sorted(held.accuracy)[-3:])


def test_the_whole_pool_trains_on_the_rows_that_a_selector_leaves():
    methods = {"all": ew.Ensemble(selector=trials.KeepAll()), "ranked": ew.make("n-best", n=50)}
    found = trials.accuracies_and_sizes(*ew.load_dataset("bupa"), methods, cv=2)
    assert found["all"] == found["ranked"]
    assert trials.scoreboard(found.to_frame().T, ["all"])["members"].tolist() == [50]


def test_a_failed_method_stops_the_run():
    broken = {"broken": ew.make("cluster-select", n_members=3, n_clusters=0)}
    with pytest.raises(RuntimeError, match="n_clusters"):
        trials.accuracies_and_sizes(*ew.load_dataset("iris"), broken)


def test_leads_put_the_best_method_first():
    results = pd.DataFrame({"a": [70, 80], "b": [73, 81], "base": [71, 80]})
    assert leads(results, "base", ["a", "b"]).to_numpy().tolist() == [[2, 1], [-1, 0]]


def test_the_kappa_error_map_has_every_pair():
    selector = KappaPruning(n=2).fit(held := drawn(0, 5))
    points, groups = maps.kappa_error_map(selector)
    errors = [100 - 50 * (a + b) for a, b in combinations(held.accuracy, 2)]
    assert points.iloc[:, 1].tolist() == pytest.approx(errors)
    assert np.flatnonzero(groups == "both kept").tolist() == [points["Kappa"].argmin()]


def test_the_efficiency_map_counts_the_second_class():
    held = from_votes([[0, 0, 1, 1], [1, 0, 1, 0]], [0, 0, 1, 1])
    points, groups = maps.efficiency_map(EfficientModels().fit(held))
    assert points.to_numpy().tolist() == [[0, 2], [1, 1]]
    assert groups.tolist() == ["efficient", "not efficient"]


def test_the_pareto_map_marks_the_chosen_subset():
    selector = MultiCriteriaGA(generations=3).fit(drawn(0, 10))
    points, groups = maps.pareto_map(selector)
    assert points[groups == "chosen"].iloc[:, 0].item() == 100 * selector.trace_.scores[-1]
