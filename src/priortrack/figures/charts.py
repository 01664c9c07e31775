"""A report's charts, at the size of a paper's column."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from priortrack.report.charts import Chart, HeatMap, Plot

_WIDTH, _HEIGHT, _LEGEND_LINE, _LETTER = 4.4, 3.2, 0.17, 0.09  # inches


def draw_chart(figure: Figure, chart: Chart) -> None:
    axes = figure.subplots()
    axes.set_title(chart.title)
    if isinstance(chart, HeatMap):
        cell = max(0.55, _width_of(chart.columns))
        width = _width_of(chart.rows) + max(cell * len(chart.columns), _width_of([chart.title]))
        figure.set_size_inches(width + 0.6, 0.35 * len(chart.rows) + 1.2)
        _draw_heat_map(axes, chart)
    else:
        width = max(_WIDTH, 0.7 + _width_of([chart.title, *(one.label for one in chart.series)]))
        figure.set_size_inches(width, _HEIGHT + _LEGEND_LINE * len(chart.legend))
        _draw_plot(figure, axes, chart)


def _width_of(texts: list[str]) -> float:
    return _LETTER * max(map(len, texts))


def _draw_plot(figure: Figure, axes: Axes, plot: Plot) -> None:
    lines = {}
    for number, series in enumerate(plot.series):
        (line,) = axes.plot(
            series.x,
            series.y,
            color=series.style.colour,
            linestyle=(0, series.style.dashes) if series.has_line else "none",
            marker="o" if series.has_dots else "none",
            markersize=5,
            clip_on=False,
            zorder=3 + len(plot.series) - number,  # The best is on top.
        )
        if series.label:
            lines[line] = series.label
    for axis, ours in (axes.xaxis, plot.x), (axes.yaxis, plot.y):
        axis.set_ticks(*zip(*ours.ticks, strict=True))
        axis.set_label_text(ours.label)
    axes.set(xlim=(plot.x.low, plot.x.high), ylim=(plot.y.low, plot.y.high))
    axes.grid(color="0.9")
    if lines:  # Under the plot, where a long label hides no curve.
        figure.legend(
            lines, lines.values(), loc="outside lower left", frameon=False, labelspacing=0.3
        )


def _draw_heat_map(axes: Axes, heat_map: HeatMap) -> None:
    colours = [[heat_map.colours(value) for value in row] for row in heat_map.values]
    axes.pcolormesh(np.array([[to_rgb(fill) for fill, _ in row] for row in colours]))
    for (y, x), value in np.ndenumerate(heat_map.values):
        text = "-" if math.isnan(value) else f"{value:.3f}"
        axes.text(x + 0.5, y + 0.5, text, color=colours[y][x][1], ha="center", va="center")
    axes.set_xticks(np.arange(len(heat_map.columns)) + 0.5, heat_map.columns)
    axes.set_yticks(np.arange(len(heat_map.rows)) + 0.5, heat_map.rows)
    axes.set(xlabel=heat_map.x_label, ylabel=heat_map.y_label, frame_on=False)
    axes.tick_params(length=0)
    axes.invert_yaxis()
