"""VOT (Kristan et al.): `groundtruth.txt` of rectangles, polygons or masks, and `.tag` files.

A polygon or a mask becomes the upright box round it.
"""

from array import array
from pathlib import Path

import numpy as np

from priortrack.annotations import column_names, read_boxes
from priortrack.boxes import Box
from priortrack.datasets.attributes import flagged
from priortrack.datasets.folders import Folder
from priortrack.datasets.sequences import Conventions, Scene, Sequence, or_withheld
from priortrack.files import folder_name
from priortrack.text_rows import (
    as_number,
    bad_line,
    is_title,
    read_lines,
    read_numbers,
    split_fields,
)

CONVENTIONS = Conventions(origin=0)

_NO_BOX: Box = (np.nan,) * 4
_MAX_MASK_SIDE = 1 << 20


def find(folder: Folder) -> list[Scene]:
    # With several targets, `groundtruth__ignore.txt` marks what is not scored.
    files = folder.matching(r"groundtruth_[^_].*\.txt") if folder.get("sequence") else []
    files = files or folder.matching(r"groundtruth\.txt")
    return [Scene(folder.path, lambda: _read(folder, files), files)] if files else []


def read_regions(path: Path) -> np.ndarray:
    """The (n, 4) boxes round a file's regions. A frame without one is NaN."""
    values = array("d")
    for number, line in read_lines(path):
        if (box := _region_box(line)) is not None:
            values.extend(box)
        elif values or not is_title(line):
            raise bad_line(path, (number, line), "a rectangle, a polygon or a mask")
        elif column_names(line, path):  # The toolkit writes no header: this is a user's own table.
            return read_boxes(path)
    return np.array(values).reshape(-1, 4)


def _read(folder: Folder, files: list[Path]) -> list[Sequence]:
    frames, name = folder.frames("color", "img"), folder_name(folder.path)
    tags = {path.stem: read_numbers(path) for path in folder.matching(r".+\.(tag|label)")}
    return [
        Sequence.of(
            name if len(files) == 1 else f"{name}.{file.stem[len('groundtruth_') :]}",
            folder.path,
            frames,
            or_withheld(read_regions(file), len(frames)),
            CONVENTIONS,
            file=file,
            attributes=flagged(tags),
        )
        for file in files
    ]


def _region_box(line: str) -> Box | None:
    text = line.strip()
    numbers = [as_number(field) for field in split_fields(text.removeprefix("m"))]
    if None in numbers:
        return None
    values = np.array(numbers, float)
    if text.startswith("m"):
        return _mask_box(values)
    if len(values) == 4:
        return tuple(values)
    if len(values) == 1 and (values[0] in (0, 1, 2) or np.isnan(values[0])):  # The toolkit's codes.
        return _NO_BOX
    if len(values) < 6 or len(values) % 2:
        return None
    points = values.reshape(-1, 2)
    with np.errstate(all="ignore"):
        return (*points.min(axis=0), *np.ptp(points, axis=0))


def _mask_box(values: np.ndarray) -> Box | None:
    """From a window, x, y, w, h, and the lengths of its runs of 0 and of 1, row after row.

    The pixels are never made: a short line can state a vast mask.
    """
    if len(values) < 4 or not (np.abs(values) <= _MAX_MASK_SIDE**2).all() or (values % 1).any():
        return None
    (x, y, width, height), runs = values[:4], values[4:]
    if (values[2:] < 0).any() or runs.sum() > width * height:
        return None
    ones = runs[1::2] > 0
    if not ones.any():
        return _NO_BOX
    ends = np.cumsum(runs)[1::2][ones]
    tops, lefts = np.divmod(ends - runs[1::2][ones], width)
    bottoms, rights = np.divmod(ends - 1, width)
    # A run that goes on into the next row touches both sides of the window.
    left, right = (0, width - 1) if (bottoms > tops).any() else (lefts.min(), rights.max())
    return x + left, y + tops[0], right - left + 1, bottoms[-1] - tops[0] + 1
