"""Catching a drift. Models that keep learning agree with any slow slide off the target.

So every few frames the models of long ago look for it: at another size round the box, and also
further off if they no longer know what is in the box.
"""

import math
from collections.abc import Callable

import numpy as np

from priortrack.trackers.affine import ROTATION, SIZE, sizes_apart
from priortrack.trackers.fused.cues import NEAR_COSTS, Look, Peak, peaks_of
from priortrack.trackers.fused.judge import Judge

_EVERY, _EVERY_IF_STRANGE = 8, 3
_GROWTHS, _GROWTH = (1, -1, 1, 0), 0.35  # A box that drifts shrinks more often than it grows.
_STRANGE_BELOW, _FAMILIAR_ABOVE = 0.33, 0.6  # The judge's scores, as are the next.
_LEAST_NEAR, _NEAR_MARGIN, _LEAST_FAR, _FAR_MARGIN = 0.6, 0.2, 0.75, 0.45
_NEAR = 0.6  # in target sizes


class Audit:
    def __init__(
        self, judge: Judge, state: np.ndarray, may_grow: bool, random: np.random.Generator
    ) -> None:
        self._growth = _GROWTH if may_grow else 0
        self._judge, self._random = judge, random
        self._last_familiar, self._is_strange = state, False
        self._suspect: np.ndarray | None = None
        self._wait, self._n_audits = _EVERY, 0

    def check(
        self, held: Peak, look_at: Callable[[np.ndarray], Look], frame_size: np.ndarray
    ) -> Peak | None:
        """A peak that is much more like the old target than `held` is, on two frames running."""
        self._wait -= 1
        if self._wait > 0:
            return None
        state, suspect, self._suspect = held.state, self._suspect, None
        look = look_at(self._next_state(state, frame_size) if suspect is None else suspect)
        others = peaks_of(look, NEAR_COSTS)[:2]
        score, *scores = self._judge.recognise([held, *others])
        self._is_strange = score < _STRANGE_BELOW
        self._wait = _EVERY_IF_STRANGE if self._is_strange else _EVERY
        if score > _FAMILIAR_ABOVE:
            self._last_familiar = state

        best = others[np.argmax(scores)]
        is_near = sizes_apart(state, best.state) < _NEAR
        least, margin = (_LEAST_NEAR, _NEAR_MARGIN) if is_near else (_LEAST_FAR, _FAR_MARGIN)
        if max(scores) > max(least, score + margin):
            if suspect is not None:
                return best
            self._suspect, self._wait = best.state, 1
        return None

    def _next_state(self, state: np.ndarray, frame_size: np.ndarray) -> np.ndarray:
        self._n_audits += 1
        if self._is_strange and self._n_audits % 3:
            anywhere = np.append(self._random.uniform(0, frame_size), self._last_familiar[2:])
            return self._last_familiar if self._n_audits % 3 == 1 else anywhere
        other, sign = state.copy(), _GROWTHS[self._n_audits % len(_GROWTHS)]
        other[SIZE] += sign * self._growth * self._random.uniform(0.5, 1.5)
        other[ROTATION] -= math.sin(state[ROTATION]) * self._random.random()
        return other
