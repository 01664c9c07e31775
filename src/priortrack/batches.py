"""Which descriptors each step of dictionary learning sees.

The plan depends on the number of descriptors, the number of atoms and the seed alone, never on who
does the work. Batches grow: small ones move the atoms far at little cost, and large ones take the
noise out at the end.
"""

import itertools
from collections.abc import Iterator

import numpy as np

BLOCK_ROWS = 4096
# Rows are shuffled within windows of this many random blocks, so that a reader of stored
# descriptors holds 128 MiB of them however many there are.
WINDOW_BLOCKS = 64
_HELD_OUT_EVERY = 50
# (steps, shards in a step, rows in a shard), for up to 1,024 atoms. The last line repeats until
# every descriptor has been seen.
_SCHEDULE = ((12, 1, 4096), (12, 2, 8192), (8, 2, 16384), (4, 4, 16384), (1, 8, 16384))


class BatchPlan:
    def __init__(self, n_descriptors: int, n_atoms: int, seed: int) -> None:
        self._n_descriptors, self._seed = n_descriptors, seed
        n_blocks = -(-n_descriptors // BLOCK_ROWS)
        blocks = np.random.default_rng([seed, 0]).permutation(n_blocks)
        self._windows = np.array_split(blocks, -(-n_blocks // WINDOW_BLOCKS))

        first = self._shuffled(0)
        n_held_out = max(1, len(first) // _HELD_OUT_EVERY)
        self.held_out = np.sort(first[:n_held_out])
        self._first_training = first[n_held_out:]
        self.starting_rows = np.sort(self._first_training[: 2 * n_atoms])
        self._n_training = n_descriptors - n_held_out

        growth = -(-n_atoms // 1024)
        steps = [(shards, rows * growth) for n, shards, rows in _SCHEDULE for _ in range(n)]
        while sum(shards * rows for shards, rows in steps) < self._n_training:
            steps.append(steps[-1])
        self._steps = steps

    def __len__(self) -> int:
        return len(self._steps)

    def __iter__(self) -> Iterator[list[np.ndarray]]:
        """For each step, the row numbers of each of its shards."""
        windows = map(self._training, itertools.cycle(range(len(self._windows))))
        waiting = np.empty(0, np.int64)
        for n_shards, shard_rows in self._steps:
            batch = min(n_shards * shard_rows, self._n_training)
            n_shards = -(-batch // shard_rows)
            shards = []
            for shard in range(n_shards):
                pieces, wanted = [], (batch + shard) // n_shards
                while wanted:
                    if not len(waiting):
                        waiting = next(windows)
                    pieces.append(np.sort(waiting[:wanted]))
                    waiting, wanted = waiting[wanted:], wanted - len(pieces[-1])
                shards.append(np.concatenate(pieces))
            yield shards

    def first_window(self) -> np.ndarray:
        """Every training row if they fit in one window, or else a sample of that size."""
        return np.sort(self._first_training)

    def training_rows(self) -> np.ndarray:
        return np.setdiff1d(np.arange(self._n_descriptors), self.held_out)

    def _training(self, window: int) -> np.ndarray:
        return self._shuffled(window) if window else self._first_training

    def _shuffled(self, window: int) -> np.ndarray:
        rows = np.ravel(self._windows[window][:, None] * BLOCK_ROWS + np.arange(BLOCK_ROWS))
        random = np.random.default_rng([self._seed, 1, window])
        return random.permutation(rows[rows < self._n_descriptors])
