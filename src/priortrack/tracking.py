"""Following targets through frames, and through a range of a source into files."""

import contextlib
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from priortrack.datasets import check_not_truth
from priortrack.errors import InputError, check_integer
from priortrack.exporting import Track, csv_writer, export
from priortrack.files import PathLike, naming
from priortrack.overlay import overlay_writer
from priortrack.progress import progress_bar
from priortrack.rows import Row, RowFile, values_of
from priortrack.sources import Frame, Frames, open_source, seekable
from priortrack.track_formats import FORMATS, choose_format, otb_paths, partial_path
from priortrack.trackers.base import Result, Tracker

_LAST_FRAME = 10**9  # A year of video.

Target = tuple[Tracker, ArrayLike]  # and its first box


@dataclass(frozen=True)
class Span:
    """The frames to track, with both ends. Those before `box_frame` are tracked backward."""

    start: int = 0
    end: int | None = None  # by default the source's last frame
    box_frame: int | None = None  # where the boxes were drawn; by default `start`

    def __post_init__(self) -> None:
        check_integer("--start", self.start, 0, _LAST_FRAME)
        if self.end is not None:
            check_integer("--end", self.end, 0, _LAST_FRAME)
            if self.end < self.start:
                raise InputError(
                    f"--end {self.end} is before --start {self.start}: to track backward, give "
                    f"--start {self.end} --end {self.start} --box-frame {self.start}"
                )
        check_integer(
            "--box-frame", self.boxed, self.start, _LAST_FRAME if self.end is None else self.end
        )

    @property
    def boxed(self) -> int:
        return self.start if self.box_frame is None else self.box_frame


def follow(
    frames: Iterable[Frame], targets: Sequence[Target]
) -> Iterator[tuple[Frame, list[Result]]]:
    """Each frame with every target's result. The boxes are in the first frame given."""
    for count, frame in enumerate(frames):
        yield frame, [step(tracker, frame, box, count == 0)[0] for tracker, box in targets]


def step(tracker: Tracker, frame: Frame, box: ArrayLike, is_first: bool) -> tuple[Result, float]:
    """One frame's result, and the seconds that it took."""
    start = time.perf_counter()
    if is_first:
        return tracker.init(frame.image, box), time.perf_counter() - start
    try:
        return tracker.update(frame.image), time.perf_counter() - start
    except InputError as error:
        raise InputError(f"at frame {frame.number}, {error}") from None


def track_to_files(
    source: PathLike,
    targets: Sequence[Target],
    out: Path,
    video: Path | None = None,
    *,
    span: Span = Span(),
    format_name: str | None = None,
    corners: bool = False,
    times: bool = False,
) -> tuple[int, list[Path]]:
    """Write the track, and the overlay video if asked. Returns the count of frames, and the files.

    Rows go to NAME.partial.csv as they come. No other file is touched unless tracking finishes.
    """
    format_name = choose_format(out, format_name)
    if (corners or times) and format_name != "csv":
        raise InputError(f"{format_name} has no place for --corners or --times: leave them out")
    if video and Path(source).resolve() in (video.resolve(), partial_path(video).resolve()):
        raise InputError(f"the source {source} and --video must be different files")
    frames = open_source(source, threaded=True)
    named = out.with_suffix(".csv") if FORMATS[format_name] else out / f"{frames.stem}.csv"
    partial = partial_path(named)
    check_not_truth(Path(source), otb_paths(out, len(targets)) if format_name == "otb" else [out])
    stop = None if span.end is None else span.end + 1
    n_stated = min(filter(None, [frames.n_frames, stop]), default=None)

    with contextlib.ExitStack() as stack:
        rows = stack.enter_context(contextlib.closing(RowFile(span.start, len(targets))))
        journal = stack.enter_context(_journal(partial, corners, times))
        draw = stack.enter_context(overlay_writer(video, frames.rate)) if video else None
        progress = stack.enter_context(
            progress_bar("tracking", "frames", n_stated and n_stated - span.start)
        )

        def tracked(passing: Frames) -> Iterator[Frame]:
            stack.callback(passing.close)
            for count, frame in enumerate(passing):
                steps = [step(tracker, frame, box, count == 0) for tracker, box in targets]
                if frame.number not in rows.frames:  # Both directions begin on the boxed frame.
                    values = np.array([values_of(*done) for done in steps])
                    rows.add(row := Row(frame.number, float(frame.time), values))
                    journal(row)
                    progress.update()
                yield frame

        if span.boxed > span.start:
            for _ in tracked(seekable(frames).backward(span.boxed, span.start)):
                pass
            if draw:  # A video is written forward, so these frames are decoded again.
                for frame in frames.frames(span.start, span.boxed):
                    draw(frame, rows[frame.number].results)
        for frame in tracked(frames.frames(span.boxed, stop)):
            if draw:
                draw(frame, rows[frame.number].results)
        height, width = frame.image.shape[:2]
        track = Track(frames, (width, height), len(targets), rows, corners, times)
        written = export(track, out, format_name)
    return len(rows.frames), written + ([video] if video else [])


@contextlib.contextmanager
def _journal(path: Path, corners: bool, times: bool) -> Iterator[Callable[[Row], None]]:
    """Gives `write(row)`. Even a killed process leaves the rows; finished work leaves none."""
    n_frames, write_row = 0, None
    with contextlib.ExitStack() as stack:

        def write(row: Row) -> None:
            nonlocal n_frames, write_row
            if write_row is None:  # Not sooner: a refusal must spare an earlier run's rows.
                with naming(path, "write"):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    file = path.open("w", buffering=1, newline="", encoding="utf-8")
                write_row = csv_writer(stack.enter_context(file), corners, times)
            write_row(row)
            n_frames += 1

        try:
            yield write
        except BaseException as error:
            if n_frames:
                error.add_note(f"the {n_frames} frames so far are kept in {path}")
            raise
    path.unlink(missing_ok=True)
