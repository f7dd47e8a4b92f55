"""A network for long tables, which finds its own length of training."""

from itertools import pairwise
from typing import Any

import numpy as np

from ...core.classifier import Classifier
from ...core.dataset import Dataset
from ...core.parts import check_count, check_number, parameters
from ...core.run import Run, checkpoint
from ...core.splits import validation_split
from ...data.encoding.rows import Rows
from ...kernels.combining.shares import softmax
from ...typing import Array
from .ranking import row_losses

BATCH, WARM_UP = 128, 50  # rows, and steps
MOST_STEPS = 100  # between two looks at the validation rows
MOST_VALIDATED = 5_000  # rows
SCALE_RATE = 5  # how many times as fast as the weights the inputs' scales learn


@parameters
class DropoutNetwork(Classifier):
    """A multilayer perceptron with dropout, weight averaging and early stopping.

    Each input has a learnt scale, which lets the network mute a column (Holzmüller et al. 2024).
    The units are SiLU, and the optimiser is AdamW. The model is a running average of the weights,
    at the epoch where it does best on a tenth of the rows, which are held out. The columns are
    only centred, so they should be on comparable scales, as `Ramped` leaves them.

    Parameters
    ----------
    hidden : int or tuple of int
        The number of units in the hidden layer, or a tuple with the number for each hidden layer.
    dropout : float
        The probability that a hidden unit is left out for a row.
    learning_rate : float
        The step size of AdamW.
    decay : float
        The weight decay, as a multiple of the learning rate.
    n_epochs : int
        The largest number of epochs. An epoch is at most 100 batches of 128 rows.
    patience : int
        The fit ends after this many epochs without a lower validation loss.

    Attributes
    ----------
    layers_ : list of ndarray
        The scales of the inputs, and then the weights and the biases of each layer.
    """

    hidden: int | tuple[int, ...] = (128, 128)
    dropout: float = 0.1
    learning_rate: float = 0.003
    decay: float = 0.01
    n_epochs: int = 100
    patience: int = 8
    random_state: Any = None
    weights_are_copies = False

    def _fit(self, dataset: Dataset) -> None:
        if check_number("dropout", self.dropout) >= 1:
            raise ValueError(f"dropout must be below 1, not {self.dropout!r}.")
        hidden = [check_count("hidden", n) for n in np.atleast_1d(self.hidden).tolist()]
        patience = check_count("patience", self.patience)
        dataset, run = dataset.used(), Run.of(self.random_state)
        generator, self.scale_ = run.generator(), dataset.scale_for(False)
        X = self.scale_.apply(dataset.rows.matrix).astype(np.float32)
        targets = np.eye(len(dataset.classes), dtype=np.float32)[dataset.y]
        train, held = validation_split(dataset, min(0.1, MOST_VALIDATED / len(X)), run.seed)
        if not (len(train) and len(held)):
            train = held = np.arange(len(X))
        weight = (dataset.weight / BATCH).astype(np.float32)
        adam = _AdamW(
            _initial_layers([X.shape[1], *hidden], dataset.priors, generator),
            check_number("learning_rate", self.learning_rate, positive=True),
            check_number("decay", self.decay),
        )
        # Drawing a mask for each batch would cost as much as the rest, so it is a slice of these.
        is_kept = generator.random(16 * BATCH * max(hidden, default=1)) >= self.dropout
        masks = (is_kept / (1 - self.dropout)).astype(np.float32)
        n_steps, losses = min(-(-len(train) // BATCH), MOST_STEPS), []
        for epoch in range(check_count("n_epochs", self.n_epochs)):
            checkpoint()
            drawn = generator.choice(train, min(len(train), n_steps * BATCH), replace=False)
            for rows in np.array_split(drawn, n_steps):
                starts = generator.integers(len(masks) // 2, size=len(hidden))
                kept = [
                    masks[start : start + len(rows) * n].reshape(-1, n)
                    for start, n in zip(starts, hidden, strict=True)
                ]
                adam.step(gradients(adam.layers, X[rows], targets[rows], weight[rows], kept))
                adam.update_average(max(0.5 / n_steps, min(4 / adam.n_steps, 1)))
            proba = _proba(averaged := adam.averaged(), X[held])
            losses.append(row_losses(proba, dataset.y[held]) @ weight[held])
            if not np.isfinite(losses[-1]):
                raise ValueError("The network diverged. Scale the columns, or lower learning_rate.")
            if (best := int(np.argmin(losses))) == epoch:
                self.layers_ = averaged
            elif epoch - best >= patience:
                break

    def proba_of(self, rows: Rows) -> Array:
        return _proba(self.layers_, self.scale_.apply(rows.matrix))


def _initial_layers(sizes: list[int], priors: Array, generator: np.random.Generator) -> list[Array]:
    """Random weights, under which the outputs start near the priors."""
    layers: list[Array] = [np.ones(sizes[0])]
    for m, n in pairwise([*sizes, len(priors)]):
        layers += [generator.normal(0, m**-0.5, (m, n)), np.zeros(n)]
    return [*layers[:-2], 0.1 * layers[-2], np.log(priors + 1e-9)]


def _sigmoid(values: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(0.5 * values)  # several times as fast as SciPy's


def _proba(layers: list[Array], X: Array) -> Array:
    values = X * layers[0]
    for weights, bias in zip(layers[1:-2:2], layers[2:-2:2], strict=True):
        values = values @ weights + bias
        values *= _sigmoid(values)
    return softmax((values @ layers[-2] + layers[-1]).astype(np.float64))


def gradients(
    layers: list[Array], X: Array, targets: Array, weight: Array, masks: list[Array]
) -> list[Array]:
    """The gradient of the weighted log loss, with each hidden layer multiplied by its mask."""
    inputs, slopes = [X * layers[0]], []
    for weights, bias, mask in zip(layers[1:-2:2], layers[2:-2:2], masks, strict=True):
        values = inputs[-1] @ weights + bias
        gate = _sigmoid(values)
        passed = gate * mask
        inputs.append(values * passed)
        slopes.append(passed + inputs[-1] * (1 - gate))
    scores = inputs[-1] @ layers[-2] + layers[-1]
    odds = np.exp((scores - scores.max(axis=1, keepdims=True)).clip(-30))  # denormals are slow
    delta, found = (odds / odds.sum(axis=1, keepdims=True) - targets) * weight[:, None], []
    for weights in layers[-2:0:-2]:
        found += [delta.sum(axis=0), inputs.pop().T @ delta]
        delta = delta @ weights.T
        delta *= slopes.pop() if slopes else X
    return [delta.sum(axis=0), *found[::-1]]


class _AdamW:
    """Adam with decoupled weight decay, on one flat array of which `layers` are views."""

    def __init__(self, initial: list[Array], rate: float, decay: float) -> None:
        self._shapes, sizes = [one.shape for one in initial], [one.size for one in initial]
        self._ends = np.cumsum(sizes)[:-1]
        self._flat = np.concatenate(initial, axis=None, dtype=np.float32)
        self.layers, self.n_steps = self._views(self._flat), 0
        self._average = self._flat.copy()
        self._mean, self._square = np.zeros_like(self._flat), np.zeros_like(self._flat)
        self._rate = np.full_like(self._flat, rate)
        self._rate[: sizes[0]] *= SCALE_RATE
        self._kept = 1 - decay * self._rate

    def step(self, gradients: list[Array]) -> None:
        self.n_steps = t = self.n_steps + 1
        gradient = np.concatenate(gradients, axis=None) + 1e-15  # denormals are slow
        self._mean += 0.1 * (gradient - self._mean)
        self._square += 0.01 * (gradient * gradient - self._square)
        size = min(t / WARM_UP, 1) * (1 - 0.99**t) ** 0.5 / (1 - 0.9**t)
        self._flat *= self._kept
        self._flat -= size * self._rate * self._mean / (np.sqrt(self._square) + 1e-8)

    def update_average(self, share: float) -> None:
        self._average += share * (self._flat - self._average)

    def averaged(self) -> list[Array]:
        return [one.copy() for one in self._views(self._average)]

    def _views(self, flat: Array) -> list[Array]:
        parts = np.split(flat, self._ends)
        return [part.reshape(shape) for part, shape in zip(parts, self._shapes, strict=True)]
