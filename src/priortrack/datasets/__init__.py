"""Datasets as they are downloaded, recognised by their layout.

Each layout is a module here, named in `finding.LAYOUTS`. Whatever a dataset's own conventions,
what this package returns counts pixels and frames from 0.
"""

from priortrack.datasets.finding import choose_folders, find_scenes, read_dataset
from priortrack.datasets.sequences import Sequence
from priortrack.datasets.starting import check_not_truth, first_boxes, frame_files

__all__ = [
    "Sequence",
    "check_not_truth",
    "choose_folders",
    "find_scenes",
    "first_boxes",
    "frame_files",
    "read_dataset",
]
