"""Covering more of a frame than one view does, and the best that the cheap cues see there."""

import functools
from collections.abc import Sequence

import numpy as np

from priortrack.trackers.affine import sides_of, sizes_apart, visible_share
from priortrack.trackers.fused.cues import Look, Peak, peaks_of
from priortrack.trackers.fused.views import SIDE

_STRIDE = 0.5  # between views, in their sides
_WORST_VOTE, _BEST_VOTE = -0.6, 0.1  # The light may have changed meanwhile.
_LEAST_VISIBLE = 0.5
_SAME_PLACE, _CLEAR_OF = 0.5, 0.8  # in target sizes, and in its sides


def places_round(
    state: np.ndarray, target: np.ndarray, frame_size: np.ndarray, n_rings: int
) -> np.ndarray:
    """States for a grid of views round `state` and in the frame, nearest first."""
    stride = sides_of(state) / target * SIDE * _STRIDE
    places = state[:2] + _rings(n_rings) * stride
    places = places[(np.abs(places - frame_size / 2) < (frame_size + stride) / 2).all(axis=1)]
    return np.column_stack([places, np.tile(state[2:], (len(places), 1))])


def best_peaks(
    looks: Sequence[Look], frame_size: np.ndarray, count: int, apart_from: np.ndarray | None = None
) -> list[Peak]:
    """At most `count`, each at a place of its own."""
    peaks = [peak for look in looks for peak in peaks_of(look)]
    kept: dict[Peak, np.ndarray] = {}
    for peak in sorted(peaks, key=_promise, reverse=True):
        if len(kept) == count:
            break
        state = peak.state
        if (
            all(sizes_apart(state, other) > _SAME_PLACE for other in kept.values())
            and visible_share(state, frame_size) > _LEAST_VISIBLE
            and (apart_from is None or is_clear_of(state, apart_from))
        ):
            kept[peak] = state
    return list(kept)


def are_apart(state: np.ndarray, other: np.ndarray) -> bool:
    return sizes_apart(state, other) > 1


def is_clear_of(state: np.ndarray, other: np.ndarray) -> bool:
    return bool((np.abs(state - other)[:2] > _CLEAR_OF * sides_of(other)).any())


@functools.cache
def _rings(count: int) -> np.ndarray:
    grid = np.indices((2 * count + 1,) * 2).reshape(2, -1).T - count
    return grid[np.argsort(np.hypot(*grid.T), kind="stable")[1:]]


def _promise(peak: Peak) -> float:
    return peak.fit + min(max(peak.vote, _WORST_VOTE), _BEST_VOTE)
