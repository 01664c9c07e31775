"""Trackers by name. Naming one and checking its settings loads none of its kernels."""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from priortrack.errors import InputError, check_integer
from priortrack.files import PathLike
from priortrack.prior import Prior, load_prior
from priortrack.settings import MAX_SEED, Settings
from priortrack.trackers import external
from priortrack.trackers.base import Tracker
from priortrack.trackers.fused.settings import FusedSettings
from priortrack.trackers.psp_settings import PspSettings
from priortrack.trackers.tvp_settings import SifttSettings, TvpSettings

DEFAULT_TRACKER = "fused"


@dataclass(frozen=True)
class _BuiltIn:
    target: str  # module:Class, made from (settings, seed), and a prior if it uses one
    settings: type[Settings] = Settings
    uses_prior: bool = False
    uses_seed: bool = True
    libraries: tuple[str, ...] = ()  # that decide its result, beyond those that all trackers use


BUILT_IN = {
    "fused": _BuiltIn("fused.tracker:FusedTracker", FusedSettings, uses_prior=True),
    "tvp": _BuiltIn("tvp:TvpTracker", TvpSettings, uses_prior=True),
    "siftt": _BuiltIn("tvp:TvpTracker", SifttSettings),
    "psp": _BuiltIn("psp:PspTracker", PspSettings, libraries=("scikit-learn",)),
    "csrt": _BuiltIn("opencv:CsrtTracker", uses_seed=False),
    "kcf": _BuiltIn("opencv:KcfTracker", uses_seed=False),
    "mil": _BuiltIn("opencv:MilTracker"),
}


@dataclass(frozen=True, slots=True)
class TrackerSpec:
    """A tracker's name with its settings, checked. A built-in one's defaults are filled in."""

    name: str
    settings: dict[str, Any]
    uses_prior: bool
    uses_seed: bool

    @classmethod
    def of(cls, name: str, settings: Mapping[str, Any]) -> Self:
        name = check_tracker(name)
        if kind := BUILT_IN.get(name):
            return cls(name, kind.settings.of(settings).as_dict(), kind.uses_prior, kind.uses_seed)
        uses_prior = "prior" in external.keywords_of(external.import_class(name))[0]
        return cls(name, external.check_settings(name, settings), uses_prior, uses_seed=True)

    @property
    def is_built_in(self) -> bool:
        return self.name in BUILT_IN

    @property
    def libraries(self) -> tuple[str, ...]:
        return BUILT_IN[self.name].libraries if self.is_built_in else ()

    def create(self, seed: int = 0, prior: Prior | PathLike | None = None) -> Tracker:
        check_integer("seed", seed, 0, MAX_SEED)
        if self.uses_prior and not isinstance(prior, Prior):
            prior = load_prior(prior)
        if not self.is_built_in:
            return external.ExternalTracker(
                external.import_class(self.name), self.settings, seed, prior
            )
        kind = BUILT_IN[self.name]
        make = pkgutil.resolve_name(f"{__package__}.{kind.target}")
        return make(kind.settings(**self.settings), seed, *[prior] * self.uses_prior)


def check_tracker(name: str) -> str:
    """The name in its plain form."""
    name = str(name).strip()
    if ":" not in name and name.lower() not in BUILT_IN:
        raise InputError(
            f"there is no tracker {name!r}: choose from {', '.join(BUILT_IN)}, or give module:Class"
        )
    return name if ":" in name else name.lower()


def setting_names(name: str) -> tuple[list[str], bool]:
    """The settings that a tracker names, and whether it takes any others."""
    if kind := BUILT_IN.get(name):
        return kind.settings.names(), False
    return external.keywords_of(external.import_class(name))


def create_tracker(
    name: str = DEFAULT_TRACKER,
    *,
    seed: int = 0,
    prior: Prior | PathLike | None = None,
    **settings: Any,
) -> Tracker:
    """A tracker by name, with its settings as keywords. `prior` is a `Prior` or a prior's file."""
    return TrackerSpec.of(name, settings).create(seed, prior)
