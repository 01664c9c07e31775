"""Where a classifier's training samples are taken, and which of them are remembered."""

from collections import deque

import numpy as np
from scipy import sparse

from priortrack.trackers.affine import SIZE, sides_of
from priortrack.trackers.tvp_settings import SifttSettings

_JITTER = 0.025  # of the target's sides
_RING = 0.25, 1.6  # the paper's γ and η, in target sizes
_WRONG_LOG_SIZE = 0.22, 0.5  # 0.6 to 0.8 times the size, or 1.25 to 1.65 times


def target_states(state: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """The state, and small shifts of it."""
    states = np.tile(state, (count, 1))
    states[1:, :2] += random.standard_normal((count - 1, 2)) * _JITTER * sides_of(state)
    return states


def background_states(
    state: np.ndarray, count: int, wrong_size_share: float, random: np.random.Generator
) -> np.ndarray:
    """States in a ring round the target, and a share that are on it but too small or too large."""
    states = np.tile(state, (count, 1))
    resized, shifted = np.split(states, [int(count * wrong_size_share)])
    angles = random.uniform(0, 2 * np.pi, len(shifted))
    radii = random.uniform(*_RING, (len(shifted), 1))
    # The ring is stretched half way to the box's own shape.
    stretch = np.sqrt(sides_of(state) * np.exp(state[SIZE]))
    shifted[:, :2] += np.column_stack([np.cos(angles), np.sin(angles)]) * radii * stretch
    resized[:, SIZE] += random.uniform(*_WRONG_LOG_SIZE, len(resized)) * np.resize(
        [-1, 1], len(resized)
    )
    return states


class SampleMemory:
    """Features to retrain on. Its size is bounded, however long the video."""

    def __init__(
        self, positives: sparse.csr_matrix, negatives: sparse.csr_matrix, settings: SifttSettings
    ) -> None:
        self._n_old = settings.old_positives
        self._first = positives[: settings.first_positives]
        self._old: list[sparse.csr_matrix] = []
        self._recent: deque[sparse.csr_matrix] = deque(maxlen=settings.recent_positives)
        self._background = deque([negatives], maxlen=settings.negative_rounds)

    def add_frame(self, target: sparse.csr_matrix) -> None:
        self._recent.append(target)

    def add_round(self, negatives: sparse.csr_matrix, random: np.random.Generator) -> None:
        """Before retraining: new negatives, and the latest target in place of a random old one."""
        self._background.append(negatives)
        self._old.append(self._recent[-1])
        if len(self._old) > self._n_old:
            del self._old[random.integers(len(self._old))]

    def positives(self) -> sparse.csr_matrix:
        # Until the recent ones have built up, each counts several times against the negatives.
        repeats = round((self._recent.maxlen or 1) / len(self._recent))
        return sparse.vstack(list(self._recent) * repeats + [*self._old, self._first], format="csr")

    def negatives(self) -> sparse.csr_matrix:
        return sparse.vstack(self._background, format="csr")
