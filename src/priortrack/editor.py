"""Drawing, tracking and correcting targets in one video, with undo. Any thread may call it."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from numpy.typing import ArrayLike

from priortrack.boxes import check_box
from priortrack.errors import InputError, WorkError, check_integer
from priortrack.exporting import Track, export
from priortrack.legs import LegProgress, track_legs
from priortrack.overlay import overlay_writer
from priortrack.saved_work import SavedWork
from priortrack.snapshot import Snapshot
from priortrack.sources import Frame, SeekableSource
from priortrack.stretches import Drawn, Leg, legs_of, longest_legs, stitch
from priortrack.trackers.base import Tracker

_SAVE_EVERY = 1.0  # seconds


class Editor:
    """Tracking runs on a thread of its own. An edit pauses it."""

    def __init__(
        self, source: SeekableSource, make_tracker: Callable[[], Tracker], work: SavedWork
    ) -> None:
        self.source, self.work, self._make_tracker = source, work, make_tracker
        self.n_frames = source.count()
        self.latest: Frame | None = None  # the frame that was tracked last
        self.problem: str | None = None  # why tracking stopped, or the video ends early
        try:
            source.check_whole()
        except InputError as error:
            self.problem = str(error)
        self._lock, self._reading = threading.RLock(), threading.Lock()
        self._pause, self._cancelled = threading.Event(), threading.Event()
        self._worker: threading.Thread | None = None
        self._legs: dict[Leg, LegProgress] = {}
        self._stitched_counts: list[int] | None = None
        self._load()
        self._resources = contextlib.ExitStack()
        self._read = self._resources.enter_context(source.reader())
        self.height, self.width = self.frame(0).image.shape[:2]

    def close(self) -> None:
        self.cancel_exports()
        self.stop()
        with self._reading:
            self._resources.close()

    def cancel_exports(self) -> None:
        """For good. An overlay can take minutes, which nobody who is leaving wants to wait."""
        self._cancelled.set()

    def frame(self, number: int) -> Frame:
        self.check_frame(number)
        with self._reading:
            frame = self._read(number)
        if frame is None:
            raise InputError(f"{self.source.name} has lost frame {number}: open it again")
        return frame

    def add_target(self, frame: int, box: ArrayLike) -> None:
        with self._lock:
            self._edit([*self.targets, self._drawn(frame, box)], track=False)

    def set_box(self, target: int, frame: int, box: ArrayLike) -> None:
        """If the target has been tracked, the stretches on either side are tracked again."""
        with self._lock:
            self._redraw(target, {**self._target(target), **self._drawn(frame, box)})

    def remove_box(self, target: int, frame: int) -> None:
        """A target goes with its last box."""
        with self._lock:
            self._redraw(target, {n: box for n, box in self._target(target).items() if n != frame})

    def remove_target(self, target: int) -> None:
        with self._lock:
            self._target(target)
            self._redraw(target, {})

    def undo(self) -> None:
        with self._paused():
            self.work.move(-1)

    def redo(self) -> None:
        with self._paused():
            self.work.move(1)

    @property
    def is_tracking(self) -> bool:
        """An edit's pause does not count."""
        with self._lock:
            return self._worker is not None and self._worker.is_alive()

    def start(self) -> None:
        """Track whatever is due, and return at once."""
        with self._lock:
            if not self.is_tracking and any(leg.is_due for leg in self._legs.values()):
                self._pause.clear()
                self.problem = self.latest = None
                self._worker = threading.Thread(target=self._track)
                self._worker.start()

    def stop(self) -> None:
        with self._lock:
            self._pause.set()
            self.wait()

    def wait(self) -> None:
        if self._worker:
            self._worker.join()

    def snapshot(self) -> Snapshot:
        with self._lock:
            is_tracking = self.is_tracking  # First, so that False comes with the final rows.
            done = {leg: progress.rows for leg, progress in self._legs.items()}
            if (counts := [len(rows) for rows in done.values()]) != self._stitched_counts:
                self._stitched_counts = counts
                self._tables = [stitch(d, self.n_frames, done.__getitem__) for d in self.targets]
            n_due = sum(len(leg.frames_left) for leg in self._legs.values() if leg.is_due)
            return Snapshot(self.targets, self._tables, is_tracking, n_due)

    def export(self, out: Path, format_name: str) -> list[Path]:
        """As `track` writes it. Frames that are not tracked yet have no box."""
        snapshot = self._snapshot_to_export()
        track = Track(self.source, (self.width, self.height), len(snapshot.targets), snapshot)
        return export(track, out, format_name)

    def export_video(self, out: Path) -> None:
        snapshot = self._snapshot_to_export()
        with (
            overlay_writer(out, self.source.rate) as draw,
            contextlib.closing(self.source.frames(0, self.n_frames)) as frames,
        ):
            for frame in frames:
                if self._cancelled.is_set():
                    raise WorkError("the export was cancelled")
                draw(frame, snapshot.row(frame.number).results)

    def _snapshot_to_export(self) -> Snapshot:
        if not (snapshot := self.snapshot()).targets:
            raise InputError("there is nothing to export: draw a box first")
        return snapshot

    def check_frame(self, number: int) -> None:
        check_integer("the frame", number, 0, self.n_frames - 1)

    def _drawn(self, frame: int, box: ArrayLike) -> Drawn:
        self.check_frame(frame)
        return {frame: check_box(box, (self.height, self.width))}

    def _target(self, target: int) -> Drawn:
        if not 0 <= target < len(self.targets):
            raise InputError(f"there is no target {target}: draw its box first")
        return self.targets[target]

    def _redraw(self, target: int, drawn: Drawn) -> None:
        old_legs = legs_of(self.targets[target], self.n_frames)
        was_tracked = any(self._legs[leg].n_done for leg in old_legs)
        targets = [*self.targets[:target], *filter(None, [drawn]), *self.targets[target + 1 :]]
        self._edit(targets, track=was_tracked and bool(drawn))

    def _edit(self, targets: Sequence[Drawn], track: bool) -> None:
        if targets != self.targets:
            with self._paused():
                self.work.record(targets)
            if track:
                self.start()

    @contextlib.contextmanager
    def _paused(self) -> Iterator[None]:
        with self._lock:
            was_tracking = self.is_tracking
            self.stop()
            yield
            self.problem = None
            self._load()
            if was_tracking:
                self.start()

    def _load(self) -> None:
        self.targets, self._stitched_counts = self.work.targets(), None
        legs = {}
        for leg, length in longest_legs(self.targets, self.n_frames).items():
            progress = self._legs.get(leg)  # Its tracker can go on, unless the file has cut it.
            if not progress or progress.n_saved != self.work.leg_length(leg):
                progress = LegProgress(leg, self.work.read_leg(leg))
            progress.resize(length)
            legs[leg] = progress
        self._legs = legs

    def _track(self) -> None:
        frames = track_legs(self.source, self._legs.values(), self._make_tracker)
        try:
            with contextlib.closing(frames), contextlib.ExitStack() as at_the_end:
                at_the_end.callback(self._save)
                saved_at = time.monotonic()
                for frame in frames:
                    self.latest = frame
                    if self._pause.is_set():
                        break
                    if time.monotonic() - saved_at > _SAVE_EVERY:
                        self._save()
                        saved_at = time.monotonic()
        except (InputError, WorkError) as error:
            self.problem = str(error)
        except Exception as error:  # Nobody waits on this thread to hear of it.
            self.problem = str(WorkError.caused_by(error))

    def _save(self) -> None:
        unsaved = [leg for leg in self._legs.values() if leg.n_done > leg.n_saved]
        self.work.extend_legs([(leg.leg, leg.n_saved, leg.rows[leg.n_saved :]) for leg in unsaved])
        for leg in unsaved:
            leg.n_saved = leg.n_done
