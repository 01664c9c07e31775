"""Gradient histograms of grey images."""

import numpy as np

from priortrack.kernels.cells import CELL, N_CHANNELS, describe_cells
from priortrack.kernels.gradients import Workspace
from priortrack.kernels.simd import padded_empty

_FLAT_ENERGY = 100.0  # about that of a block of sensor noise


def cell_features(images: np.ndarray) -> np.ndarray:
    """(n_images, height, width) grey levels in 0..255, to (n_images, n_rows, n_columns, 32)."""
    count, height, width = images.shape
    n_rows, n_columns = height // CELL, width // CELL
    out = padded_empty((count, n_rows, n_columns, N_CHANNELS))
    sums = padded_empty((n_rows + 2, n_columns + 2, N_CHANNELS))
    describe_cells(images, _FLAT_ENERGY, Workspace.allocate(width), sums, out)
    return out
