"""The two halves of a dictionary-learning step.

For fixed codes C and descriptors X, eq. 1 depends on the atoms D only through the sums CᵀC and
CᵀX. Atom j's best value, with the others fixed, is d_j + (CᵀX - CᵀC D)_j / (CᵀC)_jj, brought back
into the unit ball (Mairal, Bach, Ponce and Sapiro, 2009).
"""

import numpy as np

from priortrack.kernels import kernel
from priortrack.kernels.products import squared_length, subtract_rows
from priortrack.kernels.simd import LANES, fma, load, store


@kernel
def add_sums(
    codes: tuple[np.ndarray, np.ndarray, np.ndarray],
    descriptors: np.ndarray,
    code_products: np.ndarray,
    descriptor_products: np.ndarray,
) -> None:
    """Add CᵀC's lower triangle, packed row by row, and CᵀX, for CSR codes with sorted indices."""
    values, atoms, starts = codes
    for row in range(len(descriptors)):
        for i in range(starts[row], starts[row + 1]):
            atom, value = atoms[i], values[i]
            offset = atom * (atom + 1) // 2
            for j in range(starts[row], i + 1):
                code_products[np.uint64(offset + atoms[j])] += value * values[j]
            for k in range(0, descriptors.shape[1], LANES):
                sums = load(descriptor_products, (atom, k))
                store(descriptor_products, (atom, k), fma(load(descriptors, (row, k)), value, sums))


@kernel
def squared_errors(
    codes: tuple[np.ndarray, np.ndarray, np.ndarray],
    descriptors: np.ndarray,
    atoms: np.ndarray,
    residual: np.ndarray,
    out: np.ndarray,
) -> None:
    """‖x - a D‖² for each descriptor and its CSR code. `residual` is scratch."""
    values, used, starts = codes
    for row in range(len(descriptors)):
        first, count = starts[row], np.int64(starts[row + 1] - starts[row])
        subtract_rows(descriptors[row], atoms, used[first:], values[first:], count, residual)
        out[row] = squared_length(residual)


@kernel
def descend(
    code_products: np.ndarray,
    descriptor_products: np.ndarray,
    atoms: np.ndarray,
    partners: np.ndarray,
    weights: np.ndarray,
    pull: np.ndarray,
) -> None:
    """Move each used atom in turn to its best value. The last three arguments are scratch."""
    for atom in range(len(atoms)):
        own = code_products[atom * (atom + 3) // 2]
        if own <= 0:
            continue
        count = np.int64(0)
        for other in range(len(atoms)):
            high, low = max(atom, other), min(atom, other)
            partners[count] = other
            weights[count] = code_products[high * (high + 1) // 2 + low]
            count += weights[count] != 0
        subtract_rows(descriptor_products[atom], atoms, partners, weights, count, pull)
        for k in range(len(pull)):
            pull[k] = atoms[atom, k] + pull[k] / own
        scale = 1 / max(1.0, np.sqrt(squared_length(pull)))
        for k in range(len(pull)):
            atoms[atom, k] = pull[k] * scale
