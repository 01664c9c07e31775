"""LaSOT (Fan et al.): `CLASS/CLASS-N/` with `img/`, `groundtruth.txt` and flags for absence.

Its toolkit divides by a sequence's whole length, so a frame without the target is a miss.
"""

from pathlib import Path

import numpy as np

from priortrack.annotations import read_boxes
from priortrack.datasets.attributes import (
    attribute_file,
    flagged,
    read_attributes,
    read_frame_flags,
)
from priortrack.datasets.folders import Folder, ancestor
from priortrack.datasets.sequences import Conventions, Scene, Sequence
from priortrack.files import folder_name

CONVENTIONS = Conventions(origin=1)

_ATTRIBUTES = "IV POC DEF MB CM ROT BC VC SV FOC FM OV LR ARC"
_FLAGS = r"(full_occlusion|out_of_view)\.txt"


def find(folder: Folder) -> list[Scene]:
    file = folder.get("groundtruth.txt")
    if not (file and (folder.matching(_FLAGS) or folder.get("nlp.txt"))):
        return []
    return [Scene(folder.path, lambda: [_read(folder, file)], [file])]


def _read(folder: Folder, file: Path) -> Sequence:
    name, boxes = folder_name(folder.path), read_boxes(file)
    flags = {path.stem: read_frame_flags(path, len(boxes)) for path in folder.matching(_FLAGS)}
    absent = np.any([np.zeros(len(boxes), bool), *flags.values()], axis=0)
    absent[:1] = False  # Tracking starts from that box.
    boxes[absent] = np.nan
    attributes = attribute_file(ancestor(folder.path, 2), [name])
    return Sequence.of(
        name,
        folder.path,
        folder.frames("img"),
        boxes,
        CONVENTIONS,
        file=file,
        attributes=read_attributes(attributes, _ATTRIBUTES) or flagged(flags),
        absent=absent,
    )
