"""Sparse codes of descriptors on a dictionary (the visual-prior paper's eq. 2)."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from priortrack.errors import InputError, check_choice, check_integer
from priortrack.kernels import elastic_net
from priortrack.kernels.products import as_panels, correlate
from priortrack.kernels.simd import LANES, padded_empty
from priortrack.settings import MAX_ATOMS, SOLVERS, check_penalties, check_spams
from priortrack.threads import default_threads, thread_map

_MAX_MAGNITUDE = 1e9  # Sums of squares must stay well inside float32.
_SMALLEST_PART, _LARGEST_PART = 256, 1024


class ElasticNetCoder:
    """Minimises ½‖x - a D‖² + λ1 ‖a‖₁ + ½ λ2 ‖a‖² exactly, for atoms D of shape (n_atoms, size).

    A descriptor's code is the same to the bit whatever batch it is in and on any number of threads.
    """

    def __init__(
        self,
        atoms: ArrayLike,
        lambda1: float = 0.15,
        lambda2: float = 0.01,
        *,
        solver: str = "native",
        n_threads: int | None = None,
    ) -> None:
        check_penalties(lambda1, lambda2)
        check_choice("solver", solver, SOLVERS)
        if solver == "spams":
            check_spams()
        if n_threads is not None:
            check_integer("n_threads", n_threads, 1)
        self.atoms = check_matrix("atoms", atoms).copy()
        check_integer("the number of atoms", len(self.atoms), 1, MAX_ATOMS)
        self.lambda1, self.lambda2 = float(lambda1), float(lambda2)
        self.solver, self.n_threads = solver, n_threads
        self._prepare()

    def encode(self, descriptors: ArrayLike) -> sparse.csr_matrix:
        """The codes of (n_descriptors, size) descriptors, as (n_descriptors, n_atoms) float32."""
        n_atoms, size = self.atoms.shape
        rows = check_matrix("descriptors", descriptors, size)
        if len(rows) == 0:
            return sparse.csr_matrix((0, n_atoms), dtype=np.float32)
        n_threads = self.n_threads or default_threads()
        if self.solver == "spams":
            from priortrack import spams_solver

            return spams_solver.encode(rows, self.atoms, self.lambda1, self.lambda2, n_threads)

        part = int(np.clip(-(-len(rows) // n_threads), _SMALLEST_PART, _LARGEST_PART))
        parts = [rows[start : start + part] for start in range(0, len(rows), part)]
        return self._encode_parts([(rows, np.zeros(len(rows), bool)) for rows in parts], 0.0)

    def _encode_parts(
        self, parts: list[tuple[np.ndarray, np.ndarray]], tolerance: float
    ) -> sparse.csr_matrix:
        """A part is its rows, and which of them start from the code of the row before."""
        n_threads = self.n_threads or default_threads()
        done = thread_map(lambda part: self._encode(*part, tolerance), parts, n_threads)
        pieces = itertools.chain.from_iterable(done)
        counts, indices, values = map(np.concatenate, zip(*pieces, strict=True))
        if not np.isfinite(values).all():
            raise InputError(
                "the penalties are too small for descriptors this large: raise lambda1"
            )
        starts = np.concatenate([[0], np.cumsum(counts)])
        return sparse.csr_matrix((values, indices, starts), shape=(len(counts), len(self.atoms)))

    def objective(self, descriptors: ArrayLike, codes: sparse.csr_matrix) -> np.ndarray:
        """The value of eq. 2 for each descriptor and its code, in float64."""
        codes = codes.astype(np.float64)
        residuals = np.asarray(descriptors, np.float64) - codes @ self.atoms.astype(np.float64)
        penalties = self.lambda1 * abs(codes) + self.lambda2 / 2 * codes.power(2)
        return np.square(residuals).sum(axis=1) / 2 + np.ravel(penalties.sum(axis=1))

    def _prepare(self) -> None:
        n_atoms = len(self.atoms)
        self._panels = as_panels(self.atoms)
        # A spare vector on each row keeps rows from falling on the same cache sets.
        self._gram = padded_empty((n_atoms, n_atoms + LANES))
        thread_map(
            lambda rows: correlate(self.atoms[rows], self._panels, self._gram[rows]),
            [slice(start, start + _SMALLEST_PART) for start in range(0, n_atoms, _SMALLEST_PART)],
            self.n_threads or default_threads(),
        )
        self._gram[np.diag_indices(n_atoms)] += np.float32(self.lambda2)

    def _encode(
        self, rows: np.ndarray, is_warm: np.ndarray, tolerance: float
    ) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Codes as pieces of (counts, indices, values). The buffers grow until every code fits."""
        pieces = []
        n_atoms, capacity = len(self.atoms), 112
        while len(rows):
            work = elastic_net.Workspace.allocate(n_atoms, capacity)
            counts = np.empty(len(rows), np.int32)
            indices = np.empty(len(rows) * capacity, np.int32)
            values = np.empty(len(rows) * capacity, np.float32)
            problem = self._panels, self._gram, self.lambda1, tolerance
            done = elastic_net.encode_rows(rows, *problem, is_warm, work, counts, indices, values)
            filled = counts[:done].sum()
            pieces.append((counts[:done], indices[:filled].copy(), values[:filled].copy()))
            rows, is_warm, capacity = rows[done:], is_warm[done:], 2 * capacity + LANES
        return pieces

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._prepare()


def check_matrix(name: str, matrix: ArrayLike, n_columns: int | None = None) -> np.ndarray:
    """`matrix` as finite float32 in C order."""
    try:
        rows = np.ascontiguousarray(matrix, np.float32)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a matrix of numbers: {error}") from None
    if rows.shape == (0,) and n_columns:
        return rows.reshape(0, n_columns)
    if rows.ndim != 2 or rows.shape[1] == 0 or rows.shape[1] != (n_columns or rows.shape[1]):
        raise InputError(f"{name} must be shaped (n, {n_columns or 'size'}), not {rows.shape}")
    if rows.size and not (rows.min() >= -_MAX_MAGNITUDE and rows.max() <= _MAX_MAGNITUDE):
        raise InputError(f"{name} hold NaN, infinity or values past 1e9: remove or rescale them")
    return rows
