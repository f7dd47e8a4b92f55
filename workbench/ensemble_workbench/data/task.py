"""From a table as it was read to features and labels, with an account of every choice."""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd

from ..utils.hints import did_you_mean
from .description import CONVENTION_NAMES, Description
from .duplicates import count_duplicates, find_copies
from .encoding.columns import IDENTIFIER_SHARE, MANY_CATEGORIES, Column, is_number, learn_column
from .encoding.labels import as_labels, number_labels, require_two_classes
from .encoding.schema import as_table
from .messages import Note, counted, some

ID_NAME = re.compile(r"(?:^|[\W_])(?i:id|uuid|key|index|unnamed)(?:$|[\W_])|[a-z]I[dD]$")
MANY_NUMERIC_CLASSES = 30
ROLES = {"number": "numbers", "date": "dates", "text": "free text"}


@dataclass(frozen=True, eq=False, repr=False)
class Task:
    """A table that is ready for `fit` or `compare`. Print it to see what was understood.

    Parameters
    ----------
    X : DataFrame of shape (n_samples, n_features)
        The columns in use.
    y : Series of shape (n_samples,)
        The labels.
    groups : Series of shape (n_samples,) or None
        The group of each row, if a column of groups was named.
    columns : list
        The names of all the table's columns.
    roles : dict
        For each column in use: "numbers", "categories", "dates" or "free text".
    left_out : dict
        For each column that was left out, the reason.
    unlabelled : int
        The number of rows that were dropped for having no label.
    warnings : list of str
        What the user should check, such as a column that gives the target away.
    skipped : list of int
        The lines of the file that were not part of the table.
    id_column : str or None
        The column that identifies the rows.
    description : Description or None
        How the file was read, if the table came from one.

    Attributes
    ----------
    n_copies : int
        The number of rows that are duplicates of others.
    """

    X: pd.DataFrame
    y: pd.Series
    groups: pd.Series | None
    columns: list[Hashable]
    roles: dict[Hashable, str]
    left_out: dict[Hashable, str]
    unlabelled: int
    warnings: list[Note]
    skipped: list[int]
    id_column: Hashable | None = None
    description: Description | None = None

    @cached_property
    def n_copies(self) -> int:
        """The number of rows that are duplicates of others."""
        return count_duplicates(find_copies(self.X, self.y))

    def __repr__(self) -> str:
        return self.summary()

    def summary(self, group_copies: bool = True) -> str:
        """Describe the table, and every choice that was made about it.

        Parameters
        ----------
        group_copies : bool, default=True
            Whether to say that duplicate rows stay on one side of every split.

        Returns
        -------
        str
            A few lines of text.
        """
        counts = self.y.value_counts()
        lines = [
            f"{counted(len(self.X), 'row')}, {counted(self.X.shape[1], 'column')} in use.",
            f"Target {self.y.name!r}, {len(counts)} classes: "
            + some(f"{k} ({n:,})" for k, n in counts.items()),
        ]
        if self.groups is not None:
            lines.append(f"Groups {self.groups.name!r}: {self.groups.nunique():,}")
        lines += [
            f"{role.capitalize()}: {some(names)}" for role, names in _by_value(self.roles).items()
        ]
        if (described := self.description) is not None:
            lines.insert(0, f"Read as {described.dialect}.")
            lines += self._formats(described)
        if self.n_copies:
            lines.append(
                f"{counted(self.n_copies, 'row')} "
                + (
                    "are duplicates of others."
                    if self.n_copies > 1
                    else "is a duplicate of another."
                )
                + " They stay on one side of every split." * group_copies
            )
        lines += [
            f"Left out, {why}: {some(names)}" for why, names in _by_value(self.left_out).items()
        ]
        if self.unlabelled:
            lines.append(
                f"Left out, no label: {self.unlabelled:,} of the rows (if NA or ? is a class, "
                "see --missing)"
            )
        if self.skipped:
            lines.append(f"Left out, titles, notes or totals: line {some(self.skipped, 8)}")
        lines += [f"Check: {warning}" for warning in self.warnings]
        return "\n".join(
            fill(line, 100, subsequent_indent="  ", break_on_hyphens=False) for line in lines
        )

    def _formats(self, description: Description) -> list[str]:
        """The columns in use that are written otherwise than a program would write them."""
        formats: dict[Hashable, str] = {
            column.name: column.format
            for column in description.columns
            if column.name in self.roles and column.format not in ("", CONVENTION_NAMES["."])
        }
        return [
            f"{how.capitalize()}: {some(names, 5)}" for how, names in _by_value(formats).items()
        ]


def prepare(
    table: pd.DataFrame,
    target: Hashable,
    *,
    groups: Hashable | None = None,
    drop: Sequence[Hashable] = (),
    keep: Sequence[Hashable] = (),
) -> Task:
    """Split a table into features and labels, leaving out what cannot be learnt from.

    Identifiers, constant or empty columns, and rows with no label are left out. A column is given
    by its name or, if no name matches, by its number from 1.

    Parameters
    ----------
    table : DataFrame
        The features and the labels, for example from `read_table`.
    target : str or int
        The column of labels.
    groups : str or int, default=None
        A column whose equal values mark rows that must stay on one side of every split.
    drop : list of str or int, default=()
        Further columns to leave out.
    keep : list of str or int, default=()
        Columns to use even if they would be left out.

    Returns
    -------
    Task
        It has `X`, `y` and `groups`. Print it to see what was left out, and what to check.

    Raises
    ------
    ValueError
        If a column is not found, if the target does not hold classes, or if no feature is left.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"land": "NZ", "price": [3, 9, 4], "sold": ["yes", "no", "yes"]})
    >>> task = prepare(table, "sold")
    >>> task.roles, task.left_out
    ({'price': 'numbers'}, {'land': 'constant'})
    """
    as_table(table)
    target = find_column(table, target)
    groups = None if groups is None else find_column(table, groups)
    if groups == target:
        raise ValueError(f"{target!r} cannot be both the target and the groups. Choose another.")
    dropped, kept = ({find_column(table, name) for name in names} for names in (drop, keep))
    labelled = table[target].notna() & (table[target].astype(str).str.strip() != "")
    if not labelled.any():
        raise ValueError(f"The target column {target!r} is empty. Choose another.")
    whole, table = table, table[labelled.to_numpy()]
    y = _labels(table[target])

    description = Description.of_table(whole)
    notes, ignored = ((), ()) if description is None else (description.notes, description.ignored)
    roles, left_out, warnings = {}, {}, [*notes, *_spelling_warnings(y)]
    for name, values in table.items():
        if name in (target, groups):
            continue
        if name in dropped:
            left_out[name] = "as asked"
            continue
        if name in ignored and name not in kept:
            left_out[name] = "as the file asks"
            continue
        column = learn_column(values)
        if name not in kept and (reason := _reason_to_leave_out(whole[name], column)):
            left_out[name] = reason
            continue
        roles[name] = ROLES.get(column.kind, "categories")
        warnings += _column_warnings(values, column, y)
        warnings += _spelling_warnings(values.dropna()) if column.kind == "category" else []
    if not roles:
        reasons = (
            some(f"{name} ({why})" for name, why in left_out.items()) or "there is only the target"
        )
        raise ValueError(f"No column is left to learn from: {reasons}.")
    by = None if groups is None else table[groups]
    return Task(
        table[list(roles)],
        y,
        by,
        list(table.columns),
        roles,
        left_out,
        int((~labelled).sum()),
        warnings,
        table.attrs.get("skipped_lines", []),
        find_id_column(whole.drop(columns=target), left_out),
        description,
    )


def find_id_column(table: pd.DataFrame, left_out: Mapping[Hashable, str]) -> Hashable | None:
    """The column that best identifies the rows. One named as an id is preferred."""

    def rank(name: Hashable) -> tuple[bool, bool]:
        values = table[name]
        whole = values.dtype.kind != "f" or not (values.dropna() % 1).any()
        return whole and 2 * values.count() > len(
            values
        ) and values.dropna().is_unique, _named_as_id(name)

    ranks = {
        name: rank(name)
        for name in table
        if left_out.get(name) == "identifiers" or _named_as_id(name)
    }
    fit = [name for name in ranks if ranks[name][0] or left_out.get(name) == "identifiers"]
    return max(fit, key=ranks.__getitem__, default=None)


def _named_as_id(name: Hashable) -> bool:
    return bool(ID_NAME.search(str(name)))


def find_column(table: pd.DataFrame, wanted: Hashable) -> Hashable:
    if wanted in table.columns:
        return wanted
    text = str(wanted).strip()
    alike = [name for name in table.columns if str(name).casefold() == text.casefold()]
    if len(alike) == 1:
        return alike[0]
    if text.isdecimal() and 1 <= int(text) <= table.shape[1]:
        return table.columns[int(text) - 1]
    hint = did_you_mean(text, map(str, table.columns))
    raise ValueError(
        f"No column is called {wanted!r}. {hint}Give a name or a number from 1 to "
        f"{table.shape[1]}. The columns are {some(table.columns, 30)}."
    )


def _labels(values: pd.Series) -> pd.Series:
    distinct = values.nunique()
    if is_number(values.dtype) and (
        (values % 1 != 0).any()
        or (distinct > MANY_NUMERIC_CLASSES and distinct**2 > 2 * len(values))
    ):
        raise ValueError(
            f"The target {values.name!r} looks continuous: {distinct:,} different numbers from "
            f"{values.min():g} to {values.max():g}. A classifier needs classes. Choose another "
            "column, or cut this one into ranges. If these numbers are classes, write them as text."
        )
    if distinct > MANY_NUMERIC_CLASSES and 2 * distinct > len(values):
        raise ValueError(
            f"The target {values.name!r} has {distinct:,} different values in {len(values):,} "
            "rows, "
            "so it looks like an identifier or free text. Choose the column that holds the classes."
        )
    if values.dtype.kind == "f":  # Missing values made these whole numbers floats.
        values = values.astype(np.int64)
    require_two_classes(number_labels(as_labels(values))[0])
    return values


def _reason_to_leave_out(values: pd.Series, column: Column) -> str | None:
    present = values.dropna()
    n, distinct = len(present), present.nunique()
    if not n:
        return "empty"
    if distinct == 1 and n == len(values):
        return "constant"
    if column.kind == "category" and distinct > 5:
        max_share = IDENTIFIER_SHARE
        if _named_as_id(values.name) or n <= MANY_CATEGORIES:
            max_share = 0.5 if distinct > 10 else 0.75
        if distinct > max_share * n:
            return "identifiers"
    if column.kind == "number" and distinct > 10 and values.dtype.kind != "m":
        numbers = column.parse(present)
        counts_up = distinct == n and np.ptp(numbers) == n - 1
        if (numbers == numbers.round()).all() and (
            counts_up or (_named_as_id(values.name) and 2 * distinct > n)
        ):
            return "identifiers"
    return None


def _column_warnings(values: pd.Series, column: Column, y: pd.Series) -> list[Note]:
    if column.kind == "text":
        return []
    notes, encoded = [], column.parse(values) if column.kind != "category" else None
    if encoded is not None and column.kind == "number" and len(values) > 20:
        whole = encoded[encoded == encoded.round()]
        if len(np.unique(whole)) > 0.9 * len(values) and whole.min() >= 100_000:
            notes.append(
                Note(
                    f"{values.name!r} holds long numbers that hardly repeat. If it is an "
                    "identifier, leave it out.",
                    "drop",
                )
            )
    if column.kind == "category":
        words = [text for text in column.categories if text and not text.replace(".", "").isdigit()]
        if len(words) == 1 and len(column.categories) > 6:
            notes.append(
                Note(f"{values.name!r} counts as categories only because it holds {words[0]!r}.")
            )
    key = values.factorize()[0] if encoded is None else np.nan_to_num(encoded, nan=np.inf)
    if _leaks_target(key, y.factorize()[0], ordered=encoded is not None):
        notes.append(
            Note(
                f"{values.name!r} alone gives the target away. If it is not known before the "
                "target is, leave it out, or the scores will be too high.",
                "drop",
            )
        )
    return notes


def _leaks_target(key: Any, y: Any, ordered: bool) -> bool:
    """Whether the row with the nearest value has the same label almost without fail."""
    sample = np.random.default_rng(0).permutation(len(y))[:20_000]  # Shuffling breaks ties fairly.
    order = sample[np.argsort(key[sample], kind="stable")]
    key, y = key[order], y[order]
    if ordered:  # Even with separate ranges, the label changes once between each two classes.
        wrong = np.count_nonzero(y[1:] != y[:-1]) - y.max()
    else:
        same = key[1:] == key[:-1]
        alone = np.count_nonzero(np.bincount(key + 1) == 1)
        wrong = np.count_nonzero(same & (y[1:] != y[:-1])) + alone
    by_chance = len(y) - (np.bincount(y) ** 2).sum() / len(y)
    return bool(by_chance >= 5 and wrong <= 0.04 * by_chance)


def _spelling_warnings(y: pd.Series) -> list[Note]:
    spellings = _by_value({label: "".join(str(label).casefold().split()) for label in y.unique()})
    alike = [" and ".join(map(repr, one)) for one in spellings.values() if len(one) > 1]
    if not alike:
        return []
    others = f" So do {some(alike[1:], 2)}." if alike[1:] else ""
    return [
        Note(
            f"In {y.name!r}, {alike[0]} differ only in case or spacing, and count as different "
            f"values.{others} If they are one, spell them alike."
        )
    ]


def _by_value(mapping: dict[Hashable, str]) -> dict[str, list[Hashable]]:
    grouped: dict[str, list[Hashable]] = {}
    for key, value in mapping.items():
        grouped.setdefault(value, []).append(key)
    return grouped
