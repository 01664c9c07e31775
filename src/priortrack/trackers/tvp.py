"""Algorithm 1 of "Transferring Visual Prior for Online Object Tracking" (Wang et al., 2012)."""

import numpy as np
from scipy import sparse

from priortrack.boxes import Box
from priortrack.encoders import Encoder, RawDescriptors, encoder_for
from priortrack.logistic import LogisticClassifier
from priortrack.prior import Prior
from priortrack.trackers.affine import result_of, state_of
from priortrack.trackers.base import Result, Tracker
from priortrack.trackers.particles import ParticleFilter
from priortrack.trackers.representation import Representation
from priortrack.trackers.samples import SampleMemory, background_states, target_states
from priortrack.trackers.tvp_settings import SifttSettings, TvpSettings

_LOST_BELOW = 0.25


class TvpTracker(Tracker):
    """With no prior it is the paper's SIFTT, which pools the descriptors themselves."""

    def __init__(self, settings: SifttSettings, seed: int, prior: Prior | None = None) -> None:
        self.settings, self.seed = settings, seed
        encoder: Encoder = RawDescriptors()
        if prior is not None:
            assert isinstance(settings, TvpSettings)
            encoder = encoder_for(prior, settings.lambda1, settings.lambda2)
        self._representation = Representation(encoder, settings)

    def target_codes(self, frame: np.ndarray) -> sparse.csr_matrix:
        """(n_patches, n_atoms): the codes of the target in the frame that was tracked last."""
        return self._representation.codes(frame, self._white, self._filter.state[None])

    def _start(self, frame: np.ndarray, box: Box) -> None:
        settings, state = self.settings, state_of(box)
        self._random = np.random.default_rng(self.seed)
        self._filter = ParticleFilter(state, frame.shape, settings, self._random)
        positives = self._features(frame, target_states(state, settings.n_samples, self._random))
        negatives = self._background(frame)
        self._first = self._current = LogisticClassifier.fit(positives, negatives, settings.penalty)
        self._memory = SampleMemory(positives, negatives, settings)
        self._n_followed = 0

    def _follow(self, frame: np.ndarray) -> Result:
        settings = self.settings
        confidence = self._filter.step(lambda states: self._score(self._features(frame, states)))
        state = self._filter.state

        self._memory.add_frame(self._features(frame, state[None]))
        self._n_followed += 1
        if self._n_followed % settings.retrain_every == 0:
            self._memory.add_round(self._background(frame), self._random)
            samples = self._memory.positives(), self._memory.negatives()
            self._current = LogisticClassifier.fit(*samples, settings.penalty)
        return result_of(state, confidence, confidence < _LOST_BELOW)

    def _score(self, features: sparse.csr_matrix) -> np.ndarray:
        """Eq. 12. A blank candidate has no features, which eq. 7 would call an even chance."""
        r = self.settings.r
        blend = (1 - r) * self._first.score(features) + r * self._current.score(features)
        return np.where(features.getnnz(axis=1), blend, 0)

    def _background(self, frame: np.ndarray) -> sparse.csr_matrix:
        count, share = self.settings.n_samples, self.settings.wrong_size_share
        return self._features(
            frame, background_states(self._filter.state, count, share, self._random)
        )

    def _features(self, frame: np.ndarray, states: np.ndarray) -> sparse.csr_matrix:
        return self._representation.features(frame, self._white, states)
