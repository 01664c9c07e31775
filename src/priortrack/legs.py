"""Tracking the legs that are due. Those that pass the same frames share one decoding."""

from collections.abc import Callable, Iterable
from contextlib import closing

import numpy as np

from priortrack.rows import COLUMNS, values_of
from priortrack.sources import Frame, Frames, SeekableSource
from priortrack.stretches import Leg
from priortrack.trackers.base import Tracker
from priortrack.tracking import step


class LegProgress:
    """A leg's rows so far, and the tracker that can add the next."""

    def __init__(self, leg: Leg, saved: np.ndarray) -> None:
        self.leg, self._values = leg, saved
        self.length = self.n_done = self.n_saved = len(saved)
        # A tracker's state is not saved, so a new one must pass the saved frames again.
        self._tracker: Tracker | None = None
        self._n_passed = 0

    @property
    def rows(self) -> np.ndarray:
        return self._values[: self.n_done]

    @property
    def is_due(self) -> bool:
        return self.n_done < self.length

    @property
    def frames_left(self) -> range:
        frame, way = self.leg.frame, self.leg.step
        return range(frame, frame + way * self.length, way)[self._n_passed :]

    def resize(self, length: int) -> None:
        room = np.empty((max(length - self.n_done, 0), len(COLUMNS)))
        self.length, self._values = length, np.concatenate([self.rows, room])

    def advance(self, frame: Frame, make_tracker: Callable[[], Tracker]) -> None:
        tracker, place = self._tracker or make_tracker(), self._n_passed
        goes_on = False
        try:
            values = values_of(*step(tracker, frame, self.leg.box, place == 0))
            if place == self.n_done:
                self._values[place] = values
                self.n_done += 1
            goes_on = self.is_due
        finally:  # A tracker that has finished is let go, and so is one that failed halfway.
            self._tracker, self._n_passed = (tracker, place + 1) if goes_on else (None, 0)


def track_legs(
    source: SeekableSource, legs: Iterable[LegProgress], make_tracker: Callable[[], Tracker]
) -> Frames:
    """Yields each frame once its rows are in. The shortest work goes first."""
    for frames, group in sorted(_groups(legs), key=lambda found: len(found[0])):
        if frames.step > 0:
            passing = source.frames(frames[0], frames.stop)
        else:
            passing = source.backward(frames[0], frames[-1])
        with closing(passing):
            for frame in passing:
                for leg in group:
                    if leg.is_due and leg.frames_left[0] == frame.number:
                        leg.advance(frame, make_tracker)
                yield frame


def _groups(legs: Iterable[LegProgress]) -> list[tuple[range, list[LegProgress]]]:
    """Legs that run the same way and overlap, with the frames that they cover."""
    groups: list[tuple[range, list[LegProgress]]] = []
    due = (leg for leg in legs if leg.is_due)
    for leg in sorted(due, key=lambda leg: (leg.leg.step, leg.leg.step * leg.frames_left[0])):
        frames = leg.frames_left
        if groups and groups[-1][0].step == frames.step and frames[0] in groups[-1][0]:
            covered, group = groups.pop()
            joined = range(covered[0], frames.stop, frames.step)
            groups.append((max(covered, joined, key=len), [*group, leg]))
        else:
            groups.append((frames, [leg]))
    return groups
