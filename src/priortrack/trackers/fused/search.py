"""Finding a lost target again, at a bounded cost for each frame.

Each frame looks at a few more views in a widening area, and again at the best leads so far. A lead
wins if it stands clear of everything else that the search has turned up.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from priortrack.trackers.affine import ROTATION, SIZE, sides_of, sizes_apart
from priortrack.trackers.fused.cues import NEAR_COSTS, Cues, Look, Peak, peaks_of
from priortrack.trackers.fused.judge import Judge
from priortrack.trackers.fused.shape import ShapeFilter
from priortrack.trackers.fused.views import SIDE

_STRIDE = 0.5  # between views, in their sides
_FRAMES_PER_RING, _MOST_RINGS = 3, 40
_N_EAGER_FRAMES = 50  # After these the target may be gone for good, and a third of the views do.
_N_JUDGED, _N_LEADS = 4, 2
_FIT, _VOTE, _LIKENESS, _VERDICT, _FIRST_VERDICT = 0.6, 0.33, 0.22, 0.7, 0.35  # a merit's weights
_WORST_VOTE, _BEST_VOTE = -0.25, 0.1  # The light may have changed meanwhile.
_HOME_BONUS, _HOME_FADE = 0.2, 0.9
_NEWCOMER_DOUBT = 0.15
_LEAST_LEAD, _LEAST_WIN, _SURE_WIN, _CLEARANCE = 0.17, 0.39, 0.82, 0.12
_FIRST_CLUTTER, _CLUTTER_FADE = 0.5, 0.01
_LEAST_FIRST_VERDICT = 0.3
_REFIT_SHARE, _MOST_REFIT = 0.8, 0.3


@dataclass(frozen=True)
class _Lead:
    peak: Peak
    state: np.ndarray
    merit: float
    standing: float  # its merit over the last few frames


class Search:
    def __init__(self, cues: Cues, shapes: ShapeFilter, judge: Judge | None, n_views: int) -> None:
        self.n_frames = 0
        self._cues, self._shapes, self._judge, self._n_views = cues, shapes, judge, n_views
        self._next_view = 0
        self._leads: list[tuple[np.ndarray, float]] = []
        self._clutter = _FIRST_CLUTTER  # the best merit of anything but the best lead

    def step(
        self, look_at: Callable[[np.ndarray], Look], frame_size: np.ndarray, home: Peak
    ) -> Peak | None:
        """The target, if it is found. `home` is the best peak where it was last seen."""
        last = home.look.view.state
        fresh = [peaks_of(look_at(state))[0] for state in self._next_states(last, frame_size)]
        fresh = [*sorted(fresh, key=lambda peak: -_cheap_merit(peak))[:_N_JUDGED], home]
        known = [peaks_of(look_at(state), NEAR_COSTS)[0] for state, _ in self._leads]
        if self._judge:
            self._judge.ask(fresh + known)
        pasts = [None] * len(fresh) + [standing for _, standing in self._leads]
        leads = [self._lead(*pair, last) for pair in zip(fresh + known, pasts, strict=True)]
        best, *others = _distinct(leads)
        self._clutter = max([self._clutter - _CLUTTER_FADE] + [lead.merit for lead in others])
        self.n_frames += 1

        needed = min(max(self._clutter + _CLEARANCE, _LEAST_WIN), _SURE_WIN)
        if best.standing > needed and best.peak.first_verdict > _LEAST_FIRST_VERDICT:
            return best.peak
        self._leads = [
            (self._refitted(lead, last) if lead is best else lead.state, lead.standing)
            for lead in (best, *others)[:_N_LEADS]
            if lead.merit > _LEAST_LEAD
        ]
        return None

    def _next_states(self, last: np.ndarray, frame_size: np.ndarray) -> np.ndarray:
        """Views on a grid round the last place, nearest first, going on from the last frame's."""
        stride = sides_of(last) / self._cues.target * SIDE * _STRIDE
        n_rings = min(1 + self.n_frames // _FRAMES_PER_RING, _MOST_RINGS)
        grid = np.indices((2 * n_rings + 1,) * 2).reshape(2, -1).T - n_rings
        places = last[:2] + grid[np.argsort(np.hypot(*grid.T), kind="stable")[1:]] * stride
        places = places[(np.abs(places - frame_size / 2) < (frame_size + stride) / 2).all(axis=1)]
        count = self._n_views if self.n_frames < _N_EAGER_FRAMES else -(-self._n_views // 3)
        chosen = np.roll(places, -self._next_view, axis=0)[:count]
        self._next_view = (self._next_view + len(chosen)) % max(len(places), 1)
        return np.column_stack([chosen, np.tile(last[2:], (len(chosen), 1))])

    def _lead(self, peak: Peak, past: float | None, last: np.ndarray) -> _Lead:
        state = peak.state
        merit = _cheap_merit(peak) + _LIKENESS * (self._cues.likeness(peak) - 0.5)
        merit += _VERDICT * (peak.verdict - 0.5) + _FIRST_VERDICT * (peak.first_verdict - 0.5)
        merit += (
            _HOME_BONUS * _HOME_FADE**self.n_frames * math.exp(-(sizes_apart(state, last) ** 2))
        )
        standing = merit - _NEWCOMER_DOUBT if past is None else (merit + past) / 2
        return _Lead(peak, state, merit, standing)

    def _refitted(self, lead: _Lead, last: np.ndarray) -> np.ndarray:
        """The target may have grown or turned while it was away."""
        state, sample = lead.state, self._shapes.sample(lead.peak.look.view, lead.peak.offset)
        state[[SIZE, ROTATION]] += _REFIT_SHARE * self._shapes.measure(sample)
        state[SIZE] = np.clip(state[SIZE], last[SIZE] - _MOST_REFIT, last[SIZE] + _MOST_REFIT)
        return state


def _cheap_merit(peak: Peak) -> float:
    return _FIT * peak.fit + _VOTE * min(max(peak.vote, _WORST_VOTE), _BEST_VOTE)


def _distinct(leads: list[_Lead]) -> list[_Lead]:
    """Best first, and only the best of those that are at one place."""
    kept: list[_Lead] = []
    for lead in sorted(leads, key=lambda lead: -lead.standing):
        if all(sizes_apart(lead.state, other.state) > 1 for other in kept):
            kept.append(lead)
    return kept
