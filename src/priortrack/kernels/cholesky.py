"""A small positive-definite solve. LAPACK's last bits depend on its thread count."""

import numpy as np

from priortrack.kernels import kernel


@kernel
def solve_in_place(matrix: np.ndarray, vector: np.ndarray) -> None:
    """Replace `vector` with matrix⁻¹ vector, and `matrix`'s upper triangle with its LDLᵀ factor."""
    size = len(vector)
    for i in range(size):
        for j in range(i + 1, size):
            factor = matrix[i, j] / matrix[i, i]
            pivot_row, row = matrix[i, j:], matrix[j, j:]
            for k in range(len(row)):
                row[k] -= factor * pivot_row[k]
            vector[j] -= factor * vector[i]
    for i in range(size - 1, -1, -1):
        for k in range(i + 1, size):
            vector[i] -= matrix[i, k] * vector[k]
        vector[i] /= matrix[i, i]
