"""Held-out records for the static selectors' tests."""

import numpy as np

import ensemble_workbench as ew


def from_votes(members, y, weight=None):
    """From each member's list of labels."""
    classes = np.unique([*np.ravel(members), *y])
    return ew.Outputs.from_labels(np.transpose(members), classes).held_out(y, None, weight)


def from_hits(members):
    """Two classes, from each member's list of whether it is right."""
    y = np.arange(len(members[0])) % 2
    return from_votes(np.where(members, y, 1 - y), y)


def drawn(seed, n_members=8, n_rows=60, n_classes=3, weighted=False):
    """Members of uneven skill."""
    rng = np.random.default_rng(seed)
    y = np.arange(n_rows) % n_classes
    lean = rng.uniform(0.1, 0.5, (n_members, 1)) * np.eye(n_classes)[y][:, None]
    proba = rng.dirichlet(np.ones(n_classes), (n_rows, n_members)) + lean
    weight = rng.integers(1, 5, n_rows) if weighted else None
    return ew.Outputs.from_proba(proba / proba.sum(axis=2, keepdims=True)).held_out(y, None, weight)


def vote_error(held, members):
    said = [np.bincount(row).argmax() for row in held.votes[:, list(members)]]
    return np.average(said != held.sample.y, weights=held.sample.weight)


def kept(selector, held, seed=0):
    return selector.fit(held, run=ew.core.run.Run(seed)).selected_.tolist()
