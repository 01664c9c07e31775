"""Finding, reading and safely replacing users' files."""

import contextlib
import os
import tomllib
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from natsort import natsorted, ns

from priortrack.errors import InputError

PathLike = str | os.PathLike[str]

IMAGE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm", ".jp2", ".avif"}
)
_MAX_TEXT_BYTES = 64 << 20  # A million boxes fit in half of this.


@contextlib.contextmanager
def naming(path: PathLike, action: str) -> Iterator[None]:
    """Report what the system refuses as bad input that names the path."""
    try:
        yield
    except OSError as error:
        reason = error.strerror or error
        raise InputError(f"cannot {action} {path}: {reason}; check the path") from None


def list_folder(folder: Path) -> list[Path]:
    """What a folder holds in natural order (2 before 10), without hidden files."""
    with naming(folder, "read"):
        names = sorted(name for name in os.listdir(folder) if not name.startswith("."))
    return [folder / name for name in natsorted(names, alg=ns.IGNORECASE)]


def list_images(folder: Path) -> list[Path]:
    return [path for path in list_folder(folder) if is_image(path)]


def is_image(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES


def read_bytes(path: Path) -> bytes:
    with naming(path, "read"):
        return path.read_bytes()


def read_text(path: Path) -> str:
    try:
        with naming(path, "read"):
            if path.stat().st_size > _MAX_TEXT_BYTES:
                raise InputError(f"{path} is over the 64 MiB limit for text: check the file")
            return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8") from None


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None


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
