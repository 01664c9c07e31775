"""Reading the tracks of an experiment."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from priortrack.errors import InputError
from priortrack.files import PathLike
from priortrack.storage.experiments import open_record
from priortrack.storage.store import Store

if TYPE_CHECKING:
    from scipy import sparse


@dataclass(frozen=True)
class StoredTrack:
    """One run. Its arrays are read when asked for, and may raise `DamagedEntryError`."""

    label: str  # the tracker, with its point of the grid
    sequence: str
    seed: int
    start: int  # which of the protocol's starts, from 0
    key: str
    store: Store

    def rows(self) -> np.ndarray:
        """(n_frames, 14): x, y, w, h, confidence, lost, and the four corners' x and y."""
        from priortrack.storage.arrays import read_array

        return read_array(self.store, self.store.require("track", self.key), "track")

    def codes(self) -> list["sparse.csr_matrix"]:
        """For each frame, the (n_patches, n_atoms) codes of the target where it was found."""
        from priortrack.storage.arrays import read_sparse

        entry = self.store.require("track", self.key)
        if "codes_shape" not in entry.info:
            raise InputError(f"the tracks of {self.label} have no codes: run tvp")
        n_patches, n_atoms = entry.info["codes_shape"]
        codes = read_sparse(self.store, entry, "codes", n_atoms)
        return [codes[row : row + n_patches] for row in range(0, codes.shape[0], n_patches)]


def open_tracks(experiment: str | None = None, store: PathLike | None = None) -> list[StoredTrack]:
    """The runs of an experiment, by the start of its key, or else of the one that was run last."""
    opened = Store.existing(store)
    return [
        StoredTrack(row["label"], sequence, seed, start, key, opened)
        for row in open_record(opened, experiment).rows
        for sequence, seed, _, keys in row["runs"]
        for start, key in enumerate(keys)
    ]
