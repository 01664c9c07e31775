"""What the page is told about the work, as plain data and pictures."""

from typing import Any

import click
import cv2
import numpy as np

from priortrack.editor import Editor
from priortrack.frames import eight_bit
from priortrack.overlay import TARGET_COLOURS
from priortrack.rows import CONFIDENCE, LOST
from priortrack.snapshot import Snapshot
from priortrack.stretches import DOUBTFUL_BELOW

_TIMELINE_BINS = 600


def state_of(editor: Editor) -> dict[str, Any]:
    snapshot, work = editor.snapshot(), editor.work
    return {
        "name": click.format_filename(editor.source.name, shorten=True),
        "n_frames": editor.n_frames,
        "width": editor.width,
        "height": editor.height,
        "is_tracking": snapshot.is_tracking,
        "n_due": snapshot.n_due,
        "problem": editor.problem and click.format_filename(editor.problem),
        "can_undo": work.position > 0,
        "can_redo": work.position < work.last_position,
        "doubtful_below": 100 * DOUBTFUL_BELOW,
        "next_colour": _colour(len(snapshot.targets)),
        "targets": [
            {"colour": _colour(target), "drawn": sorted(drawn), **_timeline(table)}
            for target, (drawn, table) in enumerate(
                zip(snapshot.targets, snapshot.tables, strict=True)
            )
        ],
    }


def boxes_in(snapshot: Snapshot, frame: int) -> list[dict[str, Any] | None]:
    return [
        {"box": result.box, "confidence": result.confidence, "lost": result.lost}
        if result and np.isfinite(result.box).all()
        else None
        for result in snapshot.row(frame).results
    ]


def jpeg_of(image: np.ndarray, least_width: int) -> bytes:
    """Halved for as long as it stays wide enough, which is far cheaper than any other resizing."""
    image = eight_bit(image)
    while image.shape[1] >= 2 * least_width and image.shape[0] > 1:
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes()


def _colour(target: int) -> str:
    """As in the overlay video."""
    return "#" + bytes(TARGET_COLOURS[target % len(TARGET_COLOURS)][::-1]).hex()


def _timeline(table: np.ndarray) -> dict[str, list[int]]:
    """Each bin's worst, so that one bad frame shows. Confidence is in %, or -1 if untracked."""
    n_bins = min(len(table), _TIMELINE_BINS)
    edges = np.arange(n_bins) * len(table) // n_bins
    confidence = np.nan_to_num(100 * np.fmin.reduceat(table[:, CONFIDENCE], edges), nan=-1)
    lost = np.logical_or.reduceat(table[:, LOST] == 1, edges)
    return {"confidence": confidence.astype(int).tolist(), "lost": np.flatnonzero(lost).tolist()}
