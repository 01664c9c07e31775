"""Coding many nearly equal descriptors, each from its neighbour's code."""

import numpy as np
from scipy import sparse

from priortrack.coding import ElasticNetCoder
from priortrack.kernels.tours import greedy_tour

_LONGEST_TOUR = 128  # Finding a tour is quadratic, and rounding builds up along it.
_LEAST_LIKENESS = 0.8  # Below this, mending a neighbour's code costs more than starting afresh.
_PART = 512  # Rows for a thread. It is fixed, so that their number cannot change a code.


class NeighbourCoder(ElasticNetCoder):
    """For candidates' descriptors, `n_patches` rows each. The same patch of the next is much alike.

    An atom whose gradient passes λ1 by less than `tolerance` may be left out, so a code depends a
    little on its batch.
    """

    def __init__(
        self, atoms: np.ndarray, lambda1: float, lambda2: float, n_patches: int, tolerance: float
    ) -> None:
        super().__init__(atoms, lambda1, lambda2)
        self.n_patches, self.tolerance = n_patches, tolerance

    def encode(self, descriptors: np.ndarray) -> sparse.csr_matrix:  # type: ignore[override]
        by_patch = np.arange(len(descriptors)).reshape(-1, self.n_patches).T.copy()
        likeness = np.empty(by_patch.shape, np.float32)
        for rows, alike in zip(by_patch, likeness, strict=True):
            for start in range(0, len(rows), _LONGEST_TOUR):
                tour = slice(start, start + _LONGEST_TOUR)
                greedy_tour(descriptors, rows[tour], alike[tour])
        order = by_patch.ravel()
        rows, is_warm = descriptors[order], likeness.ravel() > _LEAST_LIKENESS
        parts = [(rows[n : n + _PART], is_warm[n : n + _PART]) for n in range(0, len(rows), _PART)]
        return self._encode_parts(parts, self.tolerance)[np.argsort(order)]
