"""OTB (Wu, Lim and Yang): `img/` and `groundtruth_rect.txt`, or a numbered file for each target."""

from pathlib import Path

from priortrack.annotations import read_boxes
from priortrack.datasets.attributes import attribute_file, read_attributes
from priortrack.datasets.folders import Folder, ancestor
from priortrack.datasets.sequences import Conventions, Scene, Sequence
from priortrack.errors import InputError
from priortrack.files import folder_name
from priortrack.text_rows import read_numbers

CONVENTIONS = Conventions(origin=1)
ATTRIBUTES = "IV OPR SV OCC DEF MB FM IPR OV BC LR"

_TRUTH_NAME = r"groundtruth_rect([._-]\d+)?\.txt"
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


def find(folder: Folder) -> list[Scene]:
    files = folder.matching(_TRUTH_NAME)
    return [Scene(folder.path, lambda: _read(folder, files), files)] if files else []


def read_range(path: Path) -> tuple[int, int]:
    numbers = read_numbers(path)
    if len(numbers) != 2 or not 0 <= numbers[0] <= numbers[1] < 2**24:
        raise InputError(f"{path} must hold a first and a last frame, such as 1,74")
    return int(numbers[0]), int(numbers[1])


def _read(folder: Folder, files: list[Path]) -> list[Sequence]:
    """Several targets are `Jogging.1` and `Jogging.2`. An empty file is no target."""
    tables = {p: boxes for p in files if len(boxes := read_boxes(p))}
    if not tables:
        raise InputError(f"{folder.path} has no true boxes: put them in groundtruth_rect.txt")
    frames, name, targets = folder.frames("img"), folder_name(folder.path), []
    used = _used_range(folder, len(frames), set(map(len, tables.values())))
    for path, boxes in tables.items():
        numbered = name + path.stem[len("groundtruth_rect") :]
        names = (numbered,) if len(tables) > 1 else (name, numbered)
        attributes = attribute_file(ancestor(folder.path, 1), names)
        targets.append(
            Sequence.of(
                names[0],
                folder.path,
                frames[used],
                boxes[used] if len(boxes) == len(frames) else boxes,
                CONVENTIONS,
                file=path,
                mend=f"put the first and last labelled frame, such as 1,{len(boxes)}, "
                f"in {folder.path / _RANGE_NAME}",
                attributes=read_attributes(attributes, ATTRIBUTES),
                other_names=names[1:],
            )
        )
    return targets


def _used_range(folder: Folder, n_files: int, row_counts: set[int]) -> slice:
    if stated := folder.get(_RANGE_NAME):
        first, last = read_range(stated)
        if first < 1 or last > n_files:
            raise InputError(f"{stated} must hold a first and a last frame from 1 to {n_files}")
        return slice(first - 1, last)
    first, last = _BENCHMARK_RANGES.get(folder_name(folder.path).lower(), (1, n_files))
    # A copy that is already trimmed, or a user's own sequence of that name, is used whole.
    is_the_benchmarks = last <= n_files and {last, last - first + 1} & row_counts
    return slice(first - 1, last) if is_the_benchmarks else slice(None)
