"""Tracking a target while noting what the papers' figures show."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

import cv2
import numpy as np
from numpy.typing import ArrayLike

from priortrack.boxes import UNIT_CORNERS
from priortrack.errors import check_integer
from priortrack.frames import eight_bit
from priortrack.kernels.pixels import SIDE
from priortrack.prior import Prior
from priortrack.progress import progress_bar
from priortrack.sift import PATCH, STEP, count_patches
from priortrack.sources import Source
from priortrack.trackers.base import Result, Tracker
from priortrack.trackers.psp import PspTracker
from priortrack.trackers.tvp import TvpTracker
from priortrack.tracking import follow

_Item = TypeVar("_Item")
_N_VIEWS, _VIEW_SIDE = 8, 200
_N_CODES = 2000  # More frames than a figure has columns for.


@dataclass(frozen=True)
class View:
    """A close-up of the target in one frame."""

    frame: int
    picture: np.ndarray  # RGB
    outlines: list[np.ndarray]  # (4, 2) in the picture: the target's, then the patch's if any
    maps: dict[str, np.ndarray]  # (32, 32) intensities


@dataclass(frozen=True)
class Transfer:
    """Figs. 1 and 3 of the visual-prior paper."""

    views: list[View]
    frames: list[int]
    codes: np.ndarray  # (n_frames, n_atoms): the patch's |code| in each of `frames`
    patch_shares: np.ndarray  # (n_classes,) of |code| over all frames, by the atoms' labels
    target_shares: np.ndarray  # the same over all of the target's patches


def record_transfer(
    source: Source, tracker: TvpTracker, box: ArrayLike, prior: Prior, patch: int | None = None
) -> Transfer:
    settings = tracker.settings
    per_side = count_patches(settings.warp_size)
    patch = per_side // 2 * (per_side + 1) if patch is None else patch
    check_integer("--patch", patch, 0, per_side**2 - 1)
    in_warp = (
        np.array(divmod(patch, per_side)[::-1]) * STEP + UNIT_CORNERS * PATCH
    ) / settings.warp_size
    in_box = (in_warp - 0.5) * settings.context + 0.5

    views, codes = _EvenSample[View](_N_VIEWS), _EvenSample[tuple[int, np.ndarray]](_N_CODES)
    use = np.zeros((2, len(prior.atoms)))
    for number, image, result in _tracked(source, tracker, box):
        sizes = np.abs(tracker.target_codes(image).toarray())
        use += [sizes[patch], sizes.sum(axis=0)]
        if codes.wants(number):
            codes.add((number, sizes[patch].copy()))
        if views.wants(number):
            views.add(_view(number, image, result, [UNIT_CORNERS, in_box], {}))
    by_class = use @ (np.array(prior.labels)[:, None] == np.array(prior.classes, str))
    shares = by_class / np.maximum(by_class.sum(axis=1, keepdims=True), 1e-30)
    frames, rows = zip(*codes.items, strict=True)
    return Transfer(views.items, list(frames), np.array(rows), *shares)


def record_maps(source: Source, tracker: PspTracker, box: ArrayLike) -> list[View]:
    """Fig. 4 of the pyramid paper."""
    views = _EvenSample[View](_N_VIEWS)
    for number, image, result in _tracked(source, tracker, box):
        if views.wants(number):
            vectors = {"target": tracker.target_vectors(image)}
            vectors |= {name: model.hybrid_map for name, model in reversed(tracker.models.items())}
            maps = {name: planes[0].reshape(SIDE, SIDE).copy() for name, planes in vectors.items()}
            views.add(_view(number, image, result, [UNIT_CORNERS], maps))
    return views.items


class _EvenSample(Generic[_Item]):
    """Items of evenly spaced frames, from a stream of unknown length, in bounded memory."""

    def __init__(self, most: int) -> None:
        self.items: list[_Item] = []
        self._most, self._stride = most, 1

    def wants(self, number: int) -> bool:
        return number % self._stride == 0

    def add(self, item: _Item) -> None:
        self.items.append(item)
        if len(self.items) > self._most:
            self.items, self._stride = self.items[::2], 2 * self._stride


def _tracked(
    source: Source, tracker: Tracker, box: ArrayLike
) -> Iterator[tuple[int, np.ndarray, Result]]:
    with progress_bar("tracking", "frames", source.n_frames) as progress:
        for number, (frame, (result,)) in enumerate(follow(source, [(tracker, box)])):
            yield number, frame.image, result
            progress.update()


def _view(
    number: int,
    image: np.ndarray,
    result: Result,
    shapes: list[np.ndarray],
    maps: dict[str, np.ndarray],
) -> View:
    """`shapes` are in the target's own coordinates, 0 to 1 along each side."""
    corners = np.array(result.corners)
    zoom = _VIEW_SIDE / (2 * max(result.box[2:]))
    shift = _VIEW_SIDE / 2 - corners.mean(axis=0) * zoom
    placement = np.column_stack([np.eye(2) * zoom, shift + (zoom - 1) / 2])
    picture = cv2.warpAffine(
        np.ascontiguousarray(eight_bit(image)), placement, (_VIEW_SIDE, _VIEW_SIDE)
    )
    edges = corners[[1, 3]] - corners[0]
    outlines = [(corners[0] + shape @ edges) * zoom + shift - 0.5 for shape in shapes]
    return View(number, picture[..., ::-1], outlines, maps)
