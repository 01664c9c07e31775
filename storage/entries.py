"""What identifies a stage's result, and the manifest that vouches for it."""

import dataclasses
import json
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, Self

from priortrack.errors import WorkError
from priortrack.identity.hashes import digest
from priortrack.redaction import Redactor

# For each file of an entry, by its path inside the entry: its size and its SHA-256.
Files = dict[str, tuple[int, str]]


class DamagedEntryError(WorkError):
    def __init__(self, kind: str, key: str, fault: str) -> None:
        super().__init__(kind, key, fault)
        self.kind, self.key, self.fault = kind, key, fault

    def __str__(self) -> str:
        return f"the stored {self.kind} {self.key[:12]} is damaged ({self.fault})"


@dataclass(frozen=True)
class Recipe:
    """All that decides a result: its inputs' hashes, its settings and versions. Never a path."""

    kind: str
    inputs: dict[str, Any]

    @cached_property
    def key(self) -> str:
        return digest([self.kind, self.inputs])

    @property
    def redacted(self) -> dict[str, Any]:
        """The inputs as a manifest shows them. The key is of the true ones."""
        return {name: Redactor(value)(value) for name, value in self.inputs.items()}

    @property
    def short_key(self) -> int:
        """Enough of the key to tell an experiment's stages apart, in a quarter of the memory."""
        return int(self.key[:22], 16)


@dataclass(frozen=True)
class Entry:
    """A published result. It is small: the arrays stay in the store, under `folder`."""

    kind: str
    key: str
    inputs: dict[str, Any]  # with credentials masked
    made: dict[str, str]  # priortrack's version, the host and the time
    info: dict[str, Any]  # small results: counts, timings, scores
    folder: str
    files: Files

    @property
    def n_bytes(self) -> int:
        return sum(size for size, _ in self.files.values())

    @property
    def time(self) -> datetime:
        return datetime.fromisoformat(self.made["time"])

    def damaged(self, fault: str) -> DamagedEntryError:
        return DamagedEntryError(self.kind, self.key, fault)

    def to_manifest(self) -> bytes:
        return seal({field.name: getattr(self, field.name) for field in dataclasses.fields(self)})

    @classmethod
    def from_manifest(cls, manifest: bytes, kind: str, key: str) -> Self:
        fields = unseal(manifest)
        if fields is None or (fields.get("kind"), fields.get("key")) != (kind, key):
            raise DamagedEntryError(kind, key, "its manifest fails its checksum")
        return cls(**fields)


def seal(fields: dict[str, Any]) -> bytes:
    """JSON that carries its own checksum."""
    return json.dumps({**fields, "checksum": digest(fields)}, sort_keys=True).encode()


def unseal(sealed: bytes) -> dict[str, Any] | None:
    """The fields that were sealed, or None if anything in them has changed."""
    try:
        fields: dict[str, Any] = json.loads(sealed)
        return fields if fields.pop("checksum") == digest(fields) else None
    except (ValueError, KeyError, TypeError, AttributeError):
        return None
