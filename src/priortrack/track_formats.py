"""The formats in which a track is written. Naming them loads nothing heavy."""

from pathlib import Path

from priortrack.errors import InputError, check_choice

# Each with its file's suffix. GOT-10k's layout is a folder.
FORMATS = {"csv": ".csv", "otb": ".txt", "mot": ".txt", "got10k": None, "coco": ".json"}


def choose_format(out: Path, name: str | None) -> str:
    """The format that is named, or else the one that `out` implies.

    A slip in `out` must not replace a video, a frame or the truth.
    """
    suffix = out.suffix.lower()
    name = name or {".csv": "csv", ".json": "coco"}.get(suffix)
    if name is None:
        raise InputError(
            f"cannot tell the format of {out}: end --out in .csv or .json, "
            "or give --format otb, mot or got10k"
        )
    check_choice("--format", name, FORMATS)
    wanted = FORMATS[name]
    if wanted and suffix != wanted:
        raise InputError(f"cannot write {name} to {out}: end the name of --out in {wanted}")
    if out.exists() and out.is_dir() != (wanted is None):
        raise InputError(f"cannot write {name} to {out}: give a {'file' if wanted else 'folder'}")
    if out.exists() and out.name.lower().startswith(("groundtruth", "gt.")):
        raise InputError(f"{out} looks like ground truth: give another --out")
    return name


def partial_path(path: Path) -> Path:
    """Where unfinished work is kept."""
    return path.parent / f"{path.stem}.partial{path.suffix}"
