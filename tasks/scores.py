"""The score stage: one sequence's tracks against its truth."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from priortrack.protocols import Start, score_runs
from priortrack.storage.entries import Entry, Recipe
from priortrack.storage.store import Store


@dataclass(frozen=True)
class Scoring:
    recipe: Recipe
    track_keys: list[str]
    starts: list[Start]
    truth: np.ndarray
    absent: np.ndarray | None


def score_tracks(store: Store, scorings: list[Scoring]) -> None:
    """Several at a time, for one is less work than sending it."""
    for scoring in scorings:
        tracks = [store.require("track", key) for key in scoring.track_keys]
        runs = [stored_boxes(store, track) for track in tracks]
        frame_size = tracks[0].info["frame_size"]
        scores = score_runs(runs, scoring.starts, scoring.truth, frame_size, scoring.absent)
        store.publish(scoring.recipe, dataclasses.asdict(scores))


def stored_boxes(store: Store, track: Entry) -> np.ndarray:
    from priortrack.storage.arrays import read_array

    return read_array(store, track, "track")[:, :4]
