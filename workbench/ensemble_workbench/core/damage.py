"""Make training rows scarce, or their labels wrong, for an experiment."""

from typing import Any

import numpy as np
import pandas as pd

from ..data.encoding.labels import as_labels, number_labels, require_two_classes
from ..typing import Array
from .parts import check_share
from .run import Run


def damage(
    y: Any, *, noise: float = 0, deletion: float = 0, random_state: Any = 0
) -> tuple[Array, Array]:
    """Delete some rows, and give some of the others a wrong label.

    Parameters
    ----------
    y : array-like of shape (n_samples,)
        The class labels.
    noise : float, default=0
        The share of the remaining rows that get another label, chosen at random.
    deletion : float, default=0
        The share of the rows to delete. Classes keep their proportions, and at least one row each.
    random_state : int, RandomState instance or None, default=0
        The seed of every random choice.

    Returns
    -------
    kept : ndarray of shape (n_kept,)
        The positions of the remaining rows.
    labels : ndarray of shape (n_kept,)
        Their labels.
    """
    noise, deletion = check_share("noise", noise), check_share("deletion", deletion)
    (classes, codes), run = number_labels(as_labels(y)), Run.of(random_state)
    kept = stratified(
        codes, max(len(classes), len(codes) - round(deletion * len(codes))), run.branch("rows")
    )
    codes, rng = codes[kept], run.branch("labels").generator()
    changed = rng.permutation(len(kept))[: round(noise * len(kept))]
    if len(changed):
        require_two_classes(classes)
        shift = rng.integers(1, len(classes), len(changed))
        codes[changed] = (codes[changed] + shift) % len(classes)
    return kept, classes[codes]


def stratified(y: Array, size: int, run: Run) -> Array:
    """The positions of a stratified sample of `size` rows, with every class if there is room.

    Under one seed, a smaller sample is part of every larger one.
    """
    shuffled = run.generator().permutation(len(y))
    turn = pd.Series(y[shuffled]).groupby(y[shuffled]).cumcount().to_numpy()
    return np.sort(shuffled[np.argsort(turn / np.bincount(y)[y[shuffled]], kind="stable")[:size]])
