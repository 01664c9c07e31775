"""Finding the TOML files that ship in configs/."""

import importlib.resources
from pathlib import Path

from priortrack.errors import InputError
from priortrack.files import PathLike, full_path


def config_file(kind: str, choice: PathLike) -> Path:
    """A TOML file of the user's, or by name one from that folder of configs/."""
    folder = Path(str(importlib.resources.files("priortrack.configs"))) / kind
    packaged = {path.stem: path for path in sorted(folder.glob("*.toml"))}
    path = own if (own := full_path(choice)).is_file() else packaged.get(str(choice).lower())
    if path is None:
        raise InputError(f"there is no file {choice}: give a TOML file or {', '.join(packaged)}")
    return path
