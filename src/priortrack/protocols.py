"""Where the runs of OTB's three protocols start."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from priortrack.boxes import Box
from priortrack.errors import check_choice
from priortrack.metrics import Scores, is_labelled, score_boxes

PROTOCOLS = ("ope", "tre", "sre")
_TRE_RUNS = _TRE_LEAST_FRAMES = 20


class Start(NamedTuple):
    frame: int
    box: Box


def check_protocol(protocol: str) -> str:
    protocol = str(protocol).strip().lower()
    check_choice("protocol", protocol, PROTOCOLS)
    return protocol


def starts_of(protocol: str, truth: np.ndarray) -> list[Start]:
    """One pass (OPE), 20 later starts (TRE) or 12 disturbed first boxes (SRE)."""
    if protocol == "sre":
        return [Start(0, box) for box in _disturbed(*truth[0].tolist())]
    frames = _spread_frames(truth) if protocol == "tre" else [0]
    return [Start(frame, tuple(truth[frame].tolist())) for frame in frames]


def score_runs(
    runs: Sequence[np.ndarray],
    starts: Sequence[Start],
    truth: np.ndarray,
    frame_size: Sequence[int] | None = None,
    absent: np.ndarray | None = None,
) -> Scores:
    """Pool a sequence's frames over its runs. A run's first frame counts, with the true box."""
    boxes = [
        np.vstack([truth[start.frame], run[1:]]) for run, start in zip(runs, starts, strict=True)
    ]
    truths = [truth[start.frame :] for start in starts]
    first_rows = np.cumsum([0, *map(len, runs)]).tolist()
    flags = None if absent is None else np.concatenate([absent[start.frame :] for start in starts])
    return score_boxes(np.vstack(boxes), np.vstack(truths), frame_size, first_rows, flags)


def _spread_frames(truth: np.ndarray) -> list[int]:
    """As OTB's toolkit spreads them, among labelled frames. A short sequence repeats some."""
    labelled = np.flatnonzero(is_labelled(truth))
    last = max(1, int(np.sum(len(truth) - labelled >= _TRE_LEAST_FRAMES)))
    gaps = _TRE_RUNS - 1
    places = [k * last // gaps for k in range(gaps) if gaps + k * last <= gaps * last]
    return labelled[[*places, last - 1]].tolist()


def _disturbed(x: float, y: float, w: float, h: float) -> list[Box]:
    across, down = math.ceil(w / 10), math.ceil(h / 10)
    shifts = [
        (x + dx, y + dy, w, h) for dx, dy in ((-across, 0), (across, 0), (0, -down), (0, down))
    ]
    corners = [(x - dx, y - dy, w + w / 10, h + h / 10) for dy in (h / 10, 0) for dx in (w / 10, 0)]
    scales = [
        (x + w * (1 - s) / 2, y + h * (1 - s) / 2, w * s, h * s) for s in (0.8, 0.9, 1.1, 1.2)
    ]
    return [*shifts, *corners, *scales]
