"""The settings of `tvp`. docs/tvp.md gives the reason for each value."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from priortrack.errors import check_choice
from priortrack.settings import Settings, check_names, check_penalties, setting


@dataclass(frozen=True, kw_only=True)
class MotionSettings(Settings):
    n_particles: int = setting(300, 1, 20_000)
    # Standard deviations of one frame's step. Position is in units of the target's size.
    sigma_position: float = setting(0.25, 0, 10)
    sigma_size: float = setting(0.02, 0, 1)
    sigma_aspect: float = setting(0.01, 0, 1)
    sigma_rotation: float = setting(0.02, 0, 4)
    sigma_skew: float = setting(0.002, 0, 1)

    # Departures from the paper.
    resample: bool = setting(False)
    n_passes: int = setting(2, 1, 10)
    n_averaged: int = setting(8, 1)
    motion_prior: float = setting(0.5, 0, 100)
    damp_shape: bool = setting(True)
    shape_pull: float = setting(0.05, 0, 1)


@dataclass(frozen=True, kw_only=True)
class TvpSettings(MotionSettings):
    lambda1: float = setting(0.15)
    lambda2: float = setting(0.3)
    r: float = setting(0.8, 0, 1)
    warp_size: int = setting(32, choices=(32, 40, 48, 56, 64))
    n_samples: int = setting(60, 2, 500)
    retrain_every: int = setting(10, 1)
    penalty: float = setting(0.002, 1e-6, 100)

    # Departures from the paper.
    context: float = setting(1.3, 0.5, 4)
    normalise: bool = setting(True)
    wrong_size_share: float = setting(0.33, 0, 1)
    recent_positives: int = setting(50, 1, 500)
    old_positives: int = setting(20, 0, 500)
    first_positives: int = setting(10, 0, 500)
    negative_rounds: int = setting(2, 1, 10)
    hard_negatives: int = setting(2, 0, 10)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_penalties(self.lambda1, self.lambda2)

    @classmethod
    def names(cls) -> list[str]:
        return [*super().names(), "preset"]

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """`preset` chooses the defaults, and the other values are laid over them."""
        check_names(values, cls.names())
        given = dict(values)
        preset = str(given.pop("preset", "default")).strip().lower()
        check_choice("preset", preset, PRESETS)
        return cls(**(PRESETS[preset] | given))


PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "paper": {
        "sigma_position": 0.1,  # Resampled particles stay spread out, so each step is smaller.
        "resample": True,
        "n_passes": 1,
        "n_averaged": 1,
        "motion_prior": 0,
        "damp_shape": False,
        "shape_pull": 0,
        "context": 1,
        "normalise": False,
        "wrong_size_share": 0,
        "recent_positives": 10,
        "old_positives": 0,
        "first_positives": 0,
        "negative_rounds": 1,
        "hard_negatives": 0,
    },
}
