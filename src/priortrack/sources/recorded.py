"""Sources on disk, whose frames come in any order."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from priortrack.datasets import frame_files
from priortrack.errors import InputError
from priortrack.files import folder_name
from priortrack.images import read_image
from priortrack.sources.base import Frame, ReadFrame, SeekableSource
from priortrack.sources.frame_index import Index
from priortrack.sources.seeking import Reader


class ImageFolder(SeekableSource):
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


class VideoFile(SeekableSource):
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
            return None if decoded is None else Frame.of_video(reader.video, decoded, number)

        with contextlib.closing(Reader(self._index, self._threaded)) as reader:
            yield read
