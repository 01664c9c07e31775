"""Descriptions that outlast a change of pose, for telling the target from all else in a scene.

Half of a portrait is colours, as a histogram for each of four bands. The rest is gradients, cell by
cell, and the prior's atoms, wherever in the box they are.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from priortrack.kernels.colours import N_BINS
from priortrack.trackers.fused.cues import Peak
from priortrack.trackers.fused.features import cell_features
from priortrack.trackers.fused.judge import Judge
from priortrack.trackers.fused.patches import Patches
from priortrack.trackers.fused.views import SIDE, centred

_N_BANDS, _N_ROWS = 4, 28
_ATOMS_SHARE = 0.6  # of the half that is not colours
_CORE = 0.875  # The box's rim is mostly background.
_FINE_LUMA = 1 << 10  # This bit of a colour's bin is dropped, as the light may change.


@dataclass(frozen=True, eq=False)
class Snap:
    """The pixels that a portrait is made from."""

    grey: np.ndarray
    bins: np.ndarray

    def mirrored(self) -> "Snap":
        return Snap(self.grey[..., ::-1], self.bins[..., ::-1])


@dataclass(frozen=True)
class Portraits:
    """A row for each, of the square roots of shares."""

    shapes: np.ndarray
    colours: sparse.csr_matrix

    @functools.cached_property
    def _colour_columns(self) -> sparse.csr_matrix:
        return self.colours.T.tocsr()

    def likeness(self, others: "Portraits") -> np.ndarray:
        """The Bhattacharyya coefficient of each with each of the others: 1 for twins."""
        by_colour = (self.colours @ others._colour_columns).toarray()
        return (by_colour + np.einsum("ik,jk->ij", self.shapes, others.shapes)) / 2


class Portraitist:
    def __init__(self, patches: Patches, judge: Judge | None) -> None:
        self._patches, self._judge = patches, judge
        self._grid = SIDE / 2 + centred(_N_ROWS)[:, None] / _N_ROWS * _CORE * patches.target

    def snap(self, peak: Peak) -> Snap:
        x, y = (self._grid + peak.offset).astype(int).T
        bins = peak.look.view.bins.take(y, axis=0, mode="clip").take(x, axis=1, mode="clip")
        return Snap(self._patches.of([peak]), bins)

    def portray(self, snaps: Sequence[Snap], peaks: Sequence[Peak] = ()) -> Portraits:
        """If the snaps are of `peaks`, those get their verdicts on the way."""
        greys = np.concatenate([snap.grey for snap in snaps])
        gradients = _shares(cell_features(greys).reshape(len(snaps), -1) ** 2)
        if self._judge:
            atoms = _shares(self._judge.atoms_in(greys, peaks))
            shapes = np.hstack([_ATOMS_SHARE * atoms, (1 - _ATOMS_SHARE) * gradients])
        else:
            shapes = gradients

        colours = _banded_histograms(np.array([snap.bins for snap in snaps], np.int32))
        np.sqrt(colours.data, out=colours.data)
        return Portraits(np.sqrt(shapes), colours)


def _banded_histograms(bins: np.ndarray) -> sparse.csr_matrix:
    """A row of shares for each square of colour bins."""
    bands = bins.reshape(len(bins), _N_BANDS, -1) & ~_FINE_LUMA
    columns = bands + N_BINS * np.arange(_N_BANDS, dtype=np.int32)[:, None]
    shares = np.full(bins.size, 1 / bins[0].size, np.float32)
    starts = np.arange(len(bins) + 1) * bins[0].size
    rows = sparse.csr_matrix((shares, columns.ravel(), starts), (len(bins), _N_BANDS * N_BINS))
    rows.sum_duplicates()
    return rows


def _shares(rows: np.ndarray) -> np.ndarray:
    return rows / (rows.sum(axis=1, keepdims=True) + 1e-9)
