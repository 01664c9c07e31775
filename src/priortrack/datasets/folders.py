"""Looking into a dataset's folders, in which names may have any case."""

import os
import re
from pathlib import Path

from priortrack.datasets.footage import ImageFiles
from priortrack.errors import InputError
from priortrack.files import is_image, natural_order, visible_names


class Folder:
    """A folder that is listed once. Its images are kept apart, for there may be thousands."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._images: list[str] = []
        self._others: list[str] = []
        for name in visible_names(path):
            (self._images if is_image(name) else self._others).append(name)

    def get(self, *names: str) -> Path | None:
        """The first of these lower-case names that it holds."""
        held = {name.lower(): name for name in self._others}
        return next((self.path / held[name] for name in names if name in held), None)

    def matching(self, pattern: str) -> list[Path]:
        names = (name for name in self._others if re.fullmatch(pattern, name, re.I | re.S))
        return [self.path / name for name in natural_order(names)]

    def frames(self, *inner: str) -> ImageFiles:
        """The images of the first of the `inner` folders that it holds, or else its own."""
        if path := self.get(*inner):
            return Folder(path).frames()
        if not self._images:
            raise InputError(
                f"{self.path} holds no images: give a folder of frames, or one sequence"
            )
        return ImageFiles(self.path, tuple(natural_order(self._images)))


def ancestor(path: Path, generations: int) -> Path:
    """By name, without following links: frames are often linked in from another disk."""
    return Path(os.path.abspath(path.joinpath(*[os.pardir] * generations)))


def numbered(frames: ImageFiles, first: int, last: int) -> ImageFiles:
    """The images whose names are the numbers from `first` to `last`."""
    stems = {os.path.splitext(name)[0]: name for name in frames.names}
    by_number = {int(stem): name for stem, name in stems.items() if stem.isdecimal()}
    try:
        return ImageFiles(frames.place, tuple(by_number[n] for n in range(first, last + 1)))
    except KeyError as error:
        raise InputError(
            f"{frames.place} lacks frame {error} of {first} to {last}: unpack it again"
        ) from None
