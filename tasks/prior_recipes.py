"""What identifies each stage of learning a prior. Nothing here needs a cluster."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from priortrack.files import PathLike, full_path
from priortrack.identity.hashes import digest, hash_files
from priortrack.identity.versions import NUMERIC_LIBRARIES, OPENCV, versions_of
from priortrack.photos import Region, find_regions, read_class_map
from priortrack.settings import DictionarySettings, PriorSettings
from priortrack.storage.entries import Recipe
from priortrack.tasks.config_files import config_file


@dataclass(frozen=True, eq=False)
class Photos:
    """The objects to learn from, each once, in an order that their content alone decides."""

    roots: list[Path]
    regions: list[Region]
    hashes: list[str]  # of each region's file

    @classmethod
    def find(cls, images: PathLike | Sequence[PathLike], classes: PathLike | None) -> "Photos":
        given = images if isinstance(images, Sequence) and not isinstance(images, str) else [images]
        roots = [full_path(root) for root in given]
        regions = find_regions(
            roots, read_class_map(config_file("classes", classes)) if classes else None
        )
        paths = list({region.path for region in regions})
        hashes = dict(zip(paths, hash_files(paths), strict=True))
        regions.sort(key=lambda region: region.label, reverse=True)  # The first label wins a copy.
        unique = sorted({(hashes[r.path], r.crop or ()): r for r in regions}.items())
        return cls(roots, [region for _, region in unique], [hashed for (hashed, _), _ in unique])

    @cached_property
    def classes(self) -> list[str]:
        return sorted({region.label for region in self.regions})

    @cached_property
    def fingerprint(self) -> str:
        pairs = zip(self.hashes, self.regions, strict=True)
        return digest([(hashed, region.crop, region.label) for hashed, region in pairs])


@dataclass(frozen=True, eq=False)
class PriorRecipes:
    photos: Photos
    settings: PriorSettings

    @cached_property
    def descriptors(self) -> Recipe:
        inputs = {
            "photos": self.photos.fingerprint,
            "n_descriptors": self.settings.n_descriptors,
            "seed": self.settings.seed,
            "versions": versions_of("descriptors", OPENCV, "numba", "numpy"),
        }
        return Recipe("descriptors", inputs)

    @cached_property
    def dictionary(self) -> Recipe:
        inputs = {
            "descriptors": self.descriptors.key,
            **{name: getattr(self.settings, name) for name in DictionarySettings.names()},
            "versions": versions_of("dictionary", *self._libraries),
        }
        return Recipe("dictionary", inputs)

    @cached_property
    def codes(self) -> Recipe:
        versions = versions_of("codes", *self._libraries)
        return Recipe("codes", {"dictionary": self.dictionary.key, "versions": versions})

    @property
    def _libraries(self) -> tuple[str, ...]:
        if self.settings.method in ("kmeans", "pca"):
            return *NUMERIC_LIBRARIES, "scikit-learn"
        return NUMERIC_LIBRARIES + (("spams-bin",) if self.settings.solver == "spams" else ())
