"""A record's figures and tables as files for a paper."""

import base64
import re
from collections.abc import Callable
from pathlib import Path

from priortrack.figures import figure_file
from priortrack.figures.charts import draw_chart
from priortrack.files import write_bytes
from priortrack.progress import progress_bar
from priortrack.report import plots, sheets
from priortrack.report.record import Record
from priortrack.report.sheet_files import to_csv, to_latex
from priortrack.report.sweeps import sweep_charts

_LONGEST_NAME = 60  # Four bytes a letter still fit a file name.


def export(record: Record, folder: Path) -> None:
    """Fill FOLDER/tables, FOLDER/figures and FOLDER/failures."""
    name_of = _namer()
    tables = [
        sheets.ranking_sheet(record),
        *sheets.sequence_sheets(record),
        *sheets.attribute_sheets(record),
    ]
    for sheet in tables:
        write_bytes(
            folder / "tables" / f"{(name := name_of(sheet.title))}.csv", to_csv(sheet).encode()
        )
        write_bytes(folder / "tables" / f"{name}.tex", to_latex(sheet).encode())
    for sheet in sheets.full_sheet(record), sheets.runs_sheet(record.rows):  # Too long for a paper.
        write_bytes(folder / "tables" / f"{name_of(sheet.title)}.csv", to_csv(sheet).encode())

    maps, curves = sweep_charts(record)
    charts = [*plots.overall_plots(record), *maps, *curves, *plots.attribute_plots(record)]
    for sequence in record.attributes:
        charts += plots.time_plots(record, sequence)
        for row, _, course in plots.courses_on(record, sequence):
            if "picture" in course:
                name = name_of(f"{sequence} {row['label']}")
                write_bytes(
                    folder / "failures" / f"{name}.jpg", base64.b64decode(course["picture"])
                )
    with progress_bar("drawing", "figures", len(charts)) as progress:
        for chart in charts:
            stem = folder / "figures" / name_of(chart.title)
            with figure_file(Path(f"{stem}.pdf"), Path(f"{stem}.svg")) as figure:
                draw_chart(figure, chart)
            progress.update()


def _namer() -> Callable[[str], str]:
    """Turns titles into names that are safe in a shell and in LaTeX, and never the same twice."""
    taken: set[str] = set()

    def name_of(title: str) -> str:
        name = stem = "-".join(re.findall(r"[^\W_]+", title.lower()))[:_LONGEST_NAME]
        count = 1
        while name in taken:
            name = f"{stem}-{(count := count + 1)}"
        taken.add(name)
        return name

    return name_of
