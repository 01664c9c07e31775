"""An order for descriptors in which each resembles the one before it."""

import numpy as np

from priortrack.kernels import kernel
from priortrack.kernels.sift import DESCRIPTOR_SIZE
from priortrack.kernels.simd import LANES, fma, load, spread, total


@kernel
def greedy_tour(descriptors: np.ndarray, order: np.ndarray, likeness: np.ndarray) -> None:
    """Sort the row numbers in `order`, each followed by its nearest among those that are left.

    `likeness` gets each one's inner product with the one before it.
    """
    likeness[0] = 0
    for place in range(1, len(order)):
        last, nearest, best = order[place - 1], place, np.float32(-np.inf)
        for other in range(place, len(order)):
            row, products = order[other], spread(np.float32(0))
            for k in range(0, DESCRIPTOR_SIZE, LANES):
                products = fma(load(descriptors, (last, k)), load(descriptors, (row, k)), products)
            product = total(products)
            if product > best:
                nearest, best = other, product
        order[place], order[nearest] = order[nearest], order[place]
        likeness[place] = best
