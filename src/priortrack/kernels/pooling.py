"""Max pooling of sparse codes into sparse features."""

import numpy as np

from priortrack.kernels import kernel


@kernel
def pool_cells(
    codes: tuple[np.ndarray, np.ndarray, np.ndarray],
    membership: np.ndarray,
    peaks: np.ndarray,
    pooled: tuple[np.ndarray, np.ndarray, np.ndarray],
) -> None:
    """Fill `pooled` from `codes`; both are CSR (data, indices, indptr).

    `membership` is (n_cells, n_patches) bool. `peaks` is (n_atoms,) zeros, and is left so.
    `pooled` needs one entry to spare.
    """
    values, atoms, starts = codes
    out_values, out_columns, out_starts = pooled
    n_cells, n_patches = membership.shape
    filled = 0
    for sample in range(len(out_starts) - 1):
        for cell in range(n_cells):
            first = filled
            for patch in range(n_patches):
                if membership[cell, patch]:
                    row = sample * n_patches + patch
                    for k in range(starts[row], starts[row + 1]):
                        # Counting a new atom without a branch: it could not be predicted.
                        atom, size = atoms[k], abs(values[k])
                        out_columns[filled] = atom
                        filled += (peaks[atom] == 0) & (size > 0)
                        peaks[atom] = max(peaks[atom], size)
            for k in range(first, filled):
                out_values[k] = peaks[out_columns[k]]
                peaks[out_columns[k]] = 0
                out_columns[k] += cell * len(peaks)
        out_starts[sample + 1] = filled


@kernel
def scale_rows(values: np.ndarray, starts: np.ndarray, length: float) -> None:
    """Scale each row of a CSR matrix to `length`."""
    for row in range(len(starts) - 1):
        entries = values[starts[row] : starts[row + 1]]
        squares = 0.0
        for value in entries:
            squares += value * value
        scale = np.float32(length / np.sqrt(max(squares, 1e-30)))
        for k in range(len(entries)):
            entries[k] *= scale
