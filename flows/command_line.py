"""The command that repeats a call of `evaluate` or `sweep`."""

import json
import os
from typing import Any

import numpy as np

from priortrack.tasks.lists import listed

# They say where work is done or files go. A config file's content is among the other parameters.
_LEFT_OUT = ("dataset", "config", "dry_run", "report", "results", "scheduler", "store", "workers")
_LISTS = ("seeds", "sequences", "choose_on")


def command_line(flow: str, parameters: dict[str, Any]) -> list[str]:
    words = ["priortrack", flow]
    dataset = _text(parameters["dataset"])
    words.append(f"./{dataset}" if dataset.startswith("-") else dataset)
    for name, value in parameters.items():
        if value is None or name in _LEFT_OUT:
            continue
        flag = "--set" if name == "settings" else f"--{name.replace('_', '-')}"
        words += [word for text in _values(name, value) for word in (flag, text)]
    return words


def _values(name: str, value: Any) -> list[str]:
    """One for each time that the flag is given."""
    if name == "settings":
        return [f"{key}={_text(one)}" for key, one in value.items()]
    if name == "grid":
        return [f"{key}={_joined(values)}" for key, values in value.items()]
    if name == "tracker" or (name == "images" and isinstance(value, list | tuple)):
        return list(map(_text, listed(value)))
    text = _joined(value) if name in _LISTS else _text(value)
    return [text] if text else []


def _joined(values: Any) -> str:
    """A,B,C, or JSON if a value would not survive that."""
    values = listed(values)
    texts = list(map(_text, values))
    is_plain = all(text and text == text.strip() and not {*",["} & {*text} for text in texts)
    return ",".join(texts) if is_plain else _json(values)


def _text(value: Any) -> str:
    return os.fspath(value) if isinstance(value, str | os.PathLike) else _json(value)


def _json(value: Any) -> str:
    return json.dumps(
        value, default=lambda v: v.tolist() if isinstance(v, np.generic | np.ndarray) else str(v)
    )
