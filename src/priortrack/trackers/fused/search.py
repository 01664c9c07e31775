"""Finding a lost target again, at a bounded cost for each frame.

Each frame looks at a few more views in a widening area, and again at the best leads so far. A find
that is less than sure is on trial: the search goes on, slowly, with the models as they were at the
loss, and a clearly better lead takes its place.
"""

import copy
import math
from dataclasses import dataclass

import numpy as np

from priortrack.trackers.affine import ROTATION, SIZE, sizes_apart
from priortrack.trackers.fused.cues import NEAR_COSTS, Cues, Peak, peaks_of
from priortrack.trackers.fused.lineup import Lineup
from priortrack.trackers.fused.shape import ShapeFilter
from priortrack.trackers.fused.sweep import are_apart, best_peaks, places_round

_MOST_RINGS = 40  # The area grows by a ring of views on each frame.
_N_EAGER_FRAMES = 50  # After these the target may be gone for good, and a third of the views do.
_N_FRESH, _N_LEADS = 9, 2
_FIT, _VOTE, _VERDICT = 0.12, 0.25, 0.2  # their weights in a merit
_WORST_VOTE, _BEST_VOTE = -0.4, 0.1
_HOME_BONUS, _HOME_FADE = 0.03, 0.9
_NEWCOMER_DOUBT = 0.1  # A lead that is seen once needs this much more.
_LEAST_LEAD, _LEAST_WIN, _SURE_WIN = -0.08, 0.06, 0.25  # merits
_LEAST_FIRST_VERDICT = 0.15
_N_BRIEF_FRAMES = 4  # A target that is back in place within these needs no trial.
_N_TRIAL_FRAMES, _TRIAL_EVERY, _TRIAL_MARGIN = 45, 5, 0.04
_REFIT_SHARE, _MOST_REFIT = 0.8, 0.3


@dataclass(frozen=True)
class _Lead:
    peak: Peak
    state: np.ndarray
    merit: float
    standing: float  # its merit over the last few frames


class Search:
    def __init__(
        self, cues: Cues, shapes: ShapeFilter, lineup: Lineup, last: np.ndarray, n_views: int
    ) -> None:
        self._cues, self._shapes = copy.deepcopy((cues, shapes))
        self._lineup, self._last, self._n_views = lineup, last, n_views
        self._n_steps = self._next_view = self._n_on_trial = 0
        self._leads: list[tuple[np.ndarray, float]] = []
        self._held_merit = -math.inf  # the best that the find on trial has had

    @property
    def is_over(self) -> bool:
        return self._held_merit > _SURE_WIN or self._n_on_trial > _N_TRIAL_FRAMES

    def models(self) -> tuple[Cues, ShapeFilter]:
        """As they were at the loss, and free to learn."""
        return copy.deepcopy((self._cues, self._shapes))

    def find(self, frame: np.ndarray, white: float, home: Peak, fits: bool) -> Peak | None:
        """`home` is the best peak where the target was last seen. It needs little if it `fits`."""
        count = self._n_views if self._n_steps < _N_EAGER_FRAMES else -(-self._n_views // 3)
        best, at_home = self._step(frame, white, home, count)
        wins = _wins(best, _LEAST_WIN)
        if (
            fits
            and at_home.merit > _LEAST_LEAD
            and not (wins and are_apart(best.state, at_home.state))
        ):
            is_brief = self._n_steps <= _N_BRIEF_FRAMES
            return self._try(home, math.inf if is_brief else at_home.merit)
        return self._try(best.peak, best.merit) if wins else None

    def challenge(self, frame: np.ndarray, white: float, held: np.ndarray) -> Peak | None:
        """A lead that is clearly better than the find on trial, which is now at `held`."""
        self._n_on_trial += 1
        if self._n_on_trial % _TRIAL_EVERY:
            return None
        home = self._peak_near(frame, white, held)
        best, at_home = self._step(frame, white, home, self._n_views)
        self._held_merit = max(self._held_merit, at_home.merit)
        needed = max(_LEAST_WIN, self._held_merit + _TRIAL_MARGIN)
        wins = _wins(best, needed) and are_apart(best.state, at_home.state)
        return self._try(best.peak, best.merit) if wins else None

    def _try(self, peak: Peak, merit: float) -> Peak:
        self._held_merit, self._n_on_trial, self._leads = merit, 0, []
        return peak

    def _step(
        self, frame: np.ndarray, white: float, home: Peak, n_views: int
    ) -> tuple[_Lead, _Lead]:
        """The best lead, and the one at `home`."""
        frame_size = np.array(frame.shape[1::-1])
        looks = [self._cues.look(frame, white, s) for s in self._next_states(frame_size, n_views)]
        fresh = [home, *best_peaks([home.look, *looks], frame_size, _N_FRESH)]
        known = [self._peak_near(frame, white, state) for state, _ in self._leads]
        margins = self._lineup.margins(fresh + known).tolist()
        pasts = [None] * len(fresh) + [standing for _, standing in self._leads]
        leads = list(map(self._lead, fresh + known, margins, pasts))
        best, *others = _distinct(leads)
        self._n_steps += 1
        self._leads = [
            (self._refitted(lead) if lead is best else lead.state, lead.standing)
            for lead in (best, *others)[:_N_LEADS]
            if lead.merit > _LEAST_LEAD
        ]
        return best, leads[0]

    def _peak_near(self, frame: np.ndarray, white: float, state: np.ndarray) -> Peak:
        return peaks_of(self._cues.look(frame, white, state), NEAR_COSTS)[0]

    def _next_states(self, frame_size: np.ndarray, count: int) -> np.ndarray:
        """Going on from the last frame's."""
        n_rings = min(1 + self._n_steps, _MOST_RINGS)
        places = places_round(self._last, self._cues.target, frame_size, n_rings)
        chosen = np.roll(places, -self._next_view, axis=0)[:count]
        self._next_view = (self._next_view + len(chosen)) % max(len(places), 1)
        return chosen

    def _lead(self, peak: Peak, margin: float, past: float | None) -> _Lead:
        state = peak.state
        merit = margin + _FIT * (peak.fit - 0.5) + _VERDICT * (peak.verdict - 0.5)
        merit += _VOTE * min(max(peak.vote, _WORST_VOTE), _BEST_VOTE)
        nearness = math.exp(-(sizes_apart(state, self._last) ** 2))
        merit += _HOME_BONUS * _HOME_FADE**self._n_steps * nearness
        standing = merit - _NEWCOMER_DOUBT if past is None else (merit + past) / 2
        return _Lead(peak, state, merit, standing)

    def _refitted(self, lead: _Lead) -> np.ndarray:
        """The target may have grown or turned while it was away."""
        state, size = lead.state.copy(), self._last[SIZE]
        state[[SIZE, ROTATION]] += _REFIT_SHARE * self._shapes.measure(lead.peak)
        state[SIZE] = np.clip(state[SIZE], size - _MOST_REFIT, size + _MOST_REFIT)
        return state


def _wins(lead: _Lead, needed: float) -> bool:
    return lead.standing > needed and lead.peak.first_verdict > _LEAST_FIRST_VERDICT


def _distinct(leads: list[_Lead]) -> list[_Lead]:
    """Best first, and only the best of those that are at one place."""
    kept: list[_Lead] = []
    for lead in sorted(leads, key=lambda lead: -lead.standing):
        if all(are_apart(lead.state, other.state) for other in kept):
            kept.append(lead)
    return kept
