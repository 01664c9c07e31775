"""Pixel vectors, their nearest code words, and histograms of those (the pyramid paper's eq. 4).

Vectors are kept as five planes, so that sixteen pixels go through a codebook side by side.
"""

import numpy as np

from priortrack.kernels import kernel
from priortrack.kernels.simd import (
    LANES,
    absolute,
    fma,
    if_greater,
    load,
    minimum,
    spread,
    store,
    total,
)

SIDE = 32
N_PIXELS = SIDE * SIDE
N_FEATURES = 5
CELLS_PER_SIDE = 4  # at the finest level
EUCLIDEAN, GAUSSIAN, INTERSECTION = range(3)

_LEAST_VARIANCE = 4.0  # grey levels squared: a flat patch's noise is not stretched.


@kernel
def pixel_vectors(patch: np.ndarray, normalise: bool, gain: float, out: np.ndarray) -> None:
    """(I, |Ix|, |Iy|, |Ixx|, |Iyy|) as (5, 1024), from a 32 px patch with a rim of one pixel.

    I is in units of 64 grey levels, or with `normalise` of the patch's own standard deviation,
    about its mean. The derivatives are multiplied by `gain`.
    """
    mean, unit = 128.0, 64.0
    if normalise:
        sums = squares = spread(np.float32(0))
        for y in range(1, SIDE + 1):
            for x in range(1, SIDE + 1, LANES):
                level = load(patch, (y, x)) - patch[SIDE // 2, SIDE // 2]
                sums, squares = sums + level, fma(level, level, squares)
        offset = total(sums) / N_PIXELS
        mean = offset + patch[SIDE // 2, SIDE // 2]
        unit = np.sqrt(max(total(squares) / N_PIXELS - offset * offset, _LEAST_VARIANCE))
    scale, slope = 1 / unit, gain / unit
    for y in range(1, SIDE + 1):
        for x in range(1, SIDE + 1, LANES):
            here, left, right = (
                load(patch, (y, x)),
                load(patch, (y, x - 1)),
                load(patch, (y, x + 1)),
            )
            above, below = load(patch, (y - 1, x)), load(patch, (y + 1, x))
            pixel = (y - 1) * SIDE + x - 1
            store(out, (0, pixel), (here - mean) * scale)
            store(out, (1, pixel), absolute(right - left) * (slope / 2))
            store(out, (2, pixel), absolute(below - above) * (slope / 2))
            store(out, (3, pixel), absolute(right + left - here * 2.0) * slope)
            store(out, (4, pixel), absolute(below + above - here * 2.0) * slope)


@kernel
def quantise(vectors: np.ndarray, metric: int, table: np.ndarray, words: np.ndarray) -> None:
    """For (5, n) vectors, with n a multiple of 16, the word of least cost.

    A row of `table` is a word's constant c, five weights w and five more numbers m. The cost is
    c + w·x if EUCLIDEAN, c + Σ w (x - m)² if GAUSSIAN, and Σ |x - m| if INTERSECTION.
    """
    for pixel in range(0, vectors.shape[1], LANES):
        planes = (
            load(vectors, (0, pixel)),
            load(vectors, (1, pixel)),
            load(vectors, (2, pixel)),
            load(vectors, (3, pixel)),
            load(vectors, (4, pixel)),
        )
        least, nearest = spread(np.float32(np.inf)), spread(np.float32(0))
        number = nearest
        for word in range(len(table)):
            cost = spread(table[word, 0])
            if metric == EUCLIDEAN:
                for k in range(N_FEATURES):
                    cost = fma(planes[k], table[word, 1 + k], cost)
            elif metric == GAUSSIAN:
                for k in range(N_FEATURES):
                    gap = planes[k] - table[word, 6 + k]
                    cost = fma(gap * gap, table[word, 1 + k], cost)
            else:
                for k in range(N_FEATURES):
                    cost = cost + absolute(planes[k] - table[word, 6 + k])
            nearest = if_greater(least, cost, number, nearest)
            least, number = minimum(cost, least), number + 1.0
        store(words, pixel, nearest)


@kernel
def count_words(words: np.ndarray, counts: np.ndarray) -> None:
    """Add one patch's words to the (16, n_words) histograms of the finest cells."""
    # Neighbouring pixels often hit one counter. Going across cells keeps the additions apart.
    for offset in range(SIDE * SIDE // CELLS_PER_SIDE**2):
        first = offset // 8 * SIDE + offset % 8
        for row in range(CELLS_PER_SIDE):
            for column in range(CELLS_PER_SIDE):
                word = np.uint32(words[np.uint64(first + row * 8 * SIDE + column * 8)])
                counts[row * CELLS_PER_SIDE + column, word] += 1


@kernel
def count_patches(
    patches: np.ndarray,
    normalise: bool,
    gain: float,
    metric: int,
    tables: np.ndarray,
    scratch: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Fill `counts`, zeros of (n_codebooks, n_patches, 16, n_words). `scratch` is (6, 1024)."""
    vectors, words = scratch[:N_FEATURES], scratch[N_FEATURES]
    for n in range(len(patches)):
        pixel_vectors(patches[n], normalise, gain, vectors)
        for codebook in range(len(tables)):
            quantise(vectors, metric, tables[codebook], words)
            count_words(words, counts[codebook, n])


@kernel
def match_pyramids(counts: np.ndarray, model: np.ndarray, out: np.ndarray) -> None:
    """Eq. 5 between each of (n, 16, n_words) histograms and the model's, from 0 to 1.

    The levels weigh 1/4, 1/4 and 1/2, coarse to fine. `n_words` is padded to whole vectors.
    """
    zero = spread(np.float32(0))
    for n in range(len(counts)):
        matches = zero
        for k in range(0, model.shape[1], LANES):
            whole = model_whole = zero
            for corner in (0, 2, 8, 10):
                quarter = model_quarter = zero
                for cell in (corner, corner + 1, corner + 4, corner + 5):
                    ours, theirs = load(counts, (n, cell, k)), load(model, (cell, k))
                    matches = fma(minimum(ours, theirs), 0.5, matches)
                    quarter, model_quarter = quarter + ours, model_quarter + theirs
                matches = fma(minimum(quarter, model_quarter), 0.25, matches)
                whole, model_whole = whole + quarter, model_whole + model_quarter
            matches = fma(minimum(whole, model_whole), 0.25, matches)
        out[n] = total(matches) / N_PIXELS
