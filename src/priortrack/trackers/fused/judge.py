"""The second opinion: `tvp`'s classifiers on the prior, asked about a few peaks.

`tvp` trains them to place a box exactly. Here the filter does that, so they learn to know the
target in any nearby pose, against the places where the cheap cues go wrong.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse

from priortrack.logistic import LogisticClassifier
from priortrack.pooling import N_PYRAMID_CELLS
from priortrack.prior import Prior
from priortrack.trackers.appearance import Appearance
from priortrack.trackers.fused.cues import Look, Peak, peaks_of
from priortrack.trackers.fused.patches import PATCH_SIDE, Patches
from priortrack.trackers.fused.settings import FusedSettings
from priortrack.trackers.fused.sweep import is_clear_of
from priortrack.trackers.representation import Representation
from priortrack.trackers.tvp_settings import TvpSettings

_SHIFT, _GROWTH, _TURN = 0.06, 0.07, 0.12  # the spread of the target's poses
_RING = 0.7, 1.6  # where the background is sampled, in target sides
_N_FIRST, _N_FIRST_VIEWS = 24, 6
_SAMPLE_EVERY, _N_TARGETS = 4, 6  # It retrains when it has that many new samples of the target.
_N_BACKGROUND = 12
_SLOW_RATE = 0.1


class Judge:
    def __init__(self, settings: FusedSettings, prior: Prior) -> None:
        self._settings = TvpSettings(
            lambda1=settings.lambda1,
            lambda2=settings.lambda2,
            r=settings.r,
            warp_size=PATCH_SIDE,
            penalty=0.01,
            recent_positives=3,  # batches of _N_TARGETS
            old_positives=20,
            first_positives=12,
            negative_rounds=4,
        )
        chosen = prior if settings.judge == "prior" else None
        self._representation = Representation(self._settings, chosen)

    def start(
        self, peak: Peak, patches: Patches, roam: Callable[[], Look], random: np.random.Generator
    ) -> None:
        """`roam` looks at a random place in the frame."""
        self._patches, self._random = patches, random
        self._targets: list[np.ndarray] = []
        self._rivals: list[np.ndarray] = []
        self._n_seen = 0
        background = self._background(peak, _N_FIRST, [roam() for _ in range(_N_FIRST_VIEWS)])
        features = self._features([self._poses(peak, _N_FIRST), *background])
        self._appearance = Appearance(features[:_N_FIRST], features[_N_FIRST:], self._settings)
        self._slow = self._appearance.latest

    def recognise(self, peaks: Sequence[Peak]) -> np.ndarray:
        """How much each is like the target of long ago. A drift has not yet taught these."""
        return self._slow.score(self._features([self._patches.of(peaks)]))

    def ask(self, peaks: Sequence[Peak]) -> None:
        """Give each peak its verdicts."""
        self._give_verdicts(peaks, self._features([self._patches.of(peaks)]))

    def atoms_in(self, patches: np.ndarray, peaks: Sequence[Peak]) -> np.ndarray:
        """Each atom's greatest weight in each patch. If they are of `peaks`, this asks too."""
        features = self._features([patches])
        if peaks:
            self._give_verdicts(peaks, features)
        return features[:, : features.shape[1] // N_PYRAMID_CELLS].toarray()

    def learn(self, peak: Peak, rivals: Sequence[Peak], roam: Callable[[], Look]) -> None:
        """Samples wait as pixels, and are coded together."""
        self._n_seen += 1
        if self._n_seen % _SAMPLE_EVERY:
            return
        self._targets.append(self._poses(peak, 1))
        self._rivals += [self._patches.of([rival]) for rival in rivals[:1]]
        if len(self._targets) == _N_TARGETS:
            background = self._background(peak, _N_BACKGROUND, [roam()])
            features = self._features([*self._targets, *self._rivals, *background])
            self._appearance.remember(features[:_N_TARGETS])
            self._appearance.retrain(features[_N_TARGETS:], self._random)
            slow, latest = self._slow.weights, self._appearance.latest.weights
            self._slow = LogisticClassifier(slow + _SLOW_RATE * (latest - slow))
            self._targets, self._rivals = [], []

    def _poses(self, peak: Peak, count: int) -> np.ndarray:
        noise = self._random.standard_normal((5, count))
        cos, sin = np.cos(noise[4] * _TURN), np.sin(noise[4] * _TURN)
        axes = np.array([[cos, -sin], [sin, cos]]) * np.exp(noise[2:4] * _GROWTH)
        offsets = peak.offset + noise[:2].T * _SHIFT * self._patches.target
        return self._patches.at(peak.look.view, offsets, axes.transpose(2, 0, 1))

    def _background(self, peak: Peak, count: int, elsewhere: list[Look]) -> list[np.ndarray]:
        angles, radii = self._random.uniform((0, _RING[0]), (2 * np.pi, _RING[1]), (count, 2)).T
        ring = (np.array([np.cos(angles), np.sin(angles)]) * radii).T * self._patches.target
        patches, state = [self._patches.at(peak.look.view, peak.offset + ring)], peak.state
        for look in elsewhere:
            false = [other.offset for other in peaks_of(look) if is_clear_of(other.state, state)]
            patches.append(self._patches.at(look.view, np.reshape(false, (-1, 2))))
        return patches

    def _give_verdicts(self, peaks: Sequence[Peak], features: sparse.csr_matrix) -> None:
        for peak, both, first in zip(peaks, *self._appearance.scores(features), strict=True):
            peak.verdict, peak.first_verdict = float(both), float(first)

    def _features(self, patches: list[np.ndarray]) -> sparse.csr_matrix:
        return self._representation.features(np.concatenate(patches))
