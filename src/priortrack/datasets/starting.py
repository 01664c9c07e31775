"""What `track` needs of a source that may be a dataset's sequence."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from priortrack.datasets import videos
from priortrack.datasets.finding import FRAME_FOLDERS, recognise
from priortrack.datasets.folders import Folder
from priortrack.datasets.sequences import Scene, Sequence
from priortrack.errors import InputError


def frame_files(folder: Path) -> list[Path]:
    """The frames of a plain folder, or those of a sequence folder that its benchmark uses."""
    listed = Folder(folder)
    try:
        targets = _first_targets(folder)
    except InputError:
        if listed.matching(r"(.+_)?frames\.txt"):  # A stated range is never passed over.
            raise
        targets = []  # With a box of their own, users need no truth.
    return (targets[0].footage if targets else listed.frames(*FRAME_FOLDERS)).files


def first_boxes(source: Path) -> list[np.ndarray]:
    """Where each target starts, in a sequence folder or in a video with a CSV beside it."""
    if targets := _first_targets(source):
        return [target.truth[0] for target in targets]
    if source.is_dir():
        frame_files(source)  # A folder with no frames needs other advice than a box.
    raise InputError(f"give the target's place in the first frame of {source}: --box X,Y,W,H")


def check_not_truth(source: Path, outs: Iterable[Path]) -> None:
    """Refuse to replace the source's own true boxes, or a file that is named like another's."""
    for out in filter(Path.is_file, outs):
        if out.name.lower().startswith(("groundtruth", "gt.")):
            raise InputError(f"{out} looks like ground truth: give another --out")
        own = (file for scene in _scenes_of(source) for file in scene.truth_files if file.exists())
        if any(map(out.samefile, own)):
            raise InputError(f"{out} is the ground truth of {source}: give another --out")


def _scenes_of(source: Path) -> list[Scene]:
    if source.is_dir():
        return [s for s in recognise(Folder(source)) if s.folder.resolve() == source.resolve()]
    file = videos.csv_beside(source) if source.is_file() else None
    return [videos.scene_of(source, file)] if file else []


def _first_targets(source: Path) -> list[Sequence]:
    """Where a video is cut into several sequences, the first."""
    targets = scenes[0].read() if (scenes := _scenes_of(source)) else []
    return [target for target in targets if target.footage == targets[0].footage]
