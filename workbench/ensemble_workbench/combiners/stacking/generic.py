"""Stacked generalisation with any classifier as the meta-learner (Wolpert 1992)."""

from typing import Any

import numpy as np
import pandas as pd

from ...core.dataset import Dataset
from ...core.domains import parameter
from ...core.outputs import HeldOut, Outputs
from ...core.parts import parameters
from ...core.run import Run
from ...core.training import check_learner, train
from ...data.encoding.rows import Rows
from ...learners import Logistic
from ...typing import Array
from ..additive import Additive, coefficient_table, input_pairs


def layer_learner() -> Logistic:
    # Probabilities are on one scale already, and standardising would magnify a column that is
    # nearly constant.
    return Logistic(standardise=False)


@parameters
class Stacking(Additive):
    """Stacked generalisation: a meta-learner predicts the class from the members' outputs.

    The meta-learner is trained on held-out outputs. With the default logistic regression, the
    responses that `explain` shows are log-odds.

    Parameters
    ----------
    meta_learner : classifier or None
        Any classifier. None means logistic regression.
    meta_features : {"proba", "label"}
        Whether the meta-learner gets each member's probabilities, or its vote one-hot encoded.
    passthrough : bool
        Whether the meta-learner also gets the rows' own features, standardised.

    Attributes
    ----------
    model_ : classifier
        The fitted meta-learner.
    inputs_ : list of tuple
        The member and the class of each of its input columns, followed by any features.
    weights_ : DataFrame
        The coefficients, if the meta-learner is the built-in logistic regression.

    References
    ----------
    Wolpert (1992).
    """

    meta_learner: Any = None
    meta_features: str = parameter("proba", choices=("proba", "label"))
    passthrough: bool = False
    defaults = {"meta_learner": layer_learner}

    def check(self, dataset: Dataset) -> None:
        check_learner(self.part("meta_learner"), "meta_learner")

    def learn(self, held: HeldOut, run: Run) -> None:
        if self.passthrough:
            self.schema_, self.scale_ = held.sample.rows.schema, held.sample.scale
        dataset = held.sample.with_features(self._inputs(held))
        self.model_ = train(self.part("meta_learner"), dataset, run, "meta_learner")

    def scores(self, outputs: Outputs) -> Array:
        return self.model_.proba_of(Rows.of_matrix(self._inputs(outputs)))

    def _inputs(self, outputs: Outputs) -> Array:
        meta_features = outputs.one_hot() if self.meta_features == "label" else outputs.proba
        meta_features = meta_features.reshape(outputs.n_rows, -1)
        if not self.passthrough:
            return meta_features
        return np.hstack([meta_features, self.scale_.apply(outputs.features(self.schema_).matrix)])

    @property
    def inputs_(self) -> list[tuple[str, str]]:
        """The member and the class of each input column, followed by any features."""
        features = self.schema_.matrix_names if self.passthrough else []
        meta_features = input_pairs(self.member_names_, self.classes_.tolist())
        return meta_features + input_pairs(("feature",), features)

    @property
    def adds_up(self) -> bool:
        return isinstance(getattr(self, "model_", None), Logistic)

    def _coefficients(self) -> tuple[Array, Array]:
        if not isinstance(self.model_, Logistic):
            raise AttributeError("Only the built-in logistic regression has weights_. See model_.")
        return self.model_.in_own_units()

    def member_terms(self, outputs: Outputs) -> Array:
        _, n_members, n_classes = outputs.shape
        meta_features = self._inputs(outputs)[:, : n_members * n_classes].reshape(outputs.shape)
        coef = self._coefficients()[0][:, : n_members * n_classes].reshape(n_classes, n_members, -1)
        return np.einsum("ntk,ctk->ntc", meta_features, coef)

    def intercepts(self, outputs: Outputs) -> Array:
        """Return the intercepts, plus the terms of any features that are passed through."""
        coef, intercept = self._coefficients()
        n_meta_features = len(outputs.names) * len(outputs.classes)
        return intercept + self._inputs(outputs)[:, n_meta_features:] @ coef[:, n_meta_features:].T

    @property
    def weights_(self) -> pd.DataFrame:
        return coefficient_table(*self._coefficients(), self.classes_, self.inputs_)
