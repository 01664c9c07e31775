"""Frames from a video, a folder of images, a sequence folder, a stream or a camera."""

import os
import re
from pathlib import Path

from priortrack.errors import InputError
from priortrack.files import PathLike, naming
from priortrack.sources.base import Frame, Frames, SeekableSource, Source
from priortrack.sources.live import Camera, Stream
from priortrack.sources.recorded import ImageFolder, VideoFile

__all__ = [
    "Frame",
    "Frames",
    "SeekableSource",
    "Source",
    "open_seekable",
    "open_source",
    "seekable",
]

_ADDRESS = re.compile(r"(?P<scheme>[a-z]{2,}://)(?:[^/]*@)?(?P<place>[^?#]*).*", re.IGNORECASE)
_CAMERA = re.compile(r"camera:(\d{1,2})")


def open_source(source: PathLike, *, threaded: bool = False) -> Source:
    """A file, a folder, a pipe, a stream's address, or `camera:N`.

    With `threaded`, the next frames are decoded on other threads while the caller works.
    """
    text = os.fspath(source)
    if camera := _CAMERA.fullmatch(text):
        return Camera(text, threaded, int(camera[1]))
    if address := _ADDRESS.fullmatch(text):
        name = address["scheme"] + address["place"]  # Passwords stay out of messages.
        return Stream.at_address(text, name, threaded)
    path = Path(text)
    with naming(path, "read"):
        path.stat()
    if path.is_dir():
        return ImageFolder(path, threaded)
    if path.is_file():
        return VideoFile(path, threaded)
    return Stream.from_pipe(path, threaded)


def open_seekable(source: PathLike, *, threaded: bool = False) -> SeekableSource:
    return seekable(open_source(source, threaded=threaded))


def seekable(source: Source) -> SeekableSource:
    if not isinstance(source, SeekableSource):
        raise InputError(f"{source.name} is live, so it cannot go back: record it to a file first")
    return source
