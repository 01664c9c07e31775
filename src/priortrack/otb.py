"""Names that are moving to `priortrack.datasets`."""

from pathlib import Path

import numpy as np

from priortrack import annotations
from priortrack.datasets import Sequence, choose_folders, first_boxes, frame_files, read_dataset
from priortrack.files import folder_name

__all__ = [
    "Sequence",
    "choose_folders",
    "first_boxes",
    "folder_name",
    "frame_files",
    "read_dataset",
    "write_boxes",
]


def write_boxes(path: Path, boxes: np.ndarray) -> None:
    annotations.write_boxes(path, boxes, origin=1)
