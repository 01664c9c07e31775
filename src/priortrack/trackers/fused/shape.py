"""Size and angle, each from a filter along a row of patches that vary it, as in DSST."""

import math

import numpy as np

from priortrack.kernels import spectra
from priortrack.kernels.cells import CELL, N_CHANNELS
from priortrack.kernels.products import squared_length
from priortrack.trackers.affine import ASPECT
from priortrack.trackers.fused.cues import Peak
from priortrack.trackers.fused.features import cell_features
from priortrack.trackers.fused.fourier import (
    bell_spectrum,
    half_frequencies,
    multiply,
    real_transform,
)
from priortrack.trackers.fused.settings import FusedSettings
from priortrack.trackers.fused.views import centred, cut_patches, patch_maps

_N_STEPS = 9
_SIZE_STEP, _ANGLE_STEP = 0.04, 0.07
_CONTEXT = 1.46
_PITCH = 1.3  # a view's pixels to each of a patch's
_BELL = 1.2  # in steps
_RIDGE = 0.01
_RATE = 0.04
_FIRST_SHARE = 0.14  # The first frame's filter keeps this share, which holds off drift.
_FULL_FIT, _TURN_SHARE = 0.65, 0.9  # A peak that fits less well moves the shape less.
_CALM_FIT, _CALM_SIZE, _CALM_ANGLE = 0.8, 0.015, 0.03


class ShapeFilter:
    """A *change* is one of log size and one of angle."""

    def __init__(self, peak: Peak, target: np.ndarray, settings: FusedSettings) -> None:
        self._is_free = np.array([settings.scale, settings.rotation])
        n_columns, n_rows = np.maximum(np.round(target * _CONTEXT / _PITCH / CELL), 4).astype(int)
        self._sides = int(n_columns) * CELL, int(n_rows) * CELL
        self._steps, steps = np.array([_SIZE_STEP, _ANGLE_STEP]), centred(_N_STEPS)
        # A turn in the frame is not quite one in the view, whose two axes have different scales.
        squeeze = math.exp(peak.state[ASPECT]) * target[0] / target[1]
        grown = np.exp(steps * _SIZE_STEP)[:, None, None] * np.eye(2)
        cos, sin = np.cos(steps * _ANGLE_STEP), np.sin(steps * _ANGLE_STEP)
        turned = np.array([[cos, -sin * squeeze], [sin / squeeze, cos]]).transpose(2, 0, 1)
        axes = np.stack([grown, turned], axis=1).reshape(-1, 2, 2) * target * _CONTEXT
        self._maps = patch_maps(axes, *self._sides)
        window = np.outer(_arch(n_rows), _arch(n_columns)).astype(np.float32)
        self._window = window[..., None].repeat(N_CHANNELS, axis=2)

        transform = real_transform(_N_STEPS, _N_STEPS) * _arch(_N_STEPS) ** 2
        # What all the steps share says nothing of which is right.
        self._transform = (transform - transform.mean(axis=1, keepdims=True)).astype(np.float32)
        self._frequencies = half_frequencies(_N_STEPS)
        self._bell = bell_spectrum(self._frequencies, _N_STEPS, _BELL)[:, None]
        fine = np.linspace(steps[0], steps[-1], 10 * (_N_STEPS - 1) + 1)
        self._fine = fine[np.argsort(np.abs(fine), kind="stable")]  # On a tie, the least change.
        self._waves = np.exp(1j * np.outer(self._frequencies, self._fine))[1:]

        self._first = self._fitted(self._sample(peak), np.zeros(2))
        self._filter = self._first.copy()
        self._is_calm = False

    def follow(self, peak: Peak) -> np.ndarray:
        """Measure the change and learn. A shape that is hardly changing skips every other frame."""
        if self._is_calm and peak.fit > _CALM_FIT:
            self._is_calm = False
            return np.zeros(2)
        sample, trust = self._sample(peak), min(max(peak.fit / _FULL_FIT, 0), 1)
        change = self._change_in(sample) * (trust, trust * _TURN_SHARE)
        self._is_calm = abs(change[0]) < _CALM_SIZE and abs(change[1]) < _CALM_ANGLE
        latest = self._fitted(sample, change).ravel()
        spectra.blend(latest, 1 - _FIRST_SHARE, self._first.ravel(), _FIRST_SHARE)
        spectra.blend(self._filter.ravel(), 1 - _RATE, latest, _RATE)
        return change

    def measure(self, peak: Peak) -> np.ndarray:
        return self._change_in(self._sample(peak))

    def revert(self) -> None:
        spectra.blend(self._filter.ravel(), 0.3, self._first.ravel(), 0.7)

    def _sample(self, peak: Peak) -> np.ndarray:
        patches = cut_patches(peak.look.view.grey, self._maps, peak.offset, *self._sides)
        cells = cell_features(patches)
        cells *= self._window
        return multiply(self._transform, cells).reshape(len(self._frequencies), 2, 2, -1)

    def _change_in(self, sample: np.ndarray) -> np.ndarray:
        answer = np.empty((len(sample), 2), np.complex64)
        spectra.respond(self._filter, sample, answer)
        fits = np.einsum("fa,fs->as", answer[1:], self._waves).real
        return self._fine[fits.argmax(axis=1)] * self._steps * self._is_free

    def _fitted(self, sample: np.ndarray, change: np.ndarray) -> np.ndarray:
        wanted = self._bell * np.exp(-1j * self._frequencies[:, None] * (change / self._steps))
        ridge = _RIDGE * squared_length(sample[1].ravel()) / 2 + 1e-6
        fitted = np.zeros_like(sample)
        spectra.fit(fitted, sample, wanted.astype(np.complex64), ridge)
        return fitted


def _arch(count: int) -> np.ndarray:
    return np.cos(centred(count) / (count + 1) * np.pi)
