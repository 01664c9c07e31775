"""Tracks as text files, one for each run, as the field's toolkits exchange them.

A sequence's file is `NAME.txt`. Under TRE and SRE its runs are `NAME_001.txt`, `NAME_002.txt`, ...
GOT-10k takes `NAME/NAME_001.txt`, ... for the repetitions of one pass, and `NAME/NAME_time.txt`.
"""

import re
from collections.abc import Sequence as Runs
from pathlib import Path
from typing import Any

import numpy as np

from priortrack.annotations import read_table, write_boxes
from priortrack.boxes import moved
from priortrack.datasets.sequences import Sequence, plain_name, scene_name
from priortrack.errors import InputError
from priortrack.files import list_folder, write_bytes
from priortrack.metrics import Scores, is_labelled, overlaps
from priortrack.protocols import Start, check_protocol, score_runs, starts_of
from priortrack.summary import summarise
from priortrack.text_rows import join_numbers
from priortrack.track_formats import got10k_paths, numbered_names

_SUFFIXES = (".txt", ".csv", ".tsv")


def run_names(sequence: str, protocol: str, n_runs: int) -> list[str]:
    return [sequence] if protocol == "ope" else numbered_names(sequence, n_runs)


def write_repetitions(
    folder: Path, name: str, runs: Runs[np.ndarray], seconds: Runs[float], origin: int
) -> None:
    """One sequence of a GOT-10k submission. Each frame is given its run's mean time."""
    place = folder / name
    for path in list_folder(place) if place.is_dir() else []:
        if re.fullmatch(rf"{re.escape(name)}_(\d+|time)\.txt", path.name):
            path.unlink()  # An earlier experiment's repetitions must not pass for this one's.
    paths, times = got10k_paths(folder, name, len(runs))
    for path, boxes in zip(paths, runs, strict=True):
        # A NaN would make the toolkit's means NaN; an empty box is the miss that it stands for.
        write_boxes(path, np.nan_to_num(boxes), origin)
    if runs:
        n_frames = len(runs[0])
        write_bytes(times, n_frames * join_numbers(np.divide(seconds, n_frames), ".8f").encode())


def score_files(sequences: list[Sequence], results: Path, protocol: str = "ope") -> dict[str, Any]:
    """Score a folder of one tracker's files, or one file. Every sequence must have its results."""
    protocol = check_protocol(protocol)
    index = _index(results) if not results.is_file() else {}
    if results.is_file() and (protocol != "ope" or len({s.folder for s in sequences}) > 1):
        raise InputError(f"{results} is one run of one sequence: give that sequence, or a folder")
    by_sequence: dict[str, list[Scores]] = {}
    for sequence in sequences:
        if sequence.is_withheld:
            raise InputError(
                f"{sequence.name} has a true box for its first frame only, so it cannot be scored: "
                "send the results to the benchmark's server"
            )
        starts = starts_of(protocol, sequence.truth)
        frame_size = next(sequence.footage.images()).shape[1::-1]
        by_sequence[sequence.name] = [
            score_runs(
                [_read_run(p, sequence, start) for p, start in zip(paths, starts, strict=True)],
                starts,
                sequence.truth,
                frame_size,
                sequence.absent,
            )
            for paths in _repetitions(index, sequence, protocol, len(starts), results)
        ]
    counts = {len(scores): name for name, scores in by_sequence.items()}
    if len(counts) > 1:
        uneven = " but ".join(f"{count} of {name}" for count, name in counts.items())
        raise InputError(f"{results} has uneven repetitions, {uneven}: finish them, or keep one")
    return summarise(by_sequence)


def _index(folder: Path) -> dict[str, list[Path]]:
    """The files in a folder, and in the folders in it, by their names' plain form."""
    inside = list_folder(folder)
    deeper = [path for below in inside if below.is_dir() for path in list_folder(below)]
    index: dict[str, list[Path]] = {}
    for path in inside + deeper:
        if path.suffix.lower() in _SUFFIXES:
            index.setdefault(plain_name(path.stem), []).append(path)
    return index


def _repetitions(
    index: dict[str, list[Path]], sequence: Sequence, protocol: str, n_runs: int, results: Path
) -> list[list[Path]]:
    """For each repetition, the file of each run."""
    if results.is_file():
        return [[results]]

    def find(name: str) -> Path | None:
        first, *others = index.get(plain_name(name), [None])
        if others:
            raise InputError(
                f"{first} and {others[0]} are both results for {name}: give one's folder"
            )
        return first

    names = [sequence.name, *sequence.other_names]
    if protocol == "ope":
        # Loose numbered files are the runs of TRE or SRE, which must not pass for repetitions.
        first = find(f"{sequence.name}_001")
        if first and plain_name(first.parent.name) == plain_name(sequence.name):
            pattern = rf"{re.escape(first.stem[:-4])}_\d+"
            return [
                [path] for path in list_folder(first.parent) if re.fullmatch(pattern, path.stem)
            ]
        names.append(scene_name(sequence.folder))  # `track` writes all its targets to one file.
    for name in names:
        paths = [path for run in run_names(name, protocol, n_runs) if (path := find(run))]
        if len(paths) == n_runs:
            return [paths]
    missing = next(run for run in run_names(sequence.name, protocol, n_runs) if not find(run))
    raise InputError(f"{results} has no {missing}.txt: add it, or choose with --sequences")


def _read_run(path: Path, sequence: Sequence, start: Start) -> np.ndarray:
    table = read_table(path)

    def distance(boxes: np.ndarray) -> float:
        return float(np.nan_to_num(np.abs(boxes[:1] - start.box).sum(), nan=np.inf))

    boxes = min(table.targets.values(), key=distance)
    # A first row that is the run's start tells how pixels are counted. If not, the layout does.
    if not table.numbers_frames:  # `track` counts from 0.
        shown = (n for n in (0, 1) if distance(moved(boxes[:1], -n)) < 0.04)
        boxes = moved(boxes, -next(shown, sequence.conventions.origin))
    n_frames = len(sequence.truth) - start.frame
    if len(boxes) != n_frames:
        raise InputError(
            f"{path} has {len(boxes)} rows but that run of {sequence.name} has {n_frames} frames, "
            f"from {sequence.footage[start.frame :][:1].files[0].name}: give one row for each"
        )
    # Some toolkits leave the first row empty, but none puts another box there.
    if is_labelled(boxes[:1])[0] and overlaps(boxes[:1], np.array([start.box]))[0] < 0.5:
        raise InputError(
            f"{path} does not start on the first box of {sequence.name}: "
            "check that it is this run's, with x,y,w,h on each row"
        )
    return boxes
