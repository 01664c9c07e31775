"""Frame N of a video file, exactly as playing the file from its start gives it.

A file seeks by time, and no rate turns a frame's number into its time. So an index lists every
frame's time stamp. A seek goes to the keyframe before a stamp and decodes until the stamp appears.
Where stamps cannot tell frames apart, the reader counts from the first frame.
"""

import bisect
import contextlib
import itertools
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import av
import numpy as np

from priortrack.decoding import Packet, Video, explain
from priortrack.errors import InputError
from priortrack.frames import too_large

# In these, each packet is one frame and carries its time, so indexing needs no decoding.
_PLAIN_CODECS = {"h264", "hevc", "vp9", "av1"}
_PLAIN_FORMATS = {"mp4", "matroska", "mpegts", "flv"}
_MOST_REORDERED = 64  # No packet is stored further than this from its place in the showing.
_HELD_BYTES = 256 << 20
_FAULTS = (av.FFmpegError, EOFError)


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


class Reader:
    """One decoder. It goes on from where it stands whenever that is cheaper than seeking."""

    def __init__(self, index: Index, threaded: bool) -> None:
        self._index, self._threaded = index, threaded
        self._held: dict[int, av.VideoFrame] = {}
        self._last_asked = -1
        self._open()

    def close(self) -> None:
        self.video.close()

    def read(self, number: int) -> av.VideoFrame | None:
        """None past the end."""
        is_step_back, self._last_asked = number == self._last_asked - 1, number
        if number in self._held:
            return self._held.pop(number)
        self._held.clear()
        if number != self._next:
            if not self._index.has(number):
                self._index.check_whole()
                return None
            # Frames decode only forward. Keeping those on the way makes the next steps back free.
            first = max(number - self._most_held, self._index.keyframe_before(number))
            self._go_to(first if is_step_back else number)
            while self._next < number and (frame := self._take()) is not None:
                self._held[self._next - 1] = frame
        return self._take()

    def _open(self) -> None:
        self.video = self._index.open(self._threaded)
        self._frames, self._next = self.video.decode(self.video.packets()), 0
        # Even before a seek: some streams say only in their first frame how to decode the rest.
        first = first_frame(self.video, self._frames)
        self._frames, self._has_sought = itertools.chain([first], self._frames), False
        self._most_held = _HELD_BYTES // sum(plane.buffer_size for plane in first.planes)

    def _take(self) -> av.VideoFrame | None:
        try:
            frame = next(self._frames, None)
        except _FAULTS as error:
            number, self._next = self._next, -1  # The next read starts afresh.
            raise damaged(self._index.path, number, explain(error)) from None
        if frame is not None:
            self._next += 1
        elif self._has_sought:
            self._index.check_whole()
        return frame

    def _go_to(self, number: int) -> None:
        keyframe = self._index.keyframe_before(number)
        if not keyframe <= self._next <= number:
            # A frame that does not appear needs more than its keyframe, or the seek went too far.
            while keyframe and not self._seek(keyframe, number):
                keyframe = self._index.keyframe_before(keyframe - 1)
            if not keyframe:
                self.close()
                self._open()
        while self._next < number and self._take() is not None:
            pass

    def _seek(self, keyframe: int, number: int) -> bool:
        video, wanted, self._has_sought = self.video, self._index.stamp(number), True
        try:
            video.container.seek(self._index.seek_time(keyframe), stream=video.stream)
            packets = _from_keyframe(video, self._index.stamp(keyframe), wanted)
            frames = video.decode(packets)
            found = next((f for f in frames if f.pts is None or f.pts >= wanted), None)
        except av.FFmpegError:
            return False
        if found is None or found.pts != wanted:
            return False
        self._frames, self._next = itertools.chain([found], frames), number
        return True


def first_frame(video: Video, frames: Iterator[av.VideoFrame] | None = None) -> av.VideoFrame:
    try:
        return next(frames or video.decode(video.packets()))
    except (*_FAULTS, StopIteration) as error:
        if not video.stream.width:  # FFmpeg forgets a size that it refuses.
            raise too_large(f"{video.name} has a damaged header, or") from None
        raise damaged(video.name, 0, explain(error) or "no frame can be decoded") from None


def damaged(name: object, number: int, reason: str) -> InputError:
    return InputError(
        f"{name} is damaged or cut short at frame {number} ({reason}): copy or encode it again"
    )


def _from_keyframe(video: Video, key_stamp: int, wanted: int) -> Iterator[Packet]:
    """The packets after a seek, from the keyframe on. None if the seek went past it."""
    decoder, has_begun = video.stream.codec_context, False
    for packet in video.container.demux(video.stream):
        stamp = packet.pts
        if not has_begun and packet.is_keyframe and stamp is not None:
            if stamp > key_stamp:
                return
            has_begun = stamp == key_stamp
        if has_begun:
            if decoder.name == "h264":  # It marks the frames that no other is made from.
                is_on_the_way = stamp is not None and stamp < wanted
                decoder.skip_frame = "NONREF" if is_on_the_way else "DEFAULT"
            yield packet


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
    except _FAULTS as error:
        scan.fault = explain(error)
    scan.is_whole = max(scan.n_frames, len(scan.stamps)) != limit
