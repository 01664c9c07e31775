"""Datasets as they are downloaded, recognised by their layout."""

from priortrack.otb import Sequence, first_boxes, frame_files, read_dataset

__all__ = ["Sequence", "first_boxes", "frame_files", "read_dataset"]
