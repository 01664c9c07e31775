"""The settings of `fused`. docs/fused.md says what each part is worth."""

from dataclasses import dataclass

from priortrack.settings import Settings, check_penalties, setting


@dataclass(frozen=True, kw_only=True)
class FusedSettings(Settings):
    judge: str = setting("prior", choices=("prior", "sift", "none"))
    audit: bool = setting(True)
    lambda1: float = setting(0.25)
    lambda2: float = setting(0.2)
    r: float = setting(0.7, 0, 1)
    colour: float = setting(1.5, 0, 100)
    stiffness: float = setting(6.0, 0.01, 1000)
    scale: bool = setting(True)
    rotation: bool = setting(True)
    lost_below: float = setting(0.25, 0, 1)
    search_views: int = setting(12, 0, 1000)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_penalties(self.lambda1, self.lambda2)
