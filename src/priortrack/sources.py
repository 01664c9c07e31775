"""Streams of frames from a video, a folder of images or a sequence folder."""

import itertools
from collections.abc import Iterator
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
    """Frames that are decoded one at a time, as they are asked for."""

    frames: Iterator[Frame]
    n_frames: int | None  # A video may not know its length, or may misstate it.
    rate: Fraction

    def __iter__(self) -> Iterator[Frame]:
        return self.frames


def open_source(path: PathLike) -> Source:
    path = Path(path)
    with naming(path, "read"):
        path.stat()
    if not path.is_dir():
        return _open_video(path)
    files = otb.frame_files(path)
    frames = (Frame(read_image(file), n / DEFAULT_RATE) for n, file in enumerate(files))
    return Source(frames, len(files), DEFAULT_RATE)


def _open_video(path: Path) -> Source:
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
    rate = Fraction(stream.guessed_rate or DEFAULT_RATE)
    return Source(_decode(path, container, stream, rate), stream.frames or None, rate)


def _decode(
    path: Path, container: av.container.InputContainer, stream: av.VideoStream, rate: Fraction
) -> Iterator[Frame]:
    with container:
        decoded = container.decode(stream)
        for number in itertools.count():
            try:
                frame = next(decoded, None)
            except av.FFmpegError as error:
                raise InputError(
                    f"{path} is damaged or cut short at frame {number} ({error.strerror}): "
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
