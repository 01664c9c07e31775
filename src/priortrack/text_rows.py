"""Lines of numbers in text files, whatever their separators and decimal marks."""

import re
from array import array
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from priortrack.errors import InputError
from priortrack.files import read_text

MAX_ROWS = 1_000_000  # Nine hours at 30 frames a second.
MAX_LINE_LENGTH = 1_000_000  # Room for a mask, or for a flag for each frame.

_FIELD = re.compile(r"[^,;|\s]+")

Line = tuple[int, str]  # its number, from 1, and its text


def read_lines(path: Path) -> Iterator[Line]:
    """The lines that hold more than separators."""
    text = read_text(path)
    if text.count("\n") > MAX_ROWS:
        raise InputError(f"{path} is over the limit of {MAX_ROWS:,} lines: split the sequence")
    _check_thousands(text, path)
    for number, line in enumerate(text.split("\n"), 1):
        if len(line) > MAX_LINE_LENGTH:
            raise bad_line(path, (number, line), f"at most {MAX_LINE_LENGTH:,} characters")
        if re.search(r'[^,;|"\s]', line):
            yield number, line


def read_numbers(path: Path) -> np.ndarray:
    """Whole numbers, such as a flag for each frame, on one line or on many."""
    values = array("f")
    for number, line in read_lines(path):
        fields = _FIELD.findall(line.replace('"', " "))
        if not all(map(str.isdecimal, fields)):
            raise bad_line(path, (number, line), "whole numbers")
        values.extend(map(float, fields))
        if len(values) > MAX_ROWS:
            raise InputError(f"{path} is over the limit of {MAX_ROWS:,} numbers: check the file")
    return np.array(values)


def split_fields(line: str) -> list[str]:
    """Split at commas, semicolons or white space."""
    line = line.replace("\N{MINUS SIGN}", "-")
    if '"' in line:
        line = re.sub(r'"(-?\d+),(\d+)"', r"\1.\2", line).replace('"', " ")
    fields = _FIELD.findall(line)
    if len(fields) > 4:
        # Beside another separator, commas that would make too many fields are decimal commas.
        apart = re.findall(r"[^;|\s]+", line)
        if len(apart) >= 4 and all(re.fullmatch(r"[-+]?\d+(,\d+)?", field) for field in apart):
            return [field.replace(",", ".") for field in apart]
    return fields


def join_numbers(numbers: Iterable[float], form: str = ".15g") -> str:
    """One line, with commas."""
    return ",".join(format(number, form) for number in numbers) + "\n"


def as_number(field: str) -> float | None:
    try:
        return float(field)
    except ValueError:
        return None


def bad_line(path: Path, line: Line, expected: str) -> InputError:
    return InputError(f"{path}, line {line[0]}: expected {expected}, not {line[1].strip()[:60]!r}")


def is_title(line: str) -> bool:
    numbers = [as_number(field) for field in split_fields(line)]
    return 2 * numbers.count(None) >= len(numbers)


def _check_thousands(text: str, path: Path) -> None:
    """Where 1,5 is one and a half, 1.200 may be twelve hundred; and 1,200 alone may be either."""
    doubt = re.search(r"\d[\xa0\u202f]\d{3}\b", text) if not text.isascii() else None
    if not doubt and any(mark in text for mark in ';\t"'):

        def cell(pattern: str) -> re.Match[str] | None:
            return re.search(rf'(?m)(?<![^;\t"\n])-?{pattern}(?![^;\t"\n])', text)

        if "," in text and cell(r"\d+,(?!(?<=\b[1-9],)\d{3}\b)\d+"):
            doubt = cell(r"[1-9]\.\d{3}(,\d+)?")
        elif "," in text:
            doubt = cell(r"[1-9],\d{3}(\.\d+)?") or cell(r"[1-9]\.\d{3},\d+")
    if doubt:
        raise InputError(
            f"{path} has {doubt[0]}, which could mean two things: "
            "save it with decimal points and without thousands separators"
        )
