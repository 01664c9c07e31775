"""The target's appearance as two classifiers on pooled codes: the first frame's and the latest."""

from collections import deque

import numpy as np
from scipy import sparse

from priortrack.logistic import LogisticClassifier
from priortrack.trackers.tvp_settings import SifttSettings


class Appearance:
    """What it remembers to retrain on is bounded, however long the video."""

    def __init__(
        self, positives: sparse.csr_matrix, negatives: sparse.csr_matrix, settings: SifttSettings
    ) -> None:
        self._settings = settings
        self._first = self.latest = LogisticClassifier.fit(positives, negatives, settings.penalty)
        self._first_targets = positives[: settings.first_positives]
        self._old: list[sparse.csr_matrix] = []
        self._recent: deque[sparse.csr_matrix] = deque(maxlen=settings.recent_positives)
        self._background = deque([negatives], maxlen=settings.negative_rounds)

    def scores(self, features: sparse.csr_matrix) -> tuple[np.ndarray, np.ndarray]:
        """Eq. 12's blend of both classifiers, and the first one's score alone.

        A blank candidate has no features, which eq. 7 would call an even chance. It scores 0.
        """
        r, has_features = self._settings.r, features.getnnz(axis=1) > 0
        first = self._first.score(features) * has_features
        return (1 - r) * first + r * self.latest.score(features) * has_features, first

    def remember(self, targets: sparse.csr_matrix) -> None:
        self._recent.append(targets)

    def retrain(self, negatives: sparse.csr_matrix, random: np.random.Generator) -> None:
        """With new negatives, and the latest target in place of a random old one."""
        self._background.append(negatives)
        self._old.append(self._recent[-1][-1])
        if len(self._old) > self._settings.old_positives:
            del self._old[random.integers(len(self._old))]
        # Until the recent ones have built up, each counts several times against the negatives.
        repeats = round(self._settings.recent_positives / len(self._recent))
        positives = list(self._recent) * repeats + [*self._old, self._first_targets]
        self.latest = LogisticClassifier.fit(
            sparse.vstack(positives, format="csr"),
            sparse.vstack(self._background, format="csr"),
            self._settings.penalty,
        )
