"""Finding the objects to learn from: class folders, the VOC layout and flat folders."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from defusedxml import ElementTree

from priortrack.errors import InputError
from priortrack.files import (
    MAX_MARKUP_MIB,
    folder_name,
    is_image,
    list_folder,
    list_images,
    read_small,
    read_toml,
)

UNLABELLED = "unlabelled"

Crop = tuple[int, int, int, int]  # left, top, right, bottom; the last two are just outside


@dataclass(frozen=True)
class Region:
    """One object: a whole photo, or a part of it."""

    path: Path
    label: str
    crop: Crop | None = None


def find_regions(roots: Sequence[Path], class_map: dict[str, str] | None = None) -> list[Region]:
    """Every object under the roots. A photo's class is the name of its folder.

    `class_map` gives the class for each lower-case name to keep.
    """
    if not roots:
        raise InputError("no images were given: name at least one folder of photos")
    regions = []
    for root in roots:
        if is_image(root) and root.is_file():
            found = [Region(root, folder_name(root.parent))]
        else:
            found = list(_walk(root, set()))
        if not found:
            raise InputError(f"{root} holds no images: give a folder of photos or of class folders")
        regions += found
    if class_map is not None:
        return _mapped(regions, class_map)
    if all(region.crop is None and region.path.parent == roots[0] for region in regions):
        # One flat folder names no class, so renaming it changes nothing.
        return [replace(region, label=UNLABELLED) for region in regions]
    return regions


def read_class_map(path: Path) -> dict[str, str]:
    """From a TOML table `[classes]` of class = [names], each name's class."""
    table = {key.lower(): value for key, value in read_toml(path).items()}.get("classes")
    if not isinstance(table, dict) or not table:
        raise InputError(
            f'{path} needs a [classes] table with lines like car = ["car", "car_side"]'
        )
    class_map: dict[str, str] = {}
    for label, names in table.items():
        for name in names if isinstance(names, list) else [names]:
            if not isinstance(name, str):
                raise InputError(
                    f"{path}: the names of {label} must be text in quotes, not {name!r}"
                )
            if class_map.setdefault(name.strip().lower(), label) != label:
                raise InputError(f"{path} puts {name!r} in two classes: keep it in one")
    return class_map


def _mapped(regions: list[Region], class_map: dict[str, str]) -> list[Region]:
    kept = [
        replace(region, label=class_map[region.label.lower()])
        for region in regions
        if region.label.lower() in class_map
    ]
    if not kept:
        found = ", ".join(sorted({region.label for region in regions})[:20])
        raise InputError(f"the class map keeps none of the images, whose classes are {found}")
    return kept


def _walk(folder: Path, visited: set[Path]) -> Iterator[Region]:
    if folder.resolve() in visited:  # A link can lead back up.
        return
    visited.add(folder.resolve())
    inside = list_folder(folder)
    named = {path.name.lower(): path for path in inside}
    if "annotations" in named and "jpegimages" in named:
        yield from _voc_objects(named["annotations"], named["jpegimages"])
        return
    for path in inside:
        if path.is_dir():
            yield from _walk(path, visited)
        elif is_image(path):
            yield Region(path, folder_name(folder))


def _voc_objects(annotations: Path, photos: Path) -> Iterator[Region]:
    by_stem = {path.stem: path for path in list_images(photos)}
    for path in list_folder(annotations):
        if path.suffix.lower() == ".xml":
            if path.stem not in by_stem:
                raise InputError(
                    f"{path} has no photo in {photos}: add it, or remove the annotation"
                )
            yield from (Region(by_stem[path.stem], *found) for found in _read_objects(path))


def _read_objects(path: Path) -> Iterator[tuple[str, Crop]]:
    """Whole objects only: a person's hands and head are nested `part` elements."""
    data = read_small(path, MAX_MARKUP_MIB)
    try:
        root = ElementTree.fromstring(data)
    except (ElementTree.ParseError, ValueError, LookupError) as error:  # An entity is a ValueError.
        raise InputError(f"{path} is not plain XML ({error}): mend or remove it") from None
    for number, element in enumerate(root.iterfind("{*}object"), 1):
        label = element.findtext("{*}name", "").strip()
        try:
            left, top, right, bottom = (
                math.floor(float(element.findtext(f"{{*}}bndbox/{{*}}{side}", "")) + 0.5)
                for side in ("xmin", "ymin", "xmax", "ymax")
            )
        except (ValueError, OverflowError):
            label = ""
        if not label:
            raise InputError(
                f"{path}: object {number} needs a name and numbers for xmin, ymin, xmax and ymax"
            )
        # VOC counts from 1 and includes both ends.
        yield label, (max(left - 1, 0), max(top - 1, 0), max(right, 0), max(bottom, 0))
