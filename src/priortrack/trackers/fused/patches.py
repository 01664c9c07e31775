"""Small grey patches of the target's shape, which the judge and the album both describe."""

from collections.abc import Sequence

import numpy as np

from priortrack.trackers.fused.cues import Peak
from priortrack.trackers.fused.views import View, cut_patches, patch_maps

PATCH_SIDE = 32
_CONTEXT = 1.15


class Patches:
    def __init__(self, target: np.ndarray) -> None:
        self.target = target
        self._upright = self._maps(np.eye(2)[None])

    def of(self, peaks: Sequence[Peak]) -> np.ndarray:
        return np.concatenate([self.at(peak.look.view, peak.offset[None]) for peak in peaks])

    def at(self, view: View, offsets: np.ndarray, axes: np.ndarray | None = None) -> np.ndarray:
        """(n, 2, 2) `axes` turn and stretch each patch."""
        maps = self._upright.repeat(len(offsets), axis=0) if axes is None else self._maps(axes)
        return cut_patches(view.blurred, maps, offsets, PATCH_SIDE, PATCH_SIDE)

    def _maps(self, axes: np.ndarray) -> np.ndarray:
        return patch_maps(axes * self.target[:, None] * _CONTEXT, PATCH_SIDE, PATCH_SIDE)
