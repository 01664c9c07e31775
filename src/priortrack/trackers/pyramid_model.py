"""One appearance model of the pyramid paper: a codebook and a hybrid feature map (section 3)."""

import numpy as np

from priortrack.kernels import pixels
from priortrack.kernels.simd import padded_zeros
from priortrack.trackers.codebooks import Codebook


class PyramidModel:
    def __init__(self, vectors: np.ndarray, codebook: Codebook) -> None:
        self.hybrid_map = vectors.copy()  # (5, 1024)
        self._adopt(codebook)

    def similarity(self, counts: np.ndarray) -> np.ndarray:
        """Eq. 5 for candidates' (n, 16, n_words) histograms over this model's codebook."""
        scores = np.empty(len(counts))
        pixels.match_pyramids(counts, self._counts, scores)
        return scores

    def update(
        self,
        vectors: np.ndarray,
        shares: tuple[float, float],
        threshold: float,
        by_word: bool = False,
    ) -> None:
        """Take in the vectors that are nearest to the code words, as likeliest to be the target's.

        Those within `threshold` are reserved, but their share is kept between the two `shares`.
        `by_word` reserves that share of each word's vectors: flat pixels are otherwise always the
        nearest, and the map loses its edges.
        """
        words = self.codebook.nearest(vectors)
        distances = self.codebook.distances(vectors, words)
        share = np.clip(np.mean(distances < threshold), *shares)
        if by_word:
            distances = _ranks_within(words, distances)
        reserved = np.argsort(distances, kind="stable")[: round(share * len(distances))]
        if len(reserved):
            self.hybrid_map[:, reserved] = vectors[:, reserved]
            self._adopt(self.codebook.updated(vectors[:, reserved]))

    def _adopt(self, codebook: Codebook) -> None:
        self.codebook = codebook
        self._counts = padded_zeros((pixels.CELLS_PER_SIDE**2, len(codebook.centres)))
        pixels.count_words(codebook.nearest(self.hybrid_map).astype(np.float32), self._counts)


def _ranks_within(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Each value's place among those of its group, from 0 to 1."""
    sizes, places = np.bincount(groups), np.empty(len(values))
    places[np.lexsort((values, groups))] = np.arange(len(values))
    return (places - (np.cumsum(sizes) - sizes)[groups] + 0.5) / sizes[groups]
