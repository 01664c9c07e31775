"""Tracking through a whole source into a CSV file and an overlay video."""

import contextlib
import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from numpy.typing import ArrayLike

from priortrack.errors import InputError
from priortrack.files import replacing
from priortrack.overlay import overlay_writer
from priortrack.progress import progress_bar
from priortrack.sources import Frame, open_source
from priortrack.trackers.base import CORNER_COLUMNS, RESULT_COLUMNS, Result, Tracker


def follow(
    frames: Iterable[Frame], targets: Sequence[tuple[Tracker, ArrayLike]]
) -> Iterator[tuple[Frame, list[Result]]]:
    """Each frame with every target's result. A target is a tracker and its first box."""
    for number, frame in enumerate(frames):
        if number == 0:
            results = [tracker.init(frame.image, box) for tracker, box in targets]
        else:
            try:
                results = [tracker.update(frame.image) for tracker, _ in targets]
            except InputError as error:
                raise InputError(f"at frame {number}, {error}") from None
        yield frame, results


def track_to_files(
    source: Path,
    targets: Sequence[tuple[Tracker, ArrayLike]],
    out: Path,
    video: Path | None = None,
    corners: bool = False,
) -> int:
    """Write the CSV, and the overlay video if asked. Returns the number of frames.

    Neither file is touched unless tracking finishes.
    """
    if out.suffix.lower() != ".csv":  # A slip must not replace a video, a frame or the truth.
        raise InputError(f"cannot write the rows to {out}: end the name of --out in .csv")
    paths = [path.resolve() for path in (source, out, video) if path]
    if len(set(paths)) < len(paths):
        raise InputError(f"the source {source}, --out and --video must be different files")
    frames = open_source(source)
    with contextlib.ExitStack() as stack:
        write_rows = stack.enter_context(_csv_writer(out, corners))
        write_picture = stack.enter_context(overlay_writer(video, frames.rate)) if video else None
        progress = stack.enter_context(progress_bar("tracking", "frames", frames.n_frames))
        for number, (frame, results) in enumerate(follow(frames, targets)):
            write_rows(number, results)
            if write_picture:
                write_picture(frame, results)
            progress.update()
    return number + 1


@contextlib.contextmanager
def _csv_writer(path: Path, corners: bool) -> Iterator[Callable[[int, Sequence[Result]], None]]:
    """Gives `write(frame number, results)`. If the work stops early, the rows are kept aside."""
    n_frames, columns = 0, RESULT_COLUMNS + (CORNER_COLUMNS if corners else ())
    with replacing(path) as scratch:
        try:
            with scratch.open("w", newline="", encoding="utf-8") as file:
                table = csv.writer(file, lineterminator="\n")
                table.writerow(["frame", "target", *columns])

                def write(number: int, results: Sequence[Result]) -> None:
                    nonlocal n_frames
                    for target, result in enumerate(results):
                        table.writerow([number, target, *result.as_row()[: len(columns)]])
                    n_frames += 1

                yield write
        except BaseException as error:
            if n_frames:
                partial = path.with_name(f"{path.stem}.partial{path.suffix}")
                scratch.replace(partial)
                error.add_note(f"the first {n_frames} frames are kept in {partial}")
            raise
