"""Sources whose frames pass once: streams, pipes and cameras."""

import contextlib
import itertools
import time
from abc import abstractmethod
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Self

import av
import cv2

from priortrack.errors import InputError
from priortrack.sources.base import Frame, Frames, Source
from priortrack.sources.decoding import FAULTS, Video, explain

# Without `file`: a stranger's playlist must not read the user's disk.
_NETWORK_ONLY = {
    "protocol_whitelist": "http,https,rtsp,rtsps,rtmp,rtmps,rtp,srt,tcp,udp,tls,crypto",
    "tls_verify": "1",
}
_SILENCE = 15.0  # Seconds after which a stream counts as broken.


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


class Stream(_Live):
    def __init__(self, name: object, threaded: bool, connect: Callable[[], Video]) -> None:
        super().__init__(name, threaded)
        self._connect = connect

    @classmethod
    def at_address(cls, address: str, name: str, threaded: bool) -> Self:
        return cls(name, threaded, lambda: Video(address, name, _NETWORK_ONLY, _SILENCE))

    @classmethod
    def from_pipe(cls, path: Path, threaded: bool) -> Self:
        return cls(path, threaded, lambda: Video(str(path.absolute()), str(path)))

    def _arriving(self) -> Frames:
        number = 0
        with contextlib.closing(self._connect()) as video:
            try:
                for packet in video.packets():
                    # Packets get lost on the way, and the picture mends at the next keyframe.
                    with contextlib.suppress(av.InvalidDataError):
                        for decoded in video.decode([packet]):
                            yield Frame.of_video(video, decoded, number)
                            number += 1
            except FAULTS as error:
                raise InputError(
                    f"{self.name} broke off at frame {number} ({explain(error)}): check its sender"
                ) from None


class Camera(_Live):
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
