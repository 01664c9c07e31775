"""Streams of frames from a video, a folder of images or a sequence folder."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from priortrack import otb
from priortrack.errors import InputError
from priortrack.files import PathLike, naming
from priortrack.images import read_image

DEFAULT_RATE = Fraction(30)


@dataclass(frozen=True)
class Frame:
    image: np.ndarray  # BGR, turned as a viewer shows it
    time: Fraction  # seconds


@dataclass(frozen=True)
class Source:
    """Frames that are decoded one at a time, as they are asked for. Each pass starts afresh."""

    read: Callable[[], Iterator[Frame]]
    n_frames: int | None  # A video may not know its length, or may misstate it.
    rate: Fraction

    def __iter__(self) -> Iterator[Frame]:
        return self.read()


def open_source(path: PathLike) -> Source:
    path = Path(path)
    with naming(path, "read"):
        path.stat()
    if not path.is_dir():
        container, stream, rate = _open_video(path)
        with container:
            return Source(lambda: _decode(path), stream.frames or None, rate)
    files = otb.frame_files(path)

    def read() -> Iterator[Frame]:
        return (Frame(read_image(file), n / DEFAULT_RATE) for n, file in enumerate(files))

    return Source(read, len(files), DEFAULT_RATE)


def _open_video(path: Path) -> tuple[av.container.InputContainer, av.VideoStream, Fraction]:
    try:
        # A playlist could otherwise send FFmpeg to the network.
        container = av.open(
            str(path.absolute()), options={"protocol_whitelist": "file"}, metadata_errors="ignore"
        )
    except av.FFmpegError as error:
        raise InputError(
            f"cannot open {path} as a video ({error.strerror}): give a video or a folder of frames"
        ) from None
    stream = container.streams.best("video")
    # FFmpeg would draw a .txt file as terminal art.
    if not isinstance(stream, av.VideoStream) or container.format.name == "tty":
        container.close()
        raise InputError(f"{path} holds no video: give a video or a folder of frames")
    return container, stream, Fraction(stream.guessed_rate or DEFAULT_RATE)


def _decode(path: Path) -> Iterator[Frame]:
    container, stream, rate = _open_video(path)
    with container:
        decoded = _whole_stream(container, stream, rate)
        for number in itertools.count():
            try:
                frame = next(decoded, None)
            except (av.FFmpegError, EOFError) as error:
                reason = getattr(error, "strerror", error)
                raise InputError(
                    f"{path} is damaged or cut short at frame {number} ({reason}): "
                    "copy or encode it again"
                ) from None
            if frame is None:
                break
            image = np.rot90(frame.to_ndarray(format="bgr24"), round(frame.rotation / 90))
            if frame.pts is None or frame.time_base is None:
                yield Frame(image, number / rate)
            else:
                yield Frame(image, frame.pts * frame.time_base)
    if number == 0:
        raise InputError(f"{path} has no frame that can be decoded: copy or encode it again")


def _whole_stream(
    container: av.container.InputContainer, stream: av.VideoStream, rate: Fraction
) -> Iterator[av.VideoFrame]:
    """FFmpeg ends quietly where a file was cut, so its end is held against what the header says."""
    reached, last_start, longest_gap = Fraction(0), None, 1 / rate
    for packet in container.demux():  # Sound too, for a container's length is its longest stream's.
        if (tick := packet.dts if packet.pts is None else packet.pts) is not None:
            start = tick * packet.time_base
            reached = max(reached, start + (packet.duration or 0) * packet.time_base)
            if packet.stream is stream:
                longest_gap = max(
                    longest_gap, start - (start if last_start is None else last_start)
                )
                last_start = max(start, last_start or start)
        if packet.stream is stream:
            yield from stream.decode(packet)
    stated = _stated_length(container, stream)
    if stated - reached > 1.5 * longest_gap:
        raise EOFError(f"it ends at {float(reached):.2f} s of {float(stated):.2f}")


def _stated_length(container: av.container.InputContainer, stream: av.VideoStream) -> Fraction:
    """In seconds, for the formats that record it. For the others FFmpeg only guesses."""
    names, tick = container.format.name.split(","), stream.time_base or Fraction(0)
    if "avi" in names:
        return stream.frames * tick
    if "mp4" in names:
        return (stream.duration or 0) * tick
    return Fraction(container.duration or 0, av.time_base) if "matroska" in names else Fraction(0)
