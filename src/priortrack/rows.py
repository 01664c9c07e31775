"""A track's results frame by frame, and a table of them that lives on disk."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from priortrack.trackers.base import CORNER_COLUMNS, RESULT_COLUMNS, Result

# One target in one frame, as numbers. A target with no result there has NaN for `lost`.
COLUMNS = (*RESULT_COLUMNS, *CORNER_COLUMNS, "seconds")
BOX, CONFIDENCE, LOST, CORNERS, SECONDS = slice(4), 4, 5, slice(6, 14), 14


@dataclass(frozen=True)
class Row:
    """Every target in one frame."""

    frame: int
    time: float  # seconds into the source
    values: np.ndarray  # (n_targets, COLUMNS)

    @property
    def results(self) -> list[Result | None]:
        return [result_of(values) for values in self.values]


def values_of(result: Result, seconds: float) -> list[float]:
    return [*result.as_row(), seconds]


def result_of(values: np.ndarray) -> Result | None:
    if np.isnan(values[LOST]):
        return None
    x, y, w, h, confidence, lost = values[: len(RESULT_COLUMNS)].tolist()
    corners = tuple(map(tuple, values[CORNERS].reshape(4, 2).tolist()))
    return Result((x, y, w, h), confidence, bool(lost), corners)


class RowFile:
    """Rows that arrive outward from one frame, and are read in order. Memory does not grow."""

    def __init__(self, first_frame: int, n_targets: int) -> None:
        self.frames: Sequence[int] = ()
        self._first, self._size = first_frame, 8 * (1 + n_targets * len(COLUMNS))
        self._file = tempfile.TemporaryFile()  # noqa: SIM115

    def close(self) -> None:
        self._file.close()

    def add(self, row: Row) -> None:
        self._file.seek((row.frame - self._first) * self._size)
        self._file.write(np.append(row.time, row.values).tobytes())
        ends = (row.frame, *self.frames[:1], *self.frames[-1:])
        self.frames = range(min(ends), max(ends) + 1)

    def __getitem__(self, frame: int) -> Row:
        self._file.seek((frame - self._first) * self._size)
        numbers = np.frombuffer(self._file.read(self._size))
        return Row(frame, float(numbers[0]), numbers[1:].reshape(-1, len(COLUMNS)))

    def __iter__(self) -> Iterator[Row]:
        return map(self.__getitem__, self.frames)
