"""A plane through a table, on which rows and decisions can be drawn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image
from sklearn.decomposition import PCA

from ensemble_workbench.data.encoding.columns import is_number
from ensemble_workbench.data.unfamiliar import unchecked
from ensemble_workbench.typing import Array

from .colours import INK, PALETTE, class_colours, class_numbers, colour, rgb
from .kinds import sample_positions, sampling_note
from .plot import Axis, Marks, Plot, shortened

GRID, PIXELS = 64, 256
MAX_ROWS = 300  # the most that are drawn as dots
OUTLIER_SHARE = 0.001  # of the rows may lie beyond each edge of a map


def numeric_columns(X: pd.DataFrame) -> list[Any]:
    """The numeric columns that vary, and so can serve as an axis."""
    numbers = [name for name, dtype in X.dtypes.items() if is_number(dtype)]
    return [name for name in numbers if _varies(X[name])]


def _varies(cells: pd.Series) -> bool:
    return cells.iloc[:100].nunique() > 1 or cells.nunique() > 1  # the first rows mostly settle it


def class_key(classes: Any) -> list[tuple[str, str]]:
    """No legend where colours repeat."""
    return [(str(c), colour(i)) for i, c in enumerate(classes)] * (len(classes) <= len(PALETTE))


@dataclass(frozen=True, eq=False)
class Plane:
    columns: list[Any]
    centre: Array
    onto: Array  # columns by 2
    back: Array  # 2 by columns
    typical: pd.DataFrame  # one row, for the columns that the plane does not move
    x: Axis
    y: Axis
    note: str

    @classmethod
    def through(cls, X: pd.DataFrame, columns: Any = None) -> "Plane":
        """Along two columns, or for None along the first two principal components."""
        usable = numeric_columns(X)
        if len(usable) < 2:
            raise ValueError("A map needs two numeric columns, and this table has fewer.")
        chosen = list(columns or usable)
        values = X[chosen].to_numpy(float, na_value=np.nan)
        centre, note = np.nanmean(values, axis=0), ""
        if len(chosen) == 2:
            onto = back = np.eye(2)
            labels = [shortened(name, 40) for name in chosen]
        else:
            spread = np.nanstd(values, axis=0)
            pca = PCA(2, random_state=0).fit(np.nan_to_num((values - centre) / spread))
            onto, back = pca.components_.T / spread[:, None], pca.components_ * spread
            shares = pca.explained_variance_ratio_
            labels = [f"Principal component {i + 1} ({shares[i]:.0%} of variance)" for i in (0, 1)]
            note = f"A projection of {len(chosen)} columns: rows lie off this plane."
        typical = X.iloc[[0]].copy()
        for name in X.columns.difference(chosen, sort=False):
            if len(known := X[name].dropna()):
                middle = (
                    known.sort_values().iloc[[len(known) // 2]] if name in usable else known.mode()
                )
                typical[name] = middle.iloc[:1].array
        plane = cls(chosen, centre, onto, back, typical, Axis(), Axis(), note)
        tail = OUTLIER_SHARE * (len(X) > 1 / OUTLIER_SHARE)  # or one outlier would squeeze the rest
        low, high = np.quantile(plane.place(X), [tail, 1 - tail], axis=0)
        ends = np.array([low - 0.04 * (high - low) - 1e-9, high + 0.04 * (high - low) + 1e-9]).T
        return replace(plane, x=Axis(labels[0], tuple(ends[0])), y=Axis(labels[1], tuple(ends[1])))

    @property
    def _origin(self) -> Array:
        """Two columns keep their own units."""
        return self.centre if len(self.columns) == 2 else np.zeros(2)

    def place(self, X: pd.DataFrame) -> Array:
        values = X[self.columns].to_numpy(float, na_value=np.nan)
        return np.nan_to_num(values - self.centre) @ self.onto + self._origin

    def grid(self) -> pd.DataFrame:
        """Rows of the table that cover the plane, line by line from the top."""
        assert self.x.limits
        assert self.y.limits
        middles = (np.arange(GRID) + 0.5) / GRID
        x, y = np.meshgrid(
            np.interp(middles, [0, 1], self.x.limits),
            np.interp(middles, [0, 1], self.y.limits[::-1]),
        )
        values = (np.column_stack([x.ravel(), y.ravel()]) - self._origin) @ self.back + self.centre
        rows = self.typical.iloc[np.zeros(GRID**2, int)].reset_index(drop=True)
        rows[self.columns] = values
        return rows

    def decided(self, plot: Plot, model: Any, classes: Array, shares: Sequence[Any] = ()) -> Plot:
        """The plot, over the model's decisions. The columns in `shares` are kept within 0 to 1."""
        grid = self.grid()
        for name in shares:
            grid[name] = grid[name].clip(0, 1)
        with unchecked():  # the grid reaches past the rows
            proba = model.predict_proba(grid)
        image = _regions(proba, class_numbers(model.classes_, classes))
        note = plot.note
        if len(self.columns) < self.typical.shape[1]:
            note += " Other columns are held at their median or most frequent value."
        marks = [*plot.marks, *self.landmarks(model, classes)]
        return replace(plot, marks=marks, image=image, smooth=True, note=note.strip())

    def landmarks(self, model: Any, classes: Array) -> list[Marks]:
        """The points that the model declares, if they have a place in this plane's columns."""
        names, marks = list(map(str, self.columns)), []
        for label, points in getattr(model, "landmarks", dict)().items():
            if set(names) <= set(points):
                x, y = self.place(points[names].set_axis(self.columns, axis=1)).T
                size = 150 if len(points) < 30 else 70
                marks += [
                    Marks("dots", x, y, class_colours(points.index, classes), size=size),
                    Marks("rings", x, y, INK, label, size),
                ]
        return marks

    def plot(self, title: str, X: pd.DataFrame, y: Any, classes: Array, **look: Any) -> Plot:
        """The rows, each in the colour of its class."""
        shown = sample_positions(len(X), MAX_ROWS)
        across, up = self.place(X.iloc[shown]).T
        shades = class_colours(np.asarray(y)[shown], classes)
        marks = Marks("dots", across, up, shades, size=26, **look)
        repeated = f"Colours repeat after {len(PALETTE)} classes." * (len(classes) > len(PALETTE))
        sampled = sampling_note(len(X), "rows", MAX_ROWS)
        note = " ".join(filter(None, [self.note, sampled, repeated]))
        return Plot(title, self.x, self.y, [marks], key=class_key(classes), note=note, height=340)


def _regions(proba: Array, codes: Array) -> Array:
    """The winning class on the grid, as RGBA that is paler where it is less sure.

    `codes` numbers the columns of `proba` among all the table's classes.
    """
    layers = [
        Image.fromarray(one).resize((PIXELS, PIXELS), Image.Resampling.BILINEAR)
        for one in proba.T.reshape(-1, GRID, GRID).astype(np.float32)
    ]
    fine = np.array(layers)
    hue = np.array([rgb(colour(c)) for c in codes])[fine.argmax(axis=0)]
    return np.dstack([hue, 20 + 75 * fine.max(axis=0)]).astype(np.uint8)
