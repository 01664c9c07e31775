import shutil

import av
import cv2
import numpy as np
import pytest
from helpers import assert_refused, read_rows, write_video

import priortrack

BOX = "192,118,96,84"


def test_every_kind_of_source_gives_the_python_loops_track(cli, clip, tmp_path):
    frames = [cv2.imread(str(path)) for path in sorted((clip / "img").iterdir())]
    tracker = priortrack.create_tracker(seed=2, r=0.5)
    results = [tracker.init(frames[0], (192, 118, 96, 84)), *map(tracker.update, frames[1:])]
    expected = [[n, 0, *r.box, r.confidence, r.lost] for n, r in enumerate(results)]
    video = write_video(tmp_path / "clip é 中.mp4", frames)
    sideways = write_video(
        tmp_path / "phone.mov", [np.rot90(f).copy() for f in frames], rotation=-90
    )
    out = tmp_path / "new folder" / "out.csv"
    for source in (
        [clip],
        [clip / "img", "--box", BOX],
        [video, "--box", BOX],
        [sideways, "--box", BOX],
    ):
        assert cli("track", *source, "--out", out, "--seed", 2, "--set", "r=0.5").returncode == 0
        assert out.read_text().startswith("frame,target,x,y,w,h,confidence,lost\n")
        assert read_rows(out).tolist() == expected


def test_corners_are_written_when_asked(cli, clip, tmp_path):
    cli("track", clip, "--tracker", "psp", "--corners", "--out", out := tmp_path / "out.csv")
    assert out.read_text().splitlines()[0].endswith("lost,x1,y1,x2,y2,x3,y3,x4,y4")
    rows = read_rows(out)
    assert rows[0, 8:].tolist() == [192, 118, 288, 118, 288, 202, 192, 202]
    np.testing.assert_allclose(np.hypot(*(rows[:, 10:12] - rows[:, 8:10]).T), rows[:, 4])


def test_several_boxes_are_several_targets(cli, clip, tmp_path):
    cli("track", clip, "--box", "-5 20 60 60", "--box", f"({BOX})", "--out", tmp_path / "both.csv")
    cli("track", clip, "--box", BOX, "--out", tmp_path / "one.csv")
    both = read_rows(tmp_path / "both.csv")
    assert both[:4, :2].tolist() == [[0, 0], [0, 1], [1, 0], [1, 1]]
    np.testing.assert_array_equal(both[1::2, 2:], read_rows(tmp_path / "one.csv")[:, 2:])


def test_the_video_shows_the_box_at_the_sources_timing(cli, animation, tmp_path):
    times, frames = [0, 40, 50, 300, 340], [frame[:301, :401].copy() for frame in animation[0][:5]]
    source, video = write_video(tmp_path / "in.mkv", frames, times), tmp_path / "out.mp4"
    cli("track", source, "--box", BOX, "--out", tmp_path / "out.csv", "--video", video)
    with av.open(str(video)) as container:
        written = list(container.decode(video=0))
    assert [round(frame.time * 1000) for frame in written] == times
    assert (written[0].format.name, written[0].width, written[0].height) == ("yuv420p", 402, 302)
    blue, green, red = written[0].to_ndarray(format="bgr24")[160, 192].tolist()
    assert green > max(red, blue) + 60


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["missing.mp4", "--box", BOX], ["missing.mp4", "No such file"]),
        (["notes.txt", "--box", BOX], ["notes.txt"]),
        (["junk.mp4", "--box", BOX], ["junk.mp4"]),
        (["empty", "--box", BOX], ["empty", "no images"]),
        (["cat/img"], ["--box"]),
        (["cat", "--box", "900,10,20,20"], ["900,10,20,20", "480x320"]),
        (["cat", "--box", "10,10,0,20"], ["10,10,0,20"]),
        (["cat", "--box", "10,10,20"], ["four numbers"]),
        (["cat", "--set", "lambda1=-1"], ["lambda1", "0 or more"]),
        (["cat", "--set", "lambda1"], ["KEY=VALUE"]),
        (["cat", "--tracker", "tvp", "--set", "n_particles=2.5"], ["n_particles", "whole number"]),
        (["cat", "--seed", "-1"], ["seed"]),
        (["cat", "--tracker", "other"], ["other", "tvp"]),
        (["cat", "--prior", "unknown"], ["no prior named 'unknown'"]),
        (["cat", "--prior", "junk.mp4"], ["junk.mp4", "not a prior"]),
        (["cat", "--video", "out.gif"], ["out.gif", ".mp4"]),
        (["cat", "--out", "notes.txt"], ["notes.txt", ".csv"]),
        (["old.mp4", "--box", BOX], ["different files"]),
        (["old.partial.mp4", "--box", BOX], ["different files"]),
    ],
)
def test_bad_input_is_one_line_and_loses_nothing(cli, clip, tmp_path, monkeypatch, args, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    (tmp_path / "cat").symlink_to(clip)
    for name in ("notes.txt", "junk.mp4", "old.csv", "old.mp4"):
        (tmp_path / name).write_text("as it was\n" * 500)
    before = sorted(tmp_path.iterdir())
    assert_refused(cli("track", "--out", "old.csv", "--video", "old.mp4", *args), *words)
    assert sorted(tmp_path.iterdir()) == before
    assert (
        (tmp_path / "old.csv").read_text()
        == (tmp_path / "old.mp4").read_text()
        == "as it was\n" * 500
    )


@pytest.mark.parametrize(
    "bad", [b"not a picture", cv2.imencode(".jpg", np.zeros((9, 9), np.uint8))[1]]
)
def test_a_bad_frame_keeps_the_rows_so_far_aside(cli, clip, tmp_path, bad):
    folder, out = shutil.copytree(clip, tmp_path / "cat"), tmp_path / "out.csv"
    (folder / "img" / "0006.jpg").write_bytes(bad)
    out.write_text("finished earlier")
    done = cli("track", folder, "--out", out)
    assert done.returncode == 2
    assert "0006.jpg" in done.stderr or "frame 5" in done.stderr
    assert "out.partial.csv" in done.stderr
    assert (out.read_text(), len(read_rows(tmp_path / "out.partial.csv"))) == (
        "finished earlier",
        5,
    )


def test_a_users_tracker_that_fails_is_one_line(cli, clip, tmp_path):
    done = cli(
        "track",
        clip,
        "--tracker",
        "toy_trackers:Fussy",
        "--set",
        "x=192",
        "--out",
        tmp_path / "a.csv",
    )
    (line,) = done.stderr.splitlines()
    assert (done.returncode, "no luck" in line, "toy_trackers.py" in line) == (1, True, True)
