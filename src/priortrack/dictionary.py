"""Dictionary learning (the visual-prior paper's eq. 1) by alternating minimisation.

Each step codes a batch exactly, shard by shard, and then moves every atom to its best value for
those codes. Shards are added in a fixed order, so the atoms are the same wherever they were coded.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from priortrack.batches import BatchPlan
from priortrack.coding import ElasticNetCoder, check_matrix
from priortrack.kernels.dictionary import add_sums, descend, squared_errors
from priortrack.kernels.simd import padded_copy, padded_zeros
from priortrack.settings import DictionarySettings


class Descriptors(Protocol):
    """A (n_descriptors, size) float32 matrix that can be read by row numbers."""

    def __len__(self) -> int: ...
    def __getitem__(self, rows: np.ndarray, /) -> np.ndarray: ...


class Runner:
    """Runs the learner's calls at once. A subclass may give handles, and take them as inputs."""

    def submit(self, function: Callable[..., Any], *args: Any, slot: int = 0) -> Any:
        """Calls with different slots can run side by side."""
        return function(*args)

    def step_submitted(self, handle: Any, n_steps: int) -> None:
        """A chance to show progress."""


@dataclass(frozen=True)
class Dictionary:
    atoms: np.ndarray  # (n_atoms, size) float32
    curve: tuple[tuple[int, float], ...] = ()  # each step's batch size and mean objective
    n_replaced: int = 0  # dead atoms that were given a new start
    held_out_objective: float = np.nan  # mean of eq. 1 on descriptors that were not learned from
    mean: np.ndarray | None = None  # what PCA takes from a descriptor


@dataclass(frozen=True)
class _Sums:
    code_products: np.ndarray
    descriptor_products: np.ndarray
    worst_coded: np.ndarray
    n_descriptors: int
    objective: float


def learn_dictionary(
    descriptors: ArrayLike,
    n_atoms: int = DictionarySettings.n_atoms,
    beta: float = DictionarySettings.beta,
    seed: int = 0,
    *,
    solver: str = "native",
) -> np.ndarray:
    """Learn (n_atoms, size) float32 atoms of at most unit length from (n, size) descriptors."""
    settings = DictionarySettings(n_atoms=n_atoms, beta=beta, seed=seed, solver=solver)
    dictionary: Dictionary = fit_dictionary(check_matrix("descriptors", descriptors), settings)
    return dictionary.atoms


def fit_dictionary(
    descriptors: Descriptors, settings: DictionarySettings, runner: Runner | None = None
) -> Any:
    """Learn a `Dictionary`, with its curve and held-out objective. A runner gives its handle."""
    runner = runner or Runner()
    settings.check_supply(len(descriptors))
    plan = BatchPlan(len(descriptors), settings.n_atoms, settings.seed)
    if settings.method != "sparse":
        state = runner.submit(_learn_otherwise, descriptors, plan, settings)
    elif settings.solver == "spams":
        start = runner.submit(_start, descriptors, plan.starting_rows, settings)
        state = runner.submit(_learn_with_spams, start, descriptors, plan, settings.beta)
    else:
        state = runner.submit(_start, descriptors, plan.starting_rows, settings)
        for shards in plan:
            sums = [
                runner.submit(_sum_shard, state, descriptors, rows, settings.beta, slot=slot)
                for slot, rows in enumerate(shards)
            ]
            state = runner.submit(_update, state, *sums)
            runner.step_submitted(state, len(plan))
    return runner.submit(_finish, state, descriptors, plan.held_out, settings.beta)


def _start(descriptors: Descriptors, rows: np.ndarray, settings: DictionarySettings) -> Dictionary:
    """Random descriptors as atoms, and random directions if too many of those are flat."""
    random = np.random.default_rng([settings.seed, 2])
    drawn = _directions(random.permutation(descriptors[rows]))
    filler = _directions(random.standard_normal((settings.n_atoms, drawn.shape[1]), np.float32))
    return Dictionary(np.concatenate([drawn, filler])[: settings.n_atoms].copy())


def _sum_shard(state: Dictionary, descriptors: Descriptors, rows: np.ndarray, beta: float) -> _Sums:
    shard = descriptors[rows]
    n_atoms, size = state.atoms.shape
    codes = ElasticNetCoder(state.atoms, beta, 0).encode(shard)
    parts, padded = (codes.data, codes.indices, codes.indptr), padded_copy(shard)

    code_products = np.zeros(n_atoms * (n_atoms + 1) // 2, np.float32)
    descriptor_products = padded_zeros((n_atoms, size))
    add_sums(parts, padded, code_products, descriptor_products)
    errors = np.empty(len(shard))
    squared_errors(parts, padded, padded_copy(state.atoms), padded_zeros((size,)), errors)
    worst = np.argsort(-errors, kind="stable")[: n_atoms // 8 + 1]
    objective = errors.sum() / 2 + beta * np.abs(codes.data).sum(dtype=np.float64)
    return _Sums(code_products, descriptor_products, shard[worst], len(shard), float(objective))


def _update(state: Dictionary, first: _Sums, *others: _Sums) -> Dictionary:
    shards = (first, *others)
    n_atoms, size = state.atoms.shape
    code_products, descriptor_products = (
        first.code_products.copy(),
        first.descriptor_products.copy(),
    )
    for shard in others:
        code_products += shard.code_products
        descriptor_products += shard.descriptor_products
    padded = padded_copy(state.atoms)
    scratch = np.empty(n_atoms, np.int32), np.empty(n_atoms, np.float32), padded_zeros((size,))
    descend(code_products, descriptor_products, padded, *scratch)
    atoms = padded[:, :size].copy()

    # An atom that no code used starts again as one of the descriptors that were coded worst.
    numbers = np.arange(n_atoms)
    dead = np.flatnonzero(code_products[numbers * (numbers + 3) // 2] == 0)
    fresh = _directions(np.concatenate([shard.worst_coded for shard in shards]))[: len(dead)]
    atoms[dead[: len(fresh)]] = fresh

    batch = sum(shard.n_descriptors for shard in shards)
    point = batch, sum(shard.objective for shard in shards) / batch
    return Dictionary(atoms, (*state.curve, point), state.n_replaced + len(fresh))


def _learn_with_spams(
    state: Dictionary, descriptors: Descriptors, plan: BatchPlan, beta: float
) -> Dictionary:
    from priortrack import spams_solver

    return Dictionary(spams_solver.learn(descriptors[plan.training_rows()], state.atoms, beta))


def _learn_otherwise(
    descriptors: Descriptors, plan: BatchPlan, settings: DictionarySettings
) -> Dictionary:
    from priortrack.alternatives import fit_alternative

    atoms, mean = fit_alternative(descriptors[plan.first_window()], settings)
    return Dictionary(atoms, mean=mean)


def _finish(
    state: Dictionary, descriptors: Descriptors, rows: np.ndarray, beta: float
) -> Dictionary:
    held_out, coder = descriptors[rows], ElasticNetCoder(state.atoms, beta, 0)
    objective = float(coder.objective(held_out, coder.encode(held_out)).mean())
    return replace(state, held_out_objective=objective)


def _directions(vectors: np.ndarray) -> np.ndarray:
    """The rows that are not zero, at unit length."""
    lengths = np.sqrt(np.square(vectors).sum(axis=1))
    return vectors[lengths > 0] / lengths[lengths > 0, None]
