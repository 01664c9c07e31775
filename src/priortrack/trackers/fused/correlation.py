"""The correlation filter that proposes places: masked, and regularised over time as in STRCF.

On each frame it minimises ‖y - f ⋆ x‖² + μ ‖f - f_before‖², with f zero outside the target, by two
steps of ADMM. The filter that answers blends that quick one with a slow average and the first.
"""

import math

import cv2
import numpy as np

from priortrack.kernels import spectra
from priortrack.kernels.cells import CELL, N_CHANNELS
from priortrack.kernels.colours import finish_cells
from priortrack.kernels.products import squared_length
from priortrack.trackers.fused.features import cell_features
from priortrack.trackers.fused.fourier import Fourier, bell_spectrum
from priortrack.trackers.fused.views import N_CELLS, View, centred, coverage, halved

_SUPPORT = 1.1  # the filter's sides, in the target's
_BELL = 1 / 16  # the wanted answer's spread, in target sizes
_TAPER = 0.6  # the share of a view over which its window falls
_LUMA_GAIN, _CHROMA_GAIN, _LIKELIHOOD_GAIN = 0.8, 5.0, 0.5
_FIRST_PENALTY, _PENALTY_GROWTH = 0.17, 10.0  # ADMM's, against the mean energy of a frequency
_SLOW_RATE, _OLD_RATE = 0.02, 0.005
_SLOW_SHARE, _FIRST_SHARE = 0.45, 0.03


class CorrelationFilter:
    def __init__(self, target: np.ndarray, stiffness: float) -> None:
        across, down = (coverage(length) for length in target * _SUPPORT / CELL)
        # Written out for each channel, as NumPy is slow to broadcast over so short an axis.
        self._mask = np.outer(down, across)[..., None].repeat(N_CHANNELS, axis=2)
        self._spill = (1 - self._mask) / _PENALTY_GROWTH
        self._whole = Fourier(N_CELLS, N_CELLS, N_CELLS)
        self._masked = Fourier(N_CELLS, len(down), len(across))
        rise = np.clip((1 - np.abs(centred(N_CELLS)) / (N_CELLS // 2 + 1)) / _TAPER, 0, 1)
        taper = np.sin(rise * np.pi / 2).astype(np.float32) ** 2
        self._window = np.outer(taper, taper)
        sigma = _BELL * math.sqrt(target.prod()) / CELL
        self._bell_down = bell_spectrum(self._whole.down, N_CELLS, sigma)
        self._bell_across = bell_spectrum(self._whole.across, N_CELLS, sigma)
        self._stiffness = stiffness

    def spectrum(self, view: View, likelihood: np.ndarray) -> np.ndarray:
        """The view's features. The colour map is one of them, so the filter learns its worth."""
        (cells,) = cell_features(view.grey[None])
        means = halved(halved(view.colours))  # Twice as fast as in one step.
        colours = np.empty((N_CELLS, N_CELLS, 4), np.float32)
        colours[..., :3], colours[..., 3] = means, likelihood
        gains = _LUMA_GAIN / 255, _CHROMA_GAIN / 255, _CHROMA_GAIN / 255, _LIKELIHOOD_GAIN
        scaled = cv2.multiply(cv2.subtract(colours, cv2.mean(means)), gains)  # type: ignore[call-overload]
        finish_cells(scaled, self._window, cells)
        return self._whole.forward(cells)

    def start(self, spectrum: np.ndarray) -> None:
        self._quick = np.zeros_like(spectrum)
        self._first = self._fit(spectrum, np.zeros(2), 0)
        self._slow, self._old = self._first.copy(), self._first.copy()
        self._answering = self._quick.copy()

    def revert(self) -> None:
        """Forget what was learned lately."""
        self._slow = self._old.copy()
        self._quick = self._answering = self._masked.forward(self._old)

    def respond(self, spectrum: np.ndarray, as_of_old: bool = False) -> np.ndarray:
        """(N_CELLS, N_CELLS): how well the target fits at each cell."""
        answer = np.empty((len(spectrum), N_CELLS), np.complex64)
        spectra.respond(
            self._masked.forward(self._old) if as_of_old else self._answering, spectrum, answer
        )
        return self._whole.inverse_plane(answer)

    def learn(self, spectrum: np.ndarray, offset: np.ndarray) -> None:
        """From the view in which the target was found, with no second pass over the features."""
        quick = self._fit(spectrum, offset, self._stiffness)
        spectra.blend(self._old.ravel(), 1 - _OLD_RATE, quick.ravel(), _OLD_RATE)
        spectra.blend(self._slow.ravel(), 1 - _SLOW_RATE, quick.ravel(), _SLOW_RATE)
        blend, length = (1 - _SLOW_SHARE - _FIRST_SHARE) * quick, _length(quick)
        for older, share in ((self._slow, _SLOW_SHARE), (self._first, _FIRST_SHARE)):
            spectra.blend(blend.ravel(), 1.0, older.ravel(), share * length / _length(older))
        self._answering = self._masked.forward(blend)

    def _fit(self, spectrum: np.ndarray, offset: np.ndarray, stiffness: float) -> np.ndarray:
        """Update the quick filter's spectrum, and return its cells."""
        x, y = offset / CELL
        down = self._bell_down * np.exp(-1j * y * self._whole.down)
        across = self._bell_across * np.exp(-1j * x * self._whole.across)
        wanted = down.astype(np.complex64)[:, None] * across.astype(np.complex64)
        energy = _length(spectrum) ** 2 / wanted.size + 1e-3

        penalty = _FIRST_PENALTY
        free = self._quick * (stiffness / (stiffness + penalty))
        spectra.fit(free, spectrum, wanted, energy * (stiffness + penalty))
        cells = self._masked.inverse(free)
        dual = cells * self._spill

        penalty *= _PENALTY_GROWTH
        free, held = (
            self._masked.forward(cells * self._mask - dual),
            penalty / (stiffness + penalty),
        )
        spectra.blend(free.ravel(), held, self._quick.ravel(), 1 - held)
        spectra.fit(free, spectrum, wanted, energy * (stiffness + penalty))
        cells = (self._masked.inverse(free) + dual) * self._mask
        self._quick = self._masked.forward(cells)
        return cells


def _length(values: np.ndarray) -> float:
    return math.sqrt(squared_length(values.ravel())) + 1e-12
