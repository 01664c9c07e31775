"""Decoding image files."""

from pathlib import Path

import cv2
import numpy as np

from priortrack.errors import InputError
from priortrack.files import read_bytes


def read_image(path: Path) -> np.ndarray:
    return decode_image(read_bytes(path), path)


def decode_image(data: bytes, path: Path) -> np.ndarray:
    """BGR pixels at the file's own bit depth, turned as a viewer shows them."""
    try:
        image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH)
    except cv2.error:  # An empty file, or a size past OpenCV's limit.
        image = None
    if image is None:
        raise InputError(f"{path} is damaged or not an image: replace or remove it")
    return image
