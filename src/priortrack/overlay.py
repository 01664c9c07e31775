"""A video of the frames with the tracked boxes drawn on them."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from priortrack.files import check_suffix, replacing
from priortrack.frames import eight_bit
from priortrack.sources import Frame
from priortrack.trackers.base import Result

_SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv")
_TICK = Fraction(1, 90_000)
_FAR = 1 << 20
_TARGET_COLOURS = ((60, 230, 60), (255, 200, 0), (0, 215, 255), (255, 80, 255))
_LOST_COLOUR = (60, 60, 240)


def draw(image: np.ndarray, results: Sequence[Result]) -> np.ndarray:
    """A copy of a BGR frame with each target's outline and confidence."""
    canvas = np.array(eight_bit(image), order="C")
    unit = max(1, round(min(canvas.shape[:2]) / 360))
    for target, result in enumerate(results):
        colour = _LOST_COLOUR if result.lost else _TARGET_COLOURS[target % len(_TARGET_COLOURS)]
        if not np.isfinite(result.corners).all():  # A user's tracker may give no box.
            continue
        outline = np.clip(np.round(result.corners), -_FAR, _FAR).astype(np.int32)
        cv2.polylines(canvas, [outline], True, colour, 2 * unit, cv2.LINE_AA)
        left, top = outline.min(axis=0).tolist()
        label = "lost" if result.lost else f"{result.confidence:.2f}"
        label = f"{target}: {label}" if len(results) > 1 else label
        origin = max(left, 0), max(top - 5 * unit, 12 * unit)
        cv2.putText(canvas, label, origin, cv2.FONT_HERSHEY_SIMPLEX, 0.45 * unit, colour, unit)
    return canvas


@contextlib.contextmanager
def overlay_writer(
    path: Path, rate: Fraction
) -> Iterator[Callable[[Frame, Sequence[Result]], None]]:
    """Gives `write(frame, results)`. The file is H.264 for browsers, at the source's timing."""
    check_suffix(path, "video", _SUFFIXES)
    with (
        replacing(path) as scratch,
        av.open(str(scratch), "w", options={"movflags": "faststart"}) as container,
    ):
        stream = container.add_stream("libx264", rate, {"preset": "veryfast", "crf": "20"})
        assert isinstance(stream, av.VideoStream)
        stream.pix_fmt, stream.codec_context.time_base = "yuv420p", _TICK
        start: Fraction | None = None
        last_tick = -1

        def write(frame: Frame, results: Sequence[Result]) -> None:
            nonlocal start, last_tick
            canvas = draw(frame.image, results)
            height, width = canvas.shape[:2]
            # 4:2:0 video needs even sides.
            canvas = cv2.copyMakeBorder(canvas, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
            if start is None:
                start = frame.time
                stream.height, stream.width = canvas.shape[:2]
            picture = av.VideoFrame.from_ndarray(canvas.view(np.uint8), format="bgr24")
            last_tick = max(round((frame.time - start) / _TICK), last_tick + 1)
            picture.pts, picture.time_base = last_tick, _TICK
            container.mux(stream.encode(picture))

        yield write
        container.mux(stream.encode())
