"""The magnitude and direction of the gradient, a row of pixels at a time."""

from typing import NamedTuple

import numpy as np

from priortrack.kernels import kernel
from priortrack.kernels.simd import (
    LANES,
    absolute,
    fma,
    if_greater,
    load,
    maximum,
    minimum,
    padded_zeros,
    root,
    store,
)


class Workspace(NamedTuple):
    rows: np.ndarray  # (3, width) the pixel rows above, here and below; `here` has a rim
    magnitude: np.ndarray  # (width,)
    angle: np.ndarray  # (width,) in bins, 0 to 8

    @classmethod
    def allocate(cls, width: int) -> "Workspace":
        space = padded_zeros((5, width + LANES + 2))
        return cls(space[:3], space[3], space[4])


@kernel
def polar_gradient(image: np.ndarray, y: int, work: Workspace) -> None:
    height, width = image.shape
    above, here, below = image[max(y - 1, 0)], image[y], image[min(y + 1, height - 1)]
    rows = work.rows
    for x in range(width):
        rows[0, x] = above[x]
        rows[1, x + 1] = here[x]
        rows[2, x] = below[x]
    rows[1, 0], rows[1, width + 1] = here[0], here[width - 1]
    for x in range(0, width, LANES):
        dx = (load(rows, (1, x + 2)) - load(rows, (1, x))) * 0.5
        dy = (load(rows, (2, x)) - load(rows, (0, x))) * 0.5
        store(work.magnitude, x, root(fma(dx, dx, dy * dy)))
        run, rise = absolute(dx), absolute(dy)
        slope = minimum(run, rise) / maximum(maximum(run, rise), 1e-20)
        # A least-squares fit of atan(slope) / 45 degrees on 0..1, good to 2e-5 of a bin.
        square = slope * slope
        series = fma(fma(fma(square, 0.025997, -0.107202), square, 0.228469), square, -0.420302)
        angle = slope * fma(series, square, 1.273050)
        angle = if_greater(rise, run, 2.0 - angle, angle)
        angle = if_greater(0.0, dx, 4.0 - angle, angle)
        store(work.angle, x, if_greater(0.0, dy, 8.0 - angle, angle))
