"""The tracking field's metrics, on (n_frames, 4) arrays of x, y, w, h."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from priortrack.errors import InputError

OVERLAP_THRESHOLDS = np.linspace(0, 1, 21)
PIXEL_THRESHOLDS = np.arange(51)
NORMALISED_THRESHOLDS = np.arange(51) / 100


@dataclass(frozen=True)
class Scores:
    """The curves of one sequence, or the mean of several sequences' curves."""

    FIGURES: ClassVar = (
        "auc",
        "success_rate",
        "precision",
        "centre_error",
        "normalised_precision_at_0_20",
        "normalised_precision_auc",
        "ao",
        "sr_50",
        "sr_75",
        "n_frames",
        "n_unlabelled",
        "n_absent",
    )

    success_curve: list[float]  # the share of frames with IoU above each overlap threshold
    precision_curve: list[float]  # ... with centre error of at most each pixel threshold
    normalised_precision_curve: list[float]  # ... the same, in units of the true size
    centre_error: float  # the mean, in pixels
    # GOT-10k pools frames, so its figures are ratios of sums that averaging leaves intact:
    # frames, their IoU, and those above 0.5 and 0.75.
    pooled: list[float]
    n_frames: int  # frames scored
    n_unlabelled: int  # frames left out for want of a true box
    n_absent: int = 0  # frames among those scored that are misses because the target is absent

    @property
    def auc(self) -> float:
        """At most 20/21, since no overlap is above the last threshold, 1."""
        return float(np.mean(self.success_curve))

    @property
    def success_rate(self) -> float:
        return self.success_curve[10]

    @property
    def precision(self) -> float:
        return self.precision_curve[20]

    @property
    def normalised_precision_at_0_20(self) -> float:
        return self.normalised_precision_curve[20]

    @property
    def normalised_precision_auc(self) -> float:
        return float(np.mean(self.normalised_precision_curve))

    @property
    def ao(self) -> float | None:
        return self._per_pooled_frame(1)

    @property
    def sr_50(self) -> float | None:
        return self._per_pooled_frame(2)

    @property
    def sr_75(self) -> float | None:
        return self._per_pooled_frame(3)

    def _per_pooled_frame(self, column: int) -> float | None:
        return self.pooled[column] / self.pooled[0] if self.pooled[0] else None

    def summary(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.FIGURES}


def score_boxes(
    boxes: ArrayLike,
    truth: ArrayLike,
    frame_size: Sequence[int] | None = None,
    first_rows: Sequence[int] = (0,),
    absent: ArrayLike | None = None,
) -> Scores:
    """Score one sequence. Frames with no true box are left out, and counted.

    A frame with no reported box (NaN) is a miss at every threshold, and has no centre error.
    So is a frame that `absent` flags, whatever its boxes, as LaSOT scores it.
    GOT-10k's figures leave out the `first_rows` of runs, and bound boxes to (width, height).
    """
    boxes, truth = np.asarray(boxes, float), np.asarray(truth, float)
    if boxes.shape != truth.shape or truth.shape[1:] != (4,):
        raise InputError(f"boxes {boxes.shape} and truth {truth.shape} must both be (n_frames, 4)")
    is_absent = np.zeros(len(truth), bool) if absent is None else np.asarray(absent, bool)
    if is_absent.shape != truth.shape[:1]:
        raise InputError(f"absent must have a flag for each of the {len(truth)} frames")
    labelled = is_labelled(truth) & ~is_absent
    if not labelled.any():
        raise InputError("no frame has a true box: there is nothing to score")
    is_later = labelled & ~np.isin(np.arange(len(truth)), first_rows)
    bounded = overlaps(*(_bounded(rows[is_later], frame_size) for rows in (boxes, truth)))
    scored = labelled | is_absent
    boxes, truth = boxes[scored], np.where(is_absent[:, None], np.nan, truth)[scored]
    offsets = centre_offsets(boxes, truth)
    distances = np.sqrt(np.square(offsets).sum(axis=1))
    relative = np.sqrt(np.square(offsets / truth[:, 2:]).sum(axis=1))
    measured = distances[np.isfinite(distances)]
    return Scores(
        (overlaps(boxes, truth)[:, None] > OVERLAP_THRESHOLDS).mean(axis=0).tolist(),
        (distances[:, None] <= PIXEL_THRESHOLDS).mean(axis=0).tolist(),
        (relative[:, None] <= NORMALISED_THRESHOLDS).mean(axis=0).tolist(),
        float(measured.mean()) if len(measured) else np.inf,
        pooled=[float(np.sum(x)) for x in (is_later, bounded, bounded > 0.5, bounded > 0.75)],
        n_frames=len(truth),
        n_unlabelled=len(labelled) - len(truth),
        n_absent=int(is_absent.sum()),
    )


def mean_scores(scores: Sequence[Scores], count: Callable[[np.ndarray], Any] = np.sum) -> Scores:
    """Average with equal weight, however long each sequence is. `count` joins the counts."""
    fields = {}
    for field in dataclasses.fields(Scores):
        values = np.array([getattr(one, field.name) for one in scores])
        fields[field.name] = (count(values) if field.type is int else values.mean(axis=0)).tolist()
    return Scores(**fields)


def is_labelled(truth: np.ndarray) -> np.ndarray:
    return np.isfinite(truth).all(axis=1) & (truth[:, 2:] > 0).all(axis=1)


def overlaps(boxes: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Intersection over union in each frame; 0 where either box is missing."""
    with np.errstate(all="ignore"):
        far = np.minimum(boxes[:, :2] + boxes[:, 2:], truth[:, :2] + truth[:, 2:])
        shared = np.maximum(far - np.maximum(boxes[:, :2], truth[:, :2]), 0).prod(axis=1)
        union = boxes[:, 2:].prod(axis=1) + truth[:, 2:].prod(axis=1) - shared
        return np.clip(np.nan_to_num(shared / union), 0, 1)


def centre_offsets(boxes: np.ndarray, truth: np.ndarray) -> np.ndarray:
    return _centres(boxes) - _centres(truth)


def _bounded(boxes: np.ndarray, frame_size: Sequence[int] | None) -> np.ndarray:
    """As got10k does it: the corner moves into the frame, and then the size is cut to fit."""
    if frame_size is None:
        return boxes
    corners = np.clip(boxes[:, :2], 0, frame_size)
    return np.hstack([corners, np.clip(boxes[:, 2:], 0, np.subtract(frame_size, corners))])


def _centres(boxes: np.ndarray) -> np.ndarray:
    # The toolkits' own rounding, so that a distance of exactly 20 px falls on the same side.
    return boxes[:, :2] + (boxes[:, 2:] - 1) / 2
