"""Content hashes. Those of users' files are remembered for as long as a file is untouched."""

import contextlib
import hashlib
import json
import os
import sqlite3
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import platformdirs

from priortrack.files import naming

# Some file systems keep times to 2 s. A file this fresh could change again and look the same.
_SETTLING_NS = 3_000_000_000


def digest(value: Any) -> str:
    """SHA-256 of bytes, or of anything else as canonical JSON."""
    data = value if isinstance(value, bytes) else json.dumps(value, sort_keys=True).encode()
    return hashlib.sha256(data).hexdigest()


def hash_files(paths: Sequence[Path]) -> list[str]:
    """The SHA-256 of each file. One is read again if its size, times or inode have changed."""
    hashes, learned = [], []
    with contextlib.closing(_open_memory()) as memory:
        for path in paths:
            with naming(path, "read"):
                place, status = os.fsencode(os.path.abspath(path)), path.stat()
                stamp = (
                    f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
                )
                if known := _recall(memory, place, stamp):
                    hashes.append(known)
                    continue
                is_settled = (
                    time.time_ns() - max(status.st_mtime_ns, status.st_ctime_ns) > _SETTLING_NS
                )
                with path.open("rb") as file:
                    hashes.append(hashlib.file_digest(file, "sha256").hexdigest())
            if is_settled:
                learned.append((place, stamp, hashes[-1]))
        with contextlib.suppress(sqlite3.Error), memory:
            memory.executemany("REPLACE INTO hashes VALUES (?, ?, ?)", learned)
    return hashes


def _recall(memory: sqlite3.Connection, place: bytes, stamp: str) -> str | None:
    with contextlib.suppress(sqlite3.Error):
        query = "SELECT hash FROM hashes WHERE place = ? AND stamp = ?"
        for (known,) in memory.execute(query, (place, stamp)):
            return str(known)
    return None


def _open_memory() -> sqlite3.Connection:
    """The memory only saves time: where it cannot be kept, every file is read."""
    try:
        folder = platformdirs.user_cache_path("priortrack", ensure_exists=True)
        memory = sqlite3.connect(folder / "file-hashes.sqlite")
        memory.execute("CREATE TABLE IF NOT EXISTS hashes (place BLOB PRIMARY KEY, stamp, hash)")
    except (OSError, sqlite3.Error):
        return sqlite3.connect(":memory:")
    return memory
