"""Where the target should be next, and what it costs to believe that it is elsewhere."""

import math

import numpy as np

from priortrack.kernels.cells import CELL
from priortrack.trackers.affine import ROTATION, SIZE
from priortrack.trackers.fused.cues import Peak
from priortrack.trackers.fused.views import SQUARED_CELLS

# Distances are in target sizes, and costs in the filter's usual peak.
_COST_PER_SQUARE = 0.05
_JUMP_COST = 0.2  # for any step that is well past the usual error
_LEAST_ERROR, _ERROR_ALLOWANCE, _ALLOWANCE_PER_LOST_FRAME = 0.3, 4.0, 0.1
_RIVAL_COST, _RIVAL_REACH = 0.25, 0.3
_VELOCITY_RATE, _STEADINESS_RATE, _ERROR_RATE, _SPIN_RATE = 0.7, 0.1, 0.2, 0.3
_STEADINESS_POWER = 4.0
_SPIN_SHARE = 0.3


class Motion:
    def __init__(self, target: np.ndarray) -> None:
        self._area = float(target.prod())
        self._squared_distances = SQUARED_CELLS * (CELL**2 / self._area)
        self._velocity, self._spin = np.zeros(2), 0.0
        self._agreement = self._energy = 0.0
        self._squared_error = 0.02
        self._rivals: list[tuple[np.ndarray, float]] = []

    def predict(self, state: np.ndarray) -> np.ndarray:
        """Velocity counts as far as it has lately foretold the next step: not on a shaky camera."""
        steadiness = min(max(self._agreement / (self._energy + 1e-9), 0), 1)
        predicted = state.copy()
        predicted[:2] += steadiness**_STEADINESS_POWER * self._velocity
        predicted[ROTATION] += _SPIN_SHARE * self._spin
        return predicted

    def costs(self, n_lost: int) -> np.ndarray:
        """For each cell of the view round the prediction."""
        allowed = _LEAST_ERROR**2 + _ERROR_ALLOWANCE * self._squared_error
        allowed += _ALLOWANCE_PER_LOST_FRAME * n_lost
        jumps = 1 - np.exp(self._squared_distances * (-1 / allowed))
        return _COST_PER_SQUARE * self._squared_distances + _JUMP_COST * jumps

    def rank(self, peaks: list[Peak]) -> list[Peak]:
        """Best first. A peak where a look-alike just stood is likely to be that look-alike."""
        for place, strength in self._rivals:
            for peak in peaks:
                view = peak.look.view
                distance = math.dist(view.shift(peak.offset), place) / math.exp(view.state[SIZE])
                peak.cost += _RIVAL_COST * strength * math.exp(-((distance / _RIVAL_REACH) ** 2))
        return sorted(peaks, key=lambda peak: -peak.score)

    def learn(self, step: np.ndarray, peak: Peak, rivals: list[Peak]) -> None:
        """`step` is the change of state since the last frame, which led to `peak`."""
        (x, y), (u, v) = step[:2].tolist(), self._velocity.tolist()
        self._agreement += _STEADINESS_RATE * (x * u + y * v - self._agreement)
        self._energy += _STEADINESS_RATE * (u * u + v * v - self._energy)
        self._velocity += _VELOCITY_RATE * (step[:2] - self._velocity)
        self._spin += _SPIN_RATE * (float(step[ROTATION]) - self._spin)
        error = math.hypot(*peak.offset) ** 2 / self._area
        self._squared_error += _ERROR_RATE * (error - self._squared_error)
        self._rivals = [
            (peak.look.view.shift(rival.offset - peak.offset), min(rival.fit, 1))
            for rival in rivals
        ]

    def stop(self) -> None:
        """Nothing is known of how a lost target moves."""
        self._velocity, self._spin, self._rivals = np.zeros(2), 0.0, []
