"""Histograms of the target's colours and its surroundings', which outlast any change of shape."""

import math

import cv2
import numpy as np

from priortrack.kernels import colours
from priortrack.kernels.cells import CELL
from priortrack.trackers.fused.views import N_CELLS, SIDE, View, cell_at, centred, coverage

_RATE = 0.03
_CORE = 0.92  # The box's rim is mostly background.
_SURROUNDINGS = 0.5  # their depth, in target sizes
_UNSEEN = 1e-4  # A colour that neither histogram has counts as background.
_TRUST_RATE = 0.05
_FULL_MARGIN = 0.3
_RIVAL_RING = 0.8, 1.6  # in target sides


class ColourModel:
    """Its weight is the margin by which it has lately told the target from what is round it."""

    def __init__(self, view: View, target: np.ndarray) -> None:
        self._target = target
        self._taps = [taps / taps.sum() for taps in map(coverage, target / CELL)]
        across, down = (np.abs(centred(2 * N_CELLS - 1)) * CELL / side for side in target)
        distances = np.maximum(down[:, None], across)
        self._ring = ((distances > _RIVAL_RING[0]) & (distances < _RIVAL_RING[1])).view(np.uint8)
        self._shares = np.zeros((2, colours.N_BINS), np.float32)
        middle = np.zeros(2)
        self._count(view, middle, 1.0)
        self._usual, self._margin = self._contrast(self.box_means(self.likelihood(view)), middle)

    def likelihood(self, view: View) -> np.ndarray:
        """(N_CELLS, N_CELLS): the chance that each cell's colours are the target's."""
        cells = np.empty((N_CELLS, N_CELLS), np.float32)
        colours.look_up_cells(view.bins, self._table, cells)
        return cells

    def box_means(self, likelihood: np.ndarray) -> np.ndarray:
        across, down = self._taps
        return cv2.sepFilter2D(likelihood, -1, across, down, borderType=cv2.BORDER_REPLICATE)

    def votes(self, means: np.ndarray) -> np.ndarray:
        """0 where a box holds the usual share of the target's colours, and less where it lacks."""
        return (means - self._usual) * (max(self._margin, 0) / _FULL_MARGIN)

    def learn(self, view: View, means: np.ndarray, offset: np.ndarray) -> None:
        here, margin = self._contrast(means, offset)
        self._usual += _TRUST_RATE * (here - self._usual)
        self._margin += _TRUST_RATE * (margin - self._margin)
        self._count(view, offset, _RATE)

    def _count(self, view: View, offset: np.ndarray, rate: float) -> None:
        depth = _SURROUNDINGS * math.sqrt(self._target[0] * self._target[1])
        core = _rectangle(offset, self._target * _CORE)
        box, around = _rectangle(offset, self._target), _rectangle(offset, self._target + 2 * depth)
        inside, outside = self._shares
        colours.update_histogram(view.bins, core, (0, 0, 0, 0), rate, inside)
        colours.update_histogram(view.bins, around, box, rate, outside)
        self._table = inside / (inside + outside + _UNSEEN)

    def _contrast(self, means: np.ndarray, offset: np.ndarray) -> tuple[float, float]:
        """The mean in the target's box, and its lead over the boxes round it."""
        row, column = cell_at(offset)
        ring = self._ring[N_CELLS - 1 - row :, N_CELLS - 1 - column :][:N_CELLS, :N_CELLS]
        here = float(means[row, column])
        return here, here - (cv2.minMaxLoc(means, ring)[1] + cv2.mean(means, ring)[0]) / 2


def _rectangle(offset: np.ndarray, sides: np.ndarray) -> tuple[int, int, int, int]:
    """(left, top, right, bottom) in a view's pixels."""
    (x, y), (w, h) = offset.tolist(), sides.tolist()
    edges = x - w / 2, y - h / 2, x + w / 2, y + h / 2
    left, top, right, bottom = [min(max(round(edge + SIDE / 2), 0), SIDE) for edge in edges]
    return left, top, right, bottom
