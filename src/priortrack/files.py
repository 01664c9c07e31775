"""Finding, reading and safely replacing users' files."""

import contextlib
import io
import os
import tomllib
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from priortrack.errors import InputError

PathLike = str | os.PathLike[str]

IMAGE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm", ".jp2", ".avif"}
)
MAX_TEXT_MIB = 64  # A million boxes fit in half of this.
MAX_MARKUP_MIB = 1  # TOML and XML, which take far more memory than their size.


@contextlib.contextmanager
def naming(path: PathLike, action: str) -> Iterator[None]:
    """Report what the system refuses as bad input that names the path."""
    try:
        yield
    except OSError as error:
        reason = error.strerror or error
        raise InputError(f"cannot {action} {path}: {reason}; check the path") from None


def full_path(path: PathLike) -> Path:
    """Absolute, and with ~ expanded, for no shell does that to a flow's parameters."""
    return Path(os.path.expanduser(path)).absolute()


def list_folder(folder: Path) -> list[Path]:
    """What a folder holds in natural order (2 before 10), without hidden files."""
    return [folder / name for name in natural_order(visible_names(folder))]


def visible_names(folder: Path) -> list[str]:
    with naming(folder, "read"):
        return [name for name in os.listdir(folder) if not name.startswith(".")]


def natural_order(names: Iterable[str]) -> list[str]:
    from natsort import natsorted, ns  # Slow to load, and a video needs none of it.

    return natsorted(sorted(names), alg=ns.IGNORECASE)


def folder_name(folder: Path) -> str:
    return folder.resolve().name if folder.name in ("", "..") else folder.name


def list_images(folder: Path) -> list[Path]:
    return [path for path in list_folder(folder) if is_image(path)]


def is_image(path: PathLike) -> bool:
    return os.path.splitext(path)[1].lower() in IMAGE_SUFFIXES


def read_bytes(path: Path) -> bytes:
    with naming(path, "read"):
        return path.read_bytes()


def read_small(path: Path, max_mib: int) -> bytes:
    """No more than the limit is ever read, even of a pipe or a device, which has no size."""
    with naming(path, "read"), path.open("rb") as file:
        data = file.read((max_mib << 20) + 1)
    if len(data) > max_mib << 20:
        raise InputError(f"{path} is over the {max_mib} MiB limit for such a file: check the path")
    return data


def read_text(path: Path, max_mib: int = MAX_TEXT_MIB) -> str:
    """Whatever its lines end in, they come back ending in a line feed."""
    try:
        return io.TextIOWrapper(io.BytesIO(read_small(path, max_mib)), "utf-8-sig").read()
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8") from None


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path, MAX_MARKUP_MIB)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None


def write_bytes(path: Path, data: bytes) -> None:
    """A reader sees the old file or the new one, and never a part."""
    with replacing(path) as scratch:
        scratch.write_bytes(data)


def check_suffix(path: Path, what: str, suffixes: tuple[str, ...]) -> None:
    if path.suffix.lower() not in suffixes:
        raise InputError(f"cannot write the {what} {path}: end its name in {', '.join(suffixes)}")


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch file that takes `path`'s place only if the block finishes."""
    target = path.resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"cannot write {path}: it is not a plain file; give a file name")
    scratch = target.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    with naming(path, "write"):
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch.touch()
    try:
        yield scratch
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)
