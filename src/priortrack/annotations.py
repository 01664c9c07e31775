"""Text files of boxes, one a line, as benchmarks and people write them."""

import re
from pathlib import Path

import numpy as np

from priortrack.errors import InputError
from priortrack.files import read_text

_HEADER_NAMES = ({"x", "left"}, {"y", "top"}, {"w", "width"}, {"h", "height"})


def read_boxes(path: Path) -> np.ndarray:
    """The (n, 4) rows of x, y, w, h just as the file has them. Unlabelled rows may be NaN.

    Blank lines are passed over, and so are a title and a header above the first row.
    """
    rows: list[list[float]] = []
    order = [0, 1, 2, 3]
    text = read_text(path)
    _check_decimal_marks(text, path)
    for number, line in enumerate(text.splitlines(), 1):
        fields = split_fields(line)
        values = [_number(field) for field in fields]
        # A spreadsheet's #DIV/0! among numbers is a spoiled row, and no comment.
        is_comment = line.lstrip().startswith("#") and (len(fields), values.count(None)) != (4, 1)
        if not fields or is_comment:
            continue
        if len(values) == 4 and None not in values:
            rows.append([values[column] for column in order])  # type: ignore[misc]
        elif not rows and 2 * values.count(None) >= len(values):
            order = _column_order(fields, path) or order
        else:
            raise InputError(
                f"{path}, line {number}: expected four numbers, x,y,w,h, not {line.strip()[:60]!r}"
            )
    return np.array(rows, float).reshape(-1, 4)


def split_fields(line: str) -> list[str]:
    """Split at commas, semicolons or white space."""
    line = line.replace('"', " ").replace("\N{MINUS SIGN}", "-")
    fields = re.findall(r"[^,;|\s]+", line)
    # Beside another separator, commas that would make too many fields are decimal commas.
    apart = re.findall(r"[^;|\s]+", line)
    if len(apart) == 4 < len(fields) and all(re.fullmatch(r"[-+]?\d+(,\d+)?", f) for f in apart):
        return [field.replace(",", ".") for field in apart]
    return fields


def _check_decimal_marks(text: str, path: Path) -> None:
    """Where 1,5 is one and a half, 1.200 may be twelve hundred."""
    grouped = re.search(r"(?m)(?:^|;)\d{1,3}\.\d{3}(?=;|$)", text)
    if grouped and re.search(r"(?m);\d+,\d+(?:;|$)|^\d+,\d+;", text):
        raise InputError(
            f"{path} has decimal commas, so {grouped[0].lstrip(';')} could mean two things: "
            "save it without thousands separators"
        )


def _number(field: str) -> float | None:
    try:
        return float(field)
    except ValueError:
        return None


def _column_order(fields: list[str], path: Path) -> list[int] | None:
    """Where x, y, w and h stand, if the line is a header."""
    names = [field.lower() for field in fields]
    order = [n for known in _HEADER_NAMES for n, name in enumerate(names) if name in known]
    if sorted(order) == [0, 1, 2, 3]:
        return order
    if {"x2", "xmax", "right"} & set(names):
        raise InputError(f"{path} holds corners ({', '.join(fields)}): convert them to x,y,w,h")
    return None
