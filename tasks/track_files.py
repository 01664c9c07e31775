"""An experiment's stored tracks as the text files that its dataset's toolkit reads."""

import itertools
from pathlib import Path
from urllib.parse import quote

import numpy as np

from priortrack.annotations import write_boxes
from priortrack.result_files import run_names, write_repetitions
from priortrack.tasks.experiment import Experiment, Track
from priortrack.tasks.scores import stored_boxes


def write_tracks(experiment: Experiment, protocol: str, folder: Path) -> None:
    """FOLDER/CONFIGURATION/[seed-N/]SEQUENCE.txt, or for GOT-10k a repetition for each seed."""

    def boxes_of(track: Track) -> np.ndarray:
        return stored_boxes(experiment.store, experiment.store.require("track", track.key))

    for (number, clip_number), units in itertools.groupby(experiment.units(), lambda u: u[:2]):
        label, clip = experiment.configurations[number].label, experiment.clips[clip_number]
        place = folder / quote(label.replace(" ", ",").replace(":", "."), safe="=,")
        by_seed = {unit.seed: experiment.tracks(unit) or [] for unit in units}
        origin = clip.conventions.origin
        if clip.conventions.numbers_repetitions and protocol == "ope":
            passes = [track for (track,) in by_seed.values()] if all(by_seed.values()) else []
            seconds = [track.cpu_seconds for track in passes]
            write_repetitions(place, clip.name, list(map(boxes_of, passes)), seconds, origin)
            continue
        for seed, tracks in by_seed.items():
            inner = place / f"seed-{seed}" if len(by_seed) > 1 else place
            for start, name in enumerate(run_names(clip.name, protocol, len(clip.starts))):
                path = inner / f"{name}.txt"
                if tracks:
                    write_boxes(path, boxes_of(tracks[start]), origin)
                else:  # An earlier experiment's file must not pass for this one's.
                    path.unlink(missing_ok=True)
