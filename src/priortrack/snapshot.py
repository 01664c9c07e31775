"""The editor's tracks at one moment, to be read while tracking goes on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from priortrack.rows import Row
from priortrack.stretches import Drawn, is_doubtful


@dataclass(frozen=True)
class Snapshot:
    targets: Sequence[Drawn]
    tables: Sequence[np.ndarray]  # for each target, (n_frames, COLUMNS)
    is_tracking: bool
    n_due: int  # frames of legs that are still to be tracked

    def __iter__(self) -> Iterator[Row]:
        return map(self.row, range(len(self.tables[0])))

    def row(self, frame: int) -> Row:
        return Row(frame, np.nan, np.array([table[frame] for table in self.tables]))

    def next_doubt(self, frame: int, step: int = 1) -> tuple[int, int] | None:
        """Where the next doubtful stretch begins, and whose it is. A `step` of -1 looks back."""
        found = []
        for target, table in enumerate(self.tables):
            starts = np.flatnonzero(np.diff(is_doubtful(table).astype(int), prepend=0) == 1)
            found += [(n, target) for n in starts[(starts - frame) * step > 0][::step][:1].tolist()]
        return min(found, key=lambda doubt: abs(doubt[0] - frame), default=None)
