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
_MOST_TICKS, _MOST_DOTS = 8, 40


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


def sweep_charts(record: Record) -> list[list[Chart]]:
    """The charts over two settings, and those over one."""
    by_tracker = defaultdict(list)
    for row in record.rows:
        if row["complete"]:
            by_tracker[row["tracker"]].append(row)
    grids = [_Grid(tracker, rows) for tracker, rows in by_tracker.items()]
    maps: list[Chart] = [one for grid in grids for one in _heat_maps(grid)]
    return [maps, [_along(grid, name) for grid in grids for name in grid.axes]]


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


def _along(grid: _Grid, name: str) -> Chart:
    """A curve for a setting that is a number, and a table of shades for any other."""
    values, title = grid.axes[name], f"AUC against {name}: {grid.tracker}"
    texts = list(values) if _are_numbers(values) else grid.near_best(name, _MOST_CELLS)
    at_best, everywhere = {}, defaultdict(list)
    for point, score in zip(grid.points, grid.scores, strict=True):
        everywhere[point[name]].append(score)
        if {**point, name: grid.points[0][name]} == grid.points[0]:
            at_best[point[name]] = score
    labels, curves = [""], [[at_best.get(text, math.nan) for text in texts]]
    if len(grid.axes) > 1:
        labels = ["Others as the winner's", "Mean over the others"]
        curves.append([float(np.mean(everywhere[text])) for text in texts])
    low, high = float(np.nanmin(curves)), float(np.nanmax(curves))
    if not _are_numbers(values):
        return HeatMap(title, "", name, labels, texts, np.transpose(curves).tolist(), (low, high))
    x, axis = _placed(name, values)
    styles = Style.numbered(0), Style(GREY, (4, 2))
    series = [
        Series(label, x, y, style, has_dots=len(x) <= _MOST_DOTS)
        for label, y, style in zip(labels, curves, styles, strict=False)
    ]
    return Plot(title, axis, Axis.over("Success AUC", max(low - 0.005, 0), high + 0.005), series)


def _placed(name: str, values: dict[str, float]) -> tuple[list[float], Axis]:
    """Where each value goes along its axis."""
    x = list(values.values())
    if 0 < 30 * x[0] <= x[-1]:
        x, name = list(map(math.log10, x)), f"{name}, on a log scale"
    span, (first, *rest) = x[-1] - x[0], zip(x, values, strict=True)
    ticks = [first]
    for place, text in rest:
        if place - ticks[-1][0] >= span / _MOST_TICKS:  # Labels must not collide.
            ticks.append((place, text))
    return x, Axis(name, x[0] - span / 25, x[-1] + span / 25, ticks)


def _are_numbers(values: dict[str, Any]) -> bool:
    numbers = [v for v in values.values() if type(v) in (int, float) and math.isfinite(v)]
    return len(set(numbers)) == len(values)


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)
