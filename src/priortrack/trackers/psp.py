"""The tracker of "Robust Tracking Based on Pixel-Wise Spatial Pyramid and Biased Fusion".

By Lu, Lu and Chen. Three models of one kind learn at three rates, and their scores are multiplied.
"""

import numpy as np

from priortrack.boxes import Box
from priortrack.kernels import pixels
from priortrack.kernels.simd import padded_zeros
from priortrack.trackers.affine import result_of, state_of, warp
from priortrack.trackers.base import Result, Tracker
from priortrack.trackers.codebooks import CODEBOOKS
from priortrack.trackers.particles import ParticleFilter
from priortrack.trackers.psp_settings import MODELS, PspSettings
from priortrack.trackers.pyramid_model import PyramidModel

_ADAPTIVE_SHARES = 0.4, 0.9  # The bounds on α in section 2.
_BIAS_MODELS = {"none": (), "reference": ("reference",), "soft": ("reference", "soft")}
_LOST_BELOW = 0.45


class PspTracker(Tracker):
    def __init__(self, settings: PspSettings, seed: int) -> None:
        self.settings, self.seed = settings, seed

    def target_vectors(self, frame: np.ndarray) -> np.ndarray:
        """(5, 1024): eq. 4 for the target in the frame that was tracked last."""
        vectors = padded_zeros((pixels.N_FEATURES, pixels.N_PIXELS))
        (patch,) = self._patches(frame, self._filter.state[None])
        pixels.pixel_vectors(patch, self.settings.normalise, self.settings.derivative_gain, vectors)
        return vectors

    def _start(self, frame: np.ndarray, box: Box) -> None:
        settings, random = self.settings, np.random.default_rng(self.seed)
        self._filter = ParticleFilter(state_of(box), frame.shape, settings, random)
        vectors = self.target_vectors(frame)
        codebook = CODEBOOKS[settings.codebook].first(vectors, settings.n_words, random)
        names = MODELS if settings.models == "all" else (settings.models,)
        self.models = {name: PyramidModel(vectors, codebook) for name in names}
        powers = np.array([1.0 if name == names[0] else settings.learner_weight for name in names])
        self._powers = powers / powers.sum()
        self._n_followed = 0

    def _follow(self, frame: np.ndarray) -> Result:
        settings, seen = self.settings, []

        def observe(states: np.ndarray) -> np.ndarray:
            seen.append(self._similarities(frame, states))
            # Eq. 7 as a geometric mean, which is on one scale for one model or three.
            return np.prod(seen[-1] ** self._powers[:, None], axis=0)

        def prefer_stable(ranking: np.ndarray) -> np.ndarray:
            """Section 4: among the finalists, those that the reference models like go first."""
            is_judge = [name in _BIAS_MODELS[settings.bias] for name in self.models]
            finalists, rest = np.split(ranking, [settings.n_finalists])
            verdict = np.hstack(seen)[is_judge][:, finalists].prod(axis=0)
            return np.concatenate([finalists[np.argsort(-verdict, kind="stable")], rest])

        confidence = self._filter.step(observe, prefer_stable)
        self._learn(self.target_vectors(frame))
        return result_of(self._filter.state, confidence, confidence < _LOST_BELOW)

    def _similarities(self, frame: np.ndarray, states: np.ndarray) -> np.ndarray:
        """(n_models, n_states): eq. 5."""
        settings, models = self.settings, list(self.models.values())
        shape = len(models), len(states), pixels.CELLS_PER_SIDE**2, settings.n_words
        counts, scratch = (
            padded_zeros(shape),
            padded_zeros((pixels.N_FEATURES + 1, pixels.N_PIXELS)),
        )
        pixels.count_patches(
            self._patches(frame, states),
            settings.normalise,
            settings.derivative_gain,
            models[0].codebook.METRIC,
            np.array([model.codebook.table for model in models]),
            scratch,
            counts,
        )
        return np.array([model.similarity(own) for model, own in zip(models, counts, strict=True)])

    def _learn(self, vectors: np.ndarray) -> None:
        settings = self.settings
        self._n_followed += 1
        if "soft" in self.models and self._n_followed % settings.soft_every == 0:
            self.models["soft"].update(
                vectors, (settings.soft_share, settings.soft_share), 0, settings.rank_by_word
            )
        if "adaptive" in self.models:
            self.models["adaptive"].update(
                vectors, _ADAPTIVE_SHARES, settings.adaptive_threshold, settings.rank_by_word
            )

    def _patches(self, frame: np.ndarray, states: np.ndarray) -> np.ndarray:
        """With a rim of one pixel, for the derivatives."""
        side = pixels.SIDE + 2
        context = side / pixels.SIDE
        return warp(frame, self._white, states, side, context, self.settings.blur)
