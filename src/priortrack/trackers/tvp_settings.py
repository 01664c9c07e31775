"""The settings of `tvp` and `siftt`. docs/tvp.md gives the reason for each value."""

from dataclasses import dataclass
from typing import Any, ClassVar

from priortrack.settings import check_penalties, setting
from priortrack.trackers.motion_settings import MotionSettings


@dataclass(frozen=True, kw_only=True)
class SifttSettings(MotionSettings):
    r: float = setting(0.8, 0, 1)
    warp_size: int = setting(32, choices=(32, 40, 48, 56, 64))
    n_samples: int = setting(60, 2, 500)
    retrain_every: int = setting(10, 1)
    penalty: float = setting(0.01, 1e-6, 100)

    # Departures from the paper.
    context: float = setting(1.3, 0.5, 4)
    normalise: bool = setting(True)
    wrong_size_share: float = setting(0.33, 0, 1)
    recent_positives: int = setting(50, 1, 500)
    old_positives: int = setting(40, 0, 500)
    first_positives: int = setting(40, 0, 500)
    negative_rounds: int = setting(2, 1, 10)

    PAPER: ClassVar[dict[str, Any]] = MotionSettings.PAPER | {
        "context": 1,
        "normalise": False,
        "wrong_size_share": 0,
        "recent_positives": 10,
        "old_positives": 0,
        "first_positives": 0,
        "negative_rounds": 1,
    }


@dataclass(frozen=True, kw_only=True)
class TvpSettings(SifttSettings):
    lambda1: float = setting(0.15)
    lambda2: float = setting(0.3)
    tolerance: float = setting(0.1, 0, 1)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_penalties(self.lambda1, self.lambda2)
