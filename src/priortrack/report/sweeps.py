"""How a sweep's score varies: heat maps over two settings, and a curve for each one."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from priortrack.report.charts import GREY, Axis, Chart, HeatMap, Plot, Series, Style
from priortrack.report.record import Record, Row
from priortrack.summary import ranking_auc

_USUAL_PAIR = ("lambda1", "lambda2")
_MOST_MAPS = _MOST_CELLS = 12
_MOST_TICKS = 8


class _Grid:
    """One tracker's finished points, the best first. A point is its values as text."""

    def __init__(self, tracker: str, rows: list[Row]) -> None:
        self.tracker = tracker
        self.points = [{name: _text(v) for name, v in row["point"].items()} for row in rows]
        self.scores = [ranking_auc(row) for row in rows]
        self.axes: dict[str, dict[str, Any]] = {}
        for name in rows[0]["point"]:
            values = {_text(row["point"][name]): row["point"][name] for row in rows}
            if len(values) > 1:
                order = sorted(values, key=values.__getitem__ if _are_numbers(values) else None)
                self.axes[name] = {text: values[text] for text in order}

    def near_best(self, name: str, count: int) -> list[str]:
        """A setting's values, or if there are many, those about the winner's."""
        values = list(self.axes[name])
        first = min(values.index(self.points[0][name]) - count // 2, len(values) - count)
        return values[max(first, 0) :][:count]


def sweep_charts(record: Record) -> list[Chart]:
    by_tracker = defaultdict(list)
    for row in record.rows:
        if row["complete"]:
            by_tracker[row["tracker"]].append(row)
    grids = [_Grid(tracker, rows) for tracker, rows in by_tracker.items()]
    maps = [one for grid in grids for one in _heat_maps(grid)]
    return [*maps, *(_curve(grid, name) for grid in grids for name in grid.axes)]


def _heat_maps(grid: _Grid) -> Iterator[HeatMap]:
    """One for each choice of the other settings, of the best few, all on one scale."""
    if len(grid.axes) < 2:
        return
    down, across, *others = sorted(grid.axes, key=lambda name: name not in _USUAL_PAIR)
    cells: dict[tuple[str, ...], dict[tuple[str, str], float]] = defaultdict(dict)
    for point, score in zip(grid.points, grid.scores, strict=True):
        cells[tuple(point[name] for name in others)][point[down], point[across]] = score
    rows, columns = grid.near_best(down, _MOST_CELLS), grid.near_best(across, _MOST_CELLS)
    orders = [list(grid.axes[name]) for name in others]
    choices = sorted(list(cells)[:_MOST_MAPS], key=lambda c: list(map(list.index, orders, c)))
    values = [[[cells[c].get((y, x), math.nan) for x in columns] for y in rows] for c in choices]
    span = float(np.nanmin(values)), float(np.nanmax(values))
    for choice, table in zip(choices, values, strict=True):
        subject = " ".join([grid.tracker, *map("{}={}".format, others, choice)])
        yield HeatMap(f"AUC: {subject}", across, down, columns, rows, table, span)


def _curve(grid: _Grid, name: str) -> Plot:
    values = grid.axes[name]
    is_number = _are_numbers(values)
    texts = list(values) if is_number else grid.near_best(name, _MOST_TICKS)
    x, axis = _placed(name, texts, [values[text] for text in texts] if is_number else None)
    at_best, everywhere = {}, defaultdict(list)
    for point, score in zip(grid.points, grid.scores, strict=True):
        everywhere[point[name]].append(score)
        if {**point, name: grid.points[0][name]} == grid.points[0]:
            at_best[point[name]] = score
    curves = [("", [at_best.get(text, math.nan) for text in texts], Style.numbered(0))]
    if len(grid.axes) > 1:
        means = [float(np.mean(everywhere[text])) for text in texts]
        curves = [
            ("Other settings as the winner's", *curves[0][1:]),
            ("Mean over the other settings", means, Style(GREY, (4, 2))),
        ]
    scores = [y for _, y, _ in curves]
    return Plot(
        f"AUC against {name}: {grid.tracker}",
        axis,
        Axis.over("Success AUC", max(np.nanmin(scores) - 0.005, 0), np.nanmax(scores) + 0.005),
        [Series(label, x, y, style, is_number, len(x) <= 40) for label, y, style in curves],
    )


def _placed(name: str, texts: list[str], numbers: list[float] | None) -> tuple[list[float], Axis]:
    """Where each value goes along its axis."""
    if numbers is None:
        x = [float(n) for n in range(len(texts))]
    elif 0 < 30 * numbers[0] <= numbers[-1]:
        x, name = [math.log10(n) for n in numbers], f"{name}, on a log scale"
    else:
        x = numbers
    margin, ticks = (x[-1] - x[0]) * (0.04 if numbers else 0.5 / (len(x) - 1)), [(x[0], texts[0])]
    for place, text in zip(x, texts, strict=True):
        if place - ticks[-1][0] >= (x[-1] - x[0]) / _MOST_TICKS:  # Labels must not collide.
            ticks.append((place, text))
    return x, Axis(name, x[0] - margin, x[-1] + margin, ticks)


def _are_numbers(values: dict[str, Any]) -> bool:
    numbers = [v for v in values.values() if type(v) in (int, float) and math.isfinite(v)]
    return len(set(numbers)) == len(values)


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)
