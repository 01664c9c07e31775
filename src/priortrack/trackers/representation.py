"""Transferring the prior: from warped candidates to pooled sparse codes (section IV)."""

import numpy as np
from scipy import sparse

from priortrack.encoders import Encoder, RawDescriptors, encoder_for
from priortrack.neighbour_coding import NeighbourCoder
from priortrack.pooling import max_pool, pyramid_membership
from priortrack.prior import Prior
from priortrack.sift import DESCRIPTOR_SIZE, count_patches, describe_batch
from priortrack.trackers.tvp_settings import SifttSettings, TvpSettings

_LENGTH = 4.0  # About what pooled codes have of themselves, so `penalty` means the same either way.


def _encoder(settings: SifttSettings, prior: Prior | None) -> Encoder:
    if prior is None:
        return RawDescriptors()
    assert isinstance(settings, TvpSettings)
    penalties = settings.lambda1, settings.lambda2
    if prior.method in ("kmeans", "pca"):
        return encoder_for(prior, *penalties)
    n_patches = count_patches(settings.warp_size) ** 2
    return NeighbourCoder(prior.atoms, *penalties, n_patches, settings.tolerance * settings.lambda1)


class Representation:
    def __init__(self, settings: SifttSettings, prior: Prior | None) -> None:
        self._length = _LENGTH if settings.normalise else None
        self._encoder = _encoder(settings, prior)
        self._membership = pyramid_membership(settings.warp_size)

    def codes(self, images: np.ndarray) -> sparse.csr_matrix:
        """(n_images * n_patches, n_atoms): each warped candidate's patches, row by row."""
        return self._encoder.encode(describe_batch(images).reshape(-1, DESCRIPTOR_SIZE))

    def features(self, images: np.ndarray) -> sparse.csr_matrix:
        """(n_images, 14 * n_atoms): eq. 4 for each candidate."""
        return max_pool(self.codes(images), self._membership, self._length)
