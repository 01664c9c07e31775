"""Knowing the target by comparing portraits: its own, against those of the scene's strangers.

How alike two pictures of one target are varies too much between videos for a fixed threshold. How
much more alike they are than the target and its neighbours does not.
"""

from collections.abc import Sequence

import numpy as np

from priortrack.trackers.fused.cues import Peak
from priortrack.trackers.fused.portraits import Portraitist, Portraits, Snap
from priortrack.trackers.fused.sweep import are_apart

_RESEMBLANCE_SHARE = 0.35  # A stranger that resembles the target raises the bar for every peak.
_LEAST_BAR = 0.3  # A close-up may have no strangers.
_NEWNESS = 0.5


class Lineup:
    def __init__(
        self, portraitist: Portraitist, own: Sequence[Snap], strangers: Sequence[Peak]
    ) -> None:
        self._portraitist, self._n_own = portraitist, len(own)
        self._known = portraitist.portray([*own, *map(portraitist.snap, strangers)])
        self._resemblances = self._compare(self._known)[0][len(own) :]

    def margins(self, peaks: Sequence[Peak]) -> np.ndarray:
        """How much more each is like the target than like anything else. They get verdicts too.

        The target is in one place only, so peaks that stand apart are strangers to each other.
        """
        portraits = self._portraitist.portray([*map(self._portraitist.snap, peaks)], peaks)
        to_target, to_strangers = self._compare(portraits)
        states = [peak.state for peak in peaks]
        is_apart = np.array([[are_apart(state, other) for other in states] for state in states])
        to_others = portraits.likeness(portraits) * is_apart
        bars = np.hstack(
            [_bars(to_strangers, self._resemblances), _bars(to_others, to_target) * is_apart]
        )
        # After a cut the peaks are like each other, and unlike the old scene's strangers.
        newness = np.median(to_others.max(axis=1) - to_strangers.max(axis=1, initial=_LEAST_BAR))
        return to_target - bars.max(axis=1, initial=_LEAST_BAR) - _NEWNESS * max(float(newness), 0)

    def _compare(self, portraits: Portraits) -> tuple[np.ndarray, np.ndarray]:
        """Each one's likeness to the nearest of the target's, and to each stranger's."""
        likeness = portraits.likeness(self._known)
        return likeness[:, : self._n_own].max(axis=1), likeness[:, self._n_own :]


def _bars(likenesses: np.ndarray, resemblances: np.ndarray) -> np.ndarray:
    """What each peak must beat for each stranger: their likeness, and its own to the target."""
    return likenesses + _RESEMBLANCE_SHARE * (resemblances - likenesses)
