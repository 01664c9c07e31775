"""Finding, checking and publishing entries.

    priortrack-store.json      the format version
    entries/KIND/KEY.json      a manifest; an entry exists from the moment this does
    data/KIND/UNIQUE/...       the Zarr group that a manifest points at
    names/HASH.json            a name, and the prior that it points at
    reports/NAME.html          the page of the experiment whose key starts with NAME
    latest-experiment.json     the key of the experiment that was run last

Arrays go under a folder that no other writer uses, and the manifest, with every file's hash, is
created last. So a killed or racing writer leaves only orphans, and damage shows as a wrong hash.
"""

import contextlib
import functools
import importlib.metadata
import os
import socket
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from priortrack.errors import InputError
from priortrack.files import PathLike
from priortrack.identity.hashes import digest
from priortrack.storage.entries import DamagedEntryError, Entry, Files, Recipe, seal, unseal
from priortrack.storage.objects import Objects, locate

FORMAT_VERSION = 1
_MARKER = "priortrack-store.json"
# A larger entry is checked by its files' sizes when found, and by their hashes as it is read.
_HASHED_WHEN_FOUND = 16 << 20


class Store:
    """A folder or an s3:// URL; by default PRIORTRACK_STORE, or one in the user's data folder."""

    def __init__(self, location: PathLike | None = None) -> None:
        self.objects = Objects(locate(location))
        self.location = self.objects.location
        self.identity = self._open()

    @classmethod
    def existing(cls, location: PathLike | None) -> "Store":
        """For looking at a store: a mistyped place must not pass for an empty one."""
        if location is not None and _read_marker(locate(location)) is None:
            raise InputError(f"there is no store at {location}: check --store")
        return cls(location)

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, (self.location, self.identity)

    def find(self, recipe: Recipe) -> Entry | None:
        """The entry that a recipe made, unless it is missing or damaged."""
        try:
            entry = self.read_entry(recipe.kind, recipe.key)
            if entry:
                self.check(entry, by_hash=entry.n_bytes <= _HASHED_WHEN_FOUND)
        except DamagedEntryError:
            return None
        return entry

    def read_entry(self, kind: str, key: str) -> Entry | None:
        manifest = self.objects.get(_manifest_path(kind, key))
        return None if manifest is None else Entry.from_manifest(manifest, kind, key)

    def require(self, kind: str, key: str) -> Entry:
        """An entry that something else refers to."""
        entry = self.read_entry(kind, key)
        if entry is None:
            raise DamagedEntryError(kind, key, "its manifest is missing")
        return entry

    def read_file(self, entry: Entry, name: str) -> bytes:
        data = self.objects.get(f"{entry.folder}/{name}")
        if data is None:
            raise entry.damaged(f"{name} is missing")
        if digest(data) != entry.files[name][1]:
            raise entry.damaged(f"{name} has changed")
        return data

    def check(self, entry: Entry, by_hash: bool = True) -> None:
        """Raise `DamagedEntryError` unless every file is as it was written."""
        if by_hash:
            for name in entry.files:
                self.read_file(entry, name)
            return
        sizes = {found.path: found.size for found in self.objects.list(entry.folder)}
        for name, (size, _) in entry.files.items():
            if sizes.get(f"{entry.folder}/{name}") != size:
                raise entry.damaged(f"{name} is missing or cut short")

    def new_folder(self, kind: str) -> str:
        return f"data/{kind}/{uuid.uuid4().hex}"

    def write_files(self, folder: str, contents: dict[str, bytes]) -> Files:
        for name, data in contents.items():
            self.objects.put(f"{folder}/{name}", data)
        return {name: (len(data), digest(data)) for name, data in contents.items()}

    def publish(
        self, recipe: Recipe, info: dict[str, Any], folder: str = "", files: Files | None = None
    ) -> Entry:
        """Make written files an entry. If a sound one got there first, that one is returned."""
        made = {
            "priortrack": _own_version(),
            "host": socket.gethostname(),
            "time": datetime.now(UTC).isoformat(timespec="seconds"),
        }
        entry = Entry(recipe.kind, recipe.key, recipe.redacted, made, info, folder, files or {})
        path, manifest = _manifest_path(recipe.kind, recipe.key), entry.to_manifest()
        if not self.objects.create(path, manifest):
            with contextlib.suppress(DamagedEntryError):
                if earlier := self.read_entry(recipe.kind, recipe.key):
                    self.check(earlier)
                    return earlier
            self.objects.put(path, manifest)
        return Entry.from_manifest(manifest, recipe.kind, recipe.key)

    def discard(self, kind: str, key: str) -> None:
        """Forget an entry. Its files become orphans, which clean-up collects."""
        self.objects.delete(_manifest_path(kind, key))

    def list_keys(self, kind: str = "") -> Iterator[tuple[str, str]]:
        """The kind and key of every entry, or of those of one kind."""
        for found in self.objects.list(f"entries/{kind}"):
            parts = found.path.split("/")
            if len(parts) == 3 and parts[2].endswith(".json") and not parts[2].startswith("."):
                yield parts[1], parts[2].removesuffix(".json")

    def survey(self, kind: str = "", by_hash: bool = False) -> Iterator[Entry | DamagedEntryError]:
        """Every entry, or what is wrong with it. Without `by_hash`, only manifests are read."""

        def examine(place: tuple[str, str]) -> Entry | DamagedEntryError | None:
            try:
                entry = self.read_entry(*place)
                if entry and by_hash:
                    self.check(entry)
            except DamagedEntryError as error:
                return error
            return entry

        return filter(None, self.objects.map(examine, sorted(self.list_keys(kind))))

    def _open(self) -> str:
        """Check the format, making the store if it is new. Returns what tells it from any other."""
        marker = self.objects.get(_MARKER)
        if marker is None:
            self.objects.create(_MARKER, seal({"format": FORMAT_VERSION, "id": uuid.uuid4().hex}))
            marker = self.objects.get(_MARKER) or b""
        fields = unseal(marker)
        if fields is None:
            raise InputError(
                f"{self.location}/{_MARKER} is damaged: delete that file, and it will be made again"
            )
        if fields["format"] > FORMAT_VERSION:
            raise InputError(
                f"the store {self.location} has format {fields['format']}: "
                "upgrade priortrack to open it"
            )
        return str(fields["id"])


class _Reopened(Store):
    """A store as a worker receives it. It connects on first use, with the worker's credentials."""

    def __init__(self, location: str, identity: str) -> None:
        self.location, self.identity = location, identity

    @functools.cached_property
    def objects(self) -> Objects:  # type: ignore[override]
        if (unseal(_read_marker(self.location) or b"") or {}).get("id") != self.identity:
            raise InputError(
                f"the store {self.location} cannot be seen: put it on a shared file system or on S3"
            )
        return Objects(self.location)


@functools.lru_cache(maxsize=8)
def _reopen(location: str, identity: str) -> Store:
    return _Reopened(location, identity)


def _read_marker(location: str) -> bytes | None:
    """The marker of the store at a place, without making a folder there."""
    is_there = location.startswith("s3://") or os.path.isdir(location)
    return Objects(location).get(_MARKER) if is_there else None


def _manifest_path(kind: str, key: str) -> str:
    return f"entries/{kind}/{key}.json"


@functools.cache
def _own_version() -> str:
    return importlib.metadata.version("priortrack")
