"""TrackingNet (Müller et al.): in each chunk, `anno/NAME.txt` and `frames/NAME/`."""

import functools
from pathlib import Path

from priortrack.annotations import read_boxes
from priortrack.datasets.folders import Folder, ancestor
from priortrack.datasets.sequences import Conventions, Scene, Sequence, or_withheld
from priortrack.errors import InputError
from priortrack.files import folder_name

CONVENTIONS = Conventions(origin=0)


def find(folder: Folder) -> list[Scene]:
    """In a chunk such as `TEST`, or in one sequence's frames."""
    if (anno := folder.get("anno")) and folder.get("frames", "zips"):
        frames = folder.get("frames") or folder.path / "frames"
        pairs = [(frames / file.stem, file) for file in Folder(anno).matching(r".+\.txt")]
    else:
        file = ancestor(folder.path, 2) / "anno" / f"{folder_name(folder.path)}.txt"
        is_sequence = ancestor(folder.path, 1).name == "frames" and file.is_file()
        pairs = [(folder.path, file)] if is_sequence else []
    return [Scene(path, functools.partial(_read, path, file), [file]) for path, file in pairs]


def _read(path: Path, file: Path) -> list[Sequence]:
    if not path.exists():
        raise InputError(f"{path} is missing: unpack zips/{file.stem}.zip there")
    frames = Folder(path).frames()
    boxes = or_withheld(read_boxes(file), len(frames))
    return [Sequence.of(file.stem, path, frames, boxes, CONVENTIONS, file=file)]
