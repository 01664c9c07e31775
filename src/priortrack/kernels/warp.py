"""Bilinear sampling of many small affine patches from one image."""

import numpy as np

from priortrack.kernels import kernel


@kernel
def warp_patches(image: np.ndarray, maps: np.ndarray, out: np.ndarray) -> None:
    """out[n, v, u] = image at (x, y) = maps[n] @ (u, v, 1), with the edge pixels repeated outward.

    The image's last row and column must be copies of the ones before them.
    """
    zero = np.float32(0)
    x_limit, y_limit = np.float32(image.shape[1] - 2), np.float32(image.shape[0] - 2)
    for n in range(len(maps)):
        x_step, y_step = maps[n, 0, 0], maps[n, 1, 0]
        for v in range(out.shape[1]):
            x_start = maps[n, 0, 1] * np.float32(v) + maps[n, 0, 2]
            y_start = maps[n, 1, 1] * np.float32(v) + maps[n, 1, 2]
            for u in range(out.shape[2]):
                x = min(max(x_start + x_step * np.float32(u), zero), x_limit)
                y = min(max(y_start + y_step * np.float32(u), zero), y_limit)
                left, top = np.uint32(x), np.uint32(y)
                right, bottom = left + np.uint32(1), top + np.uint32(1)
                across, down = x - np.float32(left), y - np.float32(top)
                upper = image[top, left] + across * (image[top, right] - image[top, left])
                lower = image[bottom, left] + across * (image[bottom, right] - image[bottom, left])
                out[n, v, u] = upper + down * (lower - upper)
