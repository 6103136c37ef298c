"""The inner loops of `passes`, compiled. Each seed fills `scratch` with its units' two varying terms."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from realgap.stats.arrays import Bools, Floats, Ints
from realgap.stats.compiled import compiled, vectorised


class Work(NamedTuple):
    """A layout's arrays, and the sums to which a block of seeds is added."""

    rows: NDArray[Any]
    starts: Ints
    pairs: Ints
    pair_starts: Ints
    scratch: Floats
    unit_sums: Floats
    totals: Floats
    products: Floats


@compiled
def add_values(values: Bools | Floats, work: Work) -> None:
    """`values` is 2 × seeds × rows."""
    rows, scratch = work.rows, work.scratch
    for seed in range(values.shape[1]):
        for i in range(len(rows)):
            row = rows[i]
            scratch[row.unit, 0] += row.weight * values[0, seed, i]
            scratch[row.unit, 1] += row.weight * values[1, seed, i]
        _add_seed(seed, work)


@compiled
def add_placements(order: Ints, tied: Bools, cell_weight: Floats, work: Work) -> None:
    """`order` ranks each seed's rows, and `tied` marks a place whose score the next place shares."""
    rows, scratch, one = work.rows, work.scratch, np.uint32(1)
    # Going up the ranking, a negative adds to the share of its cell that lies below, and a positive takes from the
    # share of its cell that lies above. That share is the placement of a row with the other label.
    beaten, step = np.empty(len(cell_weight)), np.zeros(len(cell_weight))
    for cell in range(len(step)):
        if cell_weight[cell] > 0:
            step[cell] = (2 * (cell % 2) - 1) / cell_weight[cell]
    for seed in range(len(order)):
        for cell in range(len(beaten)):
            beaten[cell] = 1 - cell % 2
        start = 0
        for end in range(order.shape[1]):
            if tied[seed, end]:
                continue
            if start == end:
                row = rows[np.uint32(order[seed, end])]
                scratch[row.unit, row.cell & one] += row.weight * beaten[row.cell ^ one]
                beaten[row.cell] += row.weight * step[row.cell]
            else:  # Ties count half: pass half of each tied row, place them all, then pass the rest.
                for j in range(start, end + 1):
                    row = rows[np.uint32(order[seed, j])]
                    beaten[row.cell] += row.weight * step[row.cell] / 2
                for j in range(start, end + 1):
                    row = rows[np.uint32(order[seed, j])]
                    scratch[row.unit, row.cell & one] += row.weight * beaten[row.cell ^ one]
                for j in range(start, end + 1):
                    row = rows[np.uint32(order[seed, j])]
                    beaten[row.cell] += row.weight * step[row.cell] / 2
            start = end + 1
        _add_seed(seed, work)


@vectorised
def _add_seed(seed: int, work: Work) -> None:
    """Add what `scratch` holds to the sums, and clear it."""
    scratch, unit_sums, n_domains = work.scratch, work.unit_sums, len(work.products)
    for domain in range(n_domains):
        xx = xy = yx = yy = 0.0
        for j in range(np.uint64(work.pair_starts[domain]), np.uint64(work.pair_starts[domain + 1])):
            unit, partner = work.pairs[0, j], work.pairs[1, j]
            xx, xy = xx + scratch[unit, 0] * scratch[partner, 0], xy + scratch[unit, 0] * scratch[partner, 1]
            yx, yy = yx + scratch[unit, 1] * scratch[partner, 0], yy + scratch[unit, 1] * scratch[partner, 1]
        add_square(work.products[domain, 1], xx, xy, yx, yy)
    for domain in range(n_domains):
        sum_x = sum_y = xx = xy = yy = 0.0
        for unit in range(np.uint64(work.starts[domain]), np.uint64(work.starts[domain + 1])):
            x, y = scratch[unit, 0], scratch[unit, 1]
            sum_x, sum_y, xx, xy, yy = sum_x + x, sum_y + y, xx + x * x, xy + x * y, yy + y * y
            unit_sums[unit, 0], unit_sums[unit, 1] = unit_sums[unit, 0] + x, unit_sums[unit, 1] + y
            scratch[unit, 0] = scratch[unit, 1] = 0.0
        work.totals[domain, seed, 0], work.totals[domain, seed, 1] = sum_x, sum_y
        add_square(work.products[domain, 0], xx, xy, xy, yy)


@compiled
def add_square(square: Floats, xx: float, xy: float, yx: float, yy: float) -> None:
    square[0, 0], square[0, 1] = square[0, 0] + xx, square[0, 1] + xy
    square[1, 0], square[1, 1] = square[1, 0] + yx, square[1, 1] + yy
