"""Frames from a video, a folder of images, a sequence folder, a stream or a camera."""

import contextlib
import itertools
import os
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from priortrack.datasets import frame_files
from priortrack.decoding import DEFAULT_RATE, FAULTS, Video, explain
from priortrack.errors import InputError, check_integer
from priortrack.files import PathLike, folder_name, naming
from priortrack.frame_index import Index
from priortrack.images import read_image
from priortrack.read_ahead import read_ahead
from priortrack.seeking import Reader

_ADDRESS = re.compile(r"(?P<scheme>[a-z]{2,}://)(?:[^/]*@)?(?P<place>[^?#]*).*", re.IGNORECASE)
_CAMERA = re.compile(r"camera:(\d{1,2})")
# Without `file`: a stranger's playlist must not read the user's disk.
_NETWORK_ONLY = {
    "protocol_whitelist": "http,https,rtsp,rtsps,rtmp,rtmps,rtp,srt,tcp,udp,tls,crypto",
    "tls_verify": "1",
}
_SILENCE = 15.0  # Seconds after which a stream counts as broken.


@dataclass(frozen=True)
class Frame:
    image: np.ndarray  # BGR, turned as a viewer shows it
    time: Fraction  # seconds since the source's first frame
    number: int


Frames = Generator[Frame, None, None]
ReadFrame = Callable[[int], Frame | None]


class Source(ABC):
    """Frames that are decoded one at a time, as they are asked for. Each pass starts afresh."""

    name: str  # for messages
    stem = "live"  # for the names of files
    n_frames: int | None = None  # A video may not know its length, or may misstate it.
    rate = DEFAULT_RATE

    def __init__(self, name: object, threaded: bool) -> None:
        self.name, self._threaded = str(name), threaded

    def __iter__(self) -> Iterator[Frame]:
        return self.frames()

    def frames(self, start: int = 0, stop: int | None = None) -> Frames:
        """From `start` up to `stop`, which is left out, or to the end."""
        check_integer("start", start, 0)
        return self._ahead(self._forward(start, stop))

    def file_name(self, number: int) -> str:
        """What annotation tools call a frame."""
        return f"frame_{number:06}.png"

    @abstractmethod
    def _forward(self, start: int, stop: int | None) -> Frames: ...

    def _ahead(self, frames: Frames) -> Frames:
        return read_ahead(frames) if self._threaded else frames

    def _lacks(self, number: int, n_frames: int) -> InputError:
        return InputError(
            f"{self.name} has {n_frames} frames, so no frame {number}: frames count from 0"
        )


class SeekableSource(Source):
    """Frames in any order. Frame N is the same however it was reached."""

    files: list[Path]

    @abstractmethod
    def count(self) -> int:
        """The true number of frames."""

    def check_whole(self) -> None:
        """Raise InputError if the frames that were counted end at a cut or at damage."""

    @abstractmethod
    def reader(self) -> contextlib.AbstractContextManager[ReadFrame]:
        """Gives `read(number)`, which returns None past the end."""

    def backward(self, start: int, last: int = 0) -> Frames:
        """From `start` down to `last`, with both."""
        check_integer("last", last, 0)
        return self._ahead(self._at(range(start, last - 1, -1), start))

    def _forward(self, start: int, stop: int | None) -> Frames:
        return self._at(itertools.count(start) if stop is None else range(start, stop), start)

    def _at(self, numbers: Iterable[int], start: int) -> Frames:
        with self.reader() as read:
            for number in numbers:
                if (frame := read(number)) is None:
                    if number == start:
                        raise self._lacks(number, self.count())
                    return
                yield frame


class _Folder(SeekableSource):
    def __init__(self, path: Path, threaded: bool) -> None:
        super().__init__(path, threaded)
        self.files = frame_files(path)
        self.stem, self.n_frames = folder_name(path), len(self.files)

    def count(self) -> int:
        return len(self.files)

    def file_name(self, number: int) -> str:
        return self.files[number].name

    def reader(self) -> contextlib.AbstractContextManager[ReadFrame]:
        return contextlib.nullcontext(self._read)

    def _read(self, number: int) -> Frame | None:
        if number >= len(self.files):
            return None
        try:
            return Frame(read_image(self.files[number]), number / self.rate, number)
        except InputError as error:
            raise InputError(f"at frame {number}, {error}") from None


class _File(SeekableSource):
    def __init__(self, path: Path, threaded: bool) -> None:
        super().__init__(path, threaded)
        self.stem, self.files, self._index = path.stem, [path], Index(path)
        with contextlib.closing(self._index.open()) as video:
            self.n_frames, self.rate = video.stream.frames or None, video.rate

    def count(self) -> int:
        return self._index.count()

    def check_whole(self) -> None:
        self._index.check_whole()

    @contextlib.contextmanager
    def reader(self) -> Iterator[ReadFrame]:
        def read(number: int) -> Frame | None:
            decoded = reader.read(number)
            return None if decoded is None else _frame_of(reader.video, decoded, number)

        with contextlib.closing(Reader(self._index, self._threaded)) as reader:
            yield read


class _Live(Source):
    """Frames that pass once. They count from the first that arrives."""

    @abstractmethod
    def _arriving(self) -> Frames: ...

    def _forward(self, start: int, stop: int | None) -> Frames:
        n_frames = 0
        with contextlib.closing(self._arriving()) as frames:
            for frame in itertools.islice(frames, stop):
                n_frames += 1
                if frame.number >= start:
                    yield frame
        if n_frames <= start:
            raise self._lacks(start, n_frames)


class _Stream(_Live):
    def __init__(self, name: object, threaded: bool, connect: Callable[[], Video]) -> None:
        super().__init__(name, threaded)
        self._connect = connect

    def _arriving(self) -> Frames:
        number = 0
        with contextlib.closing(self._connect()) as video:
            try:
                for packet in video.packets():
                    # Packets get lost on the way, and the picture mends at the next keyframe.
                    with contextlib.suppress(av.InvalidDataError):
                        for decoded in video.decode([packet]):
                            yield _frame_of(video, decoded, number)
                            number += 1
            except FAULTS as error:
                raise InputError(
                    f"{self.name} broke off at frame {number} ({explain(error)}): check its sender"
                ) from None


class _Camera(_Live):
    def __init__(self, name: object, threaded: bool, device: int) -> None:
        super().__init__(name, threaded)
        self._device = device

    def _arriving(self) -> Frames:
        # OpenCV finds a camera by number on every system, where FFmpeg needs a driver's name.
        camera, start = cv2.VideoCapture(self._device), None
        try:
            for number in itertools.count():
                has_frame, image = camera.read()
                if not has_frame:
                    raise InputError(
                        f"{self.name} gives no frame {number}: "
                        "check that it is plugged in, allowed and not in use"
                    )
                now = Fraction(time.perf_counter_ns(), 10**9)
                start = start or now
                yield Frame(image, now - start, number)
        finally:
            camera.release()


def open_source(source: PathLike, *, threaded: bool = False) -> Source:
    """A file, a folder, a pipe, a stream's address, or `camera:N`.

    With `threaded`, the next frames are decoded on other threads while the caller works.
    """
    text = os.fspath(source)
    if camera := _CAMERA.fullmatch(text):
        return _Camera(text, threaded, int(camera[1]))
    if address := _ADDRESS.fullmatch(text):
        name = address["scheme"] + address["place"]  # Passwords stay out of messages.
        return _Stream(name, threaded, lambda: Video(text, name, _NETWORK_ONLY, _SILENCE))
    path = Path(text)
    with naming(path, "read"):
        path.stat()
    if path.is_dir():
        return _Folder(path, threaded)
    if path.is_file():
        return _File(path, threaded)
    return _Stream(path, threaded, lambda: Video(str(path.absolute()), text))


def open_seekable(source: PathLike, *, threaded: bool = False) -> SeekableSource:
    return seekable(open_source(source, threaded=threaded))


def seekable(source: Source) -> SeekableSource:
    if not isinstance(source, SeekableSource):
        raise InputError(f"{source.name} is live, so it cannot go back: record it to a file first")
    return source


def _frame_of(video: Video, decoded: av.VideoFrame, number: int) -> Frame:
    return Frame(video.picture_of(decoded), video.time_of(decoded, number), number)
