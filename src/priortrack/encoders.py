"""Ways to code a descriptor: sparse coding, and those that the paper compares with it (IV-B)."""

from typing import Protocol

import numpy as np
from scipy import sparse

from priortrack.coding import ElasticNetCoder
from priortrack.kernels.products import as_panels, correlate
from priortrack.kernels.simd import padded_zeros
from priortrack.prior import Prior

_ROWS_AT_ONCE = 256  # Their correlations stay in cache.


class Encoder(Protocol):
    def encode(self, descriptors: np.ndarray, /) -> sparse.csr_matrix: ...


def encoder_for(prior: Prior, lambda1: float, lambda2: float, solver: str = "native") -> Encoder:
    """The coding that belongs to the way in which the prior was learned."""
    if prior.method == "kmeans":
        return NearestAtom(prior.atoms)
    if prior.method == "pca":
        return Projection(prior.atoms, prior.mean)
    return ElasticNetCoder(prior.atoms, lambda1, lambda2, solver=solver)


class RawDescriptors:
    def encode(self, descriptors: np.ndarray) -> sparse.csr_matrix:
        return _full_rows(descriptors)


class NearestAtom:
    """Vector quantisation: a 1 for the nearest atom. A flat patch has no code."""

    def __init__(self, atoms: np.ndarray) -> None:
        self._panels, self._half_squares = as_panels(atoms), np.square(atoms).sum(axis=1) / 2

    def encode(self, descriptors: np.ndarray) -> sparse.csr_matrix:
        n_atoms, has_code = len(self._half_squares), descriptors.any(axis=1)
        nearest = np.empty(len(descriptors), np.int32)
        for start in range(0, len(descriptors), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            closeness = _products(descriptors[rows], self._panels, n_atoms) - self._half_squares
            nearest[rows] = closeness.argmax(axis=1)
        starts = np.append(0, np.cumsum(has_code))
        parts = np.ones(starts[-1], np.float32), nearest[has_code], starts
        return sparse.csr_matrix(parts, shape=(len(descriptors), n_atoms))


class Projection:
    """PCA: the coordinates along orthogonal atoms, from the mean. A flat patch has no code."""

    def __init__(self, atoms: np.ndarray, mean: np.ndarray) -> None:
        self._panels, self._n_atoms, self._mean = as_panels(atoms), len(atoms), mean

    def encode(self, descriptors: np.ndarray) -> sparse.csr_matrix:
        centred = (descriptors - self._mean) * descriptors.any(axis=1, keepdims=True)
        return _full_rows(_products(centred, self._panels, self._n_atoms))


def _products(rows: np.ndarray, panels: np.ndarray, n_atoms: int) -> np.ndarray:
    out = padded_zeros((len(rows), n_atoms))
    correlate(np.ascontiguousarray(rows, np.float32), panels, out)
    return out[:, :n_atoms]


def _full_rows(values: np.ndarray) -> sparse.csr_matrix:
    """CSR that stores every entry. Searching for the few zeros would cost more than they do."""
    n_rows, width = values.shape
    columns = np.tile(np.arange(width, dtype=np.int32), n_rows)
    return sparse.csr_matrix((values.ravel(), columns, np.arange(n_rows + 1) * width), values.shape)
