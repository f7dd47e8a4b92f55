"""Grow the whole subtree of a small node by Gini impurity, with each row in a lane of a vector.

Most nodes of a tree are small, and sorting them is mostly mispredicted branches. Here a node is a
set of lanes, one bit each, and each lane scores the cut after its own row, so nothing is sorted.
The weights must be whole numbers, as a bootstrap sample's are. All sums are then exact in any
order, and the splits are those that `best_gini_cut` would choose.
"""

from typing import Any

import numpy as np

from ...typing import Array
from ..bits import LANES, count_bits, first_bit, mask_below
from ..draws import draw, draw_next
from ..jit import signed, step, unsigned
from ..lanes import at_most, least, load, spread, store
from .gini import ROUNDING_FLOOR, TIE_FACTOR, perfect_gain
from .nodes import Nodes, set_leaf, set_pure_leaf, set_split
from .ranks import Ranked
from .records import copies_of, label_of, row_of
from .splitting import between_ranks
from .vectors import MAX_WHOLE, gathered, where

MAX_WEIGHT = 64  # a gain's terms reach this to the fourth power, which float32 still holds exactly
ONE, UNIT, ZERO, FAR = unsigned(1), np.float32(1), np.float32(0), np.float32(MAX_WHOLE)
NEARLY = np.float32(1 - 1e-5)  # gains within this factor of the best are compared in float64

# Where each vector starts in `vectors`. TOTAL has a value for each class of the node, SAME_CLASS
# for each of its rows, and the others for each lane. The columns' ranks follow from RANKS on.
CLASS, WEIGHT, TOTAL, SAME_CLASS, MISSING_LAST, RANKS = (unsigned(LANES * i) for i in range(6))
# The same within each contender: a column whose best cut is about as good as any so far.
RANK, SIDE, CONTRAST, LOSS, COLUMN, CONTENDER_SIZE = (unsigned(LANES * i) for i in range(6))
NO_CUT = np.float32(1)  # the loss of a cut that is not allowed; others have minus their gain
# The same for `indices`: each lane's row, the node's lanes and their places in TOTAL, and for each
# column the root of the subtree whose ranks are loaded.
ROW, LANE, LABEL, LOADED = (unsigned(LANES * i) for i in range(4))


@step
def fill_lanes(
    records: Array, start: int, n: int, vectors: Array, indices: Array, key: Array
) -> None:
    """Give each of a node's `n` rows a lane, in order of class."""
    own = records[start:]
    for i in range(LANES):
        key[i], indices[ROW + unsigned(i)] = 2**31 - 1, row_of(own[0])  # spare lanes repeat a row
    for i in range(n):
        key[i] = label_of(own[i]) * LANES + i
    for i in range(n):
        lane, record = count_bits(mask_below(key, 0, key[i])), own[i]
        vectors[CLASS + lane], vectors[WEIGHT + lane] = label_of(record), copies_of(record)
        indices[ROW + lane] = row_of(record)


@step
def grow_subtree(
    ranked: Ranked, nodes: Nodes, shares: Array, varying: Array,
    vectors: Array, indices: Array, contenders: Array,
    total: Array, present: Array, pending: Array, columns: Array,
    root: int, n_rows: int, levels: int, max_features: int, lightest: np.float32,
    n_nodes: int, n_mixed: int, state: np.uint64,
) -> tuple[int, int, np.uint64]:  # fmt: skip
    """Grow up to `levels` below an impure `root`. Return `n_nodes`, `n_mixed` and `state`."""
    pending[0, 0], pending[0, 1], pending[0, 2] = root, (1 << n_rows) - 1, levels
    n_pending, rank, is_sparse = 1, ranked.rank, len(varying) > 0
    # If most columns will be drawn, loading them now spares a mispredicted branch for each.
    is_narrow = not is_sparse and 4 * len(columns) <= n_rows * max_features
    for column in range(len(columns) if is_narrow else 0):
        _load_ranks(rank, unsigned(column), root, vectors, indices)
    while n_pending:
        n_pending -= 1
        top = unsigned(n_pending)
        at, inside, levels = unsigned(pending[top, 0]), unsigned(pending[top, 1]), pending[top, 2]
        first, node_weight = unsigned(first_bit(inside)), nodes.weight[at]
        k, n, squares = _list_lanes(inside, vectors, indices, total, present)
        if is_sparse:
            _unite_marks(ranked.marks, indices, n, varying)
        if not is_narrow and k > 2:  # with two classes, a perfect split often ends the draws early
            _load_ahead(rank, state, columns, max_features, varying, root, vectors, indices)

        lowest, end, perfect = NO_CUT / np.float32(2), unsigned(0), perfect_gain(total, k)
        # Any column that tells two rows apart splits them perfectly, so it needs no score.
        is_pair, column = n == 2 and lightest == UNIT, 0
        for drawn in range(len(columns) if levels > 0 else 0):
            if end and (drawn >= max_features or -lowest >= perfect):
                break
            state, column = draw_next(state, columns, drawn)
            if not _may_vary(varying, column):
                continue
            start = RANKS + unsigned(column * LANES)
            _load_ranks(rank, unsigned(column), root, vectors, indices)
            ranks, one = load(vectors, start), spread(vectors[start + first])
            if not inside & ~(at_most(ranks, one) & at_most(one, ranks)):
                continue
            if is_pair:
                end = ONE
                break
            while True:
                side, contrast, loss = _score_cuts(
                    vectors, indices, start, inside, n, node_weight, squares, lightest
                )
                own = least(loss)  # what follows has no branch, so the next column need not wait
                end *= unsigned(own * NEARLY >= lowest)
                store(contenders, end + RANK, load(vectors, start))
                store(contenders, end + SIDE, side)
                store(contenders, end + CONTRAST, contrast)
                store(contenders, end + LOSS, loss)
                contenders[end + COLUMN] = column
                end += CONTENDER_SIZE * unsigned(own <= lowest * NEARLY)
                lowest = min(lowest, own)
                missing = inside & at_most(load(vectors, start), spread(ZERO))
                if not missing:
                    break
                # Try the missing values on the side of the small values too.
                store(vectors, MISSING_LAST, where(missing, spread(FAR), ranks))
                start = MISSING_LAST

        if not end:
            n_mixed = set_leaf(nodes, at, shares, n_mixed, total, present, k)
            continue
        if is_pair:
            above, right, right_weight = _pair_cut(vectors, indices, column)
        else:
            column, above, right, right_weight = _best_cut(
                contenders, end, lowest, inside, node_weight
            )
        ranks = load(vectors, RANKS + unsigned(column * LANES))
        left_weight = node_weight - right_weight
        below = least(where(inside & ~at_most(ranks, spread(above)), ranks, spread(FAR)))
        threshold = between_ranks(
            ranked.values, ranked.offset[unsigned(column)], signed(below), signed(above)
        )
        missing = inside & at_most(ranks, spread(ZERO))
        missing_right = (missing & right) != 0 if missing else right_weight > left_weight
        set_split(nodes, at, column, threshold, missing_right, n_nodes)
        # Each child is made a leaf, and is visited only if it is impure. That needs no branch.
        for child, own, weight in ((1, right, right_weight), (0, inside ^ right, left_weight)):
            at, top = unsigned(n_nodes + child), unsigned(n_pending)
            label = vectors[CLASS + unsigned(first_bit(own))]
            set_pure_leaf(nodes, at, label)
            nodes.weight[at] = weight
            pending[top, 0], pending[top, 1], pending[top, 2] = at, own, levels - 1
            n_pending += own & ~at_most(load(vectors, CLASS), spread(label)) != 0
        n_nodes += 2
    return n_nodes, n_mixed, state


@step
def _list_lanes(
    inside: np.uintp, vectors: Array, indices: Array, total: Array, present: Array
) -> tuple[int, np.uintp, np.float32]:
    """List a node's classes and lanes. Return their counts, and the sum of squared totals."""
    k, n, rest, previous, class_weight, squares = 0, unsigned(0), inside, -UNIT, ZERO, ZERO
    while rest:
        lane = unsigned(first_bit(rest))
        rest &= rest - ONE
        label, weight = vectors[CLASS + lane], vectors[WEIGHT + lane]
        same = np.float32(label == previous)
        k += label != previous
        c, before = unsigned(k - 1), class_weight * same
        previous, class_weight = label, before + weight
        squares += weight * (before + class_weight)
        total[c], vectors[TOTAL + c], present[c] = class_weight, class_weight, label
        indices[LANE + n], indices[LABEL + n], vectors[SAME_CLASS + n] = lane, c, same
        n += ONE
    return k, n, squares


@step
def _unite_marks(marks: Array, indices: Array, n: np.uintp, varying: Array) -> None:
    """Mark the columns in which any of the node's rows is above the smallest value."""
    for word in range(len(varying)):
        varying[word] = 0
    for i in range(n):
        row = indices[ROW + indices[LANE + i]]
        for word in range(len(varying)):
            varying[word] |= marks[row, word]


@step
def _may_vary(varying: Array, column: int) -> bool:
    return len(varying) == 0 or varying[unsigned(column >> 6)] >> unsigned(column & 63) & ONE != 0


@step
def _load_ahead(
    rank: Array, state: np.uint64, columns: Array, n_drawn: int, varying: Array, root: int,
    vectors: Array, indices: Array,
) -> None:  # fmt: skip
    """Load the columns that are likely to be drawn next, so that their cache misses overlap."""
    for drawn in range(min(n_drawn, len(columns))):
        state, pick = draw(state, drawn, len(columns))
        if _may_vary(varying, columns[unsigned(pick)]):
            _load_ranks(rank, unsigned(columns[unsigned(pick)]), root, vectors, indices)


@step
def _load_ranks(rank: Array, column: np.uintp, root: int, vectors: Array, indices: Array) -> None:
    if indices[LOADED + column] != root:
        indices[LOADED + column] = root
        store(vectors, RANKS + column * unsigned(LANES), gathered(rank[column], indices, ROW))


@step
def _score_cuts(
    vectors: Array, indices: Array, start: np.uintp, inside: np.uintp, n: np.uintp,
    node_weight: np.float32, squares: np.float32, lightest: np.float32,
) -> tuple[Any, Any, Any]:  # fmt: skip
    """For the cut after each of the ranks at `start`: its side's weight, its contrast and loss."""
    ranks, zero = load(vectors, start), spread(ZERO)
    side = class_side = side_squares = cross_products = zero
    for i in range(n):
        lane = indices[LANE + i]
        counted = at_most(spread(vectors[start + lane]), ranks)
        weight = where(counted, spread(vectors[WEIGHT + lane]), zero)
        before = class_side * spread(vectors[SAME_CLASS + i])
        class_side, side = before + weight, side + weight
        side_squares = side_squares + weight * (before + class_side)
        cross_products = cross_products + weight * spread(vectors[TOTAL + indices[LABEL + i]])
    whole, limit = spread(node_weight), spread(lightest)
    contrast = whole * (whole * side_squares - (side + side) * cross_products)
    contrast = contrast + side * side * spread(squares)
    allowed = inside & at_most(limit, side) & at_most(limit, whole - side)
    return side, contrast, where(allowed, contrast / (side * (side - whole)), spread(NO_CUT))


@step
def _pair_cut(
    vectors: Array, indices: Array, column: int
) -> tuple[np.float32, np.uintp, np.float32]:
    """The rank of the cut between a node's two rows, and its side's lane and weight."""
    start, first, second = RANKS + unsigned(column * LANES), indices[LANE], indices[LANE + ONE]
    lane = unsigned(first if vectors[start + first] < vectors[start + second] else second)
    return vectors[start + lane], ONE << lane, vectors[WEIGHT + lane]


@step
def _best_cut(
    contenders: Array, end: np.uintp, lowest: np.float32, inside: np.uintp, node_weight: np.float32
) -> tuple[int, np.float32, np.uintp, np.float32]:
    """The column and rank of the best cut in float64, and its side's lanes and weight."""
    best, column, cut, cut_side, cut_weight = -1.0, 0, ZERO, unsigned(0), ZERO
    exact, bar = np.float64(node_weight), spread(lowest * NEARLY)
    for start in range(unsigned(0), end, CONTENDER_SIZE):
        ranks, near = load(contenders, start + RANK), at_most(load(contenders, start + LOSS), bar)
        while near:  # in order of rank, as the first of equal gains wins
            rank = least(where(near, ranks, spread(FAR)))
            up_to = at_most(ranks, spread(rank))
            lane = start + unsigned(first_bit(near & up_to))
            near &= ~up_to
            side_weight, own = contenders[lane + SIDE], contenders[lane + CONTRAST]
            sizes = side_weight * (exact - side_weight) + ROUNDING_FLOOR * exact * exact
            if own > best * sizes:
                best, column = own / sizes * TIE_FACTOR, signed(contenders[start + COLUMN])
                cut, cut_side, cut_weight = rank, inside & up_to, side_weight
    return column, cut, cut_side, cut_weight
