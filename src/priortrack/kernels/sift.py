"""Dense SIFT on 16 px patches at step 8.

A descriptor is 4 x 4 cells x 8 orientations, in that order (cell row, cell column, orientation).
Bin k is centred on k * 45 degrees, from +x toward +y (down). A pixel's gradient magnitude is shared
linearly between its two nearest orientations and, along each axis, its two nearest cells, under a
Gaussian window of sigma 8 px. Window and cell weights both factor by axis, so each pixel row is
reduced to 4 x 8 sums per patch once, and then added to the two rows of patches that cover it.

Unlike OpenCV's, a descriptor takes no pixel from outside its patch except for the gradient at its
rim, and the image is not blurred first.
"""

import numpy as np

from priortrack.kernels import kernel
from priortrack.kernels.gradients import Workspace, polar_gradient
from priortrack.kernels.products import squared_length
from priortrack.kernels.simd import (
    LANES,
    absolute,
    fma,
    load,
    maximum,
    minimum,
    spread,
    store,
)

PATCH = 16
STEP = 8
DESCRIPTOR_SIZE = 128
_CLAMP = 0.2

_PIXELS = np.arange(PATCH) + 0.5
_WINDOW = np.exp(-0.5 * ((_PIXELS - PATCH / 2) / (PATCH / 2)) ** 2)
_CELL_SHARE = np.maximum(0, 1 - np.abs(_PIXELS[:, None] - np.array([2, 6, 10, 14])) / 4)
_CELL_WEIGHT = (_WINDOW[:, None] * _CELL_SHARE).astype(np.float32)  # (pixel, cell)
_LANE_WEIGHT = np.repeat(_CELL_WEIGHT, 8, axis=1)  # (pixel, cell * orientation)
_LANE_ORIENTATION = np.tile(np.arange(8, dtype=np.float32), 2)

# A patch is flat if it responds less than a ramp of 0.4 grey levels a pixel would. Sensor noise of
# one grey level stays under that.
_FLAT_NORM = float(0.4 * np.sum(_CELL_WEIGHT.sum(axis=0) ** 2))


@kernel
def describe(images: np.ndarray, work: Workspace, out: np.ndarray) -> None:
    """Fill `out`, zeros of shape (n_images, n_rows, n_columns, 128), from images in 0..255."""
    n_rows = out.shape[1]
    for n in range(len(images)):
        for y in range((n_rows + 1) * STEP):
            polar_gradient(images[n], y, work)
            _add_pixel_row(y, work, out[n])
            if y % STEP == STEP - 1 and y >= PATCH - 1:
                for column in range(out.shape[2]):
                    _normalise(out[n, y // STEP - 1, column])


@kernel
def _add_pixel_row(y: int, work: Workspace, out: np.ndarray) -> None:
    """Add one row's gradients to the patches over it. A vector holds two cells' orientations."""
    n_rows, n_columns, _ = out.shape
    orientation = load(_LANE_ORIENTATION, 0)
    left = right = spread(np.float32(0))
    for strip in range(n_columns + 1):
        # A strip of 8 px is the right half of one patch and the left half of the next.
        next_left = next_right = spread(np.float32(0))
        for x in range(STEP):
            pixel = np.uint64(strip * STEP + x)
            distance = absolute(orientation - work.angle[pixel])
            share = maximum(
                absolute(distance - 4.0) - 3.0, 0.0
            )  # 1 - the distance round the circle
            votes = share * work.magnitude[pixel]
            left = fma(votes, load(_LANE_WEIGHT, (STEP + x, 0)), left)
            right = fma(votes, load(_LANE_WEIGHT, (STEP + x, LANES)), right)
            next_left = fma(votes, load(_LANE_WEIGHT, (x, 0)), next_left)
            next_right = fma(votes, load(_LANE_WEIGHT, (x, LANES)), next_right)
        if strip > 0:
            for row in range(max(y // STEP - 1, 0), min(y // STEP + 1, n_rows)):
                descriptor = out[row, strip - 1]
                for cell in range(4):
                    weight = _CELL_WEIGHT[y - row * STEP, cell]
                    if weight > 0:
                        k = 2 * LANES * cell
                        store(descriptor, k, fma(left, weight, load(descriptor, k)))
                        k += LANES
                        store(descriptor, k, fma(right, weight, load(descriptor, k)))
        left, right = next_left, next_right


@kernel
def _normalise(descriptor: np.ndarray) -> None:
    norm = np.sqrt(squared_length(descriptor))
    for k in range(0, DESCRIPTOR_SIZE, LANES):
        store(descriptor, k, minimum(load(descriptor, k), _CLAMP * norm))
    scale = 1 / np.sqrt(squared_length(descriptor)) if norm > _FLAT_NORM else 0.0
    for k in range(0, DESCRIPTOR_SIZE, LANES):
        store(descriptor, k, load(descriptor, k) * scale)
