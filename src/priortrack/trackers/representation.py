"""Transferring the prior: from states in a frame to pooled sparse codes (section IV)."""

import numpy as np
from scipy import sparse

from priortrack.coding import ElasticNetCoder
from priortrack.pooling import max_pool, pyramid_membership
from priortrack.sift import DESCRIPTOR_SIZE, describe_batch
from priortrack.trackers.affine import warp
from priortrack.trackers.tvp_settings import TvpSettings

_BLUR = 0.5  # in warped pixels
_LENGTH = 4.0  # About what pooled codes have of themselves, so `penalty` means the same either way.


class Representation:
    def __init__(self, atoms: np.ndarray, settings: TvpSettings) -> None:
        self._settings = settings
        self._coder = ElasticNetCoder(atoms, settings.lambda1, settings.lambda2)
        self._membership = pyramid_membership(settings.warp_size)

    def features(self, frame: np.ndarray, white: float, states: np.ndarray) -> sparse.csr_matrix:
        """(n_states, 14 * n_atoms): eq. 4 for each state."""
        settings = self._settings
        patches = warp(frame, white, states, settings.warp_size, settings.context, _BLUR)
        codes = self._coder.encode(describe_batch(patches).reshape(-1, DESCRIPTOR_SIZE))
        return max_pool(codes, self._membership, _LENGTH if settings.normalise else None)
