"""Tracks as text files, one for each run, as the field's toolkits exchange them.

A sequence's file is `NAME.txt`. Under TRE and SRE its runs are `NAME_001.txt`, `NAME_002.txt`, ...
"""

import csv
import itertools
import re
from pathlib import Path
from typing import Any

import numpy as np

from priortrack import otb
from priortrack.annotations import read_boxes, split_fields
from priortrack.errors import InputError
from priortrack.files import list_folder, read_text
from priortrack.images import read_image
from priortrack.metrics import is_labelled, overlaps
from priortrack.protocols import Start, check_protocol, score_runs, starts_of
from priortrack.summary import summarise

_SUFFIXES = (".txt", ".csv", ".tsv")
_TRACK_COLUMNS = ("frame", "target", "x", "y", "w", "h")


def run_names(sequence: str, protocol: str, n_runs: int) -> list[str]:
    return [sequence] if protocol == "ope" else [f"{sequence}_{n + 1:03}" for n in range(n_runs)]


def score_files(
    sequences: list[otb.Sequence], results: Path, protocol: str = "ope"
) -> dict[str, Any]:
    """Score a folder of one tracker's files, or one file. Every sequence must have its results."""
    protocol = check_protocol(protocol)
    index = _index(results) if not results.is_file() else {}
    if results.is_file() and (protocol != "ope" or len({s.folder for s in sequences}) > 1):
        raise InputError(f"{results} is one run of one sequence: give that sequence, or a folder")
    by_sequence = {}
    for sequence in sequences:
        starts = starts_of(protocol, sequence.truth)
        names = run_names(sequence.name, protocol, len(starts))
        paths = [_find(index, name, sequence, results) for name in names]
        runs = [_read_run(path, sequence, start) for path, start in zip(paths, starts, strict=True)]
        frame_size = read_image(sequence.frames[0]).shape[1::-1]
        by_sequence[sequence.name] = [score_runs(runs, starts, sequence.truth, frame_size)]
    return summarise(by_sequence)


def _index(folder: Path) -> dict[str, list[Path]]:
    """The files in a folder, and in the folders in it, by their names' plain form."""
    inside = list_folder(folder)
    deeper = [path for below in inside if below.is_dir() for path in list_folder(below)]
    index: dict[str, list[Path]] = {}
    for path in inside + deeper:
        if path.suffix.lower() in _SUFFIXES:
            index.setdefault(otb.plain_name(path.stem), []).append(path)
    return index


def _find(index: dict[str, list[Path]], name: str, sequence: otb.Sequence, results: Path) -> Path:
    if results.is_file():
        return results
    paths = index.get(otb.plain_name(name))
    if not paths and name == sequence.name:  # `track` writes all of a folder's targets to one file.
        paths = index.get(otb.plain_name(otb.folder_name(sequence.folder)))
    if not paths:
        raise InputError(f"{results} has no {name}.txt: add it, or choose with --sequences")
    if len(paths) > 1:
        raise InputError(
            f"{paths[0]} and {paths[1]} are both results for {name}: give one's folder"
        )
    return paths[0]


def _read_run(path: Path, sequence: otb.Sequence, start: Start) -> np.ndarray:
    boxes = _read_track_csv(path, start)
    if boxes is None:
        boxes = read_boxes(path)
        # OTB's files count pixels from 1. A first row that is our own start counts them from 0.
        if len(boxes) and not np.allclose(boxes[0], start.box, atol=0.01, rtol=0):
            boxes = boxes - [1, 1, 0, 0]
    n_frames = len(sequence.truth) - start.frame
    if len(boxes) != n_frames:
        raise InputError(
            f"{path} has {len(boxes)} rows but that run of {sequence.name} has {n_frames} frames, "
            f"from {sequence.frames[start.frame].name}: give one row for each"
        )
    # Some toolkits leave the first row empty, but none puts another box there.
    if is_labelled(boxes[:1])[0] and overlaps(boxes[:1], np.array([start.box]))[0] < 0.5:
        raise InputError(
            f"{path} does not start on the first box of {sequence.name}: "
            "check that it is this run's, with x,y,w,h on each row"
        )
    return boxes


def _read_track_csv(path: Path, start: Start) -> np.ndarray | None:
    """From a file that `track` wrote, the target that starts nearest to `start`."""
    lines = [line for line in read_text(path).lower().splitlines() if re.search(r"\w", line)]
    is_header = (set(_TRACK_COLUMNS) <= set(split_fields(line)) for line in lines)
    header = next(itertools.compress(itertools.count(), is_header), None)
    if header is None:
        return None
    try:
        separator = max(",;\t|", key=lines[header].count)
        names, *rows = csv.reader(lines[header:], delimiter=separator, skipinitialspace=True)
        columns = [[name.strip() for name in names].index(name) for name in _TRACK_COLUMNS]
        table = np.array([[row[n].replace(",", ".") for n in columns] for row in rows], float)
        table = table.reshape(-1, len(columns))
    except (ValueError, IndexError, csv.Error) as error:
        raise InputError(
            f"{path} needs numbers under {', '.join(_TRACK_COLUMNS)}: {error}"
        ) from None
    if not len(table):
        return table[:, 2:]
    table = table[np.argsort(table[:, 0], kind="stable")]
    firsts = table[table[:, 0] == table[0, 0]]
    rows_of_target = table[
        table[:, 1] == firsts[np.abs(firsts[:, 2:] - start.box).sum(axis=1).argmin(), 1]
    ]
    if not np.array_equal(rows_of_target[:, 0], np.arange(len(rows_of_target))):
        raise InputError(
            f"{path} must number its frames 0, 1, 2, ... with none missing or repeated"
        )
    return rows_of_target[:, 2:]
