"""What every tracker takes and gives."""

import itertools
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from priortrack.boxes import Box, Corners, check_box, corners_of
from priortrack.errors import InputError
from priortrack.frames import check_frame, white_level

RESULT_COLUMNS = ("x", "y", "w", "h", "confidence", "lost")
CORNER_COLUMNS = ("x1", "y1", "x2", "y2", "x3", "y3", "x4", "y4")


@dataclass(frozen=True)
class Result:
    """Where the target is in one frame."""

    box: Box
    confidence: float  # 0 to 1
    lost: bool
    corners: Corners = ()  # four (x, y), clockwise from the target's top left; by default the box's

    def __post_init__(self) -> None:
        if not self.corners:
            object.__setattr__(self, "corners", corners_of(self.box))

    def as_row(self) -> list[float]:
        """The values of RESULT_COLUMNS, then of CORNER_COLUMNS."""
        return [*self.box, self.confidence, int(self.lost), *itertools.chain(*self.corners)]


class Tracker(ABC):
    """Call `init` with the first frame and box, then `update` with each later frame."""

    _frame_shape: tuple[int, ...] | None = None
    _white = 0.0

    def init(self, frame: ArrayLike, box: ArrayLike) -> Result:
        """Start, or start afresh, on the target in `box` (x, y, w, h). Frames are BGR or grey."""
        picture = check_frame(frame)
        first_box = check_box(box, picture.shape)
        self._frame_shape, self._white = picture.shape[:2], white_level(picture)
        self._start(picture, first_box)
        return Result(first_box, 1.0, False)

    def update(self, frame: ArrayLike) -> Result:
        """Find the target in the next frame."""
        if self._frame_shape is None:
            raise InputError("the tracker has no target: call init(frame, box) before update")
        picture = check_frame(frame)
        if picture.shape[:2] != self._frame_shape:
            raise InputError(
                "the frame size changed from {1}x{0} to {3}x{2}: resize the frames to match".format(
                    *self._frame_shape, *picture.shape
                )
            )
        # A dark frame says nothing of the bit depth, so white only ever rises.
        self._white = max(self._white, white_level(picture))
        return self._follow(picture)

    @abstractmethod
    def _start(self, frame: np.ndarray, box: Box) -> None: ...

    @abstractmethod
    def _follow(self, frame: np.ndarray) -> Result: ...
