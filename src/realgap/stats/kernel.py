"""The audit's inner loop: what each seed adds to the sums of one partition of the rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from realgap.stats.arrays import Bools, Floats, Ints
from realgap.stats.compiled import compiled


@compiled
def add_seeds(
    order: Ints,
    tied: Bools,
    flags: Bools | Floats,
    rows: NDArray[Any],
    weight: Floats,
    left: Ints,
    right: Ints,
    starts: Ints,
    scratch: Floats,
    beaten: Floats,
    unit_sums: Floats,
    totals: Floats,
    products: Floats,
) -> None:
    """Add a block of seeds to `unit_sums`, `totals` and `products`.

    `rows` holds a `layout.ROW` for each row. `order` ranks each seed's rows, and `tied` marks a
    place whose score the next place shares. With an empty `order` or `flags`, that part is skipped.

    Each seed gives every unit three numbers in `scratch`: the flagged weight of its positives, that of
    its negatives, and its rows' placements. These are multiplied for the pairs of units in `left` and
    `right`, in runs that begin at `starts`.
    """
    one = np.uint32(1)
    for k in range(len(totals)):
        for i in range(flags.shape[1]):
            scratch[rows[i].unit, rows[i].cell & one] += weight[i] * flags[k, i]

        # Walk up the ranking. `beaten` is the share of each side's negatives below this point and of
        # its positives above it, which is the placement of a row with the other label.
        for cell in range(len(beaten)):
            beaten[cell] = 1.0 - cell % 2
        start = 0
        for end in range(order.shape[1]):
            if tied[k, end]:
                continue
            if start == end:
                row = rows[np.uint32(order[k, end])]
                scratch[row.unit, 2] += row.share * beaten[row.cell ^ one]
                beaten[row.cell] += row.share * (2.0 * (row.cell & one) - 1.0)
            else:  # Ties count half: pass half of each tied row, place them all, then pass the rest.
                for j in range(start, end + 1):
                    row = rows[np.uint32(order[k, j])]
                    beaten[row.cell] += row.share * ((row.cell & one) - 0.5)
                for j in range(start, end + 1):
                    row = rows[np.uint32(order[k, j])]
                    scratch[row.unit, 2] += row.share * beaten[row.cell ^ one]
                for j in range(start, end + 1):
                    row = rows[np.uint32(order[k, j])]
                    beaten[row.cell] += row.share * ((row.cell & one) - 0.5)
            start = end + 1

        for s in range(len(starts) - 1):
            t0 = t1 = t2 = p00 = p01 = p10 = p11 = p22 = 0.0
            for j in range(np.uint64(starts[s]), np.uint64(starts[s + 1])):
                u, v = left[j], right[j]
                x0, x1, x2 = scratch[u, 0], scratch[u, 1], scratch[u, 2]
                y0, y1, y2 = scratch[v, 0], scratch[v, 1], scratch[v, 2]
                t0, t1, t2 = t0 + x0, t1 + x1, t2 + x2
                p00, p01, p10, p11 = p00 + x0 * y0, p01 + x0 * y1, p10 + x1 * y0, p11 + x1 * y1
                p22 += x2 * y2
            totals[k, s, 0], totals[k, s, 1], totals[k, s, 2] = t0, t1, t2
            products[s, 0, 0] += p00
            products[s, 0, 1] += p01
            products[s, 1, 0] += p10
            products[s, 1, 1] += p11
            products[s, 2, 2] += p22

        summed, fresh = unit_sums.reshape(-1), scratch.reshape(-1)
        for j in range(len(fresh)):
            summed[j] += fresh[j]
            fresh[j] = 0.0
