"""Multi-scale max pooling (the visual-prior paper's eqs. 3 and 4)."""

import numpy as np
from scipy import sparse

from priortrack.kernels.pooling import pool_cells, scale_rows
from priortrack.sift import PATCH, STEP, count_patches

CELLS_PER_SIDE = (1, 2, 3)
N_PYRAMID_CELLS = sum(count**2 for count in CELLS_PER_SIDE)


def pyramid_membership(size: int) -> np.ndarray:
    """Which patches of a `size` px square lie in which of the 1 + 4 + 9 cells.

    Returns (n_cells, n_patches) bool. A patch lies where its centre does, and one centred on a
    border lies on both sides, so that the pyramid is symmetric.
    """
    centres = PATCH // 2 + STEP * np.arange(count_patches(size))
    levels = []
    for n_cells in CELLS_PER_SIDE:
        cell = np.arange(n_cells)[:, None]
        along = (cell * size <= centres * n_cells) & (centres * n_cells <= (cell + 1) * size)
        levels.append(np.kron(along, along))
    return np.concatenate(levels)


def max_pool(
    codes: sparse.csr_matrix, membership: np.ndarray, length: float | None = None
) -> sparse.csr_matrix:
    """Pool (n_samples * n_patches, n_atoms) codes into (n_samples, n_cells * n_atoms) features.

    With `length`, each row that is not empty is scaled to it.
    """
    n_cells, n_patches = membership.shape
    n_samples, n_atoms = codes.shape[0] // n_patches, codes.shape[1]
    room = 1 + np.diff(codes.indptr).reshape(-1, n_patches).sum(axis=0) @ membership.sum(axis=0)
    values, columns = np.empty(room, np.float32), np.empty(room, np.int32)
    starts = np.zeros(n_samples + 1, np.int32)
    pool_cells(
        (codes.data, codes.indices, codes.indptr),
        membership,
        np.zeros(n_atoms, np.float32),
        (values, columns, starts),
    )
    if length:
        scale_rows(values, starts, length)
    parts = (values[: starts[-1]], columns[: starts[-1]], starts)
    return sparse.csr_matrix(parts, shape=(n_samples, n_cells * n_atoms))
