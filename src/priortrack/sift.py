"""Dense SIFT descriptors of a photo, or of a batch of warped candidates."""

import numpy as np
from numpy.typing import ArrayLike

from priortrack.frames import check_frame, grey_levels
from priortrack.kernels import sift
from priortrack.kernels.gradients import Workspace
from priortrack.kernels.sift import DESCRIPTOR_SIZE, PATCH, STEP
from priortrack.kernels.simd import padded_zeros

__all__ = ["DESCRIPTOR_SIZE", "PATCH", "STEP", "count_patches", "dense_sift", "describe_batch"]


def dense_sift(image: ArrayLike) -> np.ndarray:
    """Describe every 16 px patch of a grey or BGR image, at step 8, row by row.

    Returns (n_descriptors, 128) float32. A descriptor has unit length, or is all zeros where the
    patch is flat. An image smaller than a patch has none.
    """
    grey = grey_levels(check_frame(image))
    return describe_batch(grey[None]).reshape(-1, DESCRIPTOR_SIZE)


def describe_batch(images: np.ndarray) -> np.ndarray:
    """Describe (n_images, height, width) grey levels in 0..255.

    Returns (n_images, n_rows, n_columns, 128) float32.
    """
    n_images, height, width = images.shape
    out = padded_zeros((n_images, count_patches(height), count_patches(width), DESCRIPTOR_SIZE))
    if out.size:
        sift.describe(np.ascontiguousarray(images, np.float32), Workspace.allocate(width), out)
    return out


def count_patches(length: int) -> int:
    """How many patches fit along a side of `length` pixels."""
    return max(0, (length - PATCH) // STEP + 1)
