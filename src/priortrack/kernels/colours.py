"""Colour histograms of a view, and the maps that they give."""

import numpy as np

from priortrack.kernels import kernel
from priortrack.kernels.cells import CELL, FIRST_COLOUR_CHANNEL
from priortrack.kernels.simd import LANES, load, maximum, store

N_BINS = 16 * 32 * 32  # Luma is binned more coarsely than chroma, for light changes it most.
_LEAST_SHARE = 1e-12  # Shares that faded any further would become slow, subnormal numbers.


@kernel
def split_colours(pixels: np.ndarray, grey: np.ndarray, bins: np.ndarray) -> None:
    """The grey levels and histogram bins of flat YCrCb pixels."""
    for n in range(len(bins)):
        luma, red, blue = pixels[3 * n], pixels[3 * n + 1], pixels[3 * n + 2]
        grey[n] = luma
        bins[n] = (luma >> 4 << 10) + (red >> 3 << 5) + (blue >> 3)


@kernel
def look_up_cells(bins: np.ndarray, table: np.ndarray, out: np.ndarray) -> None:
    """Each cell's mean of `table` at its pixels' bins."""
    for row in range(out.shape[0]):
        for column in range(out.shape[1]):
            sums = np.float32(0)
            for y in range(CELL):
                for x in range(CELL):
                    sums += table[bins[np.uint64(row * CELL + y), np.uint64(column * CELL + x)]]
            out[row, column] = sums / (CELL * CELL)


@kernel
def update_histogram(
    bins: np.ndarray,
    outer: tuple[int, int, int, int],
    hole: tuple[int, int, int, int],
    rate: float,
    shares: np.ndarray,
) -> None:
    """Blend in the pixels inside `outer` but not `hole`. Each is (left, top, right, bottom)."""
    for k in range(0, len(shares), LANES):
        store(shares, k, maximum(load(shares, k) * (1 - rate), _LEAST_SHARE))
    area = (outer[2] - outer[0]) * (outer[3] - outer[1]) - (hole[2] - hole[0]) * (hole[3] - hole[1])
    weight = np.float32(rate / max(area, 1))
    for y in range(outer[1], outer[3]):
        row, is_holed = bins[y], hole[1] <= y < hole[3]
        for colour in row[outer[0] : hole[0] if is_holed else outer[2]]:
            shares[colour] += weight
        for colour in row[hole[2] if is_holed else outer[2] : outer[2]]:
            shares[colour] += weight


@kernel
def finish_cells(colours: np.ndarray, window: np.ndarray, cells: np.ndarray) -> None:
    """Put each cell's four `colours` in its last channels, and weigh it by `window`."""
    for row in range(cells.shape[0]):
        for column in range(cells.shape[1]):
            weight = window[row, column]
            for k in range(0, cells.shape[2], LANES):
                store(cells, (row, column, k), load(cells, (row, column, k)) * weight)
            for k in range(4):
                cells[row, column, FIRST_COLOUR_CHANNEL + k] = colours[row, column, k] * weight
