"""A sequence's frames, whether they are image files or lie in a video. They pickle small."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from priortrack.images import read_image


@dataclass(frozen=True)
class ImageFiles:
    place: Path  # their folder
    names: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, part: slice) -> Self:
        return replace(self, names=self.names[part])

    @property
    def files(self) -> list[Path]:
        return [self.place / name for name in self.names]

    def images(self) -> Iterator[np.ndarray]:
        return (read_image(self.place / name) for name in self.names)


@dataclass(frozen=True)
class VideoFrames:
    place: Path  # the video
    numbers: range

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, part: slice) -> Self:
        return replace(self, numbers=self.numbers[part])

    @property
    def files(self) -> list[Path]:
        return [self.place]

    def images(self) -> Iterator[np.ndarray]:
        from priortrack.sources import open_source  # FFmpeg loads only for those who need it.

        frames = open_source(self.place).frames(self.numbers.start, self.numbers.stop)
        return (frame.image for frame in frames)


Footage = ImageFiles | VideoFrames
