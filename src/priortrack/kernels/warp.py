"""Bilinear sampling of many small affine patches from one image."""

import numpy as np

from priortrack.kernels import kernel
from priortrack.kernels.simd import LANES, floor, load, load_pairs, maximum, minimum, store

_LANE_NUMBERS = np.arange(LANES, dtype=np.float32)


@kernel
def warp_patches(image: np.ndarray, maps: np.ndarray, out: np.ndarray) -> None:
    """out[n, v, u] = image at (x, y) = maps[n] @ (u, v, 1), with the edge pixels repeated outward.

    The image's last row and column must be copies of the ones before them. Rows of `out` are at
    least a vector long.
    """
    x_limit, y_limit = np.float32(image.shape[1] - 2), np.float32(image.shape[0] - 2)
    for n in range(len(maps)):
        for v in range(out.shape[1]):
            x_start = maps[n, 0, 1] * np.float32(v) + maps[n, 0, 2]
            y_start = maps[n, 1, 1] * np.float32(v) + maps[n, 1, 2]
            for start in range(0, out.shape[2], LANES):
                first = min(start, out.shape[2] - LANES)  # The last vector may overlap.
                u = load(_LANE_NUMBERS, 0) + first
                x = minimum(maximum(u * maps[n, 0, 0] + x_start, 0.0), x_limit)
                y = minimum(maximum(u * maps[n, 1, 0] + y_start, 0.0), y_limit)
                left, top = floor(x), floor(y)
                a, b = load_pairs(image, top, left)
                c, d = load_pairs(image, top + 1.0, left)
                upper, lower = a + (x - left) * (b - a), c + (x - left) * (d - c)
                store(out, (n, v, first), upper + (y - top) * (lower - upper))
