"""Parameters that hold several values, as a flag, a file or Python gives them."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from priortrack.errors import InputError, check_integer

MAX_SEEDS = 100_000


def listed(values: Any) -> list[Any]:
    """A list from a list, from text with commas, or from one value."""
    if isinstance(values, Mapping):
        raise InputError(f"expected a list of values, such as [0.5, 0.8], not the table {values}")
    if isinstance(values, str) and values.lstrip().startswith("["):
        try:
            lists = json.loads(f"[{values}]")
        except (ValueError, RecursionError):
            raise InputError(f"cannot read the values {values}: write A,B or [1,2],[3,4]") from None
        return lists[0] if len(lists) == 1 else lists
    if isinstance(values, str):
        return [value.strip() for value in values.split(",") if value.strip()]
    return list(values) if isinstance(values, Iterable) else [values]


def names_in(values: Any) -> list[str]:
    """Like `listed`, for names, which a file may give as numbers."""
    return list(map(str, listed(values))) if values else []


def read_seeds(seeds: Any) -> list[int]:
    """From numbers, or text such as `0,1,2` or `0-4`."""
    found: list[Any] = []
    for item in listed(seeds):
        match = re.fullmatch(r"(\d{1,18})(?: *- *(\d{1,18}))?", str(item))
        span = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
        if not span:
            raise InputError(f"seeds must be whole numbers such as 0,1,2 or 0-4, not {item!r}")
        check_integer("the number of seeds", len(found) + len(span), 1, MAX_SEEDS)
        found += span
    check_integer("the number of seeds", len(found), 1)
    return sorted(set(found))
