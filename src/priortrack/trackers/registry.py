"""Trackers by name. Naming one and checking its settings loads none of its kernels."""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from priortrack.errors import InputError, check_integer
from priortrack.files import PathLike
from priortrack.prior import Prior, load_prior
from priortrack.settings import MAX_SEED, Settings
from priortrack.trackers.base import Tracker
from priortrack.trackers.tvp_settings import TvpSettings

DEFAULT_TRACKER = "tvp"


@dataclass(frozen=True)
class _BuiltIn:
    target: str  # module:Class, made from (settings, seed), and a prior if it uses one
    settings: type[Settings] = Settings
    uses_prior: bool = False
    uses_seed: bool = False


_BUILT_IN = {
    "tvp": _BuiltIn("tvp:TvpTracker", TvpSettings, uses_prior=True, uses_seed=True),
}


@dataclass(frozen=True)
class TrackerSpec:
    """A tracker's name with all of its settings, checked."""

    name: str
    settings: dict[str, Any]
    uses_prior: bool
    uses_seed: bool

    @classmethod
    def of(cls, name: str, settings: Mapping[str, Any]) -> Self:
        name = str(name).strip().lower()
        if name not in _BUILT_IN:
            raise InputError(f"there is no tracker {name!r}: choose from {', '.join(_BUILT_IN)}")
        kind = _BUILT_IN[name]
        return cls(name, kind.settings.of(settings).as_dict(), kind.uses_prior, kind.uses_seed)

    def create(self, seed: int = 0, prior: Prior | PathLike | None = None) -> Tracker:
        check_integer("seed", seed, 0, MAX_SEED)
        extras = {}
        if self.uses_prior:
            extras["prior"] = prior if isinstance(prior, Prior) else load_prior(prior)
        kind = _BUILT_IN[self.name]
        make = pkgutil.resolve_name(f"{__package__}.{kind.target}")
        tracker: Tracker = make(kind.settings(**self.settings), seed, **extras)
        return tracker


def create_tracker(
    name: str = DEFAULT_TRACKER,
    *,
    seed: int = 0,
    prior: Prior | PathLike | None = None,
    **settings: Any,
) -> Tracker:
    """A tracker by name, with its settings as keywords. `prior` is a `Prior` or a prior's file."""
    return TrackerSpec.of(name, settings).create(seed, prior)
