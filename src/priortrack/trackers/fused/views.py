"""The part of a frame round a state, resampled so that the target always has one size and pose.

Every cue reads a view and not the frame, so the work does not grow with the frame or the target.
An *offset* is a place in a view, in its pixels from its middle.
"""

import functools
import math
from dataclasses import dataclass

import cv2
import numpy as np

from priortrack.frames import eight_bit
from priortrack.kernels.cells import CELL
from priortrack.kernels.colours import split_colours
from priortrack.kernels.warp import warp_patches
from priortrack.trackers.affine import ASPECT, SIZE

N_CELLS = 39  # Odd, so that a cell lies in the middle.
SIDE = N_CELLS * CELL
# Each cell's squared distance from the middle.
SQUARED_CELLS = np.square(np.indices((N_CELLS, N_CELLS), np.float32) - N_CELLS // 2).sum(axis=0)
_SPAN = 4.3  # the view's side, in target sizes
_MOST_ZOOM, _LEAST_SIZE = 1.3, 24  # A small target gains more from room than from enlargement.
_KEPT_ASPECT = 0.72  # A tall target is shown less tall, which leaves it more room sideways.
_MOST_LOG_ASPECT = 1.2
_ALIASING_PITCH = 3.2  # With samples further apart than this, each is the mean of four pixels.
_BLUR = 0.6


@dataclass(frozen=True)
class View:
    state: np.ndarray
    steps: np.ndarray  # (2, 2): the frame's pixels for one of the view's, across and down
    colours: np.ndarray  # (SIDE, SIDE, 3) YCrCb
    grey: np.ndarray  # (SIDE, SIDE) float32
    bins: np.ndarray  # (SIDE, SIDE) each pixel's place in a colour histogram

    @functools.cached_property
    def blurred(self) -> np.ndarray:
        return cv2.GaussianBlur(self.grey, (3, 3), _BLUR)

    def shift(self, offset: np.ndarray) -> np.ndarray:
        """An offset in the frame's pixels."""
        (x, y), ((a, b), (c, d)) = offset.tolist(), self.steps.tolist()
        return np.array([a * x + b * y, c * x + d * y])

    def state_at(self, offset: np.ndarray) -> np.ndarray:
        state = self.state.copy()
        state[:2] += self.shift(offset)
        return state


def target_sides(state: np.ndarray) -> np.ndarray:
    """The width and height that a target with this first state has in its views."""
    aspect = np.clip(state[ASPECT] * _KEPT_ASPECT, -_MOST_LOG_ASPECT, _MOST_LOG_ASPECT)
    size = min(max(_MOST_ZOOM * math.exp(state[SIZE]), _LEAST_SIZE), SIDE / _SPAN)
    return size * np.exp(aspect * np.array([-0.5, 0.5]))


def cut_view(frame: np.ndarray, white: float, state: np.ndarray, target: np.ndarray) -> View:
    """Show the state's box at the size `target`. Past the frame's edge, its pixels repeat."""
    x, y, size, aspect, angle, _ = state.tolist()
    across = math.exp(size - aspect / 2) / target[0]
    down = math.exp(size + aspect / 2) / target[1]
    cos, sin = math.cos(angle), math.sin(angle)
    (a, b), (c, d) = steps = (cos * across, -sin * down), (sin * across, cos * down)
    columns = _within(x, (abs(a) + abs(b)) * SIDE / 2, frame.shape[1])
    rows = _within(y, (abs(c) + abs(d)) * SIDE / 2, frame.shape[0])

    fold = 2 if across * down > _ALIASING_PITCH**2 else 1
    sampling = cv2.INTER_NEAREST if fold > 1 else cv2.INTER_LINEAR
    corner = (SIDE - 1 / fold) / 2
    placement = [
        [a / fold, b / fold, x - columns.start - 0.5 - (a + b) * corner],
        [c / fold, d / fold, y - rows.start - 0.5 - (c + d) * corner],
    ]
    image = cv2.warpAffine(
        eight_bit(frame[rows, columns], white),
        np.array(placement),
        (SIDE * fold, SIDE * fold),
        flags=sampling | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    if fold > 1:
        image = halved(image)
    if image.ndim == 2:
        image = cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)
    colours = cv2.cvtColor(image, cv2.COLOR_BGR2YCrCb)
    grey, bins = np.empty((SIDE, SIDE), np.float32), np.empty((SIDE, SIDE), np.uint16)
    split_colours(colours.ravel(), grey.ravel(), bins.ravel())
    return View(state, np.array(steps), colours, grey, bins)


def patch_maps(axes: np.ndarray, columns: int, rows: int) -> np.ndarray:
    """For `cut_patches`: patches whose top and left edges are the columns of (n, 2, 2) `axes`."""
    steps = axes / [columns, rows]
    origins = (SIDE - 1) / 2 - (steps * [columns - 1, rows - 1]).sum(axis=2, keepdims=True) / 2
    return np.concatenate([steps, origins], axis=2).astype(np.float32)


def cut_patches(
    grey: np.ndarray, maps: np.ndarray, offsets: np.ndarray, columns: int, rows: int
) -> np.ndarray:
    """(n, rows, columns) from a view's grey levels, at one offset or at one for each."""
    placed = maps.copy()
    placed[:, :, 2] += offsets
    patches = np.empty((len(maps), rows, columns), np.float32)
    warp_patches(grey, placed, patches)
    return patches


def halved(image: np.ndarray) -> np.ndarray:
    return cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def centred(count: int) -> np.ndarray:
    return np.arange(count) - (count - 1) / 2


def coverage(length: float) -> np.ndarray:
    """How much of each of an odd number of cells lies in a centred stretch `length` cells long."""
    count = 2 * math.ceil((length - 1) / 2) + 1
    return np.clip((length + 1) / 2 - np.abs(centred(count)), 0, 1).astype(np.float32)


def cell_at(offset: np.ndarray) -> tuple[int, int]:
    """Its row and column."""
    x, y = offset.tolist()
    return round(y / CELL) + N_CELLS // 2, round(x / CELL) + N_CELLS // 2


def _within(centre: float, reach: float, limit: int) -> slice:
    start = min(max(int(centre - reach) - 2, 0), limit - 1)
    return slice(start, max(int(centre + reach) + 2, start + 1))
