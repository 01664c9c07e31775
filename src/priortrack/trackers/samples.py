"""Where a classifier's training samples are taken."""

import numpy as np

from priortrack.trackers.affine import SIZE, sides_of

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
