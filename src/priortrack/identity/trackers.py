"""What decides a track besides its frames and first box, for the store, the page and got10k."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from priortrack.identity.hashes import digest, hash_files
from priortrack.identity.user_code import UserCode
from priortrack.identity.versions import NUMERIC_LIBRARIES, OPENCV, versions_of
from priortrack.prior import Prior
from priortrack.trackers.registry import TrackerSpec


class TrackerIdentities:
    """Users' code is hashed once, and so is what their settings name, such as a model's weights."""

    def __init__(self, specs: Collection[TrackerSpec]) -> None:
        users = [spec for spec in specs if not spec.is_built_in]
        self.code = {name: UserCode.of(name) for name in {spec.name for spec in users}}
        texts = {text for spec in users for text in _texts_in(spec.settings)}
        self._file_hashes = {text: _hash_tree(Path(text)) for text in texts if os.path.exists(text)}

    def of(self, spec: TrackerSpec, seed: int, prior_fingerprint: str | None) -> dict[str, Any]:
        identity: dict[str, Any] = {
            "tracker": spec.name,
            "settings": spec.settings,
            "versions": versions_of("track", OPENCV, *NUMERIC_LIBRARIES, *spec.libraries),
        }
        if spec.uses_seed:
            identity["seed"] = seed
        if spec.uses_prior:
            identity["prior"] = prior_fingerprint
        if not spec.is_built_in:
            identity["code"] = self.code[spec.name].identity
            identity["files"] = [
                self._file_hashes.get(text) for text in sorted(_texts_in(spec.settings))
            ]
        return identity


def tracker_key(spec: TrackerSpec, seed: int, prior: Prior | None) -> str:
    return digest(TrackerIdentities([spec]).of(spec, seed, prior.fingerprint if prior else None))


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(inner)


def _hash_tree(root: Path) -> str:
    files = sorted(path for path in (root, *root.rglob("*")) if path.is_file())
    return digest([[str(path.relative_to(root)) for path in files], hash_files(files)])
