"""What the target has looked like, and what stood round it, in case it is lost.

While the target is held this only copies pixels. They are described when someone asks.
"""

import math
from collections import deque

import cv2
import numpy as np

from priortrack.frames import eight_bit
from priortrack.trackers.affine import SIZE
from priortrack.trackers.fused.cues import Cues, Peak
from priortrack.trackers.fused.lineup import Lineup
from priortrack.trackers.fused.portraits import Portraitist, Snap
from priortrack.trackers.fused.sweep import best_peaks, places_round

_SNAP_EVERY, _N_RECENT, _N_OLD = 3, 10, 12
_SCENE_EVERY, _SCENE_REACH = 8, 300  # in frames, and in a view's pixels
_N_SCENE_RINGS, _N_SCENE_VIEWS, _N_STRANGERS = 3, 16, 10
_FRESH_AGE, _STALE_AGE = 3, 16  # A lineup costs ten frames' time, so it serves for some.


class Album:
    def __init__(self, portraitist: Portraitist, random: np.random.Generator) -> None:
        self._portraitist, self._random = portraitist, random
        self._recent: deque[Snap] = deque(maxlen=_N_RECENT)
        self._old: list[Snap] = []  # The first frame's stays first.
        self._n_seen = self._lined_up_at = 0
        self._lineup: Lineup | None = None

    def keep(self, peak: Peak, frame: np.ndarray, white: float) -> None:
        if self._n_seen % _SNAP_EVERY == 0:
            self._recent.append(self._portraitist.snap(peak))
        if self._n_seen % (_SNAP_EVERY * _N_RECENT) == 0:
            self._old.append(self._recent[-1])
            if len(self._old) > _N_OLD:
                del self._old[self._random.integers(1, _N_OLD)]
        if self._n_seen % _SCENE_EVERY == 0:
            self._scene = _scene_round(peak, frame, white)
        self._n_seen += 1

    def lineup(self, cues: Cues, may_be_stale: bool = False) -> Lineup:
        age = self._n_seen - self._lined_up_at
        if not self._lineup or age > (_STALE_AGE if may_be_stale else _FRESH_AGE):
            own = list(dict.fromkeys([*self._old, *self._recent]))
            own += [snap.mirrored() for snap in own[::2]]  # It may come back the other way.
            self._lineup = Lineup(self._portraitist, own, self._strangers(cues))
            self._lined_up_at = self._n_seen
        return self._lineup

    def _strangers(self, cues: Cues) -> list[Peak]:
        """What most resembles the target in a frame where it is known to have stood elsewhere."""
        scene, state = self._scene
        size = np.array(scene.shape[1::-1])
        places = places_round(state, cues.target, size, _N_SCENE_RINGS)[:_N_SCENE_VIEWS]
        looks = [cues.look(scene, 255, place) for place in (state, *places)]
        return best_peaks(looks, size, _N_STRANGERS, apart_from=state)


def _scene_round(peak: Peak, frame: np.ndarray, white: float) -> tuple[np.ndarray, np.ndarray]:
    """A copy of the frame round a peak, about as fine as its view, and the peak's state in it."""
    state, pitch = peak.state, math.sqrt(np.hypot(*peak.look.view.steps).prod())
    step, reach = max(round(pitch), 1), _SCENE_REACH * pitch
    left, top = np.clip(state[:2] - reach, 0, np.array(frame.shape[1::-1]) - 1).astype(int)
    right, bottom = np.maximum(state[:2] + reach, (left + 1, top + 1)).astype(int)
    state[:2] = (state[:2] - (left, top)) / step
    state[SIZE] -= math.log(step)
    rows = eight_bit(frame[top:bottom:step, left:right], white)
    # NumPy would take five times as long to pick out the columns.
    size, flags = (-(-rows.shape[1] // step), len(rows)), cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(rows, np.diag([step, 1.0, 0])[:2], size, flags=flags), state
