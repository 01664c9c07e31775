"""A record as one HTML file that loads nothing."""

import math
import shlex
from typing import Any

import jinja2
import numpy as np

from priortrack.report import courses, plots, sheets
from priortrack.report.charts import Axis, HeatMap, Plot, Series
from priortrack.report.record import Record, judged, short
from priortrack.report.sweeps import sweep_charts
from priortrack.summary import paired_difference

_MOST_RANKED, _MOST_LISTED = 100, 500


def render(record: Record) -> bytes:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "cell": sheets.cell_text,
        "command": shlex.join,
        "judged": judged,
        "outline": _outline,
        "percent": lambda share: f"{100 * share:.2f}%",
        "short": short,
    }
    environment.tests |= {
        "finite": math.isfinite,
        "heat_map": lambda chart: isinstance(chart, HeatMap),
    }
    ranked = record.rows[:_MOST_RANKED]
    page = environment.get_template("page.html").render(
        record=record,
        styles={id(row): style for row, style in plots.styled(record)},
        ranked=ranked,
        ranking=sheets.ranking_sheet(record, _MOST_RANKED),
        scale=_interval_scale(ranked),
        top_two=_top_two(record),
        overall=plots.overall_plots(record),
        sweep=list(filter(None, sweep_charts(record))),
        attribute_sheets=sheets.attribute_sheets(record),
        attribute_plots=plots.attribute_plots(record),
        sequence_sheets=sheets.sequence_sheets(record),
        histories=[
            (name, plots.time_plots(record, name), followed)
            for name in record.attributes
            if (followed := plots.courses_on(record, name))
        ],
        keys=sheets.runs_sheet(record.leaders, short),
        hosts=sorted({host for row in record.rows for host in row["timed_on"]}),
        failure_overlap=courses.FAILURE_OVERLAP,
        most_points=courses.MOST_POINTS,
        most_listed=_MOST_LISTED,
        id=id,
        zip=zip,
    )
    return page.encode(errors="replace")  # A folder's name need not be valid Unicode.


def _top_two(record: Record) -> dict[str, Any] | None:
    rows = [row for row in record.rows[:2] if row["complete"]]
    if len(rows) < 2:
        return None
    first, second = ([row["sequences"][name]["auc"] for name in record.judged_on] for row in rows)
    return {"labels": [row["label"] for row in rows], **paired_difference(first, second)}


def _interval_scale(rows: list[dict[str, Any]]) -> Axis:
    figures = [judged(row) for row in rows if row["complete"]]
    ends = [end for one in figures for end in one["auc_interval"] or (0, one["auc"])]
    return Axis.over("", min(ends, default=0), max(ends, default=1))


def _outline(series: Series, plot: Plot) -> str:
    """An SVG path in a square of 1000, which the browser stretches."""
    points = 1000 * np.column_stack([plot.x.place(series.x), 1 - plot.y.place(series.y)])
    is_known = np.isfinite(points).all(axis=1)
    follows = np.concatenate([[False], is_known[:-1]])[is_known].tolist()
    known = points[is_known].round().astype(int).tolist()
    # After a move, a line of no length shows a lone point as a dot.
    return "".join(
        f" {x} {y}" if is_joined else f"M{x} {y} {x} {y}"
        for (x, y), is_joined in zip(known, follows, strict=True)
    )
