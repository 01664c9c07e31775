"""Ranges, backward tracking, and each format that `track` writes."""

import json
import shutil

import av
import numpy as np
import pytest
from got10k.experiments import ExperimentGOT10k
from helpers import (
    ROOT,
    assert_refused,
    bin_path,
    encode_video,
    number_shown,
    numbered_frames,
    peak_megabytes,
    python_loop,
    read_rows,
    write_video,
)

import priortrack
from priortrack.overlay import overlay_writer
from priortrack.trackers.base import Result
from priortrack.tracking import Span, track_to_files

DRIFT = "--tracker", "toy_trackers:Drifter"
TWO = "--box", "10,20,30,40", "--box", "50.5,6,7,8"
TIMES = [0, 40, 50, 300, 340, 900]


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    path = tmp_path_factory.mktemp("outputs") / "walk.mp4"
    return encode_video(path, numbered_frames(6), times=TIMES, g=3)


class Blinking:
    """A tracker that is lost in every second frame."""

    def init(self, frame, box):
        self.result = Result(box, 1.0, False)
        return self.result

    def update(self, frame):
        self.result = Result(self.result.box, 0.25, not self.result.lost)
        return self.result


@pytest.mark.parametrize("kind", ["video", "folder"])
def test_a_range_is_tracked_outward_from_the_boxed_frame(cli, animation, clip, tmp_path, kind):
    source = write_video(tmp_path / "a.mp4", animation[0][:12]) if kind == "video" else clip
    frames = [frame.image for frame in priortrack.open_source(source)]
    boxes, out = [animation[1][6].tolist(), [20, 30, 60, 60]], tmp_path / "out.csv"
    flags = [part for box in boxes for part in ("--box", ",".join(map(str, box)))]
    cli("track", source, *flags, "--start", 3, "--box-frame", 6, "--end", 8, "--out", out)
    rows = read_rows(out)
    assert rows[:, :2].tolist() == [[frame, target] for frame in range(3, 9) for target in (0, 1)]
    for target, box in enumerate(boxes):
        expected = python_loop(frames[6:2:-1], box)[:0:-1] + python_loop(frames[6:9], box)
        assert rows[target::2, 2:].tolist() == expected
    assert priortrack.score_boxes(rows[::2, 2:6], animation[1][3:9]).auc > 0.75


@pytest.mark.parametrize(
    ("flags", "frames"),
    [
        (["--start", 4], [4, 5]),
        (["--end", 0], [0]),
        (["--start", 3, "--end", 99], [3, 4, 5]),
        (["--box-frame", 5], [0, 1, 2, 3, 4, 5]),
        (["--box-frame", 2, "--end", 2], [0, 1, 2]),
    ],
)
def test_rows_and_overlay_cover_the_range_at_its_true_times(cli, video, tmp_path, flags, frames):
    out, overlay = tmp_path / "out.csv", tmp_path / "out.mp4"
    box = "--box", "10,45,9,9"
    cli("track", video, *DRIFT, *box, *flags, "--times", "--out", out, "--video", overlay)
    assert read_rows(out)[:, [0, -1]].tolist() == [[n, TIMES[n] / 1000] for n in frames]
    with av.open(str(overlay)) as container:
        shown = [(number_shown(f.to_ndarray(format="bgr24")), f.time) for f in container.decode()]
    assert shown == [(n, pytest.approx((TIMES[n] - TIMES[frames[0]]) / 1000)) for n in frames]
    assert sorted(tmp_path.iterdir()) == [out, overlay]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--start", 6], ["has 6 frames", "no frame 6"]),
        (["--box-frame", 60], ["has 6 frames", "no frame 60"]),
        (["--start", -1], ["--start", "from 0"]),
        (["--start", 4, "--end", 1], ["--start 1 --end 4 --box-frame 4"]),
        (["--start", 2, "--end", 4, "--box-frame", 1], ["--box-frame", "from 2 to 4"]),
        (["--out", "a.txt"], ["a.txt", "--format otb"]),
        (["--format", "coco"], ["old.csv", ".json"]),
        (["--format", "got10k"], ["old.csv", "folder"]),
        (["--format", "otb", "--out", "groundtruth_rect.txt"], ["rect.2.txt", "ground truth"]),
        (["--out", "a.json", "--corners"], ["coco", "--corners"]),
    ],
)
def test_a_bad_range_or_format_loses_nothing(cli, video, tmp_path, monkeypatch, flags, words):
    monkeypatch.chdir(tmp_path)
    before = dict.fromkeys(["old.csv", "old.partial.csv", "groundtruth_rect.2.txt"], "kept")
    for name, text in before.items():
        (tmp_path / name).write_text(text)
    assert_refused(cli("track", video, *DRIFT, *TWO, "--out", "old.csv", *flags), *words)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == before


def test_the_truth_beside_a_video_gives_the_box_and_is_never_replaced(cli, video, tmp_path):
    source, truth = shutil.copy(video, tmp_path), tmp_path / "walk.csv"
    truth.write_text("x,y,w,h\n" + "3,4,20,30\n" * 6)
    assert_refused(cli("track", source, *DRIFT, "--out", truth), "ground truth")
    cli("track", source, *DRIFT, "--out", tmp_path / "out.csv")
    assert read_rows(tmp_path / "out.csv")[0, 2:6].tolist() == [3, 4, 20, 30]


def test_otb_text_counts_pixels_from_one_in_a_file_for_each_target(cli, video, tmp_path):
    cli("track", video, *DRIFT, *TWO, "--end", 1, "--format", "otb", "--out", tmp_path / "w.txt")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "w.1.txt": "11,21,30,40\n12,21,30,40\n",
        "w.2.txt": "51.5,7,7,8\n52.5,7,7,8\n",
    }


def test_otb_text_of_a_perfect_track_is_the_ground_truth(cli, dataset, tmp_path):
    cli("track", dataset / "s0", *DRIFT, "--format", "otb", "--out", tmp_path / "s0.txt")
    assert (tmp_path / "s0.txt").read_text() == (dataset / "s0/groundtruth_rect.txt").read_text()


def test_mot_text_counts_from_one_and_leaves_out_lost_targets(video, tmp_path):
    targets = [(Blinking(), (10, 20, 30, 40)), (Blinking(), (0.5, 6, 7, 8))]
    track_to_files(video, targets, out := tmp_path / "a.txt", span=Span(1, 3), format_name="mot")
    assert out.read_text().splitlines() == [
        "2,1,11,21,30,40,1,-1,-1,-1",
        "2,2,1.5,7,7,8,1,-1,-1,-1",
        "4,1,11,21,30,40,0.25,-1,-1,-1",
        "4,2,1.5,7,7,8,0.25,-1,-1,-1",
    ]


def test_got10ks_toolkit_scores_the_layout(cli, clip, tmp_path):
    name, truth = "GOT-10k_Val_000001", np.array([[10 + n, 20, 30, 40] for n in range(12)])
    sequence = shutil.copytree(clip / "img", tmp_path / "val" / name)
    out = tmp_path / "results" / "GOT-10k" / "ours"
    cli("track", sequence, *DRIFT, *TWO[:2], "--format", "got10k", "--out", out)
    (sequence.parent / "list.txt").write_text(name)
    (sequence / "meta_info.ini").write_text("[METAINFO]\nresolution: (480, 320)\n")
    np.savetxt(sequence / "groundtruth.txt", truth, delimiter=",")
    for label, value in (("cover", 8), ("absence", 0), ("cut_by_image", 0)):
        np.savetxt(sequence / f"{label}.label", [value] * 12)
    toolkit = ExperimentGOT10k(str(tmp_path), "val", str(out.parents[1]), str(tmp_path / "report"))
    toolkit.plot_curves = lambda *_: None
    overall = toolkit.report(["ours"])["ours"]["overall"]
    assert (overall["ao"], overall["speed_fps"] > 0) == (pytest.approx(1), True)


def test_coco_names_frames_as_cvat_does_and_joins_boxes_into_tracks(video, clip, tmp_path):
    out, targets = tmp_path / "a.json", [(Blinking(), (1, 2, 3, 4)), (Blinking(), (5, 6, 7, 8))]
    for source, names in (
        (video, ["frame_000001.png", "frame_000002.png", "frame_000003.png"]),
        (clip, ["0002.jpg", "0003.jpg", "0004.jpg"]),
    ):
        track_to_files(source, targets, out, span=Span(1, 3))
        coco = json.loads(out.read_text())
        images = {image["id"]: image["file_name"] for image in coco["images"]}
        assert list(images.values()) == names
        assert [
            (images[a["image_id"]], a["bbox"], a["attributes"]) for a in coco["annotations"]
        ] == [
            (name, list(box), {"track_id": target, "keyframe": True})
            for name in names[::2]
            for target, (_, box) in enumerate(targets)
        ]
    assert (coco["images"][0]["width"], coco["images"][0]["height"]) == (480, 320)
    assert [a["id"] for a in coco["annotations"]] == [1, 2, 3, 4]
    assert {a["category_id"] for a in coco["annotations"]} == {c["id"] for c in coco["categories"]}


def test_ten_times_the_frames_take_no_more_memory(tmp_path):
    frames = numbered_frames(1, (32, 32)) * 20_000
    video = encode_video(tmp_path / "long.mp4", frames, preset="ultrafast", threads=1)
    line = bin_path("priortrack"), "track", video, *DRIFT, *TWO[:2], "--out", tmp_path / "a.json"
    short, long = (
        peak_megabytes(*line, "--box-frame", n // 2, "--end", n - 1, cwd=ROOT / "tests")
        for n in (2_000, 20_000)
    )
    assert long < 1.1 * short


def test_the_overlay_keeps_the_colours(tmp_path):
    source = priortrack.open_source(
        write_video(tmp_path / "in.mp4", [np.full((32, 32, 3), (30, 60, 220), np.uint8)])
    )
    with overlay_writer(tmp_path / "out.mp4", source.rate) as write:
        write(next(iter(source)), [None])
    (frame,) = priortrack.open_source(tmp_path / "out.mp4")
    np.testing.assert_allclose(frame.image[16, 16], (30, 60, 220), atol=4)
