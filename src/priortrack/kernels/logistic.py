"""The logistic function. Importing SciPy's would take a tenth of `track`'s start."""

import math

import numpy as np

from priortrack.kernels import kernel


@kernel
def squash(values: np.ndarray) -> None:
    for k in range(len(values)):
        values[k] = 1 / (1 + math.exp(-values[k]))
