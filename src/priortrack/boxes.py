"""Boxes: (x, y, width, height) in pixels, with (0, 0) the top-left corner of the first pixel."""

import numpy as np
from numpy.typing import ArrayLike

from priortrack.errors import InputError

Box = tuple[float, float, float, float]
Corners = tuple[tuple[float, float], ...]

# Top left, top right, bottom right and bottom left, as the target stood in the first frame.
UNIT_CORNERS = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
MIN_SIDE = 2
_MAX_FRAMES_ACROSS = 10


def corners_of(box: Box) -> Corners:
    return tuple(map(tuple, (box[:2] + UNIT_CORNERS * box[2:]).tolist()))


def moved(boxes: np.ndarray, step: int) -> np.ndarray:
    """The boxes `step` pixels to the right and down, as between counting from 0 and from 1."""
    return boxes + np.array([step, step, 0, 0])


def check_box(box: ArrayLike, frame_shape: tuple[int, ...]) -> Box:
    """A first box as floats. It must have a size and show at least in part."""
    height, width = frame_shape[:2]
    try:
        x, y, w, h = map(float, np.ravel(box))
    except (TypeError, ValueError, OverflowError):
        parts = box if isinstance(box, list | tuple) else [box]
        shown = ",".join(" ".join(str(part).split()) for part in parts)[:80]
        raise InputError(
            f"the box {shown} must be four numbers, x,y,w,h, in the {width}x{height} frame"
        ) from None
    if not np.isfinite([x, y, w, h]).all():
        fault = "must be finite numbers"
    elif min(w, h) < MIN_SIDE:
        fault = f"must be at least {MIN_SIDE} px wide and high"
    elif x >= width or y >= height or x + w <= 0 or y + h <= 0:
        fault = "lies outside the picture"
    elif max(w, h) > _MAX_FRAMES_ACROSS * max(width, height):
        fault = "is far larger than the picture"
    else:
        return x, y, w, h
    raise InputError(
        f"the box {x:g},{y:g},{w:g},{h:g} {fault}: "
        f"give x,y,w,h in pixels of the {width}x{height} frame"
    )
