"""Transferring the prior: from states in a frame to pooled sparse codes (section IV)."""

import numpy as np
from scipy import sparse

from priortrack.encoders import Encoder
from priortrack.pooling import max_pool, pyramid_membership
from priortrack.sift import DESCRIPTOR_SIZE, describe_batch
from priortrack.trackers.affine import warp
from priortrack.trackers.tvp_settings import SifttSettings

_BLUR = 0.5  # in warped pixels
_LENGTH = 4.0  # About what pooled codes have of themselves, so `penalty` means the same either way.


class Representation:
    def __init__(self, encoder: Encoder, settings: SifttSettings) -> None:
        self._settings = settings
        self._encoder = encoder
        self._membership = pyramid_membership(settings.warp_size)

    def codes(self, frame: np.ndarray, white: float, states: np.ndarray) -> sparse.csr_matrix:
        """(n_states * n_patches, n_atoms): each state's patches, row by row."""
        settings = self._settings
        patches = warp(frame, white, states, settings.warp_size, settings.context, _BLUR)
        return self._encoder.encode(describe_batch(patches).reshape(-1, DESCRIPTOR_SIZE))

    def features(self, frame: np.ndarray, white: float, states: np.ndarray) -> sparse.csr_matrix:
        """(n_states, 14 * n_atoms): eq. 4 for each state."""
        length = _LENGTH if self._settings.normalise else None
        return max_pool(self.codes(frame, white, states), self._membership, length)
