"""From a path to the sequences under it."""

import functools
import logging
import re
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NoReturn

from priortrack.datasets import got10k, lasot, otb, temple_color, trackingnet, uav123, videos, vot
from priortrack.datasets.folders import Folder
from priortrack.datasets.sequences import Scene, Sequence, plain_name, scene_name
from priortrack.errors import InputError
from priortrack.files import PathLike, folder_name
from priortrack.text_rows import read_lines, split_fields

# The first that knows a folder has it. VOT takes any groundtruth.txt that the others leave.
LAYOUTS: tuple[Callable[[Folder], list[Scene]], ...] = (
    otb.find,
    temple_color.find,
    got10k.find,
    lasot.find,
    vot.find,
    uav123.find,
    trackingnet.find,
)
FRAME_FOLDERS = ("img", "color")

_MAX_DEPTH = 3  # LaSOT's sequences lie two down, and an archive often adds a folder.
_NOT_DATA = ("__MACOSX", "lost+found")

logger = logging.getLogger(__name__)


def read_dataset(path: PathLike, names: Collection[str] | None = None) -> list[Sequence]:
    """The targets of a dataset, a sequence folder or a video: all of them, or those named."""
    names = [names] if isinstance(names, str) else names
    return [target for scene in find_scenes(Path(path), names) for target in scene.read()]


def find_scenes(path: Path, names: Collection[str] | None = None) -> list[Scene]:
    """What `read_dataset` would read. One that lacks a part is there too, and says so when read."""
    scenes = _listed_in(path) if path.suffix.lower() == ".txt" and path.is_file() else _all(path)
    scenes = _chosen(scenes, names) if names else scenes
    for name, count in Counter(scene.name for scene in scenes).items():
        if count > 1:
            first, second, *_ = (scene.folder for scene in scenes if scene.name == name)
            raise InputError(f"{first} and {second} have one name: rename one, or give one folder")
    return scenes


def recognise(folder: Folder) -> list[Scene]:
    return next((scenes for find in LAYOUTS if (scenes := find(folder))), [])


def choose_folders(folders: list[Path], names: Collection[str]) -> list[Path]:
    """The folders that are named, or that hold a target that is (`Jogging.2`), in any case."""
    known = {folder: scene_name(folder).lower() for folder in folders}
    present = set(known.values())
    chosen = {_scene_named(name, present) for name in names}
    return [folder for folder in folders if known[folder] in chosen]


def _scene_named(name: str, present: set[str]) -> str:
    for spelling in name, re.sub(r"[._-]\d+$", "", name), name.rpartition(".")[0]:
        if spelling.lower() in present:
            return spelling.lower()
    examples = ", ".join(sorted(present)[:5])
    raise InputError(f"there is no sequence {name!r}: name some such as {examples}")


def _chosen(scenes: list[Scene], names: Collection[str]) -> list[Scene]:
    folders = set(choose_folders([scene.folder for scene in scenes], names))
    wanted = set(map(plain_name, names))

    def read(scene: Scene) -> list[Sequence]:
        targets = scene.read()
        named = [
            target
            for target in targets
            if wanted & set(map(plain_name, (scene.name, target.name, *target.other_names)))
        ]
        if not named:
            held = ", ".join(target.name for target in targets)
            raise InputError(f"{scene.folder} has no target of that name: it has {held}")
        return named

    return [replace(s, read=functools.partial(read, s)) for s in scenes if s.folder in folders]


def _listed_in(file: Path) -> list[Scene]:
    """A benchmark's own choice of sequences, such as LaSOT's testing_set.txt."""
    names = [line.strip() for _, line in read_lines(file)]
    if not names or len(split_fields(names[0])) >= 4:
        raise InputError(f"{file} is no list of sequences: give the dataset's folder")
    return _chosen(_all(file.parent), names)


def _all(path: Path) -> list[Scene]:
    if path.is_file():
        if not (file := videos.csv_beside(path)):
            raise InputError(
                f"{path} is no dataset: give a folder of sequences, "
                "or a video with its true boxes in a CSV of the same name"
            )
        return [videos.scene_of(path, file)]
    search = _Search()
    search.visit(Folder(path), _MAX_DEPTH)
    if not (scenes := search.scenes or search.tracked):
        raise InputError(
            f"{path} holds no sequence: each needs a folder with img/ and groundtruth_rect.txt, "
            "another benchmark's layout, or a video with a CSV of the same name"
        )
    return scenes


@dataclass
class _Search:
    scenes: list[Scene] = field(default_factory=list)
    # What `track --video` leaves looks like a labelled video. It counts only if nothing else does.
    tracked: list[Scene] = field(default_factory=list)

    def visit(self, folder: Folder, depth: int) -> None:
        if found := recognise(folder):
            self.scenes += found
            return
        n_before, splits, unreadable = len(self.scenes), {}, []
        self._add_videos(folder)
        for path in folder.matching(".+") if depth else []:
            # A link that leads nowhere may be a sequence on a disk that is not mounted.
            if path.name in _NOT_DATA or (path.exists() and not path.is_dir()):
                continue
            n_so_far = len(self.scenes)
            try:
                inner = Folder(path)
            except InputError as error:
                unreadable.append(_failing(path, str(error)))
                continue
            self.visit(inner, depth - 1)
            if len(self.scenes) == n_so_far and inner.get(*FRAME_FOLDERS):
                fault = f"{path} has no true boxes: add groundtruth_rect.txt or groundtruth.txt"
                unreadable.append(_failing(path, fault))
            split = re.fullmatch(r"(train|val|test)(_\d+)?", path.name.lower())
            if split and len(self.scenes) > n_so_far:
                splits[split[1]] = path
        if len(splits) > 1 and not {scene.folder for scene in self.scenes} & {*splits.values()}:
            choices = " or ".join(map(str, splits.values()))
            raise InputError(f"{folder.path} holds several splits: give one, such as {choices}")
        # Among sequences, one that lacks a part is reported, and not quietly left out of a mean.
        if any(scene.folder.parent == folder.path for scene in self.scenes[n_before:]):
            self.scenes += unreadable
            self._warn_of_missing(folder, self.scenes[n_before:])

    def _add_videos(self, folder: Folder) -> None:
        found = videos.labelled_videos(folder)
        for video, file in found.items():
            if file:
                scene = videos.scene_of(video, file)
                (self.scenes if scene.truth_files else self.tracked).append(scene)
            elif any(found.values()):
                logger.warning("%s is left out, for it has no CSV of the same name", video)

    def _warn_of_missing(self, folder: Folder, scenes: list[Scene]) -> None:
        if file := folder.get("list.txt"):
            listed = {line.strip() for _, line in read_lines(file)}
            if missing := sorted(listed - {folder_name(scene.folder) for scene in scenes}):
                shown = ", ".join(missing[:5])
                logger.warning(
                    "%d of the sequences in %s are missing: %s", len(missing), file, shown
                )


def _failing(path: Path, fault: str) -> Scene:
    def read() -> NoReturn:
        raise InputError(fault)

    return Scene(path, read, [])
