"""Leaving a record and a report after a flow, and making the report again from the record."""

import logging
from pathlib import Path
from typing import Any

from priortrack.errors import InputError
from priortrack.files import PathLike, check_suffix, full_path, write_bytes
from priortrack.report.record import Record
from priortrack.storage import experiments
from priortrack.storage.objects import StoreError
from priortrack.storage.store import Store
from priortrack.tasks.records import Recorder

logger = logging.getLogger(__name__)


def report(
    experiment: str | None = None,
    *,
    out: str | Path | None = None,
    export: str | Path | None = None,
    store: str | Path | None = None,
) -> dict[str, Any]:
    """Write the report of an experiment in the store, by default the last. Nothing is run.

    `experiment` is the start of its key. The page goes to `out`, or else to report-KEY.html here.
    The folder `export` gets the figures as PDF and SVG, and the tables as CSV and LaTeX.
    """
    record = experiments.open_record(Store.existing(store), experiment)
    path = check_report_path(out or f"report-{record.name}.html")
    folder = full_path(export) if export else None
    if folder and folder.is_file():
        raise InputError(f"{export} is a file: give --export a folder")
    write_bytes(path, _render(record))
    if folder:
        from priortrack.report import exports

        exports.export(record, folder)
    return {"experiment": record.name, "report": str(path), "export": folder and str(folder)}


def check_report_path(given: PathLike) -> Path:
    path = full_path(given)
    check_suffix(path, "report", (".html", ".htm"))
    if path.is_dir():
        raise InputError(f"{given} is a folder: give the report a file's name")
    return path


def leave_report(
    store: Store, recorder: Recorder, command: list[str], out: Path | None
) -> dict[str, str | None]:
    """Record an experiment, and write its page to `out`, or else to the store."""
    entry = store.find(recorder.recipe)
    record = experiments.read_record(store, entry) if entry else recorder.gather(command)
    page = _render(record)
    left = {"experiment": None, "report": str(out) if out else None}
    try:
        if not entry:
            experiments.publish_record(store, recorder.recipe, record)
        left["experiment"] = record.name
        experiments.mark_latest(store, record)
        left["report"] = left["report"] or experiments.save_page(store, record, page)
    except StoreError as error:  # A store that can only be read still gives its figures.
        logger.warning("no report is kept in the store, though --report FILE works: %s", error)
    if out:
        write_bytes(out, page)
    return left


def _render(record: Record) -> bytes:
    from priortrack.report.page import render  # A flow's work starts without Jinja.

    return render(record)
