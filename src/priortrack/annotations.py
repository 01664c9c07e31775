"""Text files of boxes, as benchmarks, spreadsheets and people write them."""

import csv
import itertools
import re
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from priortrack.boxes import moved
from priortrack.errors import InputError
from priortrack.files import write_bytes
from priortrack.text_rows import (
    MAX_ROWS,
    Line,
    as_number,
    bad_line,
    is_title,
    join_numbers,
    read_lines,
    split_fields,
)

_COLUMN_NAMES = {
    **dict.fromkeys(("x", "left"), "x"),
    **dict.fromkeys(("y", "top"), "y"),
    **dict.fromkeys(("w", "width"), "w"),
    **dict.fromkeys(("h", "height"), "h"),
    **dict.fromkeys(("frame", "frame_id", "frame_index", "frame_number"), "frame"),
    **dict.fromkeys(("target", "track_id", "object_id"), "target"),
}


@dataclass(frozen=True, eq=False)
class BoxTable:
    """Each target's (n_frames, 4) rows of x, y, w, h, just as the file has them. A gap is NaN."""

    targets: dict[str, np.ndarray]
    numbers_frames: bool  # If so, it need not have a row for each.


def read_boxes(path: Path) -> np.ndarray:
    """The rows of a file that has one target."""
    first, *others = read_table(path).targets.values()
    if others:
        raise InputError(f"{path} holds {len(others) + 1} targets: give each a file of its own")
    return first


def read_table(path: Path) -> BoxTable:
    """Rows of four numbers, or a table whose header names x, y, w, h, and maybe frame and target.

    Blank lines are passed over, and so is a title above the first row.
    """
    lines, values, order = read_lines(path), array("d"), [0, 1, 2, 3]
    for number, line in lines:
        fields = split_fields(line)
        numbers = [as_number(field) for field in fields]
        if len(numbers) == 4 and None not in numbers:
            values.extend([numbers[column] for column in order])  # type: ignore[misc]
        elif not values and (header := column_names(line, path)):
            if len(header) > 4:
                return _read_columns(lines, line, header, path)
            order = [header.index(name) for name in "xywh"]
        # A spreadsheet's #DIV/0! among numbers is a spoiled row, and no comment.
        elif line.lstrip().startswith("#") and (len(fields), numbers.count(None)) != (4, 1):
            continue
        elif values or not is_title(line):
            hint = ", or a header that names the columns" if len(fields) > 4 and not values else ""
            raise bad_line(path, (number, line), f"four numbers, x,y,w,h{hint}")
    return BoxTable({"": np.array(values).reshape(-1, 4)}, numbers_frames=False)


def write_boxes(path: Path, boxes: np.ndarray, origin: int) -> None:
    """One row for each frame, with pixels counted from `origin`."""
    write_bytes(path, "".join(map(join_numbers, moved(boxes, origin))).encode())


def column_names(line: str, path: Path) -> list[str] | None:
    """Each column's name, if the line names x, y, w and h."""
    line = re.sub(r"^\s*# *(?=\w)", "", line)  # NumPy writes a header as a comment.
    for cells in _cells(line, _separator(line), path), split_fields(line):
        # Without a unit: "Width (px)".
        plain = [re.sub(r"[ -]", "_", re.split(r"[(\[]", c)[0].strip().lower()) for c in cells]
        names = [_COLUMN_NAMES.get(name, name) for name in plain]
        if set("xywh") <= set(names):
            if any(names.count(name) > 1 for name in _COLUMN_NAMES.values()):
                raise InputError(f"{path} names a column twice ({line.strip()[:60]}): keep one")
            # Empty columns after the last are a spreadsheet's.
            return names[: max(n for n, name in enumerate(names) if name) + 1]
    if {"x2", "xmax", "right"} & set(names):
        raise InputError(f"{path} holds corners ({line.strip()[:60]}): convert them to x,y,w,h")
    return None


def _read_columns(lines: Iterator[Line], heading: str, header: list[str], path: Path) -> BoxTable:
    """The rows under a header that has more than the box in it. Empty cells are no box."""
    separator, box_columns = _separator(heading), [header.index(name) for name in "xywh"]
    frame_column, target_column = (
        header.index(name) if name in header else None for name in ("frame", "target")
    )
    rows: dict[str, array[float]] = {}
    for number, line in lines:
        if re.match(r"\s*#(?![A-Z/0]+[!?])", line):  # A comment, and not a spreadsheet's #REF!
            continue
        cells = _cells(line, separator, path, (later for _, later in lines))
        box = [_cell_number(cells[n]) if n < len(cells) else None for n in box_columns]
        # A cell too many or too few would move the others into the wrong columns.
        if len(cells) < len(header) or any(cells[len(header) :]) or None in box:
            raise bad_line(path, (number, line), f"{len(header)} cells, with numbers for x,y,w,h")
        of_target = rows.setdefault(
            "" if target_column is None else cells[target_column], array("d")
        )
        frame = len(of_target) // 5 if frame_column is None else _cell_number(cells[frame_column])
        if frame is None or not 0 <= frame < MAX_ROWS or frame % 1:
            raise bad_line(path, (number, line), f"a frame number from 0 to {MAX_ROWS - 1:,}")
        of_target.extend([frame, *box])  # type: ignore[list-item]
    tables = {name: np.array(values).reshape(-1, 5) for name, values in rows.items()}
    if sum(table[:, 0].max() + 1 for table in tables.values()) > MAX_ROWS:
        raise InputError(f"{path} is over the limit of {MAX_ROWS:,} frames in all: split it")
    targets = {name: _by_frame(table, path) for name, table in tables.items()}
    return BoxTable(targets or {"": np.empty((0, 4))}, numbers_frames=frame_column is not None)


def _by_frame(table: np.ndarray, path: Path) -> np.ndarray:
    frames = table[:, 0].astype(int)
    counts = np.bincount(frames)
    if counts.max() > 1:
        raise InputError(
            f"{path} has {counts.max()} rows for frame {counts.argmax()}: "
            "keep one, or tell them apart in a column named target"
        )
    boxes = np.full((len(counts), 4), np.nan)
    boxes[frames] = table[:, 1:]
    return boxes


def _separator(header: str) -> str | None:
    """None stands for white space."""
    separator = max(",;\t|", key=header.count)
    return separator if separator in header else None


def _cells(line: str, separator: str | None, path: Path, more: Iterable[str] = ()) -> list[str]:
    """A quoted cell may go on into `more` lines."""
    if separator is None:
        return line.replace('"', " ").split()
    rows = csv.reader(
        itertools.chain([line], more), delimiter=separator, skipinitialspace=True, strict=bool(more)
    )
    try:
        return [cell.strip() for cell in next(rows)]
    except csv.Error as error:
        raise InputError(f"{path} is not valid CSV ({error}): mend {line[:60]!r}") from None


def _cell_number(cell: str) -> float | None:
    if cell.upper() in ("", "NA", "N/A", "#N/A", "NULL"):
        return np.nan
    return as_number(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
