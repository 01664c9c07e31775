"""Correlation filters on spectra of shape (n_rows, 2, n_columns, n_channels), real parts first.

A filter F answers a sample X with R = Σ conj(F) X, summed over the channels.
"""

import numpy as np

from priortrack.kernels import kernel
from priortrack.kernels.products import correlate
from priortrack.kernels.simd import LANES, fma, load, spread, store, total


@kernel
def multiply_each(matrix: np.ndarray, stack: np.ndarray, out: np.ndarray) -> None:
    """out[n] = matrix @ stack[n], whose rows are cut into vectors: (n, n_vectors, depth, 16)."""
    for n in range(len(stack)):
        correlate(matrix, stack[n], out[n])


@kernel
def _answer(filter_: np.ndarray, sample: np.ndarray, row: int, column: int) -> tuple[float, float]:
    real = imaginary = spread(np.float32(0))
    for k in range(0, sample.shape[3], LANES):
        a, b = load(filter_, (row, 0, column, k)), load(filter_, (row, 1, column, k))
        c, d = load(sample, (row, 0, column, k)), load(sample, (row, 1, column, k))
        real = real + fma(a, c, b * d)
        imaginary = imaginary + (a * d - b * c)
    return total(real), total(imaginary)


@kernel
def respond(filter_: np.ndarray, sample: np.ndarray, out: np.ndarray) -> None:
    """Put R in `out`, (n_rows, n_columns) complex."""
    for row in range(sample.shape[0]):
        for column in range(sample.shape[2]):
            real, imaginary = _answer(filter_, sample, row, column)
            out[row, column] = complex(real, imaginary)


@kernel
def fit(filter_: np.ndarray, sample: np.ndarray, wanted: np.ndarray, stiffness: float) -> None:
    """Move the filter to the F that minimises |wanted - R|² + stiffness ‖F - filter‖².

    At each frequency that is a step along X (Sherman and Morrison).
    """
    for row in range(sample.shape[0]):
        for column in range(sample.shape[2]):
            real, imaginary = _answer(filter_, sample, row, column)
            energy, _ = _answer(sample, sample, row, column)
            gain = np.float32(1) / (energy + np.float32(stiffness))
            p = (wanted[row, column].real - real) * gain
            q = (imaginary - wanted[row, column].imag) * gain
            for k in range(0, sample.shape[3], LANES):
                at_real, at_imaginary = (row, 0, column, k), (row, 1, column, k)
                c, d = load(sample, at_real), load(sample, at_imaginary)
                store(filter_, at_real, fma(c, p, load(filter_, at_real)) - d * q)
                store(filter_, at_imaginary, fma(c, q, fma(d, p, load(filter_, at_imaginary))))


@kernel
def blend(values: np.ndarray, keep: float, others: np.ndarray, share: float) -> None:
    """values = keep * values + share * others, for flat arrays of whole vectors."""
    for k in range(0, len(values), LANES):
        store(values, k, fma(load(values, k), keep, load(others, k) * share))
