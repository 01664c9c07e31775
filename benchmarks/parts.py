"""Each part's worth: the AUC with one part of `fused`, or one departure from a paper, taken out.

Name trackers to run only those. The runs are kept in your store.
"""

from common import DATA, show

# isort: split
import sys

from services import dask_cluster, prefect_server

from priortrack.flows import evaluate
from priortrack.trackers.psp_settings import PspSettings
from priortrack.trackers.tvp_settings import TvpSettings

SHORT = "Bird2,CarScale,Couple,Crossing,David3,Deer,Dog,Football1,Freeman1,Toy"
FUSED_PARTS = [
    {"judge": "none"},
    {"judge": "sift"},
    {"audit": False},
    {"search_views": 0},
    {"colour": 0},
    {"scale": False},
    {"rotation": False},
]


def departures(paper: dict) -> list[dict]:
    """The paper's smaller step belongs with its resampling."""
    step = {"sigma_position": paper["sigma_position"]}
    return [{k: v} | (step if k == "resample" else {}) for k, v in paper.items() if k not in step]


PLANS = {  # the changes, the sequences and the seeds
    "fused": (FUSED_PARTS, None, "0-4"),
    "tvp": (departures(TvpSettings.PAPER), SHORT, "0"),
    "psp": (departures(PspSettings.PAPER), SHORT, "0-1"),
}

with prefect_server(), dask_cluster(2) as scheduler:
    for name in sys.argv[1:] or PLANS:
        changes, sequences, seeds = PLANS[name]
        where = {"sequences": sequences, "seeds": seeds, "scheduler": scheduler}
        scores = [
            evaluate(DATA / "sequences", name, settings=change, **where)["trackers"][name]
            for change in ({}, *changes)
        ]
        show(
            [
                {name: change or "defaults", "AUC": row["auc"], "±": row["auc_seed_sd"]}
                for change, row in zip(({}, *changes), scores, strict=True)
            ]
        )
