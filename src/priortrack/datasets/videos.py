"""A video with its true boxes in a CSV of the same name, counted from 0 as `track` counts."""

import functools
import logging
import re
from pathlib import Path

from priortrack.annotations import read_table
from priortrack.datasets.folders import Folder
from priortrack.datasets.footage import VideoFrames
from priortrack.datasets.sequences import Conventions, Scene, Sequence, padded
from priortrack.errors import InputError
from priortrack.files import naming
from priortrack.text_rows import split_fields

CONVENTIONS = Conventions(origin=0)

_VIDEO_NAME = r".+\.(3gp|avi|flv|gif|m2ts|m4v|mkv|mov|mp4|mpe?g|mts|mxf|ogv|ts|webm|wmv|y4m)"

logger = logging.getLogger(__name__)


def labelled_videos(folder: Folder) -> dict[Path, Path | None]:
    """Each video with its CSV, if it has one."""
    return {path: folder.get(f"{path.stem.lower()}.csv") for path in folder.matching(_VIDEO_NAME)}


def csv_beside(video: Path) -> Path | None:
    spellings = (video.with_suffix(suffix) for suffix in (".csv", ".CSV"))
    return next((path for path in spellings if path != video and path.is_file()), None)


def scene_of(video: Path, file: Path) -> Scene:
    return Scene(video, functools.partial(_read, video, file), [] if _is_tracked(file) else [file])


def _read(video: Path, file: Path) -> list[Sequence]:
    from priortrack.sources import open_seekable  # FFmpeg loads only for those who need it.

    table = read_table(file)
    if _is_tracked(file):
        logger.warning("%s is taken as the truth, though `track` seems to have written it", file)
    for target in table.targets:  # It becomes part of a result file's name.
        if not re.fullmatch(r"[\w .()+-]{0,100}", target):
            raise InputError(f"{file} names a target {target[:60]!r}: use letters and digits")
    n_frames = open_seekable(video).count()
    frames = VideoFrames(video, range(n_frames))
    return [
        Sequence.of(
            video.stem if len(table.targets) == 1 else f"{video.stem}.{target}",
            video,
            frames,
            padded(boxes, n_frames) if table.numbers_frames else boxes,
            CONVENTIONS,
            file=file,
            mend="give one row for each frame, or number them from 0 in a column named frame",
        )
        for target, boxes in table.targets.items()
    ]


def _is_tracked(file: Path) -> bool:
    """Whether the file is as `track` wrote it, and so is unlikely to be the truth."""
    with naming(file, "read"), file.open(encoding="utf-8", errors="replace") as text:
        return {"confidence", "lost"} <= set(split_fields(text.readline(1000)))
