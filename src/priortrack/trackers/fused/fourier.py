"""Fourier transforms of small grids of many channels, as matrix products.

With the channels side by side in vectors, that is faster than an FFT of each, and a filter that
covers only a few cells costs only those.
"""

import numpy as np

from priortrack.kernels.simd import LANES, padded_copy, padded_empty
from priortrack.kernels.spectra import multiply_each
from priortrack.trackers.fused.views import centred


class Fourier:
    """Between the middle (n_rows, n_columns) of a grid of odd `size`, and half of its spectrum."""

    def __init__(self, size: int, n_rows: int, n_columns: int) -> None:
        self.down, self.across = half_frequencies(size), 2 * np.pi * centred(size) / size
        first = real_transform(size, n_rows)
        angles = np.outer(self.across, centred(n_columns))
        second = np.block([[np.cos(angles), np.sin(angles)], [-np.sin(angles), np.cos(angles)]])
        mirrored = np.repeat(np.where(self.down > 0, 2, 1), 2)
        self._first, self._second, self._back, self._last = (
            np.ascontiguousarray(matrix, np.float32)
            for matrix in (first, second, second.T, first.T * mirrored / size**2)
        )
        # For one channel the columns fill the vectors: real parts, then imaginary, from pairs.
        pairs = second.reshape(2, size, 2, n_columns).transpose(1, 0, 2, 3)
        self._columns = padded_copy(pairs.reshape(2 * size, 2, n_columns))

    def forward(self, grid: np.ndarray) -> np.ndarray:
        """(n_rows, n_columns, n_channels) to (size // 2 + 1, 2, size, n_channels)."""
        half = multiply(self._first, grid)
        spectrum = multiply(self._second, half, len(self.down))
        return spectrum.reshape(len(self.down), 2, -1, grid.shape[-1])

    def inverse(self, spectrum: np.ndarray) -> np.ndarray:
        half = multiply(self._back, spectrum, len(self.down))
        return multiply(self._last, half).reshape(len(self._last), -1, spectrum.shape[-1])

    def inverse_plane(self, spectrum: np.ndarray) -> np.ndarray:
        """One channel's (size // 2 + 1, size) complex64, to (n_rows, n_columns)."""
        half = multiply(spectrum.view(np.float32), self._columns)
        return multiply(self._last, half)[0, :, : len(self._back) // 2]


def half_frequencies(size: int) -> np.ndarray:
    """In radians a step. A real signal's other frequencies mirror these."""
    return 2 * np.pi * np.arange(size // 2 + 1) / size


def real_transform(size: int, count: int) -> np.ndarray:
    """The matrix from the middle `count` values to each frequency's real and imaginary part."""
    angles = np.outer(half_frequencies(size), centred(count))
    return np.stack([np.cos(angles), -np.sin(angles)], axis=1).reshape(-1, count)


def bell_spectrum(frequencies: np.ndarray, size: int, sigma: float) -> np.ndarray:
    """Of a Gaussian of height 1 in the middle of `size` steps."""
    steps = centred(size)
    return (np.cos(np.outer(frequencies, steps)) * np.exp(-0.5 * (steps / sigma) ** 2)).sum(axis=1)


def multiply(matrix: np.ndarray, values: np.ndarray, count: int = 1) -> np.ndarray:
    """`matrix` times each of `count` matrices that lie one after another in `values`."""
    stack = values.reshape(count, matrix.shape[1], -1, LANES)
    out = padded_empty((count, len(matrix), stack.shape[2] * LANES))
    multiply_each(matrix, stack.transpose(0, 2, 1, 3), out)
    return out
