"""UAV123 (Mueller, Smith and Ghanem): `anno/SET/NAME.txt` and `data_seq/SET/VIDEO/`.

A long video is cut into the sequences `VIDEO_1`, `VIDEO_2`, ... The set UAV20L has them uncut.
"""

import functools
import re
from pathlib import Path

from priortrack.annotations import read_boxes
from priortrack.datasets.attributes import attribute_file, read_attributes
from priortrack.datasets.folders import Folder, ancestor, numbered
from priortrack.datasets.sequences import Conventions, Scene, Sequence
from priortrack.errors import InputError
from priortrack.files import folder_name

CONVENTIONS = Conventions(origin=1)

_ATTRIBUTES = "SV ARC LR FM FOC POC OV BC IV VC CM SOB"
# The frames at which each video's second and later parts start, at 30 frames a second.
_LATER_STARTS = {
    "bird1": (775, 1573),
    "car1": (751, 1627),
    "car6": (487, 1807, 2953, 3925),
    "car8": (1357,),
    "car16": (415,),
    "group1": (1333, 2515, 3925),
    "group2": (907, 1771),
    "group3": (1567, 2827, 4369),
    "person2": (1189,),
    "person4": (1501,),
    "person5": (877,),
    "person7": (1249,),
    "person8": (1075,),
    "person12": (601,),
    "person14": (847, 1813),
    "person17": (1501,),
    "person19": (1243, 2791),
    "truck4": (577,),
    "uav1": (1555, 2473),
}


def find(folder: Folder) -> list[Scene]:
    """In the download's root, in the folder of one set's annotations, or in one video's."""
    path, name = folder.path, folder_name(folder.path)
    if (anno := folder.get("anno")) and (sets := Folder(anno).matching("uav123(_10fps)?")):
        return _scenes(sets[0])
    if ancestor(path, 1).name == "anno" and name.lower().startswith("uav"):
        return _scenes(path)
    anno = ancestor(path, 3) / "anno" / ancestor(path, 1).name
    if ancestor(path, 2).name == "data_seq" and anno.is_dir():
        return [scene for scene in _scenes(anno) if scene.name == name]
    return []


def _scenes(anno: Path) -> list[Scene]:
    videos = ancestor(anno, 2) / "data_seq" / folder_name(anno).replace("UAV20L", "UAV123")
    parts: dict[Path, list[Path]] = {}
    for file in Folder(anno).matching(r".+\.txt"):
        parts.setdefault(videos / re.sub(r"_\d+$", "", file.stem), []).append(file)
    return [
        Scene(video, functools.partial(_read, video, files), files)
        for video, files in parts.items()
    ]


def _read(video: Path, files: list[Path]) -> list[Sequence]:
    frames, targets = Folder(video).frames(), []
    for file in files:
        boxes, first = read_boxes(file), _first_frame(video, file)
        targets.append(
            Sequence.of(
                file.stem,
                video,
                numbered(frames, first, first + len(boxes) - 1),
                boxes,
                CONVENTIONS,
                file=file,
                attributes=read_attributes(attribute_file(file.parent, [file.stem]), _ATTRIBUTES),
            )
        )
    return targets


def _first_frame(video: Path, file: Path) -> int:
    starts = enumerate((1, *_LATER_STARTS.get(video.name, ())), 1)
    by_name = {video.name: 1, **{f"{video.name}_{part}": start for part, start in starts}}
    if file.stem not in by_name:
        raise InputError(f"{file} is no part that UAV123 has, so its frames are unknown: remove it")
    step = 3 if video.parent.name.lower().endswith("10fps") else 1
    return (by_name[file.stem] - 1) // step + 1
