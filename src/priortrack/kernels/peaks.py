"""The highest local maxima of a map."""

import numpy as np

from priortrack.kernels import kernel

_REACH = 2  # A peak is the highest cell this far round it.
_RIM = 3


@kernel
def find_peaks(heights: np.ndarray, out: np.ndarray) -> int:
    """Fill `out`'s rows with (height, x, y), highest first, and return how many there are.

    A parabola puts each between the cells. The middle stands in if the map has no peak.
    """
    count = 0
    out[0, 1], out[0, 2] = heights.shape[1] // 2, heights.shape[0] // 2
    out[0, 0] = heights[heights.shape[0] // 2, heights.shape[1] // 2]
    for y in range(_RIM, heights.shape[0] - _RIM):
        for x in range(_RIM, heights.shape[1] - _RIM):
            height = heights[y, x]
            if (count == len(out) and height <= out[-1, 0]) or not _is_peak(heights, y, x):
                continue
            count = min(count + 1, len(out))
            place = count - 1
            while place and out[place - 1, 0] < height:
                for k in range(3):
                    out[place, k] = out[place - 1, k]
                place -= 1
            out[place, 0] = height
            out[place, 1] = x + _vertex(heights[y, x - 1], height, heights[y, x + 1])
            out[place, 2] = y + _vertex(heights[y - 1, x], height, heights[y + 1, x])
    return max(count, 1)


@kernel
def _is_peak(heights: np.ndarray, y: int, x: int) -> bool:
    if not heights[y, x - 1] < heights[y, x] >= heights[y, x + 1]:
        return False
    for row in range(y - _REACH, y + _REACH + 1):
        for column in range(x - _REACH, x + _REACH + 1):
            if heights[row, column] > heights[y, x]:
                return False
    return True


@kernel
def _vertex(before: float, top: float, after: float) -> float:
    return (after - before) / (2 * max(2 * top - before - after, 1e-9))
