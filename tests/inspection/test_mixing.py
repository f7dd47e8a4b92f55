"""Rows that are mixed from parsed cells get the answers that the same table would get."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

import ensemble_workbench as ew
from ensemble_workbench.inspection.mixing import Mixer
from tests.helpers import small
from tests.inspection.tables import shops


class Reversed(ew.learners.Logistic):
    def predict_proba(self, X):
        return super().predict_proba(X)[:, ::-1]


@pytest.mark.parametrize(
    "model",
    [small("random-forest"), ew.make("sum-rule", pool=[DecisionTreeClassifier()]), Reversed()],
    ids=["ours", "another library's member", "its own predict_proba"],
)
def test_mixed_rows_are_predicted_as_their_table_is(model):
    X, y = shops(200)
    rng = np.random.default_rng(0)
    X["note"] = [" ".join([label, *rng.choice(list("abcdefgh"), 4)]) for label in y]
    assert model.fit(X, y).schema_.columns[-1].kind == "text"
    origins = rng.integers(len(X), size=(50, X.shape[1]))
    table = pd.DataFrame({name: X[name].array[origins[:, j]] for j, name in enumerate(X)})
    found = Mixer(model, X).probabilities(origins)
    np.testing.assert_allclose(found, model.predict_proba(table), atol=1e-12)


def test_sampling_predicts_equal_rows_once():
    class Counting(LogisticRegression):
        n_rows = 0

        def predict_proba(self, X):
            self.n_rows += len(X)
            return super().predict_proba(X)

    X = np.random.default_rng(0).integers(2, size=(100, 4))
    model = Counting().fit(X, X[:, 0] & X[:, 1])
    values = ew.contributions(model, X, 1)
    assert model.n_rows == 2**4
    np.testing.assert_allclose(values.sum(axis=1), model.predict_proba(X)[:, 1])
