"""Decoding image files."""

import io
import warnings
from pathlib import Path

import cv2
import numpy as np

from priortrack.errors import InputError
from priortrack.files import read_bytes
from priortrack.frames import check_size, too_large


def read_image(path: Path) -> np.ndarray:
    return decode_image(read_bytes(path), path)


def decode_image(data: bytes, path: Path) -> np.ndarray:
    """BGR pixels at the file's own bit depth, turned as a viewer shows them."""
    _check_stated_size(data, path)
    try:
        image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH)
    except cv2.error:  # An empty file, or a size past OpenCV's limit.
        image = None
    if image is None:
        raise InputError(f"{path} is damaged or not an image: replace or remove it")
    return image


def _check_stated_size(data: bytes, path: Path) -> None:
    """A small file can unpack to gigabytes, and OpenCV cannot read a header alone."""
    from PIL import Image  # Tracking a video starts sooner without it.

    try:
        with warnings.catch_warnings(action="ignore"):
            width, height = Image.open(io.BytesIO(data)).size
    except Image.DecompressionBombError:  # Pillow's own limit, which is above ours.
        raise too_large(path) from None
    except (OSError, ValueError):  # Whether it is an image at all is for OpenCV to say.
        return
    check_size(width, height, path)
