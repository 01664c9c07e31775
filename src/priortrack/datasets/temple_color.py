"""Temple Color (Liang, Blasch and Ling): `img/`, `NAME_gt.txt` and the range `NAME_frames.txt`."""

from pathlib import Path

from priortrack.annotations import read_boxes
from priortrack.datasets import otb
from priortrack.datasets.attributes import read_attributes
from priortrack.datasets.folders import Folder, numbered
from priortrack.datasets.sequences import Scene, Sequence
from priortrack.files import folder_name


def find(folder: Folder) -> list[Scene]:
    files = folder.matching(r".+_gt\.txt")
    own = f"{folder_name(folder.path).lower()}_gt.txt"
    if not (files and (folder.get("img", "imgs", own) or folder.matching(r".+_frames\.txt"))):
        return []
    return [Scene(folder.path, lambda: [_read(folder, file, len(files)) for file in files], files)]


def _read(folder: Folder, file: Path, n_targets: int) -> Sequence:
    prefix, name = file.name[: -len("_gt.txt")], folder_name(folder.path)
    frames, boxes = folder.frames("img", "imgs"), read_boxes(file)
    if stated := folder.get(f"{prefix.lower()}_frames.txt"):
        frames = numbered(frames, *otb.read_range(stated))
    return Sequence.of(
        name if n_targets == 1 else f"{name}.{prefix}",
        folder.path,
        frames,
        boxes,
        otb.CONVENTIONS,
        file=file,
        mend=f"put the numbers of the first and last labelled frame in {prefix}_frames.txt",
        attributes=read_attributes(folder.get(f"{prefix.lower()}_att.txt"), otb.ATTRIBUTES),
    )
