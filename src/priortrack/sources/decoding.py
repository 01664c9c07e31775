"""One open video: its packets, its frames, and their pixels as a viewer shows them."""

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Any, TypeAlias

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from priortrack.errors import InputError
from priortrack.frames import MAX_PIXELS, check_size, too_large

DEFAULT_RATE = Fraction(30)
FAULTS = (av.FFmpegError, EOFError)
# A playlist could otherwise send FFmpeg from a file to the network.
_FILES_ONLY = {"protocol_whitelist": "file"}
_DECODER_LIMITS = {"max_pixels": str(MAX_PIXELS)}

Packet: TypeAlias = "av.Packet[Any]"


class Video:
    """`name` stands for it in messages. With `threaded`, FFmpeg decodes several frames at once."""

    def __init__(
        self,
        address: str,
        name: str,
        options: Mapping[str, str] = _FILES_ONLY,
        timeout: float | None = None,
        threaded: bool = False,
    ) -> None:
        try:
            self.container = av.open(
                address,
                options={**options, **_DECODER_LIMITS},
                timeout=timeout,
                metadata_errors="ignore",
            )
        except av.FFmpegError as error:
            raise InputError(
                f"cannot open {name} as a video ({explain(error)}): "
                "give a video, a folder of frames or a running stream's address"
            ) from None
        stream = self.container.streams.best("video")
        self.formats = set(self.container.format.name.split(","))
        # FFmpeg would draw a .txt file as terminal art.
        if not isinstance(stream, av.VideoStream) or "tty" in self.formats:
            raise InputError(f"{name} holds no video: give a video or a folder of frames")
        if stream.codec_context is None:
            raise InputError(f"FFmpeg has no decoder for {name}: encode it again, as H.264 say")
        check_size(stream.width, stream.height, name)
        stream.codec_context.options = dict(_DECODER_LIMITS)
        stream.thread_type = "AUTO" if threaded else "SLICE"
        self.name, self.stream = name, stream
        self.rate = Fraction(stream.guessed_rate or DEFAULT_RATE)
        # AVI records no time of showing, and FFmpeg's guess is wrong where frames are reordered.
        self.is_stamped = not ("avi" in self.formats and stream.codec_context.has_b_frames)
        self._converter = VideoReformatter()
        self._first_stamp: int | None = None
        self._turn: tuple[bool, bool, bool] | None = None

    def close(self) -> None:
        self.container.close()

    def packets(self) -> Iterator[Packet]:
        """All of them, from the start. EOFError follows if the file was cut short.

        FFmpeg ends quietly at a cut, so the end is held against what the header says.
        """
        reached, last_start, longest_gap, is_torn = 0.0, None, float(1 / self.rate), False
        for packet in self.container.demux():  # Sound too: a file's length is its longest stream's.
            is_ours = packet.stream is self.stream
            if (tick := packet.dts if packet.pts is None else packet.pts) is not None:
                seconds = float(packet.time_base)
                start = tick * seconds
                reached = max(reached, start + (packet.duration or 0) * seconds)
                if is_ours:
                    last_start = start if last_start is None else last_start
                    longest_gap = max(longest_gap, start - last_start)
                    last_start, is_torn = max(start, last_start), packet.is_corrupt
            if is_ours:
                yield packet
        stated = self._stated_length()
        if stated - reached > 1.5 * longest_gap or (stated and is_torn):
            raise EOFError(f"it ends at {reached:.2f} s of {stated:.2f}")

    def decode(self, packets: Iterable[Packet]) -> Iterator[av.VideoFrame]:
        for packet in packets:
            for frame in self.stream.decode(packet):
                if self._turn is None:
                    self._turn, self._first_stamp = _turn_of(frame), frame.pts
                yield frame

    def time_of(self, frame: av.VideoFrame, number: int) -> Fraction:
        """Seconds since the first frame."""
        tick = self.stream.time_base
        if frame.pts is None or self._first_stamp is None or not (tick and self.is_stamped):
            return number / self.rate
        return (frame.pts - self._first_stamp) * tick

    def picture_of(self, frame: av.VideoFrame) -> np.ndarray:
        """BGR. Sixteen bits stay, for a camera may have used only the low ones."""
        assert self._turn is not None
        layout = "bgr48le" if frame.format.components[0].bits == 16 else "bgr24"
        # One converter for all frames, on this thread: setting one up costs more than using it.
        converted = self._converter.reformat(frame, format=layout, threads=1)
        picture: np.ndarray = converted.to_ndarray()
        transposed, mirrored, upside_down = self._turn
        if transposed:
            picture = cv2.transpose(picture)
        if mirrored or upside_down:
            picture = cv2.flip(picture, -1 if mirrored and upside_down else int(mirrored))
        # A frame that needed no converting is still the decoder's.
        return picture.copy() if converted is frame else np.ascontiguousarray(picture)

    def _stated_length(self) -> float:
        """In seconds, for the formats that record it. For the others FFmpeg only guesses."""
        tick = float(self.stream.time_base or 0)
        if "avi" in self.formats:
            return self.stream.frames * tick
        if "mp4" in self.formats:
            return (self.stream.duration or 0) * tick
        return (self.container.duration or 0) / av.time_base if "matroska" in self.formats else 0


def first_frame(video: Video, frames: Iterator[av.VideoFrame] | None = None) -> av.VideoFrame:
    try:
        return next(frames or video.decode(video.packets()))
    except (*FAULTS, StopIteration) as error:
        if not video.stream.width:  # FFmpeg forgets a size that it refuses.
            raise too_large(f"{video.name} has a damaged header, or") from None
        raise damaged(video.name, 0, explain(error) or "no frame can be decoded") from None


def damaged(name: object, number: int, reason: str) -> InputError:
    return InputError(
        f"{name} is damaged or cut short at frame {number} ({reason}): copy or encode it again"
    )


def explain(error: Exception) -> str:
    if isinstance(error, av.error.ExitError):
        return "no answer in time"
    return str(getattr(error, "strerror", None) or error)


def _turn_of(frame: av.VideoFrame) -> tuple[bool, bool, bool]:
    """Whether a viewer transposes the picture, then mirrors it, and turns it upside down."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return False, False, False
    # A viewer shows the pixel (x, y) at (ax + cy, bx + dy).
    a, b, _, c, d, *_ = np.frombuffer(bytes(matrix), np.int32).tolist()
    return (True, c < 0, b < 0) if abs(b) > abs(a) else (False, a < 0, d < 0)
