"""Algorithm 1 of "Transferring Visual Prior for Online Object Tracking" (Wang et al., 2012)."""

import numpy as np
from scipy import sparse

from priortrack.boxes import Box
from priortrack.prior import Prior
from priortrack.trackers.affine import result_of, state_of, warp
from priortrack.trackers.appearance import Appearance
from priortrack.trackers.base import Result, Tracker
from priortrack.trackers.particles import ParticleFilter
from priortrack.trackers.representation import Representation
from priortrack.trackers.samples import background_states, target_states
from priortrack.trackers.tvp_settings import SifttSettings

_BLUR = 0.5  # in warped pixels
_LOST_BELOW = 0.25


class TvpTracker(Tracker):
    """With no prior it is the paper's SIFTT, which pools the descriptors themselves."""

    def __init__(self, settings: SifttSettings, seed: int, prior: Prior | None = None) -> None:
        self.settings, self.seed = settings, seed
        self._representation = Representation(settings, prior)

    def target_codes(self, frame: np.ndarray) -> sparse.csr_matrix:
        """(n_patches, n_atoms): the codes of the target in the frame that was tracked last."""
        return self._representation.codes(self._patches(frame, self._filter.state[None]))

    def _start(self, frame: np.ndarray, box: Box) -> None:
        settings, state = self.settings, state_of(box)
        self._random = np.random.default_rng(self.seed)
        self._filter = ParticleFilter(state, frame.shape, settings, self._random)
        positives = self._features(frame, target_states(state, settings.n_samples, self._random))
        self._appearance = Appearance(positives, self._background(frame), settings)
        self._n_followed = 0

    def _follow(self, frame: np.ndarray) -> Result:
        appearance = self._appearance
        confidence = self._filter.step(
            lambda states: appearance.scores(self._features(frame, states))[0]
        )
        appearance.remember(self._features(frame, self._filter.state[None]))
        self._n_followed += 1
        if self._n_followed % self.settings.retrain_every == 0:
            appearance.retrain(self._background(frame), self._random)
        return result_of(self._filter.state, confidence, confidence < _LOST_BELOW)

    def _background(self, frame: np.ndarray) -> sparse.csr_matrix:
        count, share = self.settings.n_samples, self.settings.wrong_size_share
        return self._features(
            frame, background_states(self._filter.state, count, share, self._random)
        )

    def _features(self, frame: np.ndarray, states: np.ndarray) -> sparse.csr_matrix:
        return self._representation.features(self._patches(frame, states))

    def _patches(self, frame: np.ndarray, states: np.ndarray) -> np.ndarray:
        settings = self.settings
        return warp(frame, self._white, states, settings.warp_size, settings.context, _BLUR)
