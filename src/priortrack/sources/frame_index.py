"""A video file's frames by number. A file seeks by time, and no rate turns a number into a time.

So every frame's time stamp is listed. Where stamps cannot tell frames apart, the only keyframe
offered is the first frame.
"""

import bisect
import contextlib
import itertools
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from priortrack.sources.decoding import FAULTS, Packet, Video, damaged, explain, first_frame

# In these, each packet is one frame and carries its time, so indexing needs no decoding.
_PLAIN_CODECS = {"h264", "hevc", "vp9", "av1"}
_PLAIN_FORMATS = {"mp4", "matroska", "mpegts", "flv"}
_MOST_REORDERED = 64  # No packet is stored further than this from its place in the showing.


@dataclass
class _Scan:
    """What one pass over a file's first frames saw."""

    stamps: "array[int]" = field(default_factory=lambda: array("q"))
    keys: dict[int, int] = field(default_factory=dict)  # a keyframe's stamp: the time to seek to
    n_frames: int = 0
    is_whole: bool = False
    fault: str | None = None  # why it ended early

    @property
    def can_seek(self) -> bool:
        return len(self.stamps) == self.n_frames and bool((np.diff(self.stamps) > 0).all())


class Index:
    """A file's frames and keyframes, read only as far as they are asked for."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._scan, self._keyframes = _Scan(), [0]

    def open(self, threaded: bool = False) -> Video:
        return Video(str(self.path.absolute()), str(self.path), threaded=threaded)

    def has(self, number: int) -> bool:
        if number >= self._scan.n_frames and not self._scan.is_whole:
            self._read(max(number + 1, 2 * self._scan.n_frames))
        return number < self._scan.n_frames

    def count(self) -> int:
        """How many frames can be shown. In a damaged file, those before the damage."""
        if not self._scan.is_whole:
            self._read(None)
        return self._scan.n_frames

    def check_whole(self) -> None:
        n_frames = self.count()
        if self._scan.fault:
            raise damaged(self.path, n_frames, self._scan.fault)

    def keyframe_before(self, number: int) -> int:
        return self._keyframes[bisect.bisect_right(self._keyframes, number) - 1]

    def stamp(self, number: int) -> int:
        return self._scan.stamps[number]

    def seek_time(self, keyframe: int) -> int:
        return self._scan.keys[self.stamp(keyframe)]

    def _read(self, n_wanted: int | None) -> None:
        with contextlib.closing(self.open()) as video:
            first = first_frame(video)
            codec = video.stream.codec_context.codec
            is_plain = codec.intra_only or (
                codec.canonical_name in _PLAIN_CODECS
                and bool(video.formats & _PLAIN_FORMATS)
                and not first.interlaced_frame  # Each field may have a packet of its own.
            )
        scan = None
        if is_plain and first.pts is not None:
            with contextlib.closing(self.open()) as video:
                scan = _scan_packets(video, first.pts, n_wanted)
        if scan is None:
            with contextlib.closing(self.open(threaded=True)) as video:
                scan = _scan_frames(video, n_wanted)
        stamps = scan.stamps if scan.can_seek else ()
        self._scan = scan
        self._keyframes = [0, *(n for n, stamp in enumerate(stamps) if n and stamp in scan.keys)]


def _scan_packets(video: Video, first_stamp: int, n_wanted: int | None) -> _Scan | None:
    """None if the stamps are missing or repeat, or the clock jumps back."""
    scan, latest, is_torn = _Scan(), None, False
    limit = n_wanted and n_wanted + _MOST_REORDERED
    with _noting_the_end(scan, limit):
        for packet in video.packets():
            if not packet.size or packet.is_discard:
                continue
            if is_torn:  # Only decoding tells whether a torn packet in the middle gives a frame.
                return None
            is_torn = packet.is_corrupt
            if packet.pts is None or (packet.is_keyframe and latest and packet.pts <= latest):
                return None
            if packet.pts >= first_stamp and not is_torn:
                latest = max(packet.pts, latest or packet.pts)
                scan.stamps.append(packet.pts)
                _note_key(scan, packet)
                if len(scan.stamps) == limit:
                    break
    scan.stamps = array("q", np.sort(scan.stamps)[: None if scan.is_whole else n_wanted].tobytes())
    scan.n_frames = len(scan.stamps)
    return scan if scan.can_seek else None


def _scan_frames(video: Video, n_wanted: int | None) -> _Scan:
    scan = _Scan()

    def noting_keys(packets: Iterable[Packet]) -> Iterator[Packet]:
        for packet in packets:
            _note_key(scan, packet)
            yield packet

    with _noting_the_end(scan, n_wanted):
        for frame in itertools.islice(video.decode(noting_keys(video.packets())), n_wanted):
            scan.n_frames += 1
            if frame.pts is not None and video.is_stamped:
                scan.stamps.append(frame.pts)
    return scan


def _note_key(scan: _Scan, packet: Packet) -> None:
    if packet.is_keyframe and packet.pts is not None:
        scan.keys[packet.pts] = packet.pts if packet.dts is None else min(packet.dts, packet.pts)


@contextlib.contextmanager
def _noting_the_end(scan: _Scan, limit: int | None) -> Iterator[None]:
    try:
        yield
    except FAULTS as error:
        scan.fault = explain(error)
    scan.is_whole = max(scan.n_frames, len(scan.stamps)) != limit
