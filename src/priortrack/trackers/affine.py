"""Six-parameter affine states, and the patches that they cut from a frame.

A state is (centre x, centre y, log size, log aspect, rotation, skew), with size = √(w h), aspect
= h / w and angles in radians. Logarithms make a Gaussian step as likely to grow as to shrink.
"""

import math

import cv2
import numpy as np

from priortrack.boxes import UNIT_CORNERS, Box, Corners
from priortrack.frames import grey_levels
from priortrack.kernels.warp import warp_patches
from priortrack.trackers.base import Result

SIZE, ASPECT, ROTATION, SKEW = range(2, 6)
_ASPECT_SHARES = np.array([-0.5, 0.5])
_FROM_CENTRE = (UNIT_CORNERS - 0.5).tolist()


def state_of(box: Box) -> np.ndarray:
    x, y, w, h = box
    return np.array([x + w / 2, y + h / 2, math.log(w * h) / 2, math.log(h / w), 0, 0])


def sides_of(states: np.ndarray) -> np.ndarray:
    """(..., 2) widths and heights."""
    return np.exp(states[..., SIZE, None] + states[..., ASPECT, None] * _ASPECT_SHARES)


def sizes_apart(state: np.ndarray, other: np.ndarray) -> float:
    """The distance between their centres, in sizes of `other`."""
    return math.dist(state[:2], other[:2]) / math.exp(other[SIZE])


def visible_share(state: np.ndarray, frame_size: np.ndarray) -> float:
    """How much of the upright box is inside the frame, or of the frame inside a larger box."""
    share, sides = 1.0, sides_of(state).tolist()
    for centre, side, limit in zip(state[:2].tolist(), sides, frame_size.tolist(), strict=True):
        inside = min(centre + side / 2, limit) - max(centre - side / 2, 0)
        share *= max(inside, 0) / min(side, limit)
    return share


def box_of(state: np.ndarray) -> Box:
    """The upright box with the state's centre, width and height."""
    (x, y), (w, h) = state[:2].tolist(), sides_of(state).tolist()
    return x - w / 2, y - h / 2, w, h


def axes_of(states: np.ndarray) -> np.ndarray:
    """(n, 2, 2) matrices whose columns are each state's top edge and left edge, as vectors."""
    across = states[:, ROTATION]
    down = across + states[:, SKEW]
    directions = np.array([[np.cos(across), -np.sin(down)], [np.sin(across), np.cos(down)]])
    return directions.transpose(2, 0, 1) * sides_of(states)[:, None, :]


def corners_of_state(state: np.ndarray) -> Corners:
    x, y, size, aspect, angle, skew = state.tolist()
    w, h = math.exp(size - aspect / 2), math.exp(size + aspect / 2)
    top_x, top_y = w * math.cos(angle), w * math.sin(angle)
    left_x, left_y = -h * math.sin(angle + skew), h * math.cos(angle + skew)
    return tuple(
        [(x + u * top_x + v * left_x, y + u * top_y + v * left_y) for u, v in _FROM_CENTRE]
    )


def result_of(state: np.ndarray, confidence: float, lost: bool) -> Result:
    """The upright box, and the corners of the turned and skewed one."""
    return Result(box_of(state), confidence, lost, corners_of_state(state))


def warp(
    frame: np.ndarray, white: float, states: np.ndarray, size: int, context: float, blur: float
) -> np.ndarray:
    """Cut `context` times each state's region from a frame, as (n, size, size) grey levels.

    Only the part of the frame under the states is read. It is averaged down to the patches' own
    resolution first, or fine texture would alias, then blurred by `blur` patch pixels.
    """
    steps = axes_of(states) * (context / size)  # frame pixels for one patch pixel
    sides = np.sort(sides_of(states), axis=0)  # np.median would take longer than the resize.
    pitch = (sides[len(sides) // 2] + sides[(len(sides) - 1) // 2]) / 2 * (context / size)
    reach = np.abs(steps).sum(axis=2) * size / 2 + (2 + 3 * blur) * pitch + 1
    centres = states[:, :2]
    limits = np.array(frame.shape[1::-1])
    low = np.clip((centres - reach).min(axis=0), 0, limits - 1).astype(int)
    high = np.clip(np.ceil((centres + reach).max(axis=0)), low + 1, limits).astype(int)
    region = grey_levels(frame[low[1] : high[1], low[0] : high[0]], white)

    reduced = np.ceil((high - low) / np.maximum(pitch, 1)).astype(int)
    region = cv2.resize(region, reduced.tolist(), interpolation=cv2.INTER_AREA)
    zoom = reduced / (high - low)
    if blur:
        sigma_x, sigma_y = blur * pitch * zoom
        region = cv2.GaussianBlur(
            region, (0, 0), sigma_x, sigmaY=sigma_y, borderType=cv2.BORDER_REPLICATE
        )

    steps = steps * zoom[:, None]
    origins = (centres - low) * zoom - 0.5 - steps.sum(axis=2) * (size - 1) / 2
    maps = np.concatenate([steps, origins[..., None]], axis=2)
    patches = np.empty((len(states), size, size), np.float32)
    rimmed = cv2.copyMakeBorder(region, 0, 1, 0, 1, cv2.BORDER_REPLICATE)
    warp_patches(rimmed, np.ascontiguousarray(maps, np.float32), patches)
    return patches
