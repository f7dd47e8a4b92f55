"""Multi-layer stacking, in which combiners learn from the outputs of other combiners."""

from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone

from ...core.dataset import Dataset
from ...core.domains import FOLD_RANGE, parameter
from ...core.out_of_fold import join_folds
from ...core.outputs import HeldOut, Outputs
from ...core.parts import Part, check_count, parameters
from ...core.roles import Combiner, Pool, Stacker
from ...core.run import Run
from ...core.splits import in_row_order, inner_folds
from ...core.training import check_learner
from ...pools.naming import distinct_names
from ...typing import Array
from .generic import Stacking
from .stackingc import StackingC


@parameters
class Layer(Part):
    """One layer of `Layers`: combiners that act as the members of the next layer.

    Parameters
    ----------
    combiners : combiner, classifier, list, dict or None
        One combiner, a list of them, or a dict by name. A classifier stands for `Stacking` with
        that meta-learner. None means `Stacking()`.
    passthrough : bool
        Whether each `Stacking` of this layer also gets the rows' own features.
    keep_inputs : bool
        Whether the next layer also gets the inputs of this one.
    """

    combiners: Any = field(default=None, kw_only=False)
    passthrough: bool = False
    keep_inputs: bool = False
    defaults = {"combiners": Stacking}

    def named(self) -> dict[str, Any]:
        given = self.part("combiners")
        if isinstance(given, Mapping):
            return {str(name): one for name, one in given.items()}
        listed = list(given) if isinstance(given, list | tuple) else [given]
        return dict(zip(distinct_names(listed), listed, strict=True))

    def clones(self) -> dict[str, Combiner]:
        """Return unfitted copies of the combiners, by name."""
        self.check_choices()
        if not self.named():
            raise ValueError("A layer needs at least one combiner.")
        return {name: self._as_combiner(one, name) for name, one in self.named().items()}

    def _as_combiner(self, given: Any, name: str) -> Combiner:
        if not isinstance(given, Combiner):
            check_learner(given, f"{name!r}, if it is not one of ew.combiners,")
            given = Stacking(meta_learner=given)
        combiner: Combiner = clone(given)
        if self.passthrough and isinstance(combiner, Stacking):
            combiner.passthrough = True
        return combiner


@parameters
class Layers(Stacker):
    """Stack several layers of combiners.

    Each layer learns from out-of-fold outputs of the layer below, and is then refitted on all of
    its rows. The prediction is the mean of the top layer. `layer_outputs(outputs)` returns the
    outputs of every layer.

    Parameters
    ----------
    layers : list of Layer, or None
        The layers, from the members upwards. A combiner, a classifier or a list of them stands for
        a `Layer` with default settings. None means `StackingC` and `Stacking`, under another
        `Stacking`.
    n_folds : int
        The number of folds for the out-of-fold outputs between layers.

    Attributes
    ----------
    layers_ : list of dict
        The fitted combiners of each layer, by name.
    accuracy_ : Series
        The out-of-fold accuracy of each combiner below the top layer.

    References
    ----------
    Wolpert (1992).

    Examples
    --------
    >>> from ensemble_workbench.learners import Tree
    >>> stack = Layers([Layer([StackingC(), Tree()], passthrough=True), StackingC()])
    >>> stack.set_params(layer1__tree__max_depth=3).layers[0].combiners
    [StackingC(), Tree(max_depth=3)]
    """

    layers: Any = field(default=None, kw_only=False)
    n_folds: int = parameter(5, range=FOLD_RANGE)
    defaults = {"layers": lambda: [Layer([StackingC(), Stacking()]), Layer(Stacking())]}
    diagram = "layers"

    def listed(self) -> list[Layer]:
        """Return the layers, each as a `Layer`."""
        layers = self.part("layers")
        if not isinstance(layers, Sequence) or isinstance(layers, str) or not layers:
            raise TypeError(f"layers must be a list of at least one layer, not {layers!r}.")
        return [one if isinstance(one, Layer) else Layer(one) for one in layers]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters. With `deep`, they include such as `layer1__passthrough`."""
        params: dict[str, Any] = super().get_params(deep=False)
        for path, part in self._parts().items() if deep else ():
            inner = part.get_params(deep=not isinstance(part, Layer))
            params |= {f"{path}__{key}": value for key, value in inner.items()}
        return params

    def set_params(self, **params: Any) -> Self:
        super().set_params(**{key: value for key, value in params.items() if "__" not in key})
        for key in (key for key in params if "__" in key):
            if self.layers is None:
                self.layers = self.part("layers")
            parts = self._parts()
            path = max((p for p in parts if key.startswith(f"{p}__")), key=len, default=None)
            if path is None:
                raise ValueError(f"Invalid parameter {key!r}. The parts are {list(parts)}.")
            parts[path].set_params(**{key.removeprefix(f"{path}__"): params[key]})
        return self

    def _parts(self) -> dict[str, Any]:
        parts = {}
        for n, given in enumerate(self.layers if isinstance(self.layers, list | tuple) else (), 1):
            layer = given if isinstance(given, Layer) else Layer(given)
            if layer is given:
                parts[f"layer{n}"] = layer
            for name, one in layer.named().items() if layer.combiners is not None else ():
                if hasattr(one, "get_params") and not isinstance(one, type):
                    parts[f"layer{n}__{name}"] = one
        return parts

    def check(self, dataset: Dataset) -> None:
        check_count("n_folds", self.n_folds, 2)
        for layer in self.listed():
            for combiner in layer.clones().values():
                combiner.check_choices()
                combiner.check(dataset)

    def adapt(self, pool: Pool) -> Pool:
        for combiner in self.listed()[0].clones().values():
            pool = combiner.adapt(pool)
        return pool

    def learn(self, held: HeldOut, run: Run) -> None:
        self.layers_: list[dict[str, Combiner]] = []
        self.accuracies_: list[Array] = []
        layers = self.listed()
        for n, layer in enumerate(layers):
            self.layers_.append(_fitted(layer, held, run.branch(n)))
            if n < len(layers) - 1:
                held = self._out_of_fold(n, layer, held, run.branch(n))
                self.accuracies_.append(held.accuracy[: len(self.layers_[n])])

    def _out_of_fold(self, n: int, layer: Layer, held: HeldOut, run: Run) -> HeldOut:
        folds = [(np.arange(0), np.arange(held.n_rows))]
        if any(combiner.trained for combiner in self.layers_[n].values()):
            folds = inner_folds(held.sample, self.n_folds, run.seed)
        parts = [
            self._layer_outputs(
                n,
                _fitted(layer, held.take(train), run) if len(train) else self.layers_[n],
                held.take(test),
            )
            for train, test in folds
        ]
        tested, order = in_row_order(folds)
        joined = join_folds(parts, order, held.sample.take(tested))
        return replace(joined, has_features=held.has_features)

    def _layer_outputs(self, n: int, combiners: dict[str, Combiner], below: Outputs) -> Outputs:
        names = tuple(f"{name} (layer {n + 1})" for name in combiners)
        proba = np.stack([one.predict_proba(below) for one in combiners.values()], axis=1)
        if self.listed()[n].keep_inputs:
            names, proba = names + below.names, np.concatenate([proba, below.proba], axis=1)
        return Outputs(
            classes=below.classes,
            names=names,
            n_rows=below.n_rows,
            get_proba=lambda: proba,
            rows=below.rows,
            has_features=below.has_features,
            priors=below.priors,
        )

    def layer_outputs(self, outputs: Any, *, X: Any = None) -> list[Outputs]:
        """Return the outputs of each layer, from the lowest upwards."""
        levels = [self.needed_outputs(self.read(outputs, X))]
        for n, combiners in enumerate(self.layers_):
            levels.append(self._layer_outputs(n, combiners, levels[-1]))
        return levels[1:]

    def scores(self, outputs: Outputs) -> Array:
        return self.layer_outputs(outputs)[-1].proba[:, : len(self.layers_[-1])].mean(axis=1)

    @property
    def accuracy_(self) -> pd.Series:
        found = [
            (n + 1, name, value)
            for n, values in enumerate(self.accuracies_)
            for name, value in zip(self.layers_[n], values, strict=True)
        ]
        table = pd.DataFrame(found, columns=["layer", "combiner", "accuracy"])
        return table.set_index(["layer", "combiner"])["accuracy"]


def _fitted(layer: Layer, held: HeldOut, run: Run) -> dict[str, Combiner]:
    return {name: one.fit(held, run=run.branch(name)) for name, one in layer.clones().items()}
