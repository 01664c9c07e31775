"""An exact active-set solver for the elastic net (the visual-prior paper's eq. 2).

With atoms D (one a row), G = D Dᵀ + λ2 I and g = D x - G a, the code a is optimal when
g_j = λ1 sign(a_j) on the active atoms and |g_j| <= λ1 on the rest. The solver keeps the first
condition true, and brings in atoms that break the second, worst first:

- A *round* computes g over all atoms, the only step that streams whole rows of G. The worst atom
  in each of the 16 vector lanes becomes a candidate, which costs no more than a plain argmax.
- Candidates then enter one by one, with g kept up to date for those 16 alone. Raising a_j by t
  moves the active coefficients by -t u, where u = G_AA⁻¹ G_Aj, and lowers g_j by t times the Schur
  complement G_jj - G_jA u. A coefficient that would cross zero on the way leaves first.

Each step lowers the objective, and the last round proves optimality. G_AA⁻¹ is kept explicitly, as
its rank-one updates vectorise and a Cholesky factor's triangular solves do not. It is float64, for
neighbouring atoms are nearly parallel; everything as wide as the dictionary is float32.

Any active set will do for a start once the first condition holds on it. So where each descriptor
resembles the one before it, the solver keeps that one's atoms and inverse, and mends them.
"""

from typing import NamedTuple

import numpy as np

from priortrack.kernels import kernel
from priortrack.kernels.products import correlate, subtract_rows
from priortrack.kernels.simd import (
    LANES,
    absolute,
    argmax,
    fma,
    if_greater,
    largest,
    load,
    maximum,
    padded_empty,
    padded_zeros,
    spread,
    store,
)

# What float32 rounding can add to g, relative to the terms that were summed.
_ROUNDING = 5e-7
# Descriptors correlated at once: enough to reuse each panel, few enough to stay in cache.
_BLOCK = 32


class Workspace(NamedTuple):
    """One thread's scratch space. Entries past the active count are kept at zero."""

    atom: np.ndarray  # (capacity,) the active atoms
    coefficient: np.ndarray  # (capacity,)
    sign: np.ndarray  # (capacity,)
    inverse: np.ndarray  # (capacity, capacity) G_AA⁻¹
    direction: np.ndarray  # (capacity,) u
    cross: np.ndarray  # (capacity, 16) G between active atoms and candidates
    candidate: np.ndarray  # (16,) atom numbers
    candidate_gradient: np.ndarray  # (16,) their g
    gradient: np.ndarray  # (n_atoms,) g
    correlations: np.ndarray  # (_BLOCK, n_atoms) D x

    @classmethod
    def allocate(cls, n_atoms: int, capacity: int) -> "Workspace":
        return cls(
            atom=padded_zeros((capacity,), np.uint32),
            coefficient=padded_zeros((capacity,), np.float64),
            sign=padded_zeros((capacity,), np.float64),
            inverse=padded_zeros((capacity, capacity), np.float64),
            direction=padded_zeros((capacity,), np.float64),
            cross=padded_zeros((capacity, LANES)),
            candidate=padded_zeros((LANES,), np.uint32),
            candidate_gradient=padded_zeros((LANES,), np.float64),
            gradient=padded_zeros((n_atoms,)),
            correlations=padded_empty((_BLOCK, n_atoms)),
        )


@kernel
def encode_rows(
    descriptors: np.ndarray,
    panels: np.ndarray,
    gram: np.ndarray,
    lambda1: float,
    tolerance: float,
    is_warm: np.ndarray,
    work: Workspace,
    counts: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
) -> int:
    """Write codes as CSR parts. Returns how many were done before `work` or `values` filled up.

    A row that `is_warm` starts from the row before. An atom enters if |g| > λ1 + `tolerance`.
    """
    filled, n_active = 0, np.int64(0)
    for row in range(len(descriptors)):
        if row % _BLOCK == 0:
            correlate(descriptors[row : row + _BLOCK], panels, work.correlations)
        correlations = work.correlations[row % _BLOCK]
        if is_warm[row]:
            n_active = _refit(correlations, lambda1, work, n_active)
        else:
            _clear(work, n_active)
            n_active = np.int64(0)
        n_active = _solve(correlations, gram, lambda1, tolerance, work, n_active)
        if n_active < 0 or filled + n_active > len(values):
            return row
        for i in range(n_active):
            rank = 0
            for other in range(n_active):
                rank += work.atom[other] < work.atom[i]
            indices[filled + rank] = work.atom[i]
            values[filled + rank] = work.coefficient[i]
        counts[row] = n_active
        filled += n_active
    return len(descriptors)


@kernel
def _refit(correlations: np.ndarray, lambda1: float, work: Workspace, n_active: int) -> int:
    """Fit the active atoms to a new descriptor, and drop those that turn their sign."""
    for i in range(n_active):
        work.direction[i] = correlations[work.atom[i]] - lambda1 * work.sign[i]
    for k in range(0, n_active, LANES):
        sums = spread(0.0)
        for i in range(n_active):
            sums = fma(load(work.inverse, (i, k)), work.direction[i], sums)
        store(work.coefficient, k, sums)
    while n_active:
        worst, least = -1, 1e-12
        for i in range(n_active):
            if work.coefficient[i] * work.sign[i] < least:
                worst, least = i, work.coefficient[i] * work.sign[i]
        if worst < 0:
            break
        step = -work.coefficient[worst] / work.inverse[worst, worst]
        for k in range(0, n_active, LANES):
            moved = fma(load(work.inverse, (worst, k)), step, load(work.coefficient, k))
            store(work.coefficient, k, moved)
        n_active -= 1
        _remove(worst, work, n_active)
    return n_active


@kernel
def _solve(
    correlations: np.ndarray,
    gram: np.ndarray,
    lambda1: float,
    slack: float,
    work: Workspace,
    n_active: int,
) -> int:
    """Leave the optimal code in `work`. Returns its size, or -1 if `work` is too small."""
    n_entries = 0
    while True:
        subtract_rows(correlations, gram, work.atom, work.coefficient, n_active, work.gradient)
        noise = _settle_active(gram, lambda1, work, n_active)
        peak = _choose_candidates(work)
        noise += _ROUNDING * peak
        if not peak > lambda1 + noise + slack:
            return n_active
        for i in range(n_active):
            _gather_cross(gram, work.atom[i], work, i)
        while True:
            lane = argmax(absolute(load(work.candidate_gradient, 0)))
            excess = abs(work.candidate_gradient[lane]) - lambda1
            if not excess > noise + slack:
                break
            if n_active + 1 >= len(work.atom):
                return -1
            grown = _enter(lane, gram, lambda1, work, n_active)
            if grown:
                n_active, n_entries = grown, n_entries + 1
                if n_entries > 32 * n_active + 256:  # Rounding can swap atoms in a circle.
                    n_entries, slack = 0, 2 * slack + noise
            else:  # What rounding alone made look wrong shows how far rounding reaches.
                slack = excess


@kernel
def _settle_active(gram: np.ndarray, lambda1: float, work: Workspace, n_active: int) -> float:
    """Set the active atoms' g to its exact value. Returns the noise that rounding put in g."""
    drift = magnitude = 0.0
    for i in range(n_active):
        atom = work.atom[i]
        exact = lambda1 * work.sign[i]
        drift = max(drift, abs(work.gradient[atom] - exact))
        magnitude += abs(work.coefficient[i]) * gram[atom, atom]
        work.gradient[atom] = exact
    return 2 * drift + _ROUNDING * magnitude


@kernel
def _choose_candidates(work: Workspace) -> float:
    """Take the atom with the largest |g| in each lane. Returns the largest of all."""
    peak = offset = spread(np.float32(0))
    for k in range(0, len(work.gradient), LANES):
        size = absolute(load(work.gradient, k))
        offset = if_greater(size, peak, k, offset)
        peak = maximum(size, peak)
    store(work.candidate_gradient, 0, offset)
    for lane in range(LANES):
        work.candidate[lane] = np.int64(work.candidate_gradient[lane]) + lane
        work.candidate_gradient[lane] = work.gradient[work.candidate[lane]]
    return largest(peak)


@kernel
def _gather_cross(gram: np.ndarray, atom: int, work: Workspace, slot: int) -> None:
    for lane in range(LANES):
        work.cross[np.uint64(slot), lane] = gram[atom, work.candidate[lane]]


@kernel
def _enter(lane: int, gram: np.ndarray, lambda1: float, work: Workspace, n_active: int) -> int:
    """Make a candidate active, dropping atoms that block it. Returns the new active count.

    Returns 0, and changes nothing, if float32 cannot tell whether the candidate belongs.
    """
    atom = work.candidate[lane]
    sign = 1.0 if work.candidate_gradient[lane] > 0 else -1.0
    coefficient = 0.0
    spare = len(work.atom) - 1
    _gather_cross(gram, atom, work, spare)
    while True:
        schur = _find_direction(lane, gram[atom, atom], work, n_active)
        excess = work.candidate_gradient[lane] - sign * lambda1
        # An atom in the span of the active ones has no curvature, and runs until it is blocked.
        blocker, step = _limit_step(excess / max(schur, 1e-12 * gram[atom, atom]), work, n_active)
        if coefficient == 0 and blocker < 0 and schur < _ROUNDING * gram[atom, atom]:
            return 0
        coefficient += step
        fall = load(work.cross, (spare, 0)) * spread(1.0)
        for i in range(n_active):
            fall = fma(load(work.cross, (i, 0)), spread(-work.direction[i]), fall)
        store(work.candidate_gradient, 0, fma(fall, -step, load(work.candidate_gradient, 0)))
        for k in range(0, n_active, LANES):
            store(
                work.coefficient, k, fma(load(work.direction, k), -step, load(work.coefficient, k))
            )
        if blocker < 0:
            break
        n_active -= 1
        _remove(blocker, work, n_active)

    work.candidate_gradient[lane] = sign * lambda1
    work.atom[n_active] = atom
    work.sign[n_active] = sign
    work.coefficient[n_active] = coefficient
    store(work.cross, (n_active, 0), load(work.cross, (spare, 0)))
    # Bordering the inverse is one rank-one update by (u, -1).
    work.direction[n_active] = -1.0
    _add_outer(1.0 / schur, work, n_active + 1)
    return n_active + 1


@kernel
def _find_direction(lane: int, diagonal: float, work: Workspace, n_active: int) -> float:
    """Set u for a candidate. Returns its Schur complement."""
    for k in range(0, n_active + 1, LANES):
        sums = spread(0.0)
        for i in range(n_active):
            sums = fma(load(work.inverse, (i, k)), work.cross[i, np.uint64(lane)], sums)
        store(work.direction, k, sums)
    schur = np.float64(diagonal)
    for i in range(n_active):
        schur -= work.direction[i] * work.cross[i, np.uint64(lane)]
    return schur


@kernel
def _limit_step(step: float, work: Workspace, n_active: int) -> tuple[int, float]:
    """The first coefficient that `step` would take through zero (or -1), and the step up to it."""
    overshoot = spread(0.0)
    for k in range(0, n_active, LANES):
        beyond = load(work.direction, k) * step - load(work.coefficient, k)
        overshoot = maximum(overshoot, beyond * load(work.sign, k))
    blocker = -1
    if largest(overshoot) > 0:
        for i in range(n_active):
            if (work.direction[i] * step - work.coefficient[i]) * work.sign[i] > 0:
                blocker, step = i, work.coefficient[i] / work.direction[i]
    return blocker, step


@kernel
def _add_outer(scale: float, work: Workspace, size: int) -> None:
    """inverse += scale u uᵀ."""
    for k in range(0, size, LANES):
        scaled = load(work.direction, k) * scale
        for i in range(size):
            store(work.inverse, (i, k), fma(scaled, work.direction[i], load(work.inverse, (i, k))))


@kernel
def _remove(slot: int, work: Workspace, last: int) -> None:
    """Take an atom out of the active set, and move the last one into its slot."""
    for k in range(0, last + 1, LANES):
        store(work.direction, k, load(work.inverse, (slot, k)))
    _add_outer(-1.0 / work.direction[slot], work, last + 1)
    for k in range(0, last + 1, LANES):
        store(work.inverse, (slot, k), load(work.inverse, (last, k)))
        store(work.inverse, (last, k), 0.0)
    for i in range(last):
        work.inverse[i, np.uint64(slot)] = work.inverse[i, np.uint64(last)]
        work.inverse[i, np.uint64(last)] = 0.0
    store(work.cross, (slot, 0), load(work.cross, (last, 0)))
    work.atom[slot] = work.atom[last]
    work.sign[slot] = work.sign[last]
    work.coefficient[slot] = work.coefficient[last]
    work.sign[last] = work.coefficient[last] = 0.0


@kernel
def _clear(work: Workspace, n_active: int) -> None:
    for k in range(0, n_active, LANES):
        store(work.sign, k, 0.0)
        store(work.coefficient, k, 0.0)
        for i in range(n_active):
            store(work.inverse, (i, k), 0.0)
