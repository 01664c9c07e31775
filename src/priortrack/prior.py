"""A learned visual prior, and the file that holds one."""

import hashlib
import json
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from priortrack.errors import InputError
from priortrack.files import PathLike, naming, replacing

FORMAT_VERSION = 1
_PACKAGED = Path(__file__).parent / "data" / "prior.npz"


@dataclass(frozen=True, eq=False)
class Prior:
    """A dictionary of SIFT atoms, and what each class of objects contributed to each atom."""

    atoms: np.ndarray  # (n_atoms, 128) float32
    classes: tuple[str, ...]
    class_shares: np.ndarray  # (n_atoms, n_classes); a row sums to 1, or to 0 if the atom is unused
    details: dict[str, Any] = field(default_factory=dict)  # settings, counts, objective, credit

    def __post_init__(self) -> None:
        if self.atoms.shape[1:] != (128,) or not np.isfinite(self.atoms).all():
            raise InputError(f"atoms must be finite and shaped (n, 128), not {self.atoms.shape}")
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
        """A hash of the atoms, which are all that a track depends on."""
        return fingerprint_of(self.atoms)

    def save(self, path: PathLike) -> None:
        """Write a NumPy .npz file that `load_prior` opens."""
        header = {"format": FORMAT_VERSION, "classes": self.classes, "details": self.details}
        with replacing(Path(path)) as scratch, scratch.open("wb") as file:
            np.savez(
                file, atoms=self.atoms, class_shares=self.class_shares, header=json.dumps(header)
            )


def fingerprint_of(atoms: np.ndarray) -> str:
    return hashlib.sha256(atoms.astype("<f4").tobytes()).hexdigest()


def class_shares(usage: np.ndarray, n_sampled: np.ndarray) -> np.ndarray:
    """From (n_atoms, n_classes) sums of |code|, as if all classes had been sampled equally."""
    rates = usage / np.maximum(n_sampled, 1)
    return np.asarray(rates / np.maximum(rates.sum(axis=1, keepdims=True), 1e-300), np.float32)


def load_prior(path: PathLike | None = None) -> Prior:
    """Open a file that `Prior.save` wrote, or the prior that ships with the package."""
    path = _PACKAGED if path is None else Path(path)
    with naming(path, "read the prior"), path.open("rb") as file:
        try:
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                header = json.loads(str(archive["header"]))
                version = int(header["format"])
                if version <= FORMAT_VERSION:
                    atoms = archive["atoms"].astype(np.float32)
                    shares = archive["class_shares"]
                    return Prior(atoms, tuple(header["classes"]), shares, header["details"])
        except (zipfile.BadZipFile, zlib.error, KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"{path} is damaged or not a prior ({error}): "
                "give a file from `priortrack prior export`"
            ) from None
    raise InputError(f"{path} is a prior in format {version}: upgrade priortrack to open it")
