"""Whom to believe when: the order in which `fused` asks its parts, and when they may learn."""

import functools
import math
from collections.abc import Callable

import numpy as np

from priortrack.boxes import MIN_SIDE, Box
from priortrack.prior import Prior
from priortrack.trackers.affine import (
    ROTATION,
    SIZE,
    corners_of_state,
    sides_of,
    state_of,
    visible_share,
)
from priortrack.trackers.base import Result, Tracker
from priortrack.trackers.fused.album import Album
from priortrack.trackers.fused.audit import Audit
from priortrack.trackers.fused.cues import Cues, Look, Peak, peaks_of
from priortrack.trackers.fused.judge import Judge
from priortrack.trackers.fused.motion import Motion
from priortrack.trackers.fused.patches import Patches
from priortrack.trackers.fused.portraits import Portraitist
from priortrack.trackers.fused.search import Search
from priortrack.trackers.fused.settings import FusedSettings
from priortrack.trackers.fused.shape import ShapeFilter

# Scores and evidence are in units of the filter's usual peak.
_DOUBT_BELOW, _CLOSE_CALL, _VERDICT_IN_SCORE = 0.78, 0.3, 0.6
_COST, _VOTE, _VERDICT, _LIKENESS, _DROP = 1.4, 0.5, 0.7, 0.5, 0.3  # their weights in the evidence
_WORST_VOTE, _USUAL_LIKENESS = -0.6, 0.6
_HOPELESS, _PLAIN = -0.1, 0.8  # Between these the album is asked too,
_LEAP = 0.15  # as it is after a move that costs more than this.
_MARGIN, _EVEN_MARGIN, _MOST_MARGIN = 4.0, 0.08, 0.1  # from its margin to evidence
_EVEN_EVIDENCE, _SHARPNESS = 0.44, 4.0  # from evidence to confidence
_RETURN, _RETURN_PER_FRAME = 0.08, 0.05  # the further evidence that ends a loss on the spot
_FAINT, _N_FAINT_FRAMES = -0.2, 5  # A target that has only just faded is still followed.
_REMEMBER_ABOVE = 0.33  # the evidence that the judge and the album need to learn
_LEAST_VISIBLE = 0.3  # of the share of the box that was in the first frame
_UPRIGHT_PULL = 0.04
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
        self._least_visible = _LEAST_VISIBLE * visible_share(self._state, self._frame_size)
        self._cues = Cues(frame, self._white, self._state, self.settings)
        self._motion = Motion(self._cues.target)
        self._search: Search | None = None  # It outlasts a loss while its find is on trial.
        self._n_lost = 0
        self._recent_fit = 0.0  # A model of one frame fits poorly, and a loss then would be final.
        look_at = self._looker(frame)
        peak = Peak(look_at(self._state), np.zeros(2), 1, 0, 0)
        self._shapes = ShapeFilter(peak, self._cues.target, self.settings)
        patches = Patches(self._cues.target)
        self._album = Album(Portraitist(patches, self._judge), self._random)
        self._album.keep(peak, frame, self._white)
        self._audit: Audit | None = None
        if self._judge:
            self._judge.start(peak, patches, self._roamer(look_at), self._random)
            if self.settings.audit:
                self._audit = Audit(self._judge, self._state, self.settings.scale, self._random)

    def _follow(self, frame: np.ndarray) -> Result:
        n_lost, lost_below = self._n_lost, self.settings.lost_below
        look = self._cues.look(frame, self._white, self._motion.predict(self._state))
        peaks = self._motion.rank(peaks_of(look, self._motion.costs(n_lost)))
        best = self._choose(peaks)
        evidence = self._evidence(best)
        if not n_lost and evidence > _HOPELESS and (evidence < _PLAIN or best.cost > _LEAP):
            evidence += self._recognition(best)
        confidence = _confidence(evidence - (_RETURN + _RETURN_PER_FRAME * n_lost if n_lost else 0))

        if n_lost or confidence < lost_below:
            found = self._find(frame, best, fits=confidence >= lost_below)
            if not found:
                if evidence > _FAINT and n_lost < _N_FAINT_FRAMES:
                    self._state = best.state
                self._n_lost += 1
                # The search may have turned down a peak that the cues believe.
                return self._result(confidence if confidence < lost_below else lost_below / 2)
        elif self._search:
            found = self._search.challenge(frame, self._white, best.state)
        else:
            found = self._audited(frame, best)

        if found and found is not best:
            best, peaks = found, []
            self._motion.stop()
            if self._search:
                self._cues, self._shapes = self._search.models()
                self._recent_fit = min(self._recent_fit, best.fit)
                evidence = self._evidence(best)
        self._take(frame, best, peaks, evidence)
        return self._result(max(_confidence(evidence), lost_below))

    def _choose(self, peaks: list[Peak]) -> Peak:
        """The judge is asked only if the best peak is weak, or another comes close."""
        best = peaks[0]
        is_close = len(peaks) > 1 and best.score - peaks[1].score < _CLOSE_CALL
        if not (self._judge and (self._n_lost or is_close or best.fit < _DOUBT_BELOW)):
            return best
        contenders = [peak for peak in peaks if best.score - peak.score < 0.8 * _VERDICT_IN_SCORE]
        self._judge.ask(contenders)
        return max(contenders, key=lambda peak: peak.score + _VERDICT_IN_SCORE * peak.verdict)

    def _evidence(self, peak: Peak) -> float:
        """That the peak is the target. A sudden drop tells against it more than a slow one."""
        if not self._is_in_frame(peak):
            return -1.0
        return (
            peak.fit
            - _COST * peak.cost
            + _VOTE * max(peak.vote, _WORST_VOTE)
            + _VERDICT * (peak.verdict - 0.5)
            + _LIKENESS * (self._cues.likeness(peak) - _USUAL_LIKENESS)
            + _DROP * (1 - self._recent_fit)
        )

    def _recognition(self, peak: Peak) -> float:
        """More evidence: whether the peak is more like the target than like its neighbours."""
        (margin,) = self._album.lineup(self._cues, may_be_stale=True).margins([peak])
        return _MARGIN * min(float(margin) - _EVEN_MARGIN, _MOST_MARGIN)

    def _find(self, frame: np.ndarray, home: Peak, fits: bool) -> Peak | None:
        self._motion.stop()
        if not self._search:
            lineup, n_views = self._album.lineup(self._cues), self.settings.search_views
            self._search = Search(self._cues, self._shapes, lineup, self._state, n_views)
        found = self._search.find(frame, self._white, home, fits)
        return found if found and self._is_in_frame(found) else None

    def _audited(self, frame: np.ndarray, held: Peak) -> Peak | None:
        """Where the target really is, if the box has drifted."""
        look_at = self._looker(frame, as_of_old=True)
        found = self._audit.check(held, look_at, self._frame_size) if self._audit else None
        if found:
            self._cues.revert(found)
            self._shapes.revert()
        return found

    def _take(self, frame: np.ndarray, best: Peak, peaks: list[Peak], evidence: float) -> None:
        """Move to the peak, fit the box's size and angle there, and learn."""
        state, change = best.state, self._shapes.follow(best)
        state[SIZE] = min(max(state[SIZE] + change[0], math.log(MIN_SIDE)), self._largest)
        state[ROTATION] += change[1] - _UPRIGHT_PULL * math.sin(state[ROTATION])

        apart = _RIVAL_DISTANCE * self._cues.target
        rivals = [
            peak
            for peak in peaks
            if peak.fit > _LEAST_RIVAL and (np.abs(peak.offset - best.offset) > apart).any()
        ]
        if peaks and not self._n_lost:  # A jump says nothing of how the target moves.
            self._motion.learn(state - self._state, best, rivals)
        self._state, self._n_lost = state, 0
        self._recent_fit += _RECENT_RATE * (best.fit - self._recent_fit)
        self._cues.learn(best)
        if self._search and self._search.is_over:
            self._search = None
        if evidence > _REMEMBER_ABOVE and not self._search:
            self._album.keep(best, frame, self._white)
            if self._judge:
                self._judge.learn(best, rivals, self._roamer(self._looker(frame)))

    def _result(self, confidence: float) -> Result:
        """The box is the upright one round the ellipse in the turned one."""
        state = self._state
        (x, y), (w, h) = state[:2].tolist(), sides_of(state).tolist()
        cos, sin = math.cos(state[ROTATION]), math.sin(state[ROTATION])
        w, h = math.hypot(w * cos, h * sin), math.hypot(w * sin, h * cos)
        lost = confidence < self.settings.lost_below
        return Result((x - w / 2, y - h / 2, w, h), confidence, lost, corners_of_state(state))

    def _is_in_frame(self, peak: Peak) -> bool:
        return visible_share(peak.state, self._frame_size) >= self._least_visible

    def _looker(self, frame: np.ndarray, as_of_old: bool = False) -> Callable[[np.ndarray], Look]:
        return functools.partial(self._cues.look, frame, self._white, as_of_old=as_of_old)

    def _roamer(self, look_at: Callable[[np.ndarray], Look]) -> Callable[[], Look]:
        pose = self._state[SIZE:]
        return lambda: look_at(np.append(self._random.uniform(0, self._frame_size), pose))


def _confidence(evidence: float) -> float:
    return (1 + math.tanh(_SHARPNESS / 2 * (evidence - _EVEN_EVIDENCE))) / 2
