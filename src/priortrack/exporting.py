"""Writing a track as other tools read it. Each format's way of counting begins and ends here."""

import contextlib
import csv
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from priortrack.boxes import moved
from priortrack.files import replacing
from priortrack.rows import BOX, SECONDS, Row
from priortrack.sources import Source
from priortrack.text_rows import join_numbers
from priortrack.track_formats import got10k_paths, otb_paths, target_names
from priortrack.trackers.base import CORNER_COLUMNS, RESULT_COLUMNS, Result

_Create = Callable[[Path], TextIO]


@dataclass(frozen=True)
class Track:
    source: Source
    frame_size: tuple[int, int]  # width, height
    n_targets: int
    rows: Iterable[Row]  # in order; read more than once
    corners: bool = False  # The CSV's extra columns.
    times: bool = False


def export(track: Track, out: Path, format_name: str) -> list[Path]:
    """Write one of `track_formats.FORMATS`. No file is replaced until all are whole."""
    written = []
    with contextlib.ExitStack() as stack:

        def create(path: Path) -> TextIO:
            written.append(path)
            return stack.enter_context(replacing(path)).open("w", newline="", encoding="utf-8")

        _WRITERS[format_name](track, out, create)
    return written


def csv_writer(file: TextIO, corners: bool, times: bool) -> Callable[[Row], None]:
    """Write the header, and give the function that adds a frame."""
    columns = RESULT_COLUMNS + CORNER_COLUMNS * corners
    table = csv.writer(file, lineterminator="\n")
    table.writerow(["frame", "target", *columns, *["time"] * times])

    def write(row: Row) -> None:
        table.writerows(
            [row.frame, target, *result.as_row()[: len(columns)], *[round(row.time, 6)] * times]
            for target, result in enumerate(row.results)
            if result
        )

    return write


def _write_csv(track: Track, out: Path, create: _Create) -> None:
    with create(out) as file:
        write = csv_writer(file, track.corners, track.times)
        for row in track.rows:
            write(row)


def _write_otb(track: Track, out: Path, create: _Create) -> None:
    """A file for each target. Pixels count from 1."""
    for target, path in enumerate(otb_paths(out, track.n_targets)):
        with create(path) as file:
            file.writelines(join_numbers(moved(row.values[target, BOX], 1)) for row in track.rows)


def _write_got10k(track: Track, out: Path, create: _Create) -> None:
    """A folder for each target, with its boxes and the seconds that each frame took."""
    for target, name in enumerate(target_names(track.source.stem, track.n_targets)):
        (boxes,), times = got10k_paths(out, name, n_runs=1)
        with create(boxes) as file:
            file.writelines(join_numbers(row.values[target, BOX]) for row in track.rows)
        with create(times) as file:
            file.writelines(
                join_numbers([row.values[target, SECONDS]], ".8f") for row in track.rows
            )


def _write_mot(track: Track, out: Path, create: _Create) -> None:
    """Frames, targets and pixels count from 1. The last three numbers are for 3D tracks."""
    with create(out) as file:
        for frame, target, result in _sightings(track):
            box = moved(np.array(result.box), 1)
            file.write(join_numbers([frame + 1, target + 1, *box, result.confidence, -1, -1, -1]))


def _write_coco(track: Track, out: Path, create: _Create) -> None:
    width, height = track.frame_size
    images = (
        {
            "id": row.frame + 1,
            "file_name": track.source.file_name(row.frame),
            "width": width,
            "height": height,
        }
        for row in track.rows
    )
    annotations = (
        {
            "id": number,
            "image_id": frame + 1,
            "category_id": 1,
            "bbox": result.box,
            "area": result.box[2] * result.box[3],
            "segmentation": [],
            "iscrowd": 0,
            "score": result.confidence,
            # CVAT joins boxes into a track only if both of these are there.
            "attributes": {"track_id": target, "keyframe": True},
        }
        for number, (frame, target, result) in enumerate(_sightings(track), 1)
    )
    categories = [{"id": 1, "name": "object", "supercategory": ""}]
    with create(out) as file:
        file.write('{"info": {}, "licenses": []')
        _write_json_list(file, "categories", categories)
        _write_json_list(file, "images", images)
        _write_json_list(file, "annotations", annotations)
        file.write("}\n")


def _write_json_list(file: TextIO, key: str, items: Iterable[dict[str, Any]]) -> None:
    """An item at a time, where `json.dump` would want them all in memory."""
    file.write(f',\n"{key}": [')
    for number, item in enumerate(items):
        file.write((",\n" if number else "\n") + json.dumps(item))
    file.write("]")


def _sightings(track: Track) -> Iterator[tuple[int, int, Result]]:
    """For the formats that say "not here" by having no row."""
    for row in track.rows:
        for target, result in enumerate(row.results):
            if result and not result.lost and np.isfinite(result.box).all():
                yield row.frame, target, result


_WRITERS = {
    "csv": _write_csv,
    "otb": _write_otb,
    "mot": _write_mot,
    "got10k": _write_got10k,
    "coco": _write_coco,
}
