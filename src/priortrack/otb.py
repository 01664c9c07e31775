"""Sequences in the layout of the OTB benchmark (Wu, Lim and Yang).

A sequence is a folder with `img/` and `groundtruth_rect.txt`, or one numbered file for each target.
OTB counts pixels from 1; what this module returns counts from 0.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from priortrack.annotations import read_boxes, split_fields
from priortrack.errors import InputError
from priortrack.files import PathLike, list_folder, list_images, read_text
from priortrack.metrics import is_labelled

_TRUTH_NAME = re.compile(r"groundtruth_rect(?:[._-](\d+))?\.txt", re.IGNORECASE)
_RANGE_NAME = "frames.txt"
# The first and last frame that the benchmark uses, counted from 1, where it leaves some out.
_BENCHMARK_RANGES = {
    "david": (300, 770),
    "diving": (1, 215),
    "football1": (1, 74),
    "freeman3": (1, 460),
    "freeman4": (1, 283),
    "tiger1": (6, 354),
}


@dataclass(frozen=True, eq=False)
class Sequence:
    """One target's frames and true boxes."""

    name: str
    folder: Path
    frames: list[Path]
    truth: np.ndarray  # (n_frames, 4); NaN where a frame has no label
    attributes: tuple[str, ...] = ()  # plain lower-case names, such as "occlusion"


def read_dataset(path: PathLike, names: Collection[str] | None = None) -> list[Sequence]:
    """The targets of a sequence folder, or of the sequence folders in a folder: all, or by name."""
    folders = sequence_folders(Path(path), names)
    return [target for folder in folders for target in read_targets(folder, names)]


def sequence_folders(path: Path, names: Collection[str] | None = None) -> list[Path]:
    """`path` if it is a sequence, or else the folders in it that are one, or part of one."""
    if _truth_files(path):
        folders = [path]
    else:
        folders = [
            inner for inner in list_folder(path) if _is_folder(inner) and _may_be_sequence(inner)
        ]
    if not folders:
        raise InputError(
            f"{path} holds no sequence: each needs a folder with img/ and groundtruth_rect.txt"
        )
    return choose_folders(folders, names) if names else folders


def choose_folders(folders: list[Path], names: Collection[str]) -> list[Path]:
    """The folders that are named, or that hold a target that is (`Jogging.2`), in any case."""
    known = [folder_name(folder).lower() for folder in folders]
    chosen = set()
    for name in names:
        wanted = name.lower() if name.lower() in known else re.sub(r"[._-]\d+$", "", name.lower())
        if wanted not in known:
            examples = ", ".join(map(folder_name, folders[:5]))
            raise InputError(f"there is no sequence {name!r}: name some such as {examples}")
        chosen.add(wanted)
    return [folder for folder, name in zip(folders, known, strict=True) if name in chosen]


def read_targets(folder: Path, names: Collection[str] | None = None) -> list[Sequence]:
    """A sequence folder's targets, or those in `names`. Several are `Jogging.1`, `Jogging.2`."""
    tables = {path: boxes for path in _truth_files(folder) if len(boxes := read_boxes(path))}
    if not tables:
        raise InputError(f"{folder} has no true boxes: add groundtruth_rect.txt")
    files = _all_frames(folder)
    used = _used_range(folder, len(files))
    name, targets = folder_name(folder), []
    for path, boxes in tables.items():
        if len(boxes) == len(files):
            boxes = boxes[used]
        if len(boxes) != len(files[used]):
            raise InputError(
                f"{folder} has {len(files[used])} frames but {path.name} has {len(boxes)} rows: "
                f"put the first and last labelled frame, such as 1,{len(boxes)}, "
                f"in {folder / _RANGE_NAME}"
            )
        truth = np.where(is_labelled(boxes)[:, None], boxes - [1, 1, 0, 0], np.nan)
        if np.isnan(truth[0, 0]):
            raise InputError(
                f"{path} has no box for the first frame, where tracking starts: add it"
            )
        suffix = path.stem[len("groundtruth_rect") :] if len(tables) > 1 else ""
        targets.append(Sequence(name + suffix, folder, files[used], truth))
    wanted = {plain_name(one) for one in names or [name]}
    targets = [t for t in targets if wanted & {plain_name(name), plain_name(t.name)}]
    if not targets:
        raise InputError(f"{folder} has no target with that number: name the sequence alone")
    return targets


def frame_files(folder: Path) -> list[Path]:
    """The frames of a plain folder, or those of a sequence folder that its benchmark uses."""
    files = _all_frames(folder)
    return files[_used_range(folder, len(files))] if _truth_files(folder) else files


def first_boxes(source: Path) -> list[np.ndarray]:
    """Where each of a sequence folder's targets starts."""
    if not (source.is_dir() and _truth_files(source)):
        if source.is_dir():
            _all_frames(source)  # A folder with no frames needs other advice than a box.
        raise InputError(f"give the target's place in the first frame of {source}: --box X,Y,W,H")
    return [target.truth[0] for target in read_targets(source)]


def write_boxes(path: Path, boxes: np.ndarray) -> None:
    np.savetxt(path, boxes + np.array([1, 1, 0, 0]), fmt="%.15g", delimiter=",")


def folder_name(folder: Path) -> str:
    return folder.resolve().name if folder.name in ("", "..") else folder.name


def plain_name(name: str) -> str:
    """Toolkits write Jogging.1, Jogging-1 and jogging_1."""
    return re.sub(r"[._-]", "_", name.lower())


def _may_be_sequence(folder: Path) -> bool:
    """One that lacks a part or cannot be read counts, so that it is reported and not left out."""
    try:
        return bool(_truth_files(folder) or _image_folder(folder))
    except InputError:
        return folder.name != "lost+found"


def _is_folder(path: Path) -> bool:
    """A link that leads nowhere may be a sequence on a disk that is not mounted."""
    return path.is_dir() or not path.exists()


def _truth_files(folder: Path) -> list[Path]:
    return [path for path in list_folder(folder) if _TRUTH_NAME.fullmatch(path.name)]


def _image_folder(folder: Path) -> Path | None:
    return next((path for path in list_folder(folder) if path.name.lower() == "img"), None)


def _all_frames(folder: Path) -> list[Path]:
    files = list_images(_image_folder(folder) or folder)
    if not files:
        raise InputError(f"{folder} holds no images: give a folder of frames, or one sequence")
    return files


def _used_range(folder: Path, n_files: int) -> slice:
    stated = folder / _RANGE_NAME
    if stated.exists():
        fields = split_fields(read_text(stated))
        first, last = map(int, fields) if [f.isdecimal() for f in fields] == [True] * 2 else (0, 0)
        if not 1 <= first <= last <= n_files:
            raise InputError(f"{stated} must hold a first and a last frame from 1 to {n_files}")
        return slice(first - 1, last)
    first, last = _BENCHMARK_RANGES.get(folder_name(folder).lower(), (1, n_files))
    # A copy that is already trimmed, or a user's own sequence of that name, is used whole.
    row_counts = {len(read_boxes(path)) for path in _truth_files(folder)} if last <= n_files else ()
    return slice(first - 1, last) if {last, last - first + 1} & set(row_counts) else slice(None)
