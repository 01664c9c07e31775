"""The settings of `psp`. docs/psp.md gives the reason for each value."""

from dataclasses import dataclass
from typing import Any, ClassVar

from priortrack.settings import setting
from priortrack.trackers.motion_settings import MotionSettings

MODELS = ("reference", "soft", "adaptive")


@dataclass(frozen=True, kw_only=True)
class PspSettings(MotionSettings):
    models: str = setting("all", choices=("all", *MODELS))
    codebook: str = setting("kmeans", choices=("kmeans", "gmm", "hik"))
    n_words: int = setting(25, 2, 256)
    soft_share: float = setting(0.15, 0, 1)
    soft_every: int = setting(3, 1)
    adaptive_threshold: float = setting(0.5)
    bias: str = setting("soft", choices=("none", "reference", "soft"))
    n_finalists: int = setting(16, 1)
    derivative_gain: float = setting(4.0, 0, 100)
    blur: float = setting(0.8, 0, 4)

    sigma_position: float = setting(0.2, 0, 10)
    sigma_rotation: float = setting(0.02, 0, 4)

    # Departures from the paper.
    normalise: bool = setting(True)
    rank_by_word: bool = setting(True)
    learner_weight: float = setting(0.15, 0, 10)
    n_passes: int = setting(2, 1, 10)
    motion_prior: float = setting(0.08, 0, 100)

    PAPER: ClassVar[dict[str, Any]] = MotionSettings.PAPER | {
        "normalise": False,
        "rank_by_word": False,
        "learner_weight": 1,
    }
