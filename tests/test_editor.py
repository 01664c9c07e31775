"""Drawing, correcting, undoing and saving, without a browser."""

import contextlib
import shutil
import sqlite3

import numpy as np
import pytest
from helpers import encode_video, number_shown, numbered_frames, read_rows, wait_until
from hypothesis import given, settings
from hypothesis import strategies as st

from priortrack import InputError
from priortrack.editor import Editor
from priortrack.errors import WorkError
from priortrack.rows import BOX, COLUMNS, CONFIDENCE, LOST
from priortrack.saved_work import UNDOS_KEPT_TRACKED, SavedWork
from priortrack.sources import open_seekable
from priortrack.stretches import Leg, stitch
from priortrack.trackers.base import Result

N_FRAMES = 40


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return encode_video(tmp_path_factory.mktemp("editor") / "a.mp4", numbered_frames(N_FRAMES), g=9)


class Counter:
    """Its x is the number that it reads in the frame, and its y is that of its first box."""

    def __init__(self, seen, on_frame):
        self.seen, self.on_frame = seen, on_frame

    def init(self, frame, box):
        self.y = box[1]
        return Result(box, 1.0, False)

    def update(self, frame):
        self.seen.append(number := number_shown(frame))
        self.on_frame(number)
        return Result((number, self.y, 9, 9), 0.3 if number == 30 else 0.9, 20 <= number < 23)


@contextlib.contextmanager
def editing(video, work, tracker="counter", on_frame=lambda _: None):
    source, seen = open_seekable(video, threaded=True), []
    with (
        contextlib.closing(SavedWork(source, tracker, work)) as saved,
        contextlib.closing(Editor(source, lambda: Counter(seen, on_frame), saved)) as editor,
    ):
        editor.seen = seen
        yield editor


@pytest.fixture
def editor(video, tmp_path):
    with editing(video, tmp_path / "work") as editor:
        yield editor


def boxes(editor):
    """Once all that is due has been tracked."""
    editor.start()
    editor.wait()
    assert editor.problem is None
    return [table[:, BOX].tolist() for table in editor.snapshot().tables]


def test_targets_are_tracked_both_ways_from_their_own_frames_in_shared_passes(editor, monkeypatch):
    passes, frames = [], editor.source.frames
    monkeypatch.setattr(editor.source, "frames", lambda *span: passes.append(span) or frames(*span))
    editor.add_target(10, (10, 1, 9, 9))
    editor.add_target(25, (25, 2, 9, 9))
    assert not editor.is_tracking
    assert boxes(editor) == [[[n, y, 9, 9] for n in range(N_FRAMES)] for y in (1, 2)]
    assert passes == [(10, N_FRAMES)]


def test_a_correction_tracks_only_up_to_its_neighbours_and_undo_tracks_nothing(editor):
    editor.add_target(5, (5, 1, 9, 9))
    editor.set_box(0, 19, (19, 1, 9, 9))
    before = boxes(editor)
    editor.seen.clear()
    editor.set_box(0, 11, (11, 2, 9, 9))
    editor.wait()
    assert sorted(editor.seen) == [*range(6, 11), *range(12, 19)]
    (after,) = boxes(editor)
    assert [y for _, y, _, _ in after] == [1] * 8 + [2] * 7 + [1] * 25

    editor.seen.clear()
    editor.undo()
    assert boxes(editor) == before
    editor.redo()
    assert (boxes(editor), editor.seen) == ([after], [])


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(0, N_FRAMES - 1), st.sampled_from([1, 2, 3, None, "undo"]))))
def test_a_track_depends_on_the_boxes_and_not_on_the_way_to_them(video, tmp_path_factory, edits):
    folder = tmp_path_factory.mktemp("work")
    with editing(video, folder / "winding") as winding, editing(video, folder / "direct") as direct:
        for frame, y in [(7, 1), *edits[:12]]:
            if y == "undo":
                winding.undo()
            elif y and not winding.targets:
                winding.add_target(frame, (frame, y, 9, 9))
                winding.start()
            elif y:
                winding.set_box(0, frame, (frame, y, 9, 9))
            elif winding.targets:
                winding.remove_box(0, min(winding.targets[0], key=lambda n: abs(n - frame)))
        for drawn in winding.targets:
            direct.add_target(*min(drawn.items()))
            for frame, box in drawn.items():
                direct.set_box(0, frame, box)
        assert boxes(winding) == boxes(direct)


def leg(xs, confidence):
    table = np.zeros((len(xs), len(COLUMNS)))
    table[:, BOX], table[:, CONFIDENCE] = [[x, 0, 9, 9] for x in xs], confidence
    table[:, LOST] = table[:, CONFIDENCE] == 0
    return table


@pytest.mark.parametrize(
    ("forward", "backward", "expected"),
    [
        # Sure of itself on a look-alike from frame 2: the other leg is used as far as they meet.
        (leg([0, 0, *[50] * 6], 1), leg([0] * 8, 0.6), [0] * 9),
        # They never meet, and each is used for as long as it sees the target.
        (leg([0] * 8, [1] * 7 + [0]), leg([50] * 8, [1] * 2 + [0] * 6), [0] * 7 + [50] * 2),
        # Nothing to choose between them.
        (leg([0] * 7, 1), leg([50] * 7, 1), [0] * 4 + [50] * 4),
    ],
)
def test_the_seam_between_two_legs(forward, backward, expected):
    last = len(expected) - 1
    drawn = {0: tuple(forward[0, BOX]), last: tuple(backward[0, BOX])}
    legs = {Leg(0, drawn[0], 1): forward, Leg(last, drawn[last], -1): backward}
    assert stitch(drawn, last + 1, legs.__getitem__)[:, 0].tolist() == expected


def test_the_next_doubt_is_the_start_of_a_lost_or_unsure_stretch(editor):
    editor.add_target(0, (0, 1, 9, 9))
    boxes(editor)
    doubt = editor.snapshot().next_doubt
    assert [doubt(0), doubt(20), doubt(30), doubt(39, -1)] == [(20, 0), (30, 0), None, (30, 0)]


def test_stopped_work_is_saved_and_goes_on(video, tmp_path):
    def wait_to_be_stopped(number):
        if number == 14:
            first._pause.wait(30)

    with editing(video, tmp_path / "work", on_frame=wait_to_be_stopped) as first:
        first.add_target(0, (0, 1, 9, 9))
        first.start()
        wait_until(lambda: 14 in first.seen)
        assert first.snapshot().n_due == 26
        first.stop()
        assert first.snapshot().n_due == 25
        first.export(tmp_path / "part.csv", "csv")
        assert read_rows(tmp_path / "part.csv")[:, 2].tolist() == list(range(15))
        shutil.copy(tmp_path / "work", tmp_path / "copy")
        whole = boxes(first)
        assert first.seen == list(range(1, N_FRAMES))

    with editing(shutil.copy(video, tmp_path / "renamed.mp4"), tmp_path / "copy") as second:
        assert np.isfinite(second.snapshot().tables[0][:, LOST]).sum() == 15
        assert boxes(second) == whole
        second.undo()
        assert second.targets == []


def test_another_tracker_keeps_the_boxes_and_tracks_again(video, tmp_path):
    for tracker, n_tracked in (("one", 39), ("one", 0), ("other", 39)):
        with editing(video, tmp_path / "work", tracker) as editor:
            if not editor.targets:
                editor.add_target(3, (3, 1, 9, 9))
            assert (len(boxes(editor)), len(editor.seen)) == (1, n_tracked)


def test_the_file_keeps_only_the_rows_that_recent_steps_need(video, tmp_path):
    def n_rows():
        query = "SELECT total(length(rows)) FROM legs"
        return editor.work._db.execute(query).fetchone()[0] / (8 * len(COLUMNS))

    with editing(video, tmp_path / "work") as editor:
        editor.add_target(0, (0, 1, 9, 9))
        whole, sizes = boxes(editor), []
        n_edits = UNDOS_KEPT_TRACKED + 3
        for y in range(2, 2 + n_edits):
            editor.set_box(0, 10, (10, y, 9, 9))
            boxes(editor)
            sizes.append(n_rows())
        assert sizes[-3:] == [10 + 40 * (UNDOS_KEPT_TRACKED + 1)] * 3  # The first leg is cut at 10.

        editor.seen.clear()
        for _ in range(UNDOS_KEPT_TRACKED):
            editor.undo()
            boxes(editor)
        assert editor.seen == []
        for _ in range(n_edits - UNDOS_KEPT_TRACKED):
            editor.undo()
        assert boxes(editor) == whole
    with editing(video, tmp_path / "work") as editor:
        assert (boxes(editor), editor.seen) == (whole, [])


def test_a_trackers_failure_is_told_and_keeps_the_rows(video, tmp_path):
    with editing(video, tmp_path / "work", on_frame=lambda number: 1 / (number - 6)) as editor:
        editor.add_target(0, (0, 1, 9, 9))
        editor.start()
        editor.wait()
        assert "ZeroDivisionError" in editor.problem
        assert np.isfinite(editor.snapshot().tables[0][:, LOST]).sum() == 6


def test_a_cancelled_overlay_is_not_written(editor, tmp_path):
    editor.add_target(0, (0, 1, 9, 9))
    editor.cancel_exports()
    with pytest.raises(WorkError, match="cancelled"):
        editor.export_video(tmp_path / "a.mp4")
    assert not (tmp_path / "a.mp4").exists()


def test_a_cut_video_opens_as_far_as_it_goes_and_says_so(tmp_path):
    cut = encode_video(tmp_path / "a.mkv", numbered_frames(10), "ffv1")
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size * 55 // 100])
    with editing(cut, tmp_path / "work") as editor:
        assert (editor.n_frames, "cut short at frame 5" in editor.problem) == (5, True)


def test_work_that_cannot_be_used_is_refused_and_left_alone(video, clip, tmp_path):
    def assert_refuses(source, path, words):
        before = path.read_bytes()
        with pytest.raises(InputError, match=words):
            SavedWork(open_seekable(source), "counter", path)
        assert path.read_bytes() == before

    with editing(video, work := tmp_path / "work"), pytest.raises(InputError, match="is open"):
        SavedWork(open_seekable(video), "counter", work)
    assert_refuses(clip, work, "another video")
    assert_refuses(video, video, "not saved work")
    (tmp_path / "cut").write_bytes(work.read_bytes()[:9000])
    assert_refuses(video, tmp_path / "cut", "damaged")
    for name, change, words in (
        ("work", "PRAGMA user_version = 2", "format 2: upgrade"),
        ("foreign", "CREATE TABLE notes (text)", "another program"),
    ):
        with contextlib.closing(sqlite3.connect(tmp_path / name)) as database:
            database.executescript(change)
        assert_refuses(video, tmp_path / name, words)
