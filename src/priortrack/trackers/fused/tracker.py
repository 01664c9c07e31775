"""Whom to believe when: the order in which `fused` asks its parts, and when they may learn."""

import functools
import math
from collections.abc import Callable

import numpy as np

from priortrack.boxes import MIN_SIDE, Box
from priortrack.prior import Prior
from priortrack.trackers.affine import ROTATION, SIZE, corners_of_state, sides_of, state_of
from priortrack.trackers.base import Result, Tracker
from priortrack.trackers.fused.audit import Audit
from priortrack.trackers.fused.cues import Cues, Look, Peak, peaks_of
from priortrack.trackers.fused.judge import Judge
from priortrack.trackers.fused.motion import Motion
from priortrack.trackers.fused.search import Search
from priortrack.trackers.fused.settings import FusedSettings
from priortrack.trackers.fused.shape import ShapeFilter

# Scores and evidence are in units of the filter's usual peak.
_DOUBT_BELOW, _CLOSE_CALL, _VERDICT_IN_SCORE = 0.78, 0.3, 0.6
_COST, _VOTE, _VERDICT, _LIKENESS, _DROP = 1.4, 0.5, 0.7, 0.5, 0.3  # their weights in the evidence
_WORST_VOTE, _USUAL_LIKENESS = -0.6, 0.6
_EVEN_EVIDENCE, _SHARPNESS = 0.44, 4.0  # from evidence to confidence
_RETURN, _RETURN_PER_FRAME = 0.08, 0.05  # the further evidence that ends a loss on the spot
_FAINT, _N_FAINT_FRAMES = -0.2, 5  # A target that has only just faded is still followed.
_JUDGE_LEARNS_ABOVE = 0.33
_LEAST_VISIBLE = 0.3  # of the share of the box that was in the first frame
_FULL_RESHAPE_FIT, _TURN_SHARE, _UPRIGHT_PULL = 0.65, 0.9, 0.04
_RECENT_RATE = 0.3
_LEAST_RIVAL, _RIVAL_DISTANCE = 0.3, 0.6  # its fit, and how many target sides away


class FusedTracker(Tracker):
    def __init__(self, settings: FusedSettings, seed: int, prior: Prior) -> None:
        self.settings, self.seed = settings, seed
        self._judge = None if settings.judge == "none" else Judge(settings, prior)

    def _start(self, frame: np.ndarray, box: Box) -> None:
        self._state, self._random = state_of(box), np.random.default_rng(self.seed)
        self._frame_size = np.array(frame.shape[1::-1])
        self._largest = max(math.log(2 * max(frame.shape)), self._state[SIZE])
        self._least_visible = _LEAST_VISIBLE * self._visible(self._state)
        self._cues = Cues(frame, self._white, self._state, self.settings)
        self._motion = Motion(self._cues.target)
        self._search: Search | None = None
        self._recent_fit = 0.0  # A model of one frame fits poorly, and a loss then would be final.
        look_at = self._looker(frame)
        peak = Peak(look_at(self._state), np.zeros(2), 1, 0, 0)
        self._shapes = ShapeFilter(peak.look.view, self._cues.target, self.settings)
        self._audit: Audit | None = None
        if self._judge:
            self._judge.start(peak, self._cues.target, self._roamer(look_at), self._random)
            if self.settings.audit:
                self._audit = Audit(self._judge, self._state, self.settings.scale, self._random)

    def _follow(self, frame: np.ndarray) -> Result:
        look_at, n_lost = self._looker(frame), self._search.n_frames if self._search else 0
        look = look_at(self._motion.predict(self._state))
        peaks = self._motion.rank(peaks_of(look, self._motion.costs(n_lost)))
        best = self._choose(peaks, is_lost=n_lost > 0)
        evidence = self._evidence(best)
        handicap = _RETURN + _RETURN_PER_FRAME * n_lost if n_lost else 0
        lost_below = self.settings.lost_below

        if _confidence(evidence - handicap) < lost_below:
            self._motion.stop()
            self._search = self._search or Search(
                self._cues, self._shapes, self._judge, self.settings.search_views
            )
            found = self._search.step(look_at, self._frame_size, best)
            if not found or self._visible(found.state) < self._least_visible:
                if evidence > _FAINT and n_lost < _N_FAINT_FRAMES:
                    self._state = best.state
                return self._result(_confidence(evidence - handicap), lost=True)
            best, peaks, self._recent_fit = found, [], min(self._recent_fit, found.fit)
            evidence = self._evidence(best)
        elif self._audit and (
            found := self._audit.check(best, self._looker(frame, as_of_old=True), self._frame_size)
        ):
            best, peaks = found, []
            self._cues.revert(best)
            self._shapes.revert()
            self._motion.stop()

        self._take(best, peaks, evidence, look_at)
        return self._result(max(_confidence(evidence), lost_below), lost=False)

    def _choose(self, peaks: list[Peak], is_lost: bool) -> Peak:
        """The judge is asked only if the best peak is weak, or another comes close."""
        best = peaks[0]
        is_close = len(peaks) > 1 and best.score - peaks[1].score < _CLOSE_CALL
        if not (self._judge and (is_lost or is_close or best.fit < _DOUBT_BELOW)):
            return best
        contenders = [peak for peak in peaks if best.score - peak.score < 0.8 * _VERDICT_IN_SCORE]
        self._judge.ask(contenders)
        return max(contenders, key=lambda peak: peak.score + _VERDICT_IN_SCORE * peak.verdict)

    def _evidence(self, peak: Peak) -> float:
        """That the peak is the target. A sudden drop tells against it more than a slow one."""
        if self._visible(peak.state) < self._least_visible:
            return -1.0
        return (
            peak.fit
            - _COST * peak.cost
            + _VOTE * max(peak.vote, _WORST_VOTE)
            + _VERDICT * (peak.verdict - 0.5)
            + _LIKENESS * (self._cues.likeness(peak) - _USUAL_LIKENESS)
            + _DROP * (1 - self._recent_fit)
        )

    def _take(
        self, best: Peak, peaks: list[Peak], evidence: float, look_at: Callable[[np.ndarray], Look]
    ) -> None:
        """Move to the peak, fit the box's size and angle there, and learn."""
        sample = self._shapes.sample(best.look.view, best.offset)
        trust = min(max(best.fit / _FULL_RESHAPE_FIT, 0), 1)
        change = self._shapes.measure(sample) * (trust, trust * _TURN_SHARE)
        state = best.state
        state[SIZE] = min(max(state[SIZE] + change[0], math.log(MIN_SIDE)), self._largest)
        state[ROTATION] += change[1] - _UPRIGHT_PULL * math.sin(state[ROTATION])

        apart = _RIVAL_DISTANCE * self._cues.target
        rivals = [
            peak
            for peak in peaks
            if peak.fit > _LEAST_RIVAL and (np.abs(peak.offset - best.offset) > apart).any()
        ]
        if peaks and not self._search:  # A jump says nothing of how the target moves.
            self._motion.learn(state - self._state, best, rivals)
        self._state, self._search = state, None
        self._recent_fit += _RECENT_RATE * (best.fit - self._recent_fit)
        self._cues.learn(best)
        self._shapes.learn(sample, change)
        if self._judge and evidence > _JUDGE_LEARNS_ABOVE:
            self._judge.learn(best, rivals, self._roamer(look_at))

    def _result(self, confidence: float, lost: bool) -> Result:
        """The box is the upright one round the ellipse in the turned one."""
        state = self._state
        (x, y), (w, h) = state[:2].tolist(), sides_of(state).tolist()
        cos, sin = math.cos(state[ROTATION]), math.sin(state[ROTATION])
        w, h = math.hypot(w * cos, h * sin), math.hypot(w * sin, h * cos)
        return Result((x - w / 2, y - h / 2, w, h), confidence, lost, corners_of_state(state))

    def _visible(self, state: np.ndarray) -> float:
        """The share of the box that is inside the frame."""
        share = 1.0
        sides, limits = sides_of(state).tolist(), self._frame_size.tolist()
        for centre, side, limit in zip(state[:2].tolist(), sides, limits, strict=True):
            inside = min(centre + side / 2, limit) - max(centre - side / 2, 0)
            share *= max(inside, 0) / min(side, limit)
        return share

    def _looker(self, frame: np.ndarray, as_of_old: bool = False) -> Callable[[np.ndarray], Look]:
        return functools.partial(self._cues.look, frame, self._white, as_of_old=as_of_old)

    def _roamer(self, look_at: Callable[[np.ndarray], Look]) -> Callable[[], Look]:
        pose = self._state[SIZE:]
        return lambda: look_at(np.append(self._random.uniform(0, self._frame_size), pose))


def _confidence(evidence: float) -> float:
    return (1 + math.tanh(_SHARPNESS / 2 * (evidence - _EVEN_EVIDENCE))) / 2
