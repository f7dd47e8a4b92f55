"""Promise 1: scikit-learn's estimator checks, for every classifier."""

import pytest
from sklearn.utils.estimator_checks import check_estimator

import ensemble_workbench as ew
from ensemble_workbench.catalogue import entry
from ensemble_workbench.learners import Discriminant, NaiveBayes, NearestMean, Tree
from tests.helpers import CLASSIFIERS, small

LEARNERS = [getattr(ew.learners, name)() for name in ew.learners.__all__ if name[0].isupper()]
EQUIVALENT = (Discriminant, NaiveBayes, NearestMean, Tree, ew.pools.AdaBoost)


def expected_failures(model):
    if type(getattr(model, "pool", model)) in EQUIVALENT:
        return {}
    return {
        "check_sample_weight_equivalence_on_dense_data": (
            "Weights are brought to a mean of 1, and bags, folds and neighbourhoods count rows, so "
            "a weight of 2 is not the same as two rows."
        )
    }


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:The first member's error")
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
class TestEstimatorChecks:
    @pytest.mark.parametrize("id", CLASSIFIERS)
    def test_method(self, id):
        excused = {k: why for k, why in entry(id).exempt.items() if k.startswith("check_")}
        check_estimator(small(id), expected_failed_checks=expected_failures(small(id)) | excused)

    @pytest.mark.parametrize("learner", LEARNERS, ids=repr)
    def test_learner(self, learner):
        check_estimator(learner, expected_failed_checks=expected_failures(learner))
