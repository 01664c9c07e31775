"""Drawn boxes, their history and the legs tracked from them, in an SQLite file."""

import hashlib
import json
import sqlite3
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from priortrack.errors import InputError
from priortrack.files import naming
from priortrack.identity.hashes import digest
from priortrack.rows import COLUMNS
from priortrack.sources import SeekableSource
from priortrack.stretches import Drawn, Leg, longest_legs

FORMAT_VERSION = 1
UNDOS_KEPT_TRACKED = 10
_ROW_BYTES = 8 * len(COLUMNS)
_APPLICATION_ID = int.from_bytes(b"ptrk")
_SAMPLE_BYTES = 1 << 20
_SCHEMA = f"""
    PRAGMA application_id = {_APPLICATION_ID};
    PRAGMA user_version = {FORMAT_VERSION};
    CREATE TABLE work (video TEXT, position INTEGER);
    CREATE TABLE history (position INTEGER PRIMARY KEY, targets TEXT);
    CREATE TABLE legs (leg TEXT, first INTEGER, rows BLOB, PRIMARY KEY (leg, first));
    INSERT INTO history VALUES (0, '[]');
"""


class SavedWork:
    """One video's. Each change is on disk, whole, when its call returns.

    `tracker` names all that decides a leg, so another tracker keeps the boxes and tracks again.
    """

    position: int  # in the history
    last_position: int

    def __init__(self, source: SeekableSource, tracker: str, path: Path | None = None) -> None:
        video = _fingerprint(source)
        self.path = path or platformdirs.user_data_path("priortrack") / "work" / f"{video}.sqlite"
        self._source, self._tracker = source, tracker
        with naming(self.path, "write"):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.open("ab").close()
        self._db = sqlite3.connect(self.path, timeout=0, check_same_thread=False)
        try:
            self._open(video, source.name)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._db.close()

    def targets(self) -> list[Drawn]:
        return self._targets_at(self.position)

    def record(self, targets: Sequence[Drawn]) -> None:
        """A new step in the history, in place of any that were undone.

        Tracked rows go unless this tracker needs them for that step, or for a recent one.
        """
        text = json.dumps([sorted(drawn.items()) for drawn in targets])
        with self._db:
            self._db.execute("DELETE FROM history WHERE position > ?", [self.position])
            self._db.execute("INSERT INTO history VALUES (?, ?)", [self.position + 1, text])
            self._db.execute("UPDATE work SET position = position + 1")
            self._prune_legs(self.position + 1)
        self.position = self.last_position = self.position + 1

    def move(self, steps: int) -> None:
        """Back or forward in the history, as far as it goes."""
        position = min(max(self.position + steps, 0), self.last_position)
        with self._db:
            self._db.execute("UPDATE work SET position = ?", [position])
        self.position = position

    def read_leg(self, leg: Leg) -> np.ndarray:
        parts = self._db.execute(
            "SELECT rows FROM legs WHERE leg = ? ORDER BY first", [self._key(leg)]
        )
        return np.frombuffer(b"".join(part for (part,) in parts), "<f8").reshape(-1, len(COLUMNS))

    def leg_length(self, leg: Leg) -> int:
        query = "SELECT total(length(rows)) FROM legs WHERE leg = ?"
        return int(self._value(query, self._key(leg))) // _ROW_BYTES

    def extend_legs(self, parts: Sequence[tuple[Leg, int, np.ndarray]]) -> None:
        """Each part is a leg, how many of its rows are saved already, and the next ones."""
        with self._db:
            self._db.executemany(
                "INSERT INTO legs VALUES (?, ?, ?)",
                [
                    (self._key(leg), first, rows.astype("<f8").tobytes())
                    for leg, first, rows in parts
                ],
            )

    def _targets_at(self, position: int) -> list[Drawn]:
        text = self._value("SELECT targets FROM history WHERE position = ?", position)
        return [{frame: tuple(box) for frame, box in drawn} for drawn in json.loads(text)]

    def _prune_legs(self, position: int) -> None:
        """A leg that a later box has cut short loses its tail."""
        recent = range(max(position - UNDOS_KEPT_TRACKED, 0), position + 1)
        targets = (drawn for step in recent for drawn in self._targets_at(step))
        lengths = longest_legs(targets, self._source.count())
        needed = {self._key(leg): length for leg, length in lengths.items()}
        parts = self._db.execute("SELECT rowid, leg, first, length(rows) FROM legs").fetchall()
        for part, key, first, size in parts:
            kept = (needed.get(key, 0) - first) * _ROW_BYTES
            if kept <= 0:
                self._db.execute("DELETE FROM legs WHERE rowid = ?", [part])
            elif kept < size:
                cut = "UPDATE legs SET rows = substr(rows, 1, ?) WHERE rowid = ?"
                self._db.execute(cut, [kept, part])

    def _key(self, leg: Leg) -> str:
        return digest([self._tracker, astuple(leg)])[:32]

    def _open(self, video: str, name: str) -> None:
        try:
            # The lock is kept until the file is closed, or the process dies.
            self._db.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
            if not self._value("SELECT count(*) FROM sqlite_master"):
                self._db.executescript(
                    f"BEGIN; {_SCHEMA} INSERT INTO work VALUES ('{video}', 0); COMMIT;"
                )
            if self._value("PRAGMA application_id") != _APPLICATION_ID:
                raise sqlite3.DatabaseError("another program made it")
            if (version := self._value("PRAGMA user_version")) > FORMAT_VERSION:
                raise InputError(
                    f"{self.path} is in format {version}: upgrade priortrack to open it"
                )
            if (verdict := self._value("PRAGMA quick_check(1)")) != "ok":
                raise sqlite3.DatabaseError(verdict)
            saved_video = self._value("SELECT video FROM work")
            self.position = self._value("SELECT position FROM work")
            self.last_position = self._value("SELECT max(position) FROM history")
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                raise InputError(
                    f"{self.path} is open in another `priortrack ui`: stop that, or give --work"
                ) from None
            raise InputError(
                f"{self.path} is damaged or not saved work ({error}): give another --work"
            ) from None
        if saved_video != video:
            raise InputError(
                f"{self.path} is work on another video than {name}: give another --work"
            )

    def _value(self, query: str, *parameters: object) -> Any:
        return self._db.execute(query, parameters).fetchone()[0]


def _fingerprint(source: SeekableSource) -> str:
    """From sizes and a little content, so that a video may be moved or renamed."""
    hashed = hashlib.sha256()
    with naming(source.name, "read"):
        hashed.update(str([path.stat().st_size for path in source.files]).encode())
        for path in (source.files[0], source.files[-1]):
            with path.open("rb") as file:
                hashed.update(file.read(_SAMPLE_BYTES))
                file.seek(max(path.stat().st_size - _SAMPLE_BYTES, 0))
                hashed.update(file.read())
    return hashed.hexdigest()[:24]
