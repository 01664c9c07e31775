"""A video of the frames with the tracked boxes drawn on them."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from priortrack.errors import InputError
from priortrack.files import check_suffix, replacing
from priortrack.frames import eight_bit, white_level
from priortrack.sources import Frame
from priortrack.track_formats import partial_path
from priortrack.trackers.base import Result

_SUFFIXES = (".mp4", ".m4v", ".mov")
_TICK = Fraction(1, 90_000)
_FAR = 1 << 20
_MAX_SIDE = 16384
_BT709, _SRGB = 1, 13  # ITU-T H.273's numbers
TARGET_COLOURS = (
    (60, 230, 60),
    (255, 200, 0),
    (255, 80, 255),
    (255, 150, 160),
    (200, 255, 130),
    (0, 215, 255),
)
_LOST_COLOUR = (60, 60, 240)

Results = Sequence[Result | None]


def draw(image: np.ndarray, results: Results) -> np.ndarray:
    """A copy of a BGR frame with each target's outline and confidence."""
    canvas = np.array(eight_bit(image), order="C")
    unit = max(1, round(min(canvas.shape[:2]) / 360))
    for target, result in enumerate(results):
        if not (result and np.isfinite(result.corners).all()):  # A user's tracker may give no box.
            continue
        colour = _LOST_COLOUR if result.lost else TARGET_COLOURS[target % len(TARGET_COLOURS)]
        outline = np.clip(np.round(result.corners), -_FAR, _FAR).astype(np.int32)
        cv2.polylines(canvas, [outline], True, colour, 2 * unit, cv2.LINE_AA)
        left, top = outline.min(axis=0).tolist()
        label = "lost" if result.lost else f"{result.confidence:.2f}"
        label = f"{target}: {label}" if len(results) > 1 else label
        origin = max(left, 0), max(top - 5 * unit, 12 * unit)
        cv2.putText(canvas, label, origin, cv2.FONT_HERSHEY_SIMPLEX, 0.45 * unit, colour, unit)
    return canvas


@contextlib.contextmanager
def overlay_writer(path: Path, rate: Fraction) -> Iterator[Callable[[Frame, Results], None]]:
    """Gives `write(frame, results)`. The file is H.264 for browsers, at the source's timing.

    If the work stops early, the frames so far are in NAME.partial.mp4.
    """
    check_suffix(path, "video", _SUFFIXES)
    with replacing(path) as scratch:
        encoder = _Encoder(scratch, rate)
        try:
            with contextlib.closing(encoder):
                yield encoder.write
        except BaseException as error:
            if encoder.is_playable:
                scratch.replace(partial := partial_path(path))
                error.add_note(f"the video so far is kept in {partial}")
            raise


class _Encoder:
    def __init__(self, path: Path, rate: Fraction) -> None:
        self.is_playable = False
        self._container = av.open(str(path), "w", options={"movflags": "faststart"})
        # Without B-frames, which put an MP4's length wrong when the rate varies.
        options = {"preset": "veryfast", "crf": "20", "bf": "0"}
        stream = self._container.add_stream("libx264", rate, options)
        assert isinstance(stream, av.VideoStream)
        stream.pix_fmt, stream.codec_context.time_base = "yuv420p", _TICK
        stream.thread_type = "AUTO"
        # Untagged, a browser would guess the colours' meaning from the size.
        stream.codec_context.colorspace = stream.codec_context.color_primaries = _BT709
        stream.codec_context.color_trc, stream.codec_context.color_range = _SRGB, ColorRange.MPEG
        self._stream, self._converter, self._rate = stream, VideoReformatter(), rate
        self._white, self._clock = 0.0, Fraction(0)
        self._last_time: Fraction | None = None

    def write(self, frame: Frame, results: Results) -> None:
        self._white = max(self._white, white_level(frame.image))  # A dark frame must not flash.
        canvas = draw(eight_bit(frame.image, self._white), results)
        height, width = canvas.shape[:2]
        if height % 2 or width % 2:  # 4:2:0 video needs even sides.
            canvas = cv2.copyMakeBorder(canvas, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
        if self._last_time is None:
            if max(height, width) > _MAX_SIDE:
                raise InputError(f"H.264 holds up to {_MAX_SIDE} px a side: leave out --video")
            self._stream.height, self._stream.width = canvas.shape[:2]
        else:  # Where two recordings were joined, the source's clock jumps back.
            gap = frame.time - self._last_time
            self._clock += gap if gap >= _TICK else 1 / self._rate
        self._last_time = frame.time
        picture = self._converter.reformat(
            av.VideoFrame.from_numpy_buffer(canvas.view(np.uint8), format="bgr24"),
            format="yuv420p",
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
        )
        picture.pts, picture.time_base = int(self._clock / _TICK), _TICK
        self._mux(picture)

    def close(self) -> None:
        with self._container:
            if self._last_time is not None:
                self._mux(None)
        self.is_playable = self._last_time is not None

    def _mux(self, picture: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(picture):
            packet.duration = round(1 / self._rate / _TICK)  # Only the last frame's counts.
            self._container.mux(packet)
