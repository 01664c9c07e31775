"""Codebooks of pixel vectors: k-means, and the two that the pyramid paper leaves as future work."""

import warnings
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from sklearn.cluster import kmeans_plusplus
from sklearn.mixture import GaussianMixture

from priortrack.kernels import pixels
from priortrack.kernels.simd import padded_copy, padded_zeros

_FIRST_STEPS = 20
_UPDATE_STEPS = 2  # An update starts from the last codebook, and needs few.


@dataclass(frozen=True)
class Codebook:
    """k-means. Its steps run on our kernel: scikit-learn's set-up alone costs a frame's time."""

    METRIC: ClassVar[int] = pixels.EUCLIDEAN

    centres: np.ndarray  # (n_words, 5)
    table: np.ndarray  # (n_words, 11), as `pixels.quantise` reads it

    @classmethod
    def first(cls, vectors: np.ndarray, n_words: int, random: np.random.Generator) -> Self:
        """From (5, n) vectors."""
        seeds, _ = kmeans_plusplus(
            vectors.T.astype(float), n_words, random_state=random.integers(2**31)
        )
        return cls._fitted(vectors, seeds, _FIRST_STEPS)

    def updated(self, reserved: np.ndarray) -> Self:
        """From the reserved vectors together with the earlier words (section 3.3)."""
        return self._fitted(np.hstack([reserved, self.centres.T]), self.centres, _UPDATE_STEPS)

    def nearest(self, vectors: np.ndarray) -> np.ndarray:
        """The word of each of (5, n) vectors."""
        words = padded_zeros((vectors.shape[1],))
        pixels.quantise(padded_copy(vectors), self.METRIC, self.table, words)
        return words[: vectors.shape[1]].astype(np.intp)

    def distances(self, vectors: np.ndarray, words: np.ndarray) -> np.ndarray:
        """How far each vector is from its word."""
        return np.sqrt(np.square(vectors - self.centres[words].T).sum(axis=0))

    @classmethod
    def _fitted(cls, vectors: np.ndarray, centres: np.ndarray, n_steps: int) -> Self:
        codebook = cls._around(centres)
        for _ in range(n_steps):
            codebook = cls._around(
                cls._middles(vectors, codebook.nearest(vectors), codebook.centres)
            )
        return codebook

    @classmethod
    def _around(cls, centres: np.ndarray) -> Self:
        # Half the squared distance, less the part that is the same for every word.
        table = np.column_stack([np.square(centres).sum(axis=1) / 2, -centres, centres])
        return cls(centres, table.astype(np.float32, order="C"))

    @staticmethod
    def _middles(vectors: np.ndarray, words: np.ndarray, earlier: np.ndarray) -> np.ndarray:
        sizes = np.bincount(words, minlength=len(earlier))[:, None]
        sums = np.column_stack([np.bincount(words, plane, len(earlier)) for plane in vectors])
        return np.where(sizes, sums / np.maximum(sizes, 1), earlier)


class IntersectionCodebook(Codebook):
    """The intersection kernel K = Σ min(x, c) gives the distance K(x, x) + K(c, c) - 2 K(x, c).

    That is Σ |x - c|, so the best word for a cluster is its median.
    """

    METRIC = pixels.INTERSECTION

    @classmethod
    def _around(cls, centres: np.ndarray) -> Self:
        return cls(centres, np.pad(centres, ((0, 0), (6, 0))).astype(np.float32, order="C"))

    @staticmethod
    def _middles(vectors: np.ndarray, words: np.ndarray, earlier: np.ndarray) -> np.ndarray:
        middles = earlier.copy()
        for word in np.unique(words):
            middles[word] = np.median(vectors[:, words == word], axis=1)
        return middles


class MixtureCodebook(Codebook):
    """A mixture of Gaussians with diagonal covariance. A vector's word is its likeliest."""

    METRIC = pixels.GAUSSIAN

    @classmethod
    def _fitted(cls, vectors: np.ndarray, centres: np.ndarray, n_steps: int) -> Self:
        n_words = len(centres)
        model = GaussianMixture(
            n_words,
            covariance_type="diag",
            reg_covar=0.02,
            max_iter=n_steps,
            init_params="random_from_data",  # The cheapest; the three values below replace it.
            random_state=0,
            weights_init=np.full(n_words, 1 / n_words),
            means_init=centres,
            precisions_init=np.full(centres.shape, 10.0),
        )
        with warnings.catch_warnings(action="ignore"):  # It is meant to stop before it converges.
            model.fit(vectors.T.astype(float))
        constants = np.log(model.covariances_).sum(axis=1) - 2 * np.log(model.weights_)
        table = np.column_stack([constants, model.precisions_, model.means_])
        return cls(model.means_, table.astype(np.float32, order="C"))


CODEBOOKS: dict[str, type[Codebook]] = {
    "kmeans": Codebook,
    "gmm": MixtureCodebook,
    "hik": IntersectionCodebook,
}
