"""What makes a sequence hard, under one set of names for all benchmarks."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from priortrack.datasets.sequences import plain_name
from priortrack.errors import InputError
from priortrack.files import visible_names
from priortrack.text_rows import read_lines, read_numbers, split_fields

NAMES = {
    "ARC": "aspect ratio change",
    "BC": "background clutter",
    "CM": "camera motion",
    "DEF": "deformation",
    "FM": "fast motion",
    "FOC": "full occlusion",
    "IPR": "in-plane rotation",
    "IV": "illumination variation",
    "LR": "low resolution",
    "MB": "motion blur",
    "OCC": "occlusion",
    "OPR": "out-of-plane rotation",
    "OV": "out of view",
    "POC": "partial occlusion",
    "ROT": "rotation",
    "SOB": "similar object",
    "SV": "scale variation",
    "VC": "viewpoint change",
}


def read_attributes(path: Path | None, order: str) -> tuple[str, ...]:
    """From a file of codes, or of a 0 or 1 for each of the codes in `order`."""
    if path is None:
        return ()
    codes = [field for _, line in read_lines(path) for field in split_fields(line)]
    if any(map(str.isdecimal, codes)):
        if len(codes) != len(order.split()) or not set(codes) <= {"0", "1"}:
            raise InputError(f"{path} must hold a 0 or 1 for each of {order}: mend or remove it")
        codes = [code for code, flag in zip(order.split(), codes, strict=True) if flag == "1"]
    return tuple(sorted({NAMES.get(code.upper(), code.lower()) for code in codes}))


def attribute_file(root: Path, names: Sequence[str]) -> Path | None:
    """A sequence's file in one of the folders under `root` where toolkits keep them."""
    wanted = {plain_name(f"{name}.txt") for name in names}
    for place in root / "attributes", root / "att", root / "anno/att", root / "annos/att":
        if (exact := place / f"{names[0]}.txt").is_file():  # A listing for each would be quadratic.
            return exact
        for name in sorted(visible_names(place)) if place.is_dir() else []:
            if plain_name(name) in wanted:
                return place / name
    return None


def read_frame_flags(path: Path, n_frames: int) -> np.ndarray:
    flags = read_numbers(path)
    if len(flags) != n_frames:
        raise InputError(f"{path} has {len(flags)} values for {n_frames} frames: give one for each")
    return flags > 0


def flagged(flags: Mapping[str, np.ndarray]) -> tuple[str, ...]:
    """The names, such as `out_of_view`, that any frame has, as attributes."""
    return tuple(sorted(name.lower().replace("_", " ") for name in flags if flags[name].any()))
