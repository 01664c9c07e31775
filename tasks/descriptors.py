"""The descriptors stage: photos to a stored sample of SIFT descriptors with their classes.

Flat patches teach nothing and are left out, so the supply is known only once every photo has been
described. A first pass counts it; a second describes the photos again and writes the rows drawn.
Describing costs less than moving descriptors between workers would.
"""

import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from priortrack.batches import BLOCK_ROWS
from priortrack.errors import InputError
from priortrack.files import read_bytes
from priortrack.identity.hashes import digest
from priortrack.images import decode_image
from priortrack.photos import Region
from priortrack.sampling import draw_counts
from priortrack.sift import dense_sift
from priortrack.storage.arrays import encode_rows
from priortrack.storage.entries import Entry, Files
from priortrack.storage.store import Store
from priortrack.tasks.cluster import Cluster
from priortrack.tasks.prior_recipes import PriorRecipes

_REGIONS_PER_COUNT = 64
_BLOCKS_PER_PART = 8


@dataclass(frozen=True)
class _Draw:
    region: Region
    hashed: str
    label: int
    count: int
    seed: tuple[int, ...]


@dataclass(frozen=True)
class _Part:
    """Rows `start` to `stop` of the sample: the draws' descriptors, less the first `skipped`."""

    draws: list[_Draw]
    skipped: int
    start: int
    stop: int


def extract_descriptors(recipes: PriorRecipes, store: Store, cluster: Cluster) -> Entry:
    photos, settings = recipes.photos, recipes.settings
    sources = list(zip(photos.regions, photos.hashes, strict=True))
    groups = [
        sources[n : n + _REGIONS_PER_COUNT] for n in range(0, len(sources), _REGIONS_PER_COUNT)
    ]
    supply = np.concatenate(cluster.map(_count_supply, groups, "counting"))
    if not supply.any():
        raise InputError("the images are all flat or under 16 px: give photos with detail in them")

    numbers = {name: number for number, name in enumerate(photos.classes)}
    labels = np.array([numbers[region.label] for region in photos.regions])
    counts = draw_counts(supply, labels, settings.n_descriptors, settings.seed)
    draws = [
        _Draw(*sources[n], int(labels[n]), int(counts[n]), (settings.seed, 4, int(n)))
        for n in np.flatnonzero(counts)
    ]
    n_rows, folder = int(counts.sum()), store.new_folder("descriptors")
    write = functools.partial(_write_part, store, folder, n_rows)
    written = cluster.map(write, list(_split(draws, n_rows)), "describing")
    columns = {"regions": np.ones_like(supply), "available": supply, "sampled": counts}
    by_class = {
        name: {column: int(values[labels == number].sum()) for column, values in columns.items()}
        for name, number in numbers.items()
    }
    files = {name: record for part in written for name, record in part.items()}
    info = {"n_descriptors": n_rows, "classes": photos.classes, "counts": by_class}
    return store.publish(recipes.descriptors, info, folder, files)


def _split(draws: list[_Draw], n_rows: int) -> Iterator[_Part]:
    """Parts of whole chunks, so that no two workers write one."""
    starts = np.cumsum([0] + [draw.count for draw in draws])
    blocks = np.clip(n_rows * _REGIONS_PER_COUNT // (len(draws) * BLOCK_ROWS), 1, _BLOCKS_PER_PART)
    for start, stop in itertools.pairwise([*range(0, n_rows, blocks * BLOCK_ROWS), n_rows]):
        first, last = np.searchsorted(starts, [start, stop - 1], side="right") - 1
        yield _Part(draws[first : last + 1], int(start - starts[first]), start, stop)


def _count_supply(sources: Sequence[tuple[Region, str]]) -> list[int]:
    return [len(descriptors) for descriptors in _describe(sources)]


def _write_part(store: Store, folder: str, n_rows: int, part: _Part) -> Files:
    described = _describe([(draw.region, draw.hashed) for draw in part.draws])
    drawn = [
        descriptors[np.random.default_rng(draw.seed).choice(len(descriptors), draw.count, False)]
        for draw, descriptors in zip(part.draws, described, strict=True)
    ]
    labels = np.repeat([draw.label for draw in part.draws], [draw.count for draw in part.draws])
    kept = slice(part.skipped, part.skipped + part.stop - part.start)
    contents = encode_rows("descriptors", np.concatenate(drawn)[kept], part.start, n_rows)
    contents |= encode_rows("labels", labels[kept].astype(np.int32), part.start, n_rows)
    return store.write_files(folder, contents)


def _describe(sources: Sequence[tuple[Region, str]]) -> Iterator[np.ndarray]:
    """Each region's descriptors that are not flat. A photo's regions are neighbours."""
    for (path, hashed), same_photo in itertools.groupby(sources, lambda s: (s[0].path, s[1])):
        data = read_bytes(path)
        if digest(data) != hashed:
            raise InputError(f"{path} changed, or is another file on a worker: run again")
        photo = decode_image(data, path)
        for region, _ in same_photo:
            left, top, right, bottom = region.crop or (0, 0, None, None)
            if (cut := photo[top:bottom, left:right]).size:
                descriptors = dense_sift(cut)
                yield descriptors[descriptors.any(axis=1)]
            else:
                yield np.empty((0, 128), np.float32)
