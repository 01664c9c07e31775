"""The report's tables."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from priortrack.metrics import Scores
from priortrack.report.record import Record, Row
from priortrack.tables import filled_columns, ranking_table

_BY_SEQUENCE = {
    "auc": "Success AUC",
    "precision": "Precision",
    "success_rate": "Success rate",
    "centre_error": "Centre error",
}


class Pixels(float):
    """A figure that is shown to one decimal, not three."""


@dataclass(frozen=True)
class Sheet:
    title: str
    header: list[str]
    rows: list[list[Any]]
    best: Callable[[Iterable[float]], float] | None = None  # picks the figure to stress in a row

    def is_text(self, column: int) -> bool:
        return any(isinstance(row[column], str) for row in self.rows)

    def best_of(self, row: list[Any]) -> float | None:
        figures = [cell for cell in row if isinstance(cell, float)]
        return self.best(figures) if self.best and len(figures) > 1 else None


def cell_text(cell: Any) -> str:
    if isinstance(cell, float):
        return f"{cell:,.1f}" if isinstance(cell, Pixels) else f"{cell:.3f}"
    return "-" if cell is None else f"{cell:,}" if isinstance(cell, int) else cell


def ranking_sheet(record: Record, n_rows: int | None = None) -> Sheet:
    table = ranking_table(record.rows[:n_rows])
    header = filled_columns(table)
    return Sheet("Ranking", header, [[_figure(row, name) for name in header] for row in table])


def sequence_sheets(record: Record) -> list[Sheet]:
    parts = dict.fromkeys(record.chosen_on, "chosen on")
    return [
        Sheet(
            f"{title} by sequence",
            ["sequence", *["part"] * bool(parts), *(row["label"] for row in record.leaders)],
            [
                [name, *[parts.get(name, "held out")] * bool(parts)]
                + [_figure(row["sequences"].get(name, {}), figure) for row in record.leaders]
                for name in record.attributes
            ],
            min if figure == "centre_error" else max,
        )
        for figure, title in _BY_SEQUENCE.items()
    ]


def attribute_sheets(record: Record) -> list[Sheet]:
    rows = [row for row in record.leaders if row["complete"]]
    cells = [
        [attribute, len(names)]
        + [float(np.mean([row["sequences"][name]["auc"] for name in names])) for row in rows]
        for attribute, names in record.by_attribute.items()
    ]
    header = ["attribute", "sequences", *(row["label"] for row in rows)]
    return [Sheet("Success AUC by attribute", header, cells, max)] if rows and cells else []


def runs_sheet(rows: list[Row], show_key: Callable[[str], str] = str) -> Sheet:
    cells = [
        [row["label"], name, str(seed), show_key(score), " ".join(map(show_key, tracks))]
        for row in rows
        for name, seed, score, tracks in row["runs"]
    ]
    return Sheet("Keys", ["tracker", "sequence", "seed", "score", "tracks"], cells)


def full_sheet(record: Record) -> Sheet:
    """Every figure of every row on every sequence."""
    cells = [
        [row["label"], name, *(figures[figure] for figure in Scores.FIGURES)]
        for row in record.rows
        for name, figures in row["sequences"].items()
    ]
    return Sheet("All figures", ["tracker", "sequence", *Scores.FIGURES], cells)


def _figure(figures: Row, name: str) -> Any:
    value = figures.get(name)
    is_distance = name in ("centre_error", "centre error") and value is not None
    return Pixels(value) if is_distance else value  # type: ignore[arg-type]
