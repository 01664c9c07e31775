"""GOT-10k (Huang, Zhao and Huang): frames beside `groundtruth.txt` and `.label` files.

Its toolkit leaves out the frames in which the target is wholly covered.
"""

from pathlib import Path

import numpy as np

from priortrack.annotations import read_boxes
from priortrack.datasets.attributes import flagged, read_frame_flags
from priortrack.datasets.folders import Folder
from priortrack.datasets.sequences import Conventions, Scene, Sequence, or_withheld
from priortrack.files import folder_name

CONVENTIONS = Conventions(origin=0, numbers_repetitions=True)


def find(folder: Folder) -> list[Scene]:
    file = folder.get("groundtruth.txt")
    is_named = folder_name(folder.path).lower().startswith("got-10k")  # The test set's only mark.
    if not (file and (is_named or folder.get("cover.label", "meta_info.ini"))):
        return []
    return [Scene(folder.path, lambda: [_read(folder, file)], [file])]


def _read(folder: Folder, file: Path) -> Sequence:
    frames, boxes = folder.frames(), read_boxes(file)
    flags = {p.stem.lower(): read_frame_flags(p, len(boxes)) for p in folder.matching(r".+\.label")}
    if "cover" in flags:  # Despite its name, it is how much of the target shows.
        boxes[1:][~flags.pop("cover")[1:]] = np.nan
    return Sequence.of(
        folder_name(folder.path),
        folder.path,
        frames,
        or_withheld(boxes, len(frames)),
        CONVENTIONS,
        file=file,
        attributes=flagged(flags),
    )
