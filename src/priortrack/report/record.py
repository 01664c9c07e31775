"""All that a report shows. It stands alone: the dataset and the tracks may be gone by then."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

# A row of a flow's result, with its `label`, and `runs`: each sequence, seed, score key and track
# keys. Leading rows also have `curves`, and some of those `courses`, both by sequence.
Row = dict[str, Any]


@dataclass(frozen=True)
class Record:
    key: str
    time: str
    flow: str
    dataset: str  # its folder's name
    protocol: str
    seeds: list[int]
    command: list[str]
    folder: str  # where the command ran
    store: str
    versions: dict[str, Any]
    attributes: dict[str, list[str]]  # of every sequence that could be read
    chosen_on: list[str]  # the sequences that did the ranking, if others were held out
    failures: list[dict[str, Any]]
    rows: list[Row]  # the best first

    @property
    def name(self) -> str:
        return short(self.key)

    @cached_property
    def judged_on(self) -> list[str]:
        """The sequences whose figures are reported."""
        chosen = set(self.chosen_on)
        return [name for name in self.attributes if name not in chosen]

    @cached_property
    def leaders(self) -> list[Row]:
        """The rows that plots show. A row's place here gives its colour."""
        return [row for row in self.rows if "curves" in row]

    @cached_property
    def by_attribute(self) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for name in self.judged_on:
            for attribute in self.attributes[name]:
                groups.setdefault(attribute, []).append(name)
        return dict(sorted(groups.items()))

    def to_json(self) -> bytes:
        fields = {name: getattr(self, name) for name in self.__dataclass_fields__}
        return json.dumps(fields, ensure_ascii=False).encode(errors="replace")

    @classmethod
    def from_json(cls, data: bytes) -> Self:
        return cls(**json.loads(data))


def short(key: str) -> str:
    return key[:12]


def judged(row: Row) -> Row:
    """A row's figures on the sequences that are reported."""
    return row.get("held_out", row)
