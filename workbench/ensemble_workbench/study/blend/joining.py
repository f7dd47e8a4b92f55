"""Bring several tables into one order of rows, by their ids or else by position."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ...data.messages import counted, some
from ...typing import Array
from .sources import Source


def aligned(sources: Sequence[Source]) -> list[Source]:
    """Return the sources with the same index, in the order of the first that has ids."""
    with_ids = [source for source in sources if source.ids is not None]
    without = [source for source in sources if source.ids is None]
    first = (with_ids or without)[0]
    # An unnamed index may repeat, as after pandas.concat, as long as nothing is joined by it.
    if any(one.table.index.name or not _same_order(one, first) for one in with_ids):
        for source in with_ids:
            _check_ids(source)
    for source in without:
        _check_positional(source, first, with_ids)
    return [
        replace(source, table=_in_order_of(first, source).set_axis(first.table.index))
        for source in sources
    ]


def _check_ids(source: Source) -> None:
    ids = source.table.index
    if not isinstance(ids, pd.MultiIndex) and (n_missing := int(np.sum(ids.isna()))):
        raise ValueError(
            f"The id is missing in {counted(n_missing, 'row')} of {source.origin}, first "
            f"at position {ids.isna().argmax()}."
        )
    if not ids.is_unique:
        raise ValueError(
            f"{source.origin} has repeated ids: {_listed(ids[ids.duplicated()].unique())}. Each "
            "row needs one prediction from each model, so average any repeats first."
        )


def _check_positional(source: Source, first: Source, with_ids: Sequence[Source]) -> None:
    """Refuse to match a source without ids by position, if that could pair the wrong rows."""
    table, index = source.table, first.table.index
    if len(table) != len(index):
        hint = ""
        if table.shape[1] == len(index):
            hint = " Its rows and columns seem to be swapped."
        elif len(index) < len(table) and first.ids is None and first.has_predictions:
            hint = " An array has the rows on its first axis; a dict or list has the models."
        raise ValueError(
            f"The numbers of rows differ: {source.origin} has {len(table):,}, and {first.origin} "
            f"has {len(index):,}.{hint}"
        )
    if other := next((one for one in with_ids if not _same_order(one, first)), None):
        raise ValueError(
            f"{source.origin} has no ids, so its rows cannot be matched: {first.origin} and "
            f"{other.origin} have theirs in different orders. Give it the ids too."
        )
    is_numbering = index.name is None and index.dtype.kind == "i" and index.is_unique
    if source.is_pandas and with_ids and is_numbering and index.isin(table.index).all():
        raise ValueError(
            f"The index of {first.origin} is a shuffled form of that of {source.origin}, so the "
            "rows could be matched by index or by position. Call sort_index() on it for the "
            "first, or reset_index(drop=True) for the second."
        )


def check_labels_index(labels: Source, source: Source) -> None:
    """Refuse labels with an unnamed index, if it would pair other rows than their position does."""
    own, ids, frame = labels.table.index, source.table.index, source.pandas_index
    if not labels.is_pandas or len(own) != len(ids) or (frame is not None and frame.equals(own)):
        return
    if frame is not None and frame.is_unique and _among(frame, own).all():
        raise ValueError(
            f"The index of {labels.origin} is that of {source.origin} in another order, so the "
            "rows could be matched by index or by position. Use loc to put them in one order for "
            "the first, or to_numpy() for the second."
        )
    wanted, found = _comparable(source, labels)
    if labels.ids is not None and not wanted.equals(found) and _among(wanted, found).all():
        raise ValueError(
            f"The index of {labels.origin} holds the ids of {source.origin} in another order, so "
            f"the rows could be matched by id or by position. Call rename_axis({ids.name!r}) on it "
            "for the first, or to_numpy() for the second."
        )


def _comparable(first: Source, source: Source) -> tuple[pd.Index, pd.Index]:
    """Return both sets of ids in a form in which they can be matched.

    Ids from a file are text. They are matched as numbers, so that 007, 7 and 7.0 are one id, only
    where they do not match as written and stay distinct as numbers.
    """
    wanted, own = first.table.index, source.table.index
    n_texts = sum(ids.inferred_type == "string" for ids in (wanted, own))
    if n_texts == 1:
        wanted, own = wanted.astype(str), own.astype(str)
    if not n_texts or wanted.equals(own) or (n_found := _among(wanted, own).sum()) == len(wanted):
        return wanted, own
    numbers = [pd.Index(pd.to_numeric(ids.to_numpy(), errors="coerce")) for ids in (wanted, own)]
    are_ids = all(ids.is_unique and not ids.hasnans and _are_exact(ids) for ids in numbers)
    if are_ids and _among(*numbers).sum() > n_found:
        return numbers[0], numbers[1]
    return wanted, own


def _among(ids: pd.Index, others: pd.Index) -> Array:
    """Return `ids.isin(others)`, which for text makes a Python object of each id and is slow."""
    return others.unique().get_indexer(ids) >= 0


def _are_exact(ids: pd.Index) -> bool:
    return ids.dtype.kind != "f" or bool((np.abs(ids) < 2**53).all())


def _same_order(source: Source, first: Source) -> bool:
    wanted, own = _comparable(first, source)
    return wanted.equals(own)


def _in_order_of(first: Source, source: Source) -> pd.DataFrame:
    if source.ids is None:
        return source.table
    wanted, own = _comparable(first, source)
    if wanted.equals(own):
        return source.table
    rows = own.get_indexer(wanted)
    for lacking, having, absent in (
        (source, first, wanted[rows < 0]),
        (first, source, own.delete(rows[rows >= 0])),
    ):
        if len(absent):
            raise ValueError(
                f"{lacking.origin} lacks {counted(len(absent), 'id')} that {having.origin} has: "
                f"{_listed(absent)}."
            )
    return source.table.iloc[rows]


def _listed(ids: pd.Index) -> str:
    return some(map(repr, ids.tolist()), 5)
