"""A sweep's parameters from a TOML file."""

import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from priortrack.errors import InputError
from priortrack.files import read_toml
from priortrack.settings import check_names
from priortrack.storage.priors import is_name
from priortrack.tasks.config_files import config_file
from priortrack.tasks.lists import listed

_TABLES = ("grid", "settings")
_SPELLINGS = {"trackers": "tracker", "set": "settings", "seed": "seeds"}
_TEXT = ("dataset", "prior", "classes", "protocol")
# A file may be someone else's. It says what to run, and never where work or results go.
_FILED = (*_TEXT, *_TABLES, "tracker", "images", "seeds", "sequences", "choose_on")


def with_file(parameters: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    """The parameters that were given, over those of their `config` file, over the defaults."""
    config = parameters["config"]
    filed = _read(config_file("sweeps", config), parameters) if config else {}
    given = {name: value for name, value in parameters.items() if value is not None}
    merged = {**dict.fromkeys(parameters), **defaults, **filed, **given}
    # A setting given as a flag replaces the file's, whether the file fixes it or sweeps it.
    overridden = {name for table in _TABLES for name in given.get(table, {})}
    for table in _TABLES:
        kept = {name: v for name, v in filed.get(table, {}).items() if name not in overridden}
        merged[table] = kept | given.get(table, {})
    return merged


def _read(path: Path, parameters: Collection[str]) -> dict[str, Any]:
    filed = {}
    for key, value in read_toml(path).items():
        name = key.lower().replace("-", "_")
        filed[_SPELLINGS.get(name, name)] = value
    for name in filed:
        if name in parameters and name not in _FILED:
            flag = name.replace("_", "-")
            raise InputError(f"{path}: a file cannot choose {name}: remove it, and give --{flag}")
    try:
        check_names(filed, list(_FILED))
    except InputError as error:
        raise InputError(f"{path}: {error} (a tracker's go under [grid] or [settings])") from None
    for name, value in filed.items():
        if isinstance(value, dict) != (name in _TABLES):
            form = f"a table, [{name}]" if name in _TABLES else f"a value, {name} = ..."
            raise InputError(f"{path}: {name} must be {form}")
        if name in _TEXT and not isinstance(value, str):
            raise InputError(f"{path}: {name} must be text in quotes, not {value!r}")

    return _with_paths_from(path.parent, filed)


def _with_paths_from(folder: Path, filed: dict[str, Any]) -> dict[str, Any]:
    """A file's paths start from its own folder."""

    def beside(value: Any) -> str:
        return str(folder / os.path.expanduser(str(value)))

    def name_or_file(value: Any) -> str:
        text = str(value)
        return text if is_name(text) and not os.path.isfile(beside(text)) else beside(text)

    def setting(name: str, value: Any) -> Any:
        """Only its look tells a path from other text, so a bare word is never one."""
        if name == "prior":
            return name_or_file(value)
        if isinstance(value, dict):
            return {key: setting("", inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [setting("", inner) for inner in value]
        is_path = isinstance(value, str) and (
            re.match(r"(\.\.?|~)[/\\]", value)
            or (re.search(r"\w[./\\]", value) and os.path.exists(beside(value)))
        )
        return beside(value) if is_path else value

    if "dataset" in filed:
        filed["dataset"] = beside(filed["dataset"])
    filed |= {name: name_or_file(filed[name]) for name in ("prior", "classes") if name in filed}
    if "images" in filed:
        folders = filed["images"]
        filed["images"] = list(map(beside, folders if isinstance(folders, list) else [folders]))
    fixed, grid = filed.get("settings", {}), filed.get("grid", {})
    filed["settings"] = {name: setting(name, value) for name, value in fixed.items()}
    filed["grid"] = {name: [setting(name, value) for value in listed(grid[name])] for name in grid}
    return filed
