"""Matrix products whose every row comes out the same whatever the other rows are.

BLAS picks its summation order by matrix size and thread count. A particle filter magnifies a
last-bit difference into another track, so the products that decide a result are computed here.
"""

import numpy as np

from priortrack.kernels import kernel
from priortrack.kernels.simd import LANES, fma, load, padded_copy, round_up, spread, store, total


def as_panels(matrix: np.ndarray) -> np.ndarray:
    """(n, depth) as (n / 16, depth, 16): sixteen rows side by side, read in one stream."""
    n_rows, depth = matrix.shape
    whole = np.pad(matrix, ((0, round_up(n_rows) - n_rows), (0, 0)))
    return padded_copy(whole.reshape(-1, LANES, depth).transpose(0, 2, 1))


@kernel
def correlate(rows: np.ndarray, panels: np.ndarray, out: np.ndarray) -> None:
    """out = rows @ matrix.T, for the matrix that `as_panels` laid out."""
    last = len(rows) - 1
    for panel in range(len(panels)):
        for first in range(0, len(rows), 8):
            # A short last block repeats its final row, and needs no loop of its own.
            r0, r1, r2 = first, min(first + 1, last), min(first + 2, last)
            r3, r4, r5 = min(first + 3, last), min(first + 4, last), min(first + 5, last)
            r6, r7 = min(first + 6, last), min(first + 7, last)
            s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = spread(np.float32(0))
            for k in range(rows.shape[1]):
                column = load(panels, (panel, k, 0))
                s0 = fma(column, rows[r0, k], s0)
                s1 = fma(column, rows[r1, k], s1)
                s2 = fma(column, rows[r2, k], s2)
                s3 = fma(column, rows[r3, k], s3)
                s4 = fma(column, rows[r4, k], s4)
                s5 = fma(column, rows[r5, k], s5)
                s6 = fma(column, rows[r6, k], s6)
                s7 = fma(column, rows[r7, k], s7)
            for row, sums in ((r0, s0), (r1, s1), (r2, s2), (r3, s3)):
                store(out, (row, panel * LANES), sums)
            for row, sums in ((r4, s4), (r5, s5), (r6, s6), (r7, s7)):
                store(out, (row, panel * LANES), sums)


@kernel
def subtract_rows(
    start: np.ndarray,
    matrix: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    count: int,
    out: np.ndarray,
) -> None:
    """out = start - weights[:count] @ matrix[rows[:count]], four rows to a pass."""
    if count < 4:
        for k in range(0, len(out), LANES):
            store(out, k, load(start, k))
    for i in range(0, count - 3, 4):
        before = out if i else start
        r0, r1, r2, r3 = rows[i], rows[i + 1], rows[i + 2], rows[i + 3]
        w0, w1, w2, w3 = -weights[i], -weights[i + 1], -weights[i + 2], -weights[i + 3]
        for k in range(0, len(out), LANES):
            sums = fma(load(matrix, (r0, k)), w0, load(before, k))
            sums = fma(load(matrix, (r1, k)), w1, sums)
            sums = fma(load(matrix, (r2, k)), w2, sums)
            store(out, k, fma(load(matrix, (r3, k)), w3, sums))
    for i in range(count - count % 4, count):
        r0, w0 = rows[i], -weights[i]
        for k in range(0, len(out), LANES):
            store(out, k, fma(load(matrix, (r0, k)), w0, load(out, k)))


@kernel
def squared_length(vector: np.ndarray) -> float:
    squares = spread(np.float32(0))
    for k in range(0, len(vector), LANES):
        squares = fma(load(vector, k), load(vector, k), squares)
    return total(squares)


@kernel
def sparse_inner_products(
    rows: tuple[np.ndarray, np.ndarray, np.ndarray], panel: np.ndarray, out: np.ndarray
) -> None:
    """The upper triangle of Z Zᵀ, for Z in CSR (data, indices, indptr), sixteen columns at a time.

    `panel` is (n_features, 16) zeros, and is left so.
    """
    values, columns, starts = rows
    n_rows = len(starts) - 1
    for first in range(0, n_rows, LANES):
        end = min(first + LANES, n_rows)
        for row in range(first, end):
            for k in range(starts[row], starts[row + 1]):
                panel[np.uint32(columns[k]), row - first] = values[k]
        for row in range(end):
            even = odd = spread(0.0)
            for k in range(starts[row], starts[row + 1]):
                even, odd = odd, fma(load(panel, (columns[k], 0)), values[k], even)
            store(out, (row, first), even + odd)
        for k in range(starts[first], starts[end]):
            store(panel, (columns[k], 0), 0.0)
