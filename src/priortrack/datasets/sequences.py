"""What a layout's reader gives."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from priortrack.boxes import moved
from priortrack.datasets.footage import Footage
from priortrack.errors import InputError
from priortrack.files import folder_name
from priortrack.metrics import is_labelled


@dataclass(frozen=True)
class Conventions:
    """How a benchmark's own files are written, its results among them."""

    origin: int  # the number of the first pixel
    numbers_repetitions: bool = False  # Results are NAME/NAME_001.txt, and not NAME.txt.


@dataclass(frozen=True, eq=False)
class Sequence:
    """One target's frames and true boxes."""

    name: str
    folder: Path  # or the video; targets that share frames share this
    footage: Footage
    truth: np.ndarray  # (n_frames, 4); NaN where a frame has no true box
    conventions: Conventions
    attributes: tuple[str, ...] = ()  # plain lower-case names, such as "occlusion"
    absent: np.ndarray | None = None  # (n_frames,); frames that the benchmark counts as misses
    other_names: tuple[str, ...] = ()  # that toolkits give it

    @classmethod
    def of(
        cls,
        name: str,
        folder: Path,
        footage: Footage,
        boxes: np.ndarray,
        conventions: Conventions,
        *,
        file: Path,
        mend: str = "give one row for each frame",
        **more: Any,
    ) -> Self:
        """From `boxes` as `file` has them. `mend` says what to do if they are too few."""
        truth = np.where(is_labelled(boxes)[:, None], moved(boxes, -conventions.origin), np.nan)
        if not is_labelled(truth[:1]).any():
            raise InputError(
                f"{file} has no box for the first frame, frame 0, where tracking starts: add it"
            )
        if len(boxes) != len(footage):
            mend = mend if len(boxes) < len(footage) else "add the frames, or delete the extra rows"
            raise InputError(
                f"{folder} has {len(footage)} frames but {file.name} has {len(boxes)} rows: {mend}"
            )
        return cls(name, folder, footage, truth, conventions, **more)

    @property
    def frames(self) -> list[Path]:
        """The image files, or the one video."""
        return self.footage.files

    @property
    def is_withheld(self) -> bool:
        """A test set gives the first box alone, and only the benchmark's server can score it."""
        return len(self.truth) > 1 and not is_labelled(self.truth[1:]).any()


@dataclass(frozen=True)
class Scene:
    """A folder of frames or a video that a layout has recognised, and how to read its targets."""

    folder: Path
    read: Callable[[], list[Sequence]]
    truth_files: list[Path]  # `track` refuses to replace them

    @property
    def name(self) -> str:
        return scene_name(self.folder)


def scene_name(path: Path) -> str:
    return path.stem if path.is_file() else folder_name(path)


def plain_name(name: str) -> str:
    """Toolkits write Jogging.1, Jogging-1 and jogging_1."""
    return re.sub(r"[._-]", "_", name.lower())


def padded(boxes: np.ndarray, n_frames: int) -> np.ndarray:
    """With no box for the frames after the last row."""
    return np.vstack([boxes, np.full((max(n_frames - len(boxes), 0), 4), np.nan)])


def or_withheld(boxes: np.ndarray, n_frames: int) -> np.ndarray:
    """For benchmarks whose test set has the first row only."""
    return padded(boxes, n_frames) if len(boxes) == 1 else boxes
