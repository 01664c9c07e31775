"""A dataset's sequences with the hashes of their frames."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from priortrack import datasets
from priortrack.datasets.footage import Footage, VideoFrames
from priortrack.errors import InputError
from priortrack.identity.hashes import digest, hash_files
from priortrack.identity.versions import installed
from priortrack.protocols import Start, starts_of


@dataclass(frozen=True, eq=False, kw_only=True)
class Clip(datasets.Sequence):
    """One target of one sequence, under one protocol."""

    truth_hash: str
    starts: list[Start]
    frame_hashes: dict[int, str]  # for each start frame, of all the frames from there on

    @classmethod
    def under(cls, protocol: str, sequence: datasets.Sequence) -> "Clip":
        starts, scored_by = starts_of(protocol, sequence.truth), sequence.truth.tolist()
        if sequence.absent is not None:
            scored_by.append(sequence.absent.tolist())
        return cls(
            **vars(sequence),
            truth_hash=digest(scored_by),
            starts=starts,
            frame_hashes=hash_footage(sequence.footage, {start.frame for start in starts}),
        )


def hash_footage(footage: Footage, starts: Iterable[int]) -> dict[int, str]:
    """For each start, what identifies the frames from there on."""
    hashes = hash_files(footage.files)
    if isinstance(footage, VideoFrames):  # Its pixels also depend on the decoder.
        spans = {start: footage.numbers[start:] for start in starts}
        return {n: digest([hashes, s.start, s.stop, installed("av")]) for n, s in spans.items()}
    return {start: digest(hashes[start:]) for start in starts}


def read_clips(
    dataset: Path, names: Sequence[str] | None, protocol: str
) -> tuple[list[Clip], dict[str, InputError]]:
    """The sequences that can be read, and what is wrong with each of the others."""
    clips, unreadable = [], {}
    for scene in datasets.find_scenes(dataset, names):
        try:
            clips += [Clip.under(protocol, target) for target in scene.read()]
        except InputError as error:
            unreadable[scene.name] = error
    if not clips:
        raise next(iter(unreadable.values()))
    return clips, unreadable
