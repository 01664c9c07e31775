"""The formats in which a track is written, and their files' names. This loads nothing heavy."""

from pathlib import Path

from priortrack.errors import InputError, check_choice

# Each with its file's suffix. GOT-10k's layout is a folder.
FORMATS = {"csv": ".csv", "otb": ".txt", "mot": ".txt", "got10k": None, "coco": ".json"}


def choose_format(out: Path, name: str | None) -> str:
    """The format that is named, or else the one that `out` implies.

    A slip in `out` must not replace a video or a frame.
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
    return name


def target_names(name: str, n_targets: int) -> list[str]:
    """As OTB names Jogging.1 and Jogging.2."""
    return [name] if n_targets == 1 else [f"{name}.{n + 1}" for n in range(n_targets)]


def numbered_names(name: str, n_runs: int) -> list[str]:
    return [f"{name}_{n + 1:03}" for n in range(n_runs)]


def otb_paths(out: Path, n_targets: int) -> list[Path]:
    return [out.with_name(name + out.suffix) for name in target_names(out.stem, n_targets)]


def got10k_paths(folder: Path, name: str, n_runs: int) -> tuple[list[Path], Path]:
    """One sequence's file for each repetition, and the file of their times."""
    runs = [folder / name / f"{run}.txt" for run in numbered_names(name, n_runs)]
    return runs, folder / name / f"{name}_time.txt"


def partial_path(path: Path) -> Path:
    """Where unfinished work is kept."""
    return path.parent / f"{path.stem}.partial{path.suffix}"
