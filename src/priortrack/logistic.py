"""The logistic classifier on sparse features (the visual-prior paper's eqs. 5 to 7)."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from priortrack.kernels.cholesky import solve_in_place
from priortrack.kernels.logistic import squash
from priortrack.kernels.products import sparse_inner_products
from priortrack.kernels.simd import LANES, padded_zeros

_MAX_NEWTON_STEPS = 100
_MARGIN_TOLERANCE = 1e-6


@dataclass(frozen=True)
class LogisticClassifier:
    weights: np.ndarray  # (n_features,) float32

    @classmethod
    def fit(
        cls, positives: sparse.csr_matrix, negatives: sparse.csr_matrix, penalty: float
    ) -> "LogisticClassifier":
        """Minimise the mean logistic loss plus ½ `penalty` ‖w‖².

        The optimum is w = Zᵀ c for the samples Z, and there are a hundred samples against 14,336
        features, so Newton's method runs on c.
        """
        samples = sparse.vstack([positives, negatives], format="csr")
        labels = np.repeat([1.0, -1.0], [positives.shape[0], negatives.shape[0]])
        products = _inner_products(samples)
        ridge = penalty * len(labels)

        def cost(mix: np.ndarray, margins: np.ndarray) -> float:
            return float(np.sum(np.logaddexp(0, -labels * margins) + ridge / 2 * mix * margins))

        mix, margins = np.zeros((2, len(labels)))
        for _ in range(_MAX_NEWTON_STEPS):
            errors = _logistic(-labels * margins)
            curvature = np.maximum(errors * (1 - errors), 1e-30)
            step = (labels * errors - ridge * mix) / curvature
            solve_in_place(products + np.diag(ridge / curvature), step)
            change = np.einsum("ij,j", products, step)
            before = cost(mix, margins)
            while cost(mix + step, margins + change) > before + 1e-12:
                step, change = step / 2, change / 2
            mix, margins = mix + step, margins + change
            if np.abs(change).max() < _MARGIN_TOLERANCE:
                break
        return cls((samples.T @ mix).astype(np.float32))

    def score(self, features: sparse.csr_matrix) -> np.ndarray:
        """Each row's probability of being the target."""
        return _logistic(features @ self.weights)


def _logistic(margins: np.ndarray) -> np.ndarray:
    squash(chances := margins.astype(np.float64))
    return chances


def _inner_products(samples: sparse.csr_matrix) -> np.ndarray:
    """Z Zᵀ."""
    n_samples, n_features = samples.shape
    upper = padded_zeros((n_samples, n_samples), np.float64)
    parts = samples.data, samples.indices, samples.indptr
    sparse_inner_products(parts, padded_zeros((n_features, LANES)), upper)
    upper = np.triu(upper[:, :n_samples])
    return upper + np.triu(upper, 1).T
