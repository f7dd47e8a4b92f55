"""Hand-made records for the dynamic selectors."""

import numpy as np

import ensemble_workbench as ew
from tests.helpers import region

# Who is right on three neighbours, at distances 1, 2 and 4.
R = [(1, 1, 0), (1, 0, 1), (0, 1, 1), (0, 0, 0)]


def weights(selector, ok, distances=(1, 2, 4)):
    held, query = region(ok, distances)
    return selector.fit(held).weigh(query)[0].tolist()


def competences(selector, ok, distances=(1, 2, 4)):
    held, query = region(ok, distances)
    return selector.fit(held).competence(query)[0].tolist()


def own_units(**params):
    return ew.selectors.Region(standardise=False, **params)


def on_a_line(said, y, query, at=None, n_classes=2):
    """A record of rows at 1, 2, 3... and a query at 0. `said` is members by rows of labels, or of
    probabilities, and `query` has one for each member."""
    build = ew.Outputs.from_proba if np.ndim(said) == 3 else ew.Outputs.from_labels
    at = np.arange(1.0, len(y) + 1) if at is None else np.array(at, float)
    held = build(np.swapaxes(said, 0, 1), range(n_classes)).held_out(y, X=at[:, None])
    return held, build([query], range(n_classes)).with_features([[0.0]])


def random_record(seed=0, n_members=12, n_classes=3, n_rows=80, n_queries=25):
    """Members that lean towards the truth, on held-out rows and on queries."""
    rng = np.random.default_rng(seed)

    def draw(n):
        y = rng.permutation(n) % n_classes
        proba = rng.dirichlet(np.ones(n_classes), (n, n_members))
        proba = (proba + 0.3 * np.eye(n_classes)[y][:, None]) / 1.3
        return ew.Outputs.from_proba(proba).with_features(rng.normal(size=(n, 3)) + y[:, None]), y

    outputs, y = draw(n_rows)
    return outputs.held_out(y), draw(n_queries)[0]
