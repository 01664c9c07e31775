"""Results as flat rows, for a terminal or a flow run's page."""

from collections.abc import Mapping, Sequence
from typing import Any


def class_table(result: Mapping[str, Any]) -> list[dict[str, Any]]:
    columns = "regions", "available", "sampled"
    return [
        {"class": name, **{column: counts[column] for column in columns}}
        for name, counts in result["counts"].items()
    ]


def score_table(trackers: Mapping[str, Mapping[str, Any]]) -> list[dict[str, Any]]:
    return [{"tracker": name, **_figures(row)} for name, row in trackers.items()]


def sequence_table(trackers: Mapping[str, Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Each tracker's AUC on each sequence."""
    names = dict.fromkeys(name for row in trackers.values() for name in row["sequences"])
    return [
        {
            "sequence": name,
            **{
                f"{t} AUC": row["sequences"].get(name, {}).get("auc") for t, row in trackers.items()
            },
        }
        for name in names
    ]


def ranking_table(ranking: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """With a held-out part, the figures are that part's, beside the AUC that did the ranking."""
    taken = {"rank", "AUC", "precision", "fps"}  # A user's tracker may have such a setting.
    axes = {name: f"{name}=" if name in taken else name for row in ranking for name in row["point"]}
    return [
        {
            "rank": rank if row["complete"] else None,
            "tracker": row["tracker"],
            **{heading: str(row["point"].get(name, "")) for name, heading in axes.items()},
            **({"AUC chosen on": row["chosen_on"]["auc"]} if "chosen_on" in row else {}),
            **_figures({**row, **row.get("held_out", {})}),
        }
        for rank, row in enumerate(ranking, 1)
    ]


def filled_columns(rows: Sequence[Mapping[str, Any]]) -> list[str]:
    """The columns that have anything in them, in order."""
    filled = {name for row in rows for name, value in row.items() if value not in (None, "")}
    return [name for name in dict.fromkeys(name for row in rows for name in row) if name in filled]


def _figures(row: Mapping[str, Any]) -> dict[str, Any]:
    interval = row["auc_interval"]
    figures = {
        "AUC": row["auc"],
        "95 % interval": "{:.3f} to {:.3f}".format(*interval) if interval else "",
        "seed SD": row["auc_seed_sd"],
        "precision": row["precision"],
        "success rate": row["success_rate"],
        "centre error": row["centre_error"],
    }
    return figures | ({"fps": row["fps"] and round(row["fps"])} if "fps" in row else {})
