"""The particle filter over affine states (the visual-prior paper's eqs. 8 to 10)."""

import math
from collections.abc import Callable

import numpy as np

from priortrack.boxes import MIN_SIDE
from priortrack.trackers.affine import ASPECT, SIZE
from priortrack.trackers.motion_settings import MotionSettings

_N_LEADERS = 5  # A later pass searches around this many of the best particles so far,
_NARROWING = 0.35  # with this share of the previous pass's spread in position.
_NEAR = 0.25  # Particles within this many target sizes of the best one share its peak.
# Added to scores before the motion prior weighs them: when all are weak, staying put wins.
_SCORE_FLOOR = 0.5
_SHAPE_LIMIT = 1.2  # How far log aspect and skew may move from the first frame's.


class ParticleFilter:
    def __init__(
        self,
        state: np.ndarray,
        frame_shape: tuple[int, ...],
        settings: MotionSettings,
        random: np.random.Generator,
    ) -> None:
        self.state = state
        self._first, self._settings, self._random = state, settings, random
        self._particles = state[None]
        self._weights = np.ones(1)
        height, width = frame_shape[:2]
        largest = max(math.log(2 * max(height, width)), state[SIZE])
        self._lowest = [
            0,
            0,
            math.log(MIN_SIDE),
            state[ASPECT] - _SHAPE_LIMIT,
            -np.inf,
            -_SHAPE_LIMIT,
        ]
        self._highest = [width, height, largest, state[ASPECT] + _SHAPE_LIMIT, np.inf, _SHAPE_LIMIT]

    def step(
        self,
        observe: Callable[[np.ndarray], np.ndarray],
        rerank: Callable[[np.ndarray], np.ndarray] | None = None,
    ) -> float:
        """Move `state` to the next frame, where `observe` scores states from 0 to 1.

        `rerank` has the last word on the order of the particles' numbers. Returns the best score.
        """
        settings, size = self._settings, math.exp(self.state[SIZE])
        predicted = self._pulled(self.state)
        states, scores = np.empty((0, 6)), np.empty(0)
        counts = np.diff(np.linspace(0, settings.n_particles, settings.n_passes + 1).astype(int))
        ranking = np.empty(0, int)
        for number, count in enumerate(counts[counts > 0]):
            parents = (
                states[np.resize(ranking[:_N_LEADERS], count)] if number else self._parents(count)
            )
            drawn = self._diffused(parents, size * _NARROWING**number)
            states, scores = np.vstack([states, drawn]), np.append(scores, observe(drawn))
            travel = np.square(states[:, :2] - predicted[:2]).sum(axis=1) / size**2
            posterior = (scores + _SCORE_FLOOR) * np.exp(-settings.motion_prior * travel)
            ranking = np.argsort(-posterior, kind="stable")

        ranking = rerank(ranking) if rerank else ranking
        confidence = float(scores[ranking[0]])
        is_near = np.hypot(*(states[ranking, :2] - states[ranking[0], :2]).T) < _NEAR * size
        self.state = states[ranking[is_near][: settings.n_averaged]].mean(axis=0)
        if settings.damp_shape:
            self.state[SIZE:] = predicted[SIZE:] + confidence * (self.state - predicted)[SIZE:]
        self._particles, self._weights = states, scores + 1e-12
        return confidence

    def _parents(self, count: int) -> np.ndarray:
        if not self._settings.resample:
            return self._pulled(np.tile(self.state, (count, 1)))
        chances = self._weights / self._weights.sum()
        return self._pulled(self._random.choice(self._particles, count, p=chances))

    def _pulled(self, states: np.ndarray) -> np.ndarray:
        """Aspect, rotation and skew ease back toward the first frame's, or they wander off."""
        pull = np.where(np.arange(6) >= ASPECT, self._settings.shape_pull, 0)
        return states + pull * (self._first - states)

    def _diffused(self, parents: np.ndarray, reach: float) -> np.ndarray:
        settings = self._settings
        shape = (
            settings.sigma_size,
            settings.sigma_aspect,
            settings.sigma_rotation,
            settings.sigma_skew,
        )
        sigmas = [settings.sigma_position * reach] * 2 + [*shape]
        moved = parents + self._random.standard_normal(parents.shape) * sigmas
        return np.clip(moved, self._lowest, self._highest)
