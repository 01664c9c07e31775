"""The settings of the particle filter, which both papers' trackers share."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from priortrack.errors import check_choice
from priortrack.settings import Settings, check_names, setting


@dataclass(frozen=True, kw_only=True)
class MotionSettings(Settings):
    n_particles: int = setting(300, 1, 20_000)
    # Standard deviations of one frame's step. Position is in units of the target's size.
    sigma_position: float = setting(0.3, 0, 10)
    sigma_size: float = setting(0.015, 0, 1)
    sigma_aspect: float = setting(0.005, 0, 1)
    sigma_rotation: float = setting(0.015, 0, 4)
    sigma_skew: float = setting(0.002, 0, 1)

    # Departures from the paper.
    resample: bool = setting(False)
    n_passes: int = setting(3, 1, 10)
    n_averaged: int = setting(8, 1)
    motion_prior: float = setting(0.25, 0, 100)
    damp_shape: bool = setting(True)
    shape_pull: float = setting(0.05, 0, 1)

    # What `preset=paper` sets: every departure off.
    PAPER: ClassVar[dict[str, Any]] = {
        "sigma_position": 0.1,  # Resampled particles stay spread out, so each step is smaller.
        "resample": True,
        "n_passes": 1,
        "n_averaged": 1,
        "motion_prior": 0,
        "damp_shape": False,
        "shape_pull": 0,
    }

    @classmethod
    def names(cls) -> list[str]:
        return [*super().names(), "preset"]

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """`preset` chooses the defaults, and the other values are laid over them."""
        check_names(values, cls.names())
        given = dict(values)
        preset = str(given.pop("preset", "default")).strip().lower()
        check_choice("preset", preset, ("default", "paper"))
        return cls(**(cls.PAPER | given if preset == "paper" else given))
