"""Frame N of a video file, exactly as playing the file from its start gives it.

A seek goes to the keyframe before the frame, and decodes until the frame's time stamp appears.
"""

import itertools
from collections.abc import Iterator

import av

from priortrack.sources.decoding import FAULTS, Packet, Video, damaged, explain, first_frame
from priortrack.sources.frame_index import Index

_HELD_BYTES = 256 << 20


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
        except FAULTS as error:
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
