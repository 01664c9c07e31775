"""Histograms of gradients on 4 px cells, normalised as Felzenszwalb's are.

A cell has two vectors of channels: 16 directions; then 8 directions without their sign, 4 of
contrast with its neighbours, and 4 that are left for colour.
"""

import numpy as np

from priortrack.kernels import kernel
from priortrack.kernels.gradients import Workspace, polar_gradient
from priortrack.kernels.simd import (
    LANES,
    absolute,
    fma,
    load,
    maximum,
    minimum,
    spread,
    store,
    total,
)

CELL = 4
N_CHANNELS = 2 * LANES
FIRST_COLOUR_CHANNEL = 28
_CLAMP = 0.2
_DIRECTIONS = np.arange(LANES, dtype=np.float32) / 2
# A pixel's share for its own cell, and for the nearer of the two beside it.
_OWN = np.array([0.625, 0.875, 0.875, 0.625], np.float32)
_BESIDE = 1 - _OWN


@kernel
def describe_cells(
    images: np.ndarray, flat: float, work: Workspace, sums: np.ndarray, out: np.ndarray
) -> None:
    """Fill `out`, (n_images, n_rows, n_columns, 32). `sums` is (n_rows + 2, n_columns + 2, 32).

    `flat` is the energy below which a block of cells fades out and is not normalised.
    """
    for n in range(len(images)):
        for row in range(sums.shape[0]):
            for column in range(sums.shape[1]):
                store(sums, (row, column, 0), 0.0)
        for y in range(out.shape[1] * CELL):
            polar_gradient(images[n], y, work)
            _add_pixel_row(y, work, sums)
        _measure_blocks(flat, sums)
        _normalise(sums, out[n])


@kernel
def _add_pixel_row(y: int, work: Workspace, sums: np.ndarray) -> None:
    row, own, beside = y // CELL + 1, _OWN[y % CELL], _BESIDE[y % CELL]
    other_row = row - 1 if y % CELL < CELL // 2 else row + 1
    n_columns = sums.shape[1] - 2
    before = here = spread(np.float32(0))
    for column in range(n_columns + 1):
        after = spread(np.float32(0))
        if column < n_columns:
            for x in range(CELL):
                pixel = np.uint64(column * CELL + x)
                distance = absolute(load(_DIRECTIONS, 0) - work.angle[pixel])
                votes = maximum(absolute(distance - 4.0) - 3.5, 0.0) * work.magnitude[pixel]
                here = fma(votes, _OWN[x], here)
                if x < CELL // 2:
                    before = fma(votes, _BESIDE[x], before)
                else:
                    after = fma(votes, _BESIDE[x], after)
        for at, share in ((row, own), (other_row, beside)):
            store(sums, (at, column, 0), fma(before, share, load(sums, (at, column, 0))))
        before, here = here, after


@kernel
def _measure_blocks(flat: float, sums: np.ndarray) -> None:
    """Copy each cell's first 8 directions after its 16, then put 1 / ‖block‖ in its last place."""
    last_row, last_column = sums.shape[0] - 2, sums.shape[1] - 2
    for row in range(1, last_row + 1):
        for column in range(1, last_column + 1):
            store(sums, (row, column, LANES), load(sums, (row, column, 0)))
    for row in range(1, last_row + 1):
        for column in range(1, last_column + 1):
            unsigned = load(sums, (row, column, 0)) + load(sums, (row, column, 8))
            sums[row, column, 30] = total(unsigned * unsigned) / 2
    for row in range(last_row + 1):
        above, below = max(row, 1), min(row + 1, last_row)
        for column in range(last_column + 1):
            left, right = max(column, 1), min(column + 1, last_column)
            energy = sums[above, left, 30] + sums[above, right, 30]
            energy += sums[below, left, 30] + sums[below, right, 30]
            sums[row, column, 31] = 1 / np.sqrt(energy + np.float32(flat))


@kernel
def _normalise(sums: np.ndarray, out: np.ndarray) -> None:
    for row in range(out.shape[0]):
        for column in range(out.shape[1]):
            signed = load(sums, (row + 1, column + 1, 0))
            unsigned = signed + load(sums, (row + 1, column + 1, 8))
            a, b = sums[row, column, 31], sums[row, column + 1, 31]
            c, d = sums[row + 1, column, 31], sums[row + 1, column + 1, 31]
            by_a, by_b = minimum(signed * a, _CLAMP), minimum(signed * b, _CLAMP)
            by_c, by_d = minimum(signed * c, _CLAMP), minimum(signed * d, _CLAMP)
            store(out, (row, column, 0), (by_a + by_b + by_c + by_d) * 0.5)
            folded = minimum(unsigned * a, _CLAMP) + minimum(unsigned * b, _CLAMP)
            folded = folded + minimum(unsigned * c, _CLAMP) + minimum(unsigned * d, _CLAMP)
            store(out, (row, column, LANES), folded * 0.5)
            for k, clamped in enumerate((by_a, by_b, by_c, by_d)):
                out[row, column, 24 + k] = total(clamped) / 4
                out[row, column, FIRST_COLOUR_CHANNEL + k] = 0
