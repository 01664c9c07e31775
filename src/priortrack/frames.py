"""Frames as callers give them, brought to one form."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from priortrack.errors import InputError

MAX_PIXELS = 1 << 27  # Four times 8K video.
_LARGEST = 1e38  # Trackers work in float32.
_WHITE_LEVELS = (255, 1023, 4095, 16383, 65535)


def check_size(width: int, height: int, name: object) -> None:
    if width * height > MAX_PIXELS:
        raise too_large(f"{name}, at {width}x{height},")


def too_large(name: object) -> InputError:
    return InputError(f"{name} is over the limit of {MAX_PIXELS:,} pixels: scale it down")


def check_frame(frame: ArrayLike) -> np.ndarray:
    """The frame as (height, width) grey or (height, width, 3) BGR, without a copy."""
    if frame is None:
        raise InputError("the frame is None: check that the image or video was read")
    try:
        array = np.asarray(frame)
    except ValueError:
        raise InputError("the frame's rows differ in length: give an array of pixels") from None
    is_picture = array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (1, 3, 4))
    if not is_picture or array.size == 0 or array.dtype.kind not in "uif":
        raise InputError(
            "a frame must be numbers shaped (height, width) or (height, width, 1, 3 or 4), "
            f"not {array.dtype} shaped {array.shape}"
        )
    check_size(array.shape[1], array.shape[0], "the frame")
    if array.dtype.kind == "f" and not _peak(array) < _LARGEST:
        raise InputError("the frame holds NaN, infinity or values near it: replace those pixels")
    if array.ndim == 2:
        return array
    return array[..., 0] if array.shape[2] == 1 else array[..., :3]


def white_level(frame: np.ndarray) -> float:
    """The value that stands for white: cameras put 10, 12 or 14 bits in 16, and floats vary."""
    if frame.dtype == np.uint8:
        return 255.0
    brightest = _peak(frame)
    if frame.dtype.kind == "f" and brightest < 2:  # Resampling can overshoot 1.
        return 1.0
    return next((level for level in _WHITE_LEVELS if brightest <= level), brightest)


def grey_levels(frame: np.ndarray, white: float | None = None) -> np.ndarray:
    """A checked frame, or a part of one, as float32 grey in 0..255."""
    if frame.dtype != np.uint8:
        frame = frame.astype(np.float32) * np.float32(255 / (white or white_level(frame)))
    if frame.ndim == 3:
        frame = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)
    return frame.astype(np.float32, copy=False)


def eight_bit(frame: np.ndarray, white: float | None = None) -> np.ndarray:
    """A checked frame as uint8, for code that takes nothing else."""
    if frame.dtype == np.uint8:
        return frame
    return np.clip(frame * (255 / (white or white_level(frame))) + 0.5, 0, 255).astype(np.uint8)


def _peak(frame: np.ndarray) -> float:
    """The largest size of any value, or NaN."""
    return max(float(frame.max()), 0 if frame.dtype.kind == "u" else -float(frame.min()))
