"""One target's track from the boxes that a user drew on it.

From each drawn box a leg is tracked forward and another backward, as far as the next drawn box or
the video's end. Between two drawn boxes, the forward leg is used up to a seam and the backward leg
after it. So a track depends on the boxes alone, and not on the order in which they were drawn.
"""

import itertools
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from priortrack.boxes import Box
from priortrack.metrics import overlaps
from priortrack.rows import BOX, COLUMNS, CONFIDENCE, LOST, values_of
from priortrack.trackers.base import Result

DOUBTFUL_BELOW = 0.5
_AGREEING_OVERLAP = 0.5
_PULL_TO_THE_MIDDLE = 0.25  # Other things equal, each frame comes from the nearer box.

Drawn = Mapping[int, Box]  # by frame


@dataclass(frozen=True)
class Leg:
    frame: int
    box: Box
    step: int  # 1 forward, -1 backward


def legs_of(drawn: Drawn, n_frames: int) -> dict[Leg, int]:
    """Each leg with its length in frames, its first among them."""
    legs = {}
    for before, after in itertools.pairwise([-1, *sorted(drawn), n_frames]):
        for frame, step in ((before, 1), (after, -1)):
            if frame in drawn and after - before > 1:
                legs[Leg(frame, drawn[frame], step)] = after - before
    return legs


def longest_legs(targets: Iterable[Drawn], n_frames: int) -> dict[Leg, int]:
    """Targets that share a box share its legs, each as long as any of them needs it."""
    lengths: dict[Leg, int] = {}
    for drawn in targets:
        for leg, length in legs_of(drawn, n_frames).items():
            lengths[leg] = max(length, lengths.get(leg, 0))
    return lengths


def stitch(drawn: Drawn, n_frames: int, tracked: Callable[[Leg], np.ndarray]) -> np.ndarray:
    """(n_frames, COLUMNS). `tracked` gives as much of a leg as is done; the rest is NaN."""
    ways = {step: np.full((n_frames, len(COLUMNS)), np.nan) for step in (1, -1)}
    for leg, length in legs_of(drawn, n_frames).items():
        done = tracked(leg)[:length]
        ways[leg.step][leg.frame :: leg.step][: len(done)] = done
    table, backward = ways[1], ways[-1]
    is_backward = np.isnan(table[:, LOST])
    for before, after in itertools.pairwise(sorted(drawn)):
        if after - before > 1:
            inside = slice(before + 1, after)
            is_backward[inside][_seam(table[inside], backward[inside]) :] = True
    is_backward &= ~np.isnan(backward[:, LOST])
    table[is_backward] = backward[is_backward]
    for frame, box in drawn.items():
        if np.isnan(table[frame, LOST]):
            table[frame] = values_of(Result(box, 1.0, False), 0.0)
    return table


def is_doubtful(table: np.ndarray) -> np.ndarray:
    return (table[:, LOST] == 1) | (table[:, CONFIDENCE] < DOUBTFUL_BELOW)


def _seam(forward: np.ndarray, backward: np.ndarray) -> int:
    """How many frames of a stretch come from its forward leg.

    A tracker can be sure and wrong, so confidence decides only if the legs never meet.
    """
    off_middle = np.abs(np.linspace(-1, 1, len(forward) + 1))
    both_see_it = (forward[:, LOST] == 0) & (backward[:, LOST] == 0)
    agreement = np.where(both_see_it, overlaps(forward[:, BOX], backward[:, BOX]), 0)
    if (agrees := agreement >= _AGREEING_OVERLAP).any():
        merit = agreement - _PULL_TO_THE_MIDDLE * off_middle[:-1]
        return int(np.where(agrees, merit, -np.inf).argmax())
    lead = np.cumsum(np.append(0, _trust(forward) - _trust(backward)))
    return int((lead - _PULL_TO_THE_MIDDLE * off_middle).argmax())


def _trust(leg: np.ndarray) -> np.ndarray:
    return np.where(leg[:, LOST] == 0, leg[:, CONFIDENCE], 0)
