"""A tracker for the experiments of the got10k toolkit, which must be installed."""

from pathlib import Path
from typing import Any

import numpy as np
from got10k.trackers import Tracker
from numpy.typing import ArrayLike
from PIL.Image import Image

from priortrack.adapters.toolkits import startable
from priortrack.boxes import moved
from priortrack.errors import check_choice
from priortrack.files import PathLike
from priortrack.identity.hashes import digest
from priortrack.identity.trackers import tracker_key
from priortrack.images import read_image
from priortrack.prior import Prior, load_prior
from priortrack.trackers.registry import DEFAULT_TRACKER, TrackerSpec


class Got10kTracker(Tracker):  # type: ignore[misc]
    """Takes `create_tracker`'s arguments.

    The toolkit hands on each dataset's boxes as they are, so give `origin=1` where pixels count
    from 1, as in OTB. It reuses results by `name`, so that ends in a hash of all that decides them.
    """

    def __init__(
        self,
        tracker: str = DEFAULT_TRACKER,
        *,
        seed: int = 0,
        prior: Prior | PathLike | None = None,
        origin: int = 0,
        **settings: Any,
    ) -> None:
        check_choice("origin", origin, (0, 1))
        spec = TrackerSpec.of(tracker, settings)
        if not isinstance(prior, Prior):
            prior = load_prior(prior) if spec.uses_prior else None
        self._tracker, self._origin = spec.create(seed, prior), origin
        suffix = digest([tracker_key(spec, int(seed), prior), int(origin)])[:8]
        super().__init__(
            f"priortrack-{spec.name.replace(':', '.')}-{suffix}", is_deterministic=True
        )

    def init(self, image: Image | PathLike, box: ArrayLike) -> None:
        self._tracker.init(_bgr(image), moved(startable(box), -self._origin))

    def update(self, image: Image | PathLike) -> np.ndarray:
        box = self._tracker.update(_bgr(image)).box
        # A NaN would make the toolkit's means NaN; an empty box is the miss that it stands for.
        return np.nan_to_num(moved(np.array(box), self._origin))


def _bgr(image: Image | PathLike) -> np.ndarray:
    if isinstance(image, Image):
        return np.ascontiguousarray(np.asarray(image.convert("RGB"))[..., ::-1])
    return read_image(Path(image))
