"""Run a forest on many rows at once, with one bit for each row.

A set of up to `ROWS` rows is one `Lanes` of 32-bit words. Each split is visited once, and divides
the set that reaches it with a few vector instructions. So the work follows the number of nodes,
where walking each row to its leaf follows the depth times the number of rows.

**Which rows go right.** A value's rank is the number of its column's thresholds below it, and is
written as two digits. The rows above a threshold are those with a larger high digit, or with the
same one and a larger low digit. So a column needs one set for each value of each digit.

**Which leaf a row reaches.** A tree numbers its distinct leaves with short codes. A row starts with
the code of the leftmost leaf, and each right turn flips the bits in which the two children's
leftmost leaves differ.
"""

from functools import cached_property
from math import log2
from typing import Any, NamedTuple

import numpy as np

from ...typing import Array
from ..bits import LANES
from ..integer_lanes import repeated
from ..jit import kernel, read_only, step, unsigned
from ..lanes import aligned, load, store
from .forest import Forest

ROWS = 32 * LANES
NO_LEAF = 1 << 31
FEW_CELLS = 150_000  # fewer rows times trees walk in 2 ms, which would never repay compiling


class BitSlicedForest(Forest):
    """A joined forest that runs bit-sliced whenever that is less work than walking."""

    def leaves(self, matrix: Array) -> Array:
        if not self._slicing_pays(*matrix.shape):
            return super().leaves(matrix)
        return self._program.run(matrix)

    @cached_property
    def _program(self) -> "Program":
        return Program.of(self)

    def _slicing_pays(self, n_rows: int, n_columns: int) -> bool:
        """Compare estimates of the processor cycles, with a share of making the program."""
        n_trees, n_nodes = len(self.roots), len(self.left)
        if n_rows * n_trees < FEW_CELLS:
            return False
        walking = n_rows * n_trees * 5 * log2(n_nodes / n_trees)
        ranking = n_rows * n_columns * (6 + log2(1 + n_nodes / n_columns))
        n_blocks, n_classes = -(-n_rows // ROWS), self.shares.shape[1]
        return ranking + n_nodes * 20 + n_blocks * 8 * (n_nodes + n_trees * n_classes) < walking


class Program(NamedTuple):
    """A forest's splits in the order in which they run, and the thresholds that they refer to.

    The sets of rows lie end to end in one array, and a set is named by where it starts. The first
    is empty. Each column then has a set for its missing values, those of its low digit, those of
    its high digit, and an empty one.
    """

    thresholds: Array  # each column's, distinct and rising
    columns: Array  # (columns, 5): its number, its range of thresholds, first set, low digit's bits
    splits: Array  # (splits, 5): the sets of two digits and of missing values; its slot; its flip
    trees: Array  # (trees, 4): its range of splits, its leftmost leaf's code, the bits of a code
    offsets: Array  # for each tree, what turns the code of an impure leaf into its `leaf`
    n_classes: int
    n_sets: int
    n_slots: int

    @classmethod
    def of(cls, forest: Forest) -> "Program":
        n_classes = forest.shares.shape[1]
        nodes, splits, trees, offsets = _depth_first(
            forest.left, forest.leaf, forest.roots, n_classes
        )
        feature = forest.feature[nodes].astype(np.intp)
        thresholds, counts, position = _distinct_thresholds(feature, forest.threshold[nodes])
        starts, shift = counts.cumsum() - counts, np.frexp(counts)[1] // 2
        n_sets = (3 + (1 << shift) + (counts >> shift)) * (counts > 0)
        first_set = (1 + n_sets.cumsum() - n_sets) * LANES
        columns = np.c_[np.arange(len(counts)), starts, starts + counts, first_set, shift]
        least_right = position - starts[feature] + 1  # the least rank that goes right
        splits[:, 0], splits[:, 1] = _digit_sets(least_right, first_set[feature], shift[feature])
        splits[:, 2] = first_set[feature] * forest.missing_right[nodes]
        n_slots = int(splits[:, 3].max(initial=0)) // 2 + 2
        return cls(
            thresholds, columns[counts > 0], splits, trees, offsets, n_classes,
            1 + int(n_sets.sum()), n_slots,
        )  # fmt: skip

    def run(self, matrix: Array) -> Array:
        """As `Forest.leaves`."""
        n_cells, n_bits = len(matrix) * len(self.trees), int(self.trees[:, 3].max())
        leaves = np.empty(n_cells + LANES, np.int32)
        planes = np.zeros((LANES, n_bits, -(-len(self.trees) // LANES) * LANES), np.int32)
        sets, stack, flips = (_empty_sets(n) for n in (self.n_sets, self.n_slots, 1 << n_bits))
        _run(*self[:6], read_only(matrix), sets, stack, flips, planes, leaves)
        return leaves[:n_cells].reshape(len(matrix), -1)


def _distinct_thresholds(feature: Array, threshold: Array) -> tuple[Array, Array, Array]:
    """The distinct thresholds by column, each column's count, and each split's position in them."""
    order = threshold.argsort()
    short = feature.astype(np.min_scalar_type(feature.max(initial=0)))  # for a radix sort
    order = order[short[order].argsort(kind="stable")]
    feature, threshold = feature[order], threshold[order]
    is_new, position = np.ones(len(order), bool), np.empty(len(order), np.intp)
    is_new[1:] = (feature[1:] != feature[:-1]) | (threshold[1:] != threshold[:-1])
    position[order] = is_new.cumsum() - 1
    return threshold[is_new], np.bincount(feature[is_new]), position


def _empty_sets(n: int) -> Array:
    return aligned(np.zeros(n * LANES, np.float32)).view(np.int32)


@kernel
def _depth_first(left: Array, leaf: Array, roots: Array, n_classes: int) -> tuple[Array, ...]:
    """The node of each split, and `splits`, `trees` and `offsets`, still without the sets.

    A slot is twice the place on the stack of the rows that reach the split. Those that go right
    take over that place, and if they split again, the slot is odd and the others go on top.
    """
    n_nodes, n_trees = len(left), len(roots)
    nodes, splits = np.empty(n_nodes // 2, np.int64), np.empty((n_nodes // 2, 5), np.uint32)
    trees = np.empty((n_trees, 4), np.int64)
    offsets = np.empty(n_trees, np.int32)
    codes, pending, n_splits = np.empty(n_nodes, np.int64), np.empty(n_nodes + 1, np.int64), 0
    for t in range(n_trees):
        root, end = roots[t], roots[t + 1] if t + 1 < n_trees else n_nodes
        first_impure, bits_used = NO_LEAF, 1
        for node in range(root, end):
            first_impure = min(first_impure, leaf[node] if leaf[node] >= n_classes else NO_LEAF)
        offset = offsets[t] = 0 if first_impure == NO_LEAF else first_impure - n_classes
        for node in range(end - 1, root - 1, -1):
            codes[node] = leaf[node] - offset * (leaf[node] >= n_classes)
            codes[node] = codes[root + left[node]]  # a split takes its leftmost leaf's
            bits_used |= codes[node]
        trees[t, 0], trees[t, 2], trees[t, 3] = n_splits, codes[root], _bit_length(bits_used)
        pending[0], top = root, 0 if left[root] else -1
        while top >= 0:
            if n_splits == len(nodes):
                raise ValueError("Two splits of a tree share a child.")
            node = pending[top]
            child = root + left[node]
            nodes[n_splits] = node
            right_splits = root + left[child + 1] != child + 1
            splits[n_splits, 3] = 2 * top + right_splits
            splits[n_splits, 4] = (codes[child] ^ codes[child + 1]) * LANES
            pending[top] = child + 1
            top += right_splits
            pending[top] = child
            top -= root + left[child] == child
            n_splits += 1
        trees[t, 1] = n_splits
    return nodes[:n_splits], splits[:n_splits], trees, offsets


@step
def _bit_length(number: int) -> int:
    length = 0
    while number >> length:
        length += 1
    return length


@step
def _digit_sets(rank: Any, first_set: Any, shift: Any) -> tuple[Any, Any]:
    """The sets of the rows whose high digit, and whose low digit, is at least that of `rank`."""
    high, low = rank >> shift, rank & ((1 << shift) - 1)
    return first_set + (1 + (1 << shift) + high) * LANES, first_set + (1 + low) * LANES


@kernel
def _run(
    thresholds: Array, columns: Array, splits: Array, trees: Array, offsets: Array, n_classes: int,
    matrix: Array, sets: Array, stack: Array, flips: Array, planes: Array, leaves: Array,
) -> None:  # fmt: skip
    values, ranks, has_impure = np.empty(ROWS), np.empty(ROWS, np.int64), False
    for offset in offsets:
        has_impure |= offset > 0
    for first in range(0, len(matrix), ROWS):
        n_rows, has_missing = min(ROWS, len(matrix) - first), False
        for at in range(0, len(sets), LANES):
            store(sets, at, repeated(0))
        for c in range(len(columns)):
            column = columns[c]
            for row in range(n_rows):
                values[row] = matrix[unsigned(first + row), unsigned(column[0])]
            _rank(thresholds[column[1] : column[2]], values, n_rows, ranks)
            has_missing |= _fill_sets(column, values, ranks, n_rows, sets)
        for t in range(len(trees)):
            tree = trees[t]
            _divide(splits[tree[0] : tree[1]], sets, has_missing, stack, flips)
            _write_planes(tree[2], tree[3], flips, stack, planes, t)
        _read_planes(planes, n_rows, len(trees), leaves[first * len(trees) :])
        for row in range(first, first + n_rows if has_impure else 0):
            codes = leaves[row * len(trees) :]
            for t in range(len(trees)):
                codes[t] += offsets[t] * (codes[t] >= n_classes)


@step
def _rank(thresholds: Array, values: Array, n_rows: int, ranks: Array) -> None:
    """Count the thresholds below each value, by binary searches that advance together.

    Each step appends a bit. Adding half of the span instead would compile to a branch under AVX2.
    """
    for row in range(n_rows):
        ranks[row] = 0
    last = len(thresholds) - 1
    for bit in range(_bit_length(len(thresholds)) - 1, -1, -1):
        for row in range(n_rows):
            middle = min(((2 * ranks[row] + 1) << bit) - 1, last)
            ranks[row] = 2 * ranks[row] + (values[row] > thresholds[unsigned(middle)])
    for row in range(n_rows):
        ranks[row] = min(ranks[row], len(thresholds))


@step
def _fill_sets(column: Array, values: Array, ranks: Array, n_rows: int, sets: Array) -> bool:
    """Put the rows in a column's sets, and return whether a value is missing.

    Neighbouring rows go to different words, so that no write waits for the one before.
    """
    first_set, shift, has_missing = column[3], column[4], False
    for row in range(n_rows):
        high, low = _digit_sets(ranks[row], first_set, shift)
        word, bit = row % LANES, 1 << (row // LANES)
        sets[unsigned(high + word)] |= bit
        sets[unsigned(low + word)] |= bit
        if values[row] != values[row]:
            sets[unsigned(first_set + word)] |= bit
            has_missing = True
    first_high, first_low = _digit_sets(0, first_set, shift)
    _accumulate(sets, first_low, first_high - LANES)
    _accumulate(sets, first_high, _digit_sets(column[2] - column[1], first_set, shift)[0])
    return has_missing


@step
def _accumulate(sets: Array, first: int, last: int) -> None:
    """Add to each set the rows of the later ones."""
    union = repeated(0)
    for at in range(last, first - 1, -LANES):
        union = union | load(sets, at)
        store(sets, at, union)


@step
def _divide(splits: Array, sets: Array, has_missing: bool, stack: Array, flips: Array) -> None:
    """Run one tree. `flips` gathers, for each pattern of bits, the rows whose code it flips."""
    store(stack, 0, repeated(-1))
    for s in range(len(splits)):
        high, low, slot, flip = splits[s, 0], splits[s, 1], splits[s, 3], splits[s, 4]
        above = load(sets, high + LANES) | (load(sets, high) & load(sets, low))
        if has_missing:
            above = above | load(sets, splits[s, 2])
        rows = load(stack, (slot >> 1) * LANES)
        right = rows & above
        store(stack, (slot >> 1) * LANES, right)
        store(stack, ((slot + 1) >> 1) * LANES, rows ^ right)
        store(flips, flip, load(flips, flip) ^ right)


@step
def _write_planes(code: int, n_bits: int, flips: Array, room: Array, planes: Array, t: int) -> None:
    """For each bit of tree `t`'s codes, write the rows that have it set. It empties `flips`."""
    for bit in range(planes.shape[1] - 1, -1, -1):
        plane, half = repeated(-(code >> bit & 1)), (LANES << bit) if bit < n_bits else 0
        for at in range(0, half, LANES):
            rows = load(flips, half + at)
            plane = plane ^ rows
            store(flips, at, load(flips, at) ^ rows)
            store(flips, half + at, repeated(0))
        store(room, 0, plane)
        for word in range(LANES):
            planes[word, bit, unsigned(t)] = room[word]


@step
def _read_planes(planes: Array, n_rows: int, n_trees: int, leaves: Array) -> None:
    """Write each row's leaves. What spills past a row is overwritten by the next."""
    n_bits, width, one = planes.shape[1], planes.shape[2], repeated(1)
    for row in range(n_rows):
        first, place = row % LANES * n_bits * width, repeated(row // LANES)
        for t in range(0, width, LANES):
            codes = repeated(0)
            for bit in range(n_bits - 1, -1, -1):
                codes = (codes << one) | ((load(planes, first + bit * width + t) >> place) & one)
            store(leaves, row * n_trees + t, codes)
