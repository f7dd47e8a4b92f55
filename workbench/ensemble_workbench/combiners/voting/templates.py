"""Decision templates (Kuncheva, Bezdek & Duin 2001)."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from ...core.outputs import HeldOut, Outputs
from ...core.parts import check_count, parameters
from ...core.roles.combiner import of_winner
from ...core.run import Run
from ...typing import Array
from ..additive import Additive, class_index, input_pairs
from ..scores import merge_near_ties


@parameters
class DecisionTemplates(Additive):
    """Predict the class whose typical outputs are nearest to the row's.

    The decision template of a class is the members' mean output on the held-out rows of that class.
    The score of the class is 1 minus the mean squared difference between the template and the
    outputs on the query.

    Parameters
    ----------
    min_rows : int
        A class with fewer held-out rows is never predicted. A single row was scored by members that
        never saw its class, so its template would only copy another class's.

    Attributes
    ----------
    templates_ : DataFrame
        The templates, with a row for each true class and a column for each member and class.

    References
    ----------
    Kuncheva, Bezdek & Duin (2001).
    """

    min_rows: int = 2
    displayed = {"templates_": "Decision templates"}

    def learn(self, held: HeldOut, run: Run) -> None:
        dataset, (n_rows, n_members, n_classes) = held.sample, held.shape
        sizes = np.bincount(dataset.y, minlength=n_classes)
        self.has_template_ = sizes >= min(check_count("min_rows", self.min_rows), sizes.max())
        fractions = dataset.weight / dataset.class_weights[dataset.y]
        averaging = csr_array((fractions, (dataset.y, np.arange(n_rows))), (n_classes, n_rows))
        self.means_ = (averaging @ held.proba.reshape(n_rows, -1)).reshape(-1, n_members, n_classes)

    def intercepts(self, outputs: Outputs) -> Array:
        return self.has_template_ * 1.0

    def member_terms(self, outputs: Outputs) -> Array:
        distances = [((outputs.proba - template) ** 2).sum(axis=2) for template in self.means_]
        return -np.dstack(distances) / self.means_[0].size

    def respond(self, outputs: Outputs) -> Array:
        profiles = outputs.proba.reshape(outputs.n_rows, -1)
        means = self.means_.reshape(len(self.means_), -1)
        distances = (
            np.einsum("nk,nk->n", profiles, profiles)[:, None]
            - 2 * profiles @ means.T
            + (means**2).sum(axis=1)
        )
        return self.intercepts(outputs) - distances / means.shape[1]

    def scores(self, outputs: Outputs) -> Array:
        return merge_near_ties(self.respond(outputs).clip(0))

    def credit(self, outputs: Outputs, weights: Array | None, winner: Array) -> Array:
        """Return how much nearer each member is to the winner's template than to the others."""
        terms = self.member_terms(outputs)
        return of_winner(terms, winner) - terms[:, :, self.has_template_].mean(axis=2)

    @property
    def templates_(self) -> pd.DataFrame:
        """The templates, with the names of the classes and the members."""
        inputs = input_pairs(self.member_names_, self.classes_.tolist())
        return pd.DataFrame(
            self.means_.reshape(len(self.means_), -1),
            class_index(self.classes_),
            pd.MultiIndex.from_tuples(inputs, names=["member", "input"]),
        )
