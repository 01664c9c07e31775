"""OpenCV's CSRT, KCF and MIL, as peers behind our interface."""

import ctypes
import os
from typing import Any, ClassVar

import cv2
import numpy as np

from priortrack.boxes import Box
from priortrack.errors import InputError
from priortrack.frames import eight_bit
from priortrack.settings import Settings
from priortrack.trackers.base import Result, Tracker


class OpenCvTracker(Tracker):
    """They take whole pixels and give no confidence. While one reports failure, its box stays."""

    _name: ClassVar[str]
    _least_side: ClassVar[int] = 2

    def __init__(self, settings: Settings, seed: int) -> None:
        self.seed = seed

    def _start(self, frame: np.ndarray, box: Box) -> None:
        left, top, width, height = whole = tuple(round(value) for value in box)
        if min(width, height) < self._least_side:
            raise InputError(
                f"{self._name} needs a box at least {self._least_side} px wide and high"
            )
        self._box = box
        self._tracker: Any = getattr(cv2, f"Tracker{self._name}").create()
        try:
            self._tracker.init(self._bgr(frame), whole)
        except cv2.error as error:
            raise InputError(
                f"{self._name} refuses the box {left},{top},{width},{height} ({error.err}): "
                "give a squarer one, well inside the frame, or use another tracker"
            ) from None

    def _follow(self, frame: np.ndarray) -> Result:
        try:
            found, (x, y, w, h) = self._tracker.update(self._bgr(frame))
        except cv2.error:  # Its window has left the frame.
            return Result(self._box, 0.0, True)
        found = found and w > 0 and h > 0  # KCF can report success with an empty box.
        if found:
            self._box = float(x), float(y), float(w), float(h)
        return Result(self._box, float(found), not found)

    def _bgr(self, frame: np.ndarray) -> np.ndarray:
        picture = eight_bit(frame, self._white)
        return cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR) if picture.ndim == 2 else picture


class CsrtTracker(OpenCvTracker):
    _name = "CSRT"


class KcfTracker(OpenCvTracker):
    _name = "KCF"


class MilTracker(OpenCvTracker):
    _name = "MIL"
    _least_side = 6  # In a smaller box it searches for ever for a feature that fits.

    def _start(self, frame: np.ndarray, box: Box) -> None:
        # It draws from OpenCV's and the C library's global generators.
        seed = int(np.random.default_rng(self.seed).integers(1, 2**31))
        cv2.setRNGSeed(seed)
        ctypes.CDLL("ucrtbase" if os.name == "nt" else None).srand(seed)
        super()._start(frame, box)
