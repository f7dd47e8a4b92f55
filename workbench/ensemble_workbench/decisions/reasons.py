"""Explain a decision by the user's columns, exactly wherever the model under the rule allows."""

from collections.abc import Callable
from contextlib import suppress
from math import ceil
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd

from ..core.meta_classifier import MetaClassifier
from ..data.unfamiliar import unchecked
from ..inspection.reasons import labels_to_explain, main_reasons
from ..inspection.tables import keeps_background
from ..typing import Array
from ..utils.progress import reporter

FIRST_BLOCK = 64  # rows
BLOCK_SECONDS = 3


def reasons_for(
    model: Any, rows: Any, proba: Any, labels: Any, n_reasons: int, **options: Any
) -> pd.DataFrame:
    """`main_reasons` for the model's `labels`; where it abstains, for the most probable class."""
    label = labels_to_explain(model, labels, lambda: np.asarray(proba))
    return explained(main_reasons, model, rows, n_reasons=n_reasons, label=label, **options)


def in_blocks(model: Any, n_rows: int, explain: Callable[[Array], pd.DataFrame]) -> pd.DataFrame:
    """Join what `explain` gives for blocks of row positions, and report the progress."""
    rows = np.arange(n_rows)
    if not keeps_background(model):
        return explain(rows)  # the rows may be their own background
    parts, done, size, start = [], 0, FIRST_BLOCK, perf_counter()
    with reporter("Finding reasons", None) as report:
        while done < n_rows:
            parts.append(explain(rows[done : done + size]))
            done += len(parts[-1])
            pace = max(perf_counter() - start, 1e-9) / done
            size = int(np.clip(BLOCK_SECONDS / pace, FIRST_BLOCK, 4 * size))
            left = f", about {ceil(pace * (n_rows - done) / 60)} min left" * (done < n_rows)
            report(done / n_rows, f"{done:,} of {n_rows:,} rows{left}")
    result = pd.concat(parts)
    result.attrs = parts[0].attrs
    return result


def explained(
    explain: Callable[..., pd.DataFrame], model: Any, rows: Any, **options: Any
) -> pd.DataFrame:
    """`contributions` or `main_reasons`, of the trees inside a decision rule if there are any.

    A calibration keeps the rows in their order, so the same columns speak for an answer before and
    after it. Only before it are the values exact, and they take a small part of the time.
    """
    inner, is_calibrated = model, False
    while isinstance(inner, MetaClassifier):
        is_calibrated |= getattr(getattr(inner, "decision_", None), "calibration", None) is not None
        inner = inner.estimator_
    with unchecked():
        if inner is not model:
            with suppress(ValueError, TypeError):  # it is not made of trees
                found = explain(inner, rows, method="exact", **options)
                if is_calibrated:
                    found.attrs = found.attrs | {"scale": f"uncalibrated {found.attrs['scale']}"}
                return found
        return explain(model, rows, **options)
