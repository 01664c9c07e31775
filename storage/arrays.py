"""An entry's arrays as Zarr v3, chunked by rows.

Zarr reads a missing chunk as zeros. So it only ever encodes and decodes in memory here, and each
file passes through the store, which knows its hash.
"""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from typing import Any

import numpy as np
import zarr
from numpy.typing import DTypeLike
from scipy import sparse
from zarr.codecs import Crc32cCodec
from zarr.core.buffer import default_buffer_prototype
from zarr.storage import MemoryStore

from priortrack.batches import BLOCK_ROWS, WINDOW_BLOCKS
from priortrack.storage.entries import Entry, Recipe
from priortrack.storage.store import Store

_METADATA = "zarr.json"
_CSR_ARRAYS = ("data", "indices", "indptr")


def encode_arrays(arrays: dict[str, np.ndarray]) -> dict[str, bytes]:
    """The files of small arrays, one chunk each."""
    files: dict[str, Any] = {}
    for name, values in arrays.items():
        _create(files, name, values.shape, values.dtype, len(values))[...] = values
    return {path: buffer.to_bytes() for path, buffer in files.items()}


def encode_rows(name: str, rows: np.ndarray, start: int, n_rows: int) -> dict[str, bytes]:
    """The files for `rows` from `start`, a multiple of BLOCK_ROWS, in an array of `n_rows`."""
    files: dict[str, Any] = {}
    array = _create(files, name, (n_rows, *rows.shape[1:]), rows.dtype, min(n_rows, BLOCK_ROWS))
    array[start : start + len(rows)] = rows
    # The first part's writer writes the metadata, so that no file has two.
    keep = (path for path in files if start == 0 or not path.endswith(_METADATA))
    return {path: files[path].to_bytes() for path in keep}


def publish_arrays(
    store: Store, recipe: Recipe, arrays: dict[str, np.ndarray], info: dict[str, Any]
) -> Entry:
    folder = store.new_folder(recipe.kind)
    return store.publish(recipe, info, folder, store.write_files(folder, encode_arrays(arrays)))


def read_array(store: Store, entry: Entry, name: str, rows: slice = slice(None)) -> np.ndarray:
    """An array, or a run of its rows. Raises `DamagedEntryError` if a file has changed."""
    files: dict[str, Any] = {}

    def fetch(path: str) -> None:
        files[path] = default_buffer_prototype().buffer.from_bytes(store.read_file(entry, path))

    fetch(f"{name}/{_METADATA}")
    array = zarr.open_array(MemoryStore(files), path=name, zarr_format=3)
    start, stop, _ = rows.indices(array.shape[0])
    if array.size:
        for chunk in range(start // array.chunks[0], -(-stop // array.chunks[0])):
            fetch(f"{name}/{array.metadata.encode_chunk_key((chunk, *[0] * (array.ndim - 1)))}")
    return np.asarray(array[start:stop])


def sparse_arrays(name: str, matrix: sparse.csr_matrix) -> dict[str, np.ndarray]:
    return {f"{name}-{part}": getattr(matrix, part) for part in _CSR_ARRAYS}


def read_sparse(store: Store, entry: Entry, name: str, n_columns: int) -> sparse.csr_matrix:
    data, indices, indptr = (read_array(store, entry, f"{name}-{part}") for part in _CSR_ARRAYS)
    return sparse.csr_matrix((data, indices, indptr), shape=(len(indptr) - 1, n_columns))


class StoredRows:
    """A stored matrix, read by row numbers. It pickles small, and a process keeps recent chunks."""

    _recent: OrderedDict[tuple[str, int], np.ndarray] = OrderedDict()  # noqa: RUF012
    _lock = threading.Lock()

    def __init__(self, store: Store, kind: str, key: str, name: str, n_rows: int) -> None:
        self._store, self._kind, self._key = store, kind, key
        self._name, self._n_rows = name, n_rows

    def __len__(self) -> int:
        return self._n_rows

    def __getitem__(self, rows: np.ndarray) -> np.ndarray:
        with self._lock:
            return np.concatenate(list(self._gather(rows)))

    def _gather(self, rows: np.ndarray) -> Iterator[np.ndarray]:
        entry = None
        for run in np.split(rows, np.flatnonzero(np.diff(rows // BLOCK_ROWS)) + 1):
            start = int(run[0]) // BLOCK_ROWS * BLOCK_ROWS
            place = f"{self._key}/{self._name}", start
            if place not in self._recent:
                entry = entry or self._store.require(self._kind, self._key)
                chunk = read_array(self._store, entry, self._name, slice(start, start + BLOCK_ROWS))
                self._recent[place] = chunk
                if len(self._recent) > WINDOW_BLOCKS:
                    self._recent.popitem(last=False)
            self._recent.move_to_end(place)
            yield self._recent[place][run - start]

    @classmethod
    def release(cls) -> None:
        """Give back the memory of this process's recent chunks."""
        with cls._lock:
            cls._recent.clear()


def _create(
    files: dict[str, Any], name: str, shape: tuple[int, ...], dtype: DTypeLike, chunk_rows: int
) -> zarr.Array[Any]:
    return zarr.create_array(
        MemoryStore(files),
        name=name,
        shape=shape,
        dtype=np.dtype(dtype),
        chunks=tuple(max(1, side) for side in (chunk_rows, *shape[1:])),
        # Descriptors and codes barely compress. The checksum serves other programs' readers.
        compressors=Crc32cCodec(),
        config={"write_empty_chunks": True},
    )
