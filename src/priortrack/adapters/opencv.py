"""A drop-in for `cv2.Tracker`."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from priortrack.trackers.base import Result
from priortrack.trackers.registry import DEFAULT_TRACKER, create_tracker


class Cv2Tracker:
    """Takes `create_tracker`'s arguments. Boxes are whole pixels, as `cv2.rectangle` needs them."""

    def __init__(self, name: str = DEFAULT_TRACKER, **settings: Any) -> None:
        self._tracker = create_tracker(name, **settings)
        self.result: Result | None = None  # the latest, unrounded

    @classmethod
    def create(cls, name: str = DEFAULT_TRACKER, **settings: Any) -> Self:
        return cls(name, **settings)

    def init(self, image: ArrayLike, boundingBox: ArrayLike) -> None:  # noqa: N803
        self.result = self._tracker.init(image, boundingBox)

    def update(self, image: ArrayLike) -> tuple[bool, tuple[int, int, int, int]]:
        """Whether the target is found, and its box. While it is lost, the box is a best guess."""
        self.result = self._tracker.update(image)
        if not np.isfinite(self.result.box).all():
            return False, (0, 0, 0, 0)
        x, y, w, h = map(round, self.result.box)
        return not self.result.lost, (x, y, max(w, 1), max(h, 1))

    def getTrackingScore(self) -> float:  # noqa: N802
        """The latest confidence, or -1 before `init`."""
        return self.result.confidence if self.result else -1.0
