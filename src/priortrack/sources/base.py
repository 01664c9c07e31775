"""What every source gives: frames in order, and from some, frames by number."""

import contextlib
import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Self

import av
import numpy as np

from priortrack.errors import InputError, check_integer
from priortrack.sources.decoding import DEFAULT_RATE, Video
from priortrack.sources.read_ahead import read_ahead


@dataclass(frozen=True)
class Frame:
    image: np.ndarray  # BGR, turned as a viewer shows it
    time: Fraction  # seconds since the source's first frame
    number: int

    @classmethod
    def of_video(cls, video: Video, decoded: av.VideoFrame, number: int) -> Self:
        return cls(video.picture_of(decoded), video.time_of(decoded, number), number)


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
