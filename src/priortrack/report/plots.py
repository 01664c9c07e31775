"""The plots that compare trackers."""

import math
from collections.abc import Iterator

import numpy as np

from priortrack.metrics import OVERLAP_THRESHOLDS, PIXEL_THRESHOLDS
from priortrack.report.charts import GREY, Axis, Plot, Series, Style
from priortrack.report.record import Record, Row, judged

_MOST_DOTS = 300
_PRECISION_PIXELS = 20


def styled(record: Record) -> Iterator[tuple[Row, Style]]:
    return ((row, Style.numbered(number)) for number, row in enumerate(record.leaders))


def overall_plots(record: Record) -> list[Plot]:
    plots = _curve_plots(list(styled(record)), record.judged_on, record.protocol.upper())
    return [plot for plot in (*plots, _speed_plot(record)) if plot and plot.series]


def attribute_plots(record: Record) -> list[Plot]:
    followed = [(row, style) for row, style in styled(record) if "courses" in row]
    return [
        plot
        for attribute, names in record.by_attribute.items()
        for plot in _curve_plots(followed, names, f"{attribute} ({len(names)})")
        if plot.series
    ]


def _curve_plots(rows: list[tuple[Row, Style]], names: list[str], subject: str) -> list[Plot]:
    """As the field draws them: each legend is in order of the score in its brackets."""

    def series(kind: str, x: np.ndarray, scored: slice | int) -> list[Series]:
        curves = [
            (np.mean([row["curves"][name][kind] for name in names], axis=0), row["label"], style)
            for row, style in rows
            if row["complete"]
        ]
        return [
            Series(f"{label} [{y[scored].mean():.3f}]", x.tolist(), y.tolist(), style)
            for y, label, style in sorted(curves, key=lambda curve: -curve[0][scored].mean())
        ]

    return [
        Plot(
            f"Success: {subject}",
            Axis.over("Overlap threshold", 0, 1),
            Axis.over("Success rate", 0, 1),
            series("success", OVERLAP_THRESHOLDS, slice(None)),
        ),
        Plot(
            f"Precision: {subject}",
            Axis.over("Centre error threshold, pixels", 0, PIXEL_THRESHOLDS[-1]),
            Axis.over("Precision", 0, 1),
            series("precision", PIXEL_THRESHOLDS, _PRECISION_PIXELS),
        ),
    ]


def courses_on(record: Record, name: str) -> list[tuple[Row, Style, Row]]:
    """Each row that was followed through a sequence, with its course."""
    followed = ((row, style) for row, style in styled(record) if name in row.get("courses", {}))
    return [(row, style, row["courses"][name]) for row, style in followed]


def time_plots(record: Record, name: str) -> list[Plot]:
    courses = courses_on(record, name)
    if not courses:
        return []
    last = max(1, courses[0][2]["frames"][-1])
    ticks = [tick for tick in Axis.over("", 0, max(last, 6)).ticks if tick[0] <= last]
    worst = np.nanmax([1, *(error for *_, course in courses for error in course["errors"])])
    return [
        Plot(
            f"{title}: {name}",
            Axis("Frame", 0, last, ticks),
            y,
            [Series(row["label"], c["frames"], c[kind], style) for row, style, c in courses],
        )
        for title, kind, y in (
            ("Overlap", "overlaps", Axis.over("Overlap", 0, 1)),
            ("Centre error", "errors", Axis.over("Centre error, pixels", 0, worst)),
        )
    ]


def _speed_plot(record: Record) -> Plot | None:
    def dots(label: str, rows: list[Row], style: Style) -> Series:
        timed = [row for row in rows if row["complete"] and row["fps"]]
        x, y = [math.log10(row["fps"]) for row in timed], [judged(row)["auc"] for row in timed]
        return Series(label, x, y, style, has_line=False, has_dots=True)

    others = [row for row in record.rows[:_MOST_DOTS] if "curves" not in row]
    series = [
        dots(f"{row['label']} [{row['fps'] or 0:,.0f} fps]", [row], style)
        for row, style in styled(record)
    ]
    series = [one for one in [*series, dots("The next best", others, Style(GREY))] if one.x]
    if not series:
        return None
    speeds, scores = (np.concatenate([getattr(one, axis) for one in series]) for axis in "xy")
    low, high = math.floor(speeds.min()), math.floor(speeds.max()) + 1
    decades = range(low, high + 1, math.ceil((high - low) / 4))
    return Plot(
        "Accuracy against speed",
        Axis("Frames a second, one thread", low, high, [(n, f"{10**n:,}") for n in decades]),
        Axis.over("Success AUC", max(scores.min() - 0.02, 0), min(scores.max() + 0.02, 1)),
        series,
    )
