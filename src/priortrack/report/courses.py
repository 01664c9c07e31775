"""How one run went: its overlap and centre error over time, and the frame where it first failed."""

import base64
from typing import Any

import cv2
import numpy as np

from priortrack.frames import eight_bit
from priortrack.metrics import centre_offsets, is_labelled, overlaps

FAILURE_OVERLAP = 0.1
MOST_POINTS = 300
_FARTHEST = 100_000  # pixels; a tracker that diverges may report any number
_PICTURE_SIZE = np.array([320, 240])
_TRUTH_COLOUR, _TRACKER_COLOUR = (255, 200, 90), (0, 225, 255)


def course_of(boxes: np.ndarray, truth: np.ndarray) -> dict[str, Any]:
    """A long run is thinned to the worst frame of each stretch, so that no slip is hidden."""
    overlap = np.where(is_labelled(truth), overlaps(boxes, truth), np.nan)
    with np.errstate(all="ignore"):
        error = np.minimum(np.hypot(*centre_offsets(boxes, truth).T), _FARTHEST)
    frames = np.unique(np.linspace(0, len(truth) - 1, MOST_POINTS).astype(int))
    failed = np.flatnonzero(overlap[1:] < FAILURE_OVERLAP) + 1
    return {
        "frames": frames.tolist(),
        "overlaps": np.fmin.reduceat(overlap, frames).round(3).tolist(),
        "errors": np.fmax.reduceat(error, frames).round(1).tolist(),
        "failed_at": int(failed[0]) if len(failed) else None,
    }


def failure_picture(frame: np.ndarray, box: np.ndarray, truth: np.ndarray) -> str:
    """The part of a frame about both boxes, with them drawn, as a JPEG in base 64."""
    size = np.array(frame.shape[1::-1])
    outlines = [
        (np.clip([rect[:2], rect[:2] + rect[2:]], -size, 2 * size), colour)
        for rect, colour in ((truth, _TRUTH_COLOUR), (box, _TRACKER_COLOUR))
        if np.isfinite(rect).all()
    ]
    corners = np.clip(np.vstack([outline for outline, _ in outlines]), 0, size)
    zoom = max(0.5, *(1.5 * np.ptp(corners, axis=0) / _PICTURE_SIZE))
    span = np.minimum(zoom * _PICTURE_SIZE, size).astype(int)
    middle = (corners.min(axis=0) + corners.max(axis=0)) / 2
    left, top = origin = np.clip(middle - span / 2, 0, size - span).astype(int)
    scale = min(_PICTURE_SIZE / span)
    picture = cv2.resize(
        eight_bit(frame)[top : top + span[1], left : left + span[0]],
        np.maximum(np.round(scale * span), 1).astype(int).tolist(),
        interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC,
    )
    for outline, colour in outlines:
        near, far = np.round((outline - origin) * scale).astype(int).tolist()
        cv2.rectangle(picture, near, far, (0, 0, 0), 4)  # It shows on any background.
        cv2.rectangle(picture, near, far, colour, 2)
    jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 70])[1]
    return base64.b64encode(jpeg.tobytes()).decode()
