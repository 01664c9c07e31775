"""A learned visual prior, and the file that holds one."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from priortrack.errors import InputError, check_choice
from priortrack.files import PathLike, naming, replacing
from priortrack.settings import METHODS

FORMAT_VERSION = 1
ARRAYS = ("atoms", "class_shares", "mean")
_MAX_BYTES = 256 << 20  # The most atoms take 8 MiB.
# A damaged header can state a shape that no memory holds.
_DAMAGE = zipfile.BadZipFile, zlib.error, KeyError, TypeError, ValueError, MemoryError
PACKAGED = {
    name: Path(__file__).parent / "data" / f"{name}.npz"
    for name in ("packaged", "packaged-random", "packaged-kmeans", "packaged-pca")
}


@dataclass(frozen=True, eq=False)
class Prior:
    """A dictionary of SIFT atoms, and what each class of objects contributed to each atom."""

    atoms: np.ndarray  # (n_atoms, 128) float32
    classes: tuple[str, ...]
    class_shares: np.ndarray  # (n_atoms, n_classes); a row sums to 1, or to 0 if the atom is unused
    details: dict[str, Any] = field(default_factory=dict)  # settings, counts, objective, credit
    method: str = "sparse"  # how it was learned, which decides how descriptors are coded
    mean: np.ndarray = field(default_factory=lambda: np.zeros(128, np.float32))  # for PCA

    def __post_init__(self) -> None:
        if self.atoms.shape[1:] != (128,) or not np.isfinite(self.atoms).all():
            raise InputError(f"atoms must be finite and shaped (n, 128), not {self.atoms.shape}")
        check_choice("method", self.method, METHODS)
        if self.mean.shape != (128,):
            raise InputError(f"mean must be shaped (128,), not {self.mean.shape}")
        if self.class_shares.shape != (len(self.atoms), len(self.classes)):
            raise InputError(
                "class_shares must have a row for each atom and a column for each class"
            )

    @property
    def labels(self) -> list[str]:
        """For each atom, the class that uses it most, or "" if none does."""
        return [self.classes[row.argmax()] if row.any() else "" for row in self.class_shares]

    @property
    def fingerprint(self) -> str:
        """A hash of all that a track depends on."""
        numbers = np.vstack([self.atoms, self.mean]).astype("<f4")
        return hashlib.sha256(self.method.encode() + numbers.tobytes()).hexdigest()

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        return {name: getattr(self, name) for name in ARRAYS}

    @property
    def header(self) -> dict[str, Any]:
        return {"classes": self.classes, "details": self.details, "method": self.method}

    @classmethod
    def of(cls, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Self:
        """From the two parts that are stored. A bare dictionary has no classes."""
        atoms = arrays["atoms"].astype(np.float32)
        shares = arrays["class_shares"] if "classes" in header else np.zeros((len(atoms), 0))
        classes, details = tuple(header.get("classes", ())), header.get("details", {})
        return cls(
            atoms, classes, shares, details, header["method"], arrays["mean"].astype(np.float32)
        )

    def save(self, path: PathLike) -> None:
        """Write a NumPy .npz file that `load_prior` opens."""
        header = json.dumps({"format": FORMAT_VERSION, **self.header})
        with replacing(Path(path)) as scratch, scratch.open("wb") as file:
            np.savez(file, header=header, allow_pickle=False, **self.arrays)


def class_shares(usage: np.ndarray, n_sampled: np.ndarray) -> np.ndarray:
    """From (n_atoms, n_classes) sums of |code|, as if all classes had been sampled equally."""
    rates = usage / np.maximum(n_sampled, 1)
    return np.asarray(rates / np.maximum(rates.sum(axis=1, keepdims=True), 1e-300), np.float32)


def load_prior(path: PathLike | None = None) -> Prior:
    """Open a file that `Prior.save` wrote, or by name one that ships with the package."""
    path = PACKAGED["packaged"] if path is None else PACKAGED.get(str(path), Path(path))
    with naming(path, "read the prior"), path.open("rb") as file:
        try:
            if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > _MAX_BYTES:
                raise ValueError("it unpacks to over 256 MiB")
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                header = json.loads(str(archive["header"]))
                version = int(header["format"])
                if version <= FORMAT_VERSION:
                    return Prior.of(header, archive)
        except _DAMAGE as error:
            raise InputError(
                f"{path} is damaged or not a prior ({error}): "
                "give a file from `priortrack prior export`"
            ) from None
    raise InputError(f"{path} is a prior in format {version}: upgrade priortrack to open it")
