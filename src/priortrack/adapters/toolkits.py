"""What the benchmarks' toolkits need alike."""

import numpy as np
from numpy.typing import ArrayLike

from priortrack.boxes import MIN_SIDE


def startable(box: ArrayLike) -> np.ndarray:
    """Widened if need be: a toolkit restarts on any true box, and a refusal ends its experiment."""
    corner, size = np.asarray(box, float).reshape(2, 2)
    wider = np.maximum(size, MIN_SIDE)
    return np.concatenate([corner - (wider - size) / 2, wider])
