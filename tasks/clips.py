"""A dataset's sequences with the hashes of their frames."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from priortrack import otb
from priortrack.errors import InputError
from priortrack.protocols import Start, starts_of
from priortrack.storage.entries import digest
from priortrack.storage.hashes import hash_files


@dataclass(frozen=True, eq=False)
class Clip:
    """One target of one sequence, under one protocol."""

    name: str
    folder: Path
    frame_folder: Path
    frame_names: tuple[str, ...]
    truth: np.ndarray
    truth_hash: str
    starts: list[Start]
    frame_hashes: dict[int, str]  # for each start frame, of all the frames from there on
    attributes: tuple[str, ...]

    @classmethod
    def of(cls, sequence: otb.Sequence, protocol: str) -> "Clip":
        hashes, starts = hash_files(sequence.frames), starts_of(protocol, sequence.truth)
        return cls(
            name=sequence.name,
            folder=sequence.folder,
            frame_folder=sequence.frames[0].parent,
            frame_names=tuple(path.name for path in sequence.frames),
            truth=sequence.truth,
            truth_hash=digest(sequence.truth.tolist()),
            starts=starts,
            frame_hashes={start.frame: digest(hashes[start.frame :]) for start in starts},
            attributes=sequence.attributes,
        )


def read_clips(
    dataset: Path, names: Sequence[str] | None, protocol: str
) -> tuple[list[Clip], dict[str, InputError]]:
    """The sequences that can be read, and what is wrong with each of the others."""
    clips, unreadable = [], {}
    for folder in otb.sequence_folders(dataset, names):
        try:
            clips += [Clip.of(target, protocol) for target in otb.read_targets(folder, names)]
        except InputError as error:
            unreadable[otb.folder_name(folder)] = error
    if not clips:
        raise next(iter(unreadable.values()))
    return clips, unreadable
