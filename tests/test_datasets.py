"""Each benchmark's layout, made small, and read and scored beside got10k where it knows it."""

import json
import shutil
from pathlib import Path

import cv2
import got10k.datasets
import numpy as np
import pytest
from got10k.experiments import ExperimentGOT10k
from helpers import NOWHERE, assert_refused, computed, write_video

from priortrack import InputError, read_dataset
from priortrack.flows import evaluate, sweep
from priortrack.protocols import starts_of

DRIFTER = "toy_trackers:Drifter"
N_FRAMES = 8
# From 0. The target moves as the drifter does.
TRUTH = np.array([[10.0 + frame, 10, 20, 20] for frame in range(N_FRAMES)])
FROM_1 = TRUTH + np.array([1, 1, 0, 0])
IMAGES = list(np.random.default_rng(0).integers(0, 256, (N_FRAMES, 48, 64, 3), np.uint8))


def put_frames(folder, pattern, first=1):
    folder.mkdir(parents=True)
    for number, image in enumerate(IMAGES, first):
        cv2.imwrite(str(folder / pattern.format(number)), image)
    return folder


def put(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, rows, fmt="%g", delimiter=",")


def flags(*frames):
    return np.isin(range(N_FRAMES), frames)


def make_got10k(root, split="val", number=1):
    folder = put_frames(root / split / f"GOT-10k_{split.title()}_{number:06}", "{:08}.jpg")
    with (root / split / "list.txt").open("a") as names:
        print(folder.name, file=names)
    put(folder / "groundtruth.txt", TRUTH[: 1 if split == "test" else None])
    if split != "test":
        put(folder / "cover.label", 8 * ~flags(5, 6))
        put(folder / "absence.label", flags(5, 6))
        put(folder / "cut_by_image.label", flags())
        (folder / "meta_info.ini").write_text("[METAINFO]\nresolution: (64, 48)")
    return folder


def make_lasot(root, name="dog-1"):
    folder = put_frames(root / name.partition("-")[0] / name / "img", "{:08}.jpg").parent
    put(folder / "groundtruth.txt", FROM_1)
    put(folder / "full_occlusion.txt", [flags(5)])
    put(folder / "out_of_view.txt", [flags(6)])
    return folder


def make_vot(root):
    folder = put_frames(root / "book" / "color", "{:08}.jpg").parent
    lines = [f"{x + 10},10,{x + 20},20,{x + 10},30,{x},20" for x in TRUTH[:, 0]]
    lines[3], lines[5], lines[6] = "m13,9,20,22,20,400,20", "0", "nan,nan,nan,nan"
    (folder / "groundtruth.txt").write_text("\n".join(lines))
    put(folder / "camera_motion.tag", flags(2))
    put(folder / "occlusion.tag", flags())
    return folder


def make_uav123(root):
    put(root / "anno/UAV123/car1_s.txt", np.where(flags(5, 6)[:, None], np.nan, FROM_1))
    put(root / "anno/UAV123/att/car1_s.txt", [[0, 1, *[0] * 9, 1]])
    return put_frames(root / "data_seq/UAV123/car1_s", "{:06}.jpg")


def make_trackingnet(root):
    put(root / "TRAIN_0/anno/-3TIf_2.txt", TRUTH)
    return put_frames(root / "TRAIN_0/frames/-3TIf_2", "{}.jpg", 0)


def make_temple_color(root):
    folder = put_frames(root / "Ball_ce1" / "img", "{:04}.jpg", 5).parent
    cv2.imwrite(str(folder / "img" / "0004.jpg"), IMAGES[3])
    put(folder / "Ball_ce1_gt.txt", FROM_1)
    put(folder / "Ball_ce1_frames.txt", [[5, 12]])
    (folder / "Ball_ce1_att.txt").write_text("SV\nOCC\n")
    return folder


def make_video(root):
    root.mkdir(exist_ok=True)
    rows = [f"{frame},{10 + frame},10,20,20\n" for frame in (0, 1, 2, 3, 4, 6)]
    (root / "my clip.csv").write_text("frame,x,y,w,h\n" + "".join(rows))
    return write_video(root / "my clip.mkv", IMAGES)


LAYOUTS = pytest.mark.parametrize(
    ("make", "name", "no_box", "share", "attributes"),
    [
        (make_got10k, "GOT-10k_Val_000001", [5, 6], 1, ("absence",)),
        (make_lasot, "dog-1", [5, 6], 6 / 8, ("full occlusion", "out of view")),
        (make_vot, "book", [5, 6], 1, ("camera motion",)),
        (make_uav123, "car1_s", [5, 6], 1, ("aspect ratio change", "similar object")),
        (make_trackingnet, "-3TIf_2", [], 1, ()),
        (make_temple_color, "Ball_ce1", [], 1, ("occlusion", "scale variation")),
        (make_video, "my clip", [5, 7], 1, ()),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)


def scored(cli, *args):
    (row,) = json.loads(cli("score", *args, "--json").stdout)["trackers"].values()
    return row


@LAYOUTS
def test_a_layout_is_read_tracked_and_scored(
    cli, where, tmp_path, make, name, no_box, share, attributes
):
    source, out = make(root := tmp_path / "data"), tmp_path / "out"
    for path in root, source:
        (sequence,) = read_dataset(path, [name.upper()])
        assert (sequence.name, sequence.attributes) == (name, attributes)
        np.testing.assert_equal(sequence.truth, np.where(flags(*no_box)[:, None], np.nan, TRUTH))

    assert cli("track", source, "--tracker", DRIFTER, "--out", out / "t.csv").returncode == 0
    np.testing.assert_equal(np.loadtxt(out / "t.csv", delimiter=",", skiprows=1)[:, 2:6], TRUTH)
    rows = [
        evaluate(root, DRIFTER, results=out, **where)["trackers"][DRIFTER],
        sweep(root, DRIFTER, grid={"step": [1]}, **where)["best"],
        scored(cli, root, out / "toy_trackers.Drifter"),
        scored(cli, source, out / "t.csv"),
    ]
    for row in rows:
        assert (row["auc"], row["precision"]) == pytest.approx((share * 20 / 21, share))
        assert row["n_unlabelled"] + row["n_absent"] == len(no_box)
    # Results count pixels as the dataset does.
    (file,) = (path for path in out.rglob("*.txt") if "time" not in path.name)
    is_from_1 = make in (make_lasot, make_uav123, make_temple_color)
    np.testing.assert_equal(np.loadtxt(file, delimiter=","), FROM_1 if is_from_1 else TRUTH)


@pytest.mark.parametrize(
    ("make", "truth"),
    [
        (make_uav123, "anno/UAV123/car1_s.txt"),
        (make_trackingnet, "TRAIN_0/anno/-3TIf_2.txt"),
        (make_temple_color, "Ball_ce1/Ball_ce1_gt.txt"),
    ],
)
def test_track_does_not_replace_truth_of_any_name(cli, tmp_path, make, truth):
    source, out = make(tmp_path), tmp_path / truth
    before = out.read_text()
    line = "track", source, "--tracker", DRIFTER, "--set", "step=3", "--format", "otb"
    assert_refused(cli(*line, "--out", out), out, "ground truth")
    assert out.read_text() == before


def test_got10k_scores_our_submission_as_we_do(cli, where, tmp_path, monkeypatch):
    for number in 1, 2:
        make_got10k(root := tmp_path / "data", number=number)
    out, given = tmp_path / "results" / "GOT-10k", {"settings": {"jitter": 4}, **where}
    evaluate(root, DRIFTER, seeds="0-3", results=out, **given)  # Its fourth file must go.
    row = evaluate(root, DRIFTER, seeds="0-2", results=out, **given)["trackers"][DRIFTER]

    monkeypatch.setattr(ExperimentGOT10k, "plot_curves", lambda *_: None)
    oracle = ExperimentGOT10k(str(root), "val", str(out.parent), str(tmp_path / "reports"))
    (theirs,) = (one["overall"] for one in oracle.report(["toy_trackers.Drifter"]).values())
    cli("--version")  # Takes what got10k has printed.
    assert 0.3 < theirs["ao"] < 0.9
    assert theirs["speed_fps"] > 0
    for ours in row, scored(cli, root, out / "toy_trackers.Drifter"):
        assert (ours["ao"], ours["sr_50"]) == pytest.approx((theirs["ao"], theirs["sr"]))

    next(out.rglob("*_003.txt")).unlink()
    assert_refused(cli("score", root, out / "toy_trackers.Drifter"), "uneven repetitions")


def test_a_test_set_is_tracked_and_never_scored(cli, where, tmp_path):
    folder, out = make_got10k(root := tmp_path / "data", "test"), tmp_path / "out"
    assert evaluate(root, DRIFTER, results=out, **where)["trackers"] == {}
    (file,) = out.glob(f"*/{folder.name}/{folder.name}_001.txt")
    np.testing.assert_equal(np.loadtxt(file, delimiter=","), TRUTH)
    assert_refused(cli("score", root, file.parents[1]), "first frame only")
    assert_refused(cli("evaluate", root, "--scheduler", NOWHERE), "--results")
    make_got10k(root)
    assert_refused(cli("score", root, out), "several splits", root / "val")


def test_lasots_flags_are_part_of_the_scores_key(where, tmp_path):
    folder = make_lasot(tmp_path / "data")
    put(folder / "groundtruth.txt", np.where(flags(6)[:, None], 0, FROM_1))
    evaluate(folder, DRIFTER, **where)
    put(folder / "out_of_view.txt", [flags()])
    result = evaluate(folder, DRIFTER, **where)
    assert (computed(result), result["trackers"][DRIFTER]["precision"]) == ({"score": 1}, 6 / 7)


def test_a_list_chooses_the_sequences(tmp_path):
    for name in "dog-1", "dog-10", "cat-1":
        make_lasot(tmp_path, name)
    put(tmp_path / "att" / "cat-1.txt", [[1, *[0] * 12, 1]])
    (tmp_path / "testing_set.txt").write_text("dog-10\r\ncat-1\r\n")
    cat, dog = read_dataset(tmp_path / "testing_set.txt")
    assert (cat.name, dog.name) == ("cat-1", "dog-10")
    assert cat.attributes == ("aspect ratio change", "illumination variation")
    shutil.rmtree(tmp_path / "cat")
    with pytest.raises(InputError, match="no sequence 'cat-1'"):
        read_dataset(tmp_path / "testing_set.txt")


@pytest.mark.parametrize(("anno", "step"), [("UAV123", 1), ("UAV20L", 1), ("UAV123_10fps", 3)])
def test_uav123s_parts_start_where_got10k_starts_them(tmp_path, anno, step):
    known = json.loads(Path(got10k.datasets.__file__).with_name("uav123.json").read_text())
    expected = {}
    for name, part in known[anno.removesuffix("_10fps")].items():
        video = tmp_path / "data_seq" / anno.replace("20L", "123") / part["folder_name"]
        video.mkdir(parents=True, exist_ok=True)
        first = (part["start_frame"] - 1) // step + 1
        expected[name] = [video / f"{number:06}.jpg" for number in (first, first + 1)]
        for path in expected[name]:
            path.touch()
        put(tmp_path / "anno" / anno / f"{name}.txt", TRUTH[:2])
    assert {s.name: s.frames for s in read_dataset(tmp_path / "anno" / anno)} == expected


@pytest.mark.parametrize(
    ("make", "lost", "cause"),
    [
        (make_got10k, "00000003.jpg", "7 frames.*8 rows: add the frames"),
        (make_lasot, "img/00000008.jpg", "7 frames.*8 rows"),
        (make_uav123, "000003.jpg", "lacks frame 3"),
        (make_temple_color, "img/0007.jpg", "lacks frame 7"),
        (make_temple_color, "Ball_ce1_frames.txt", "9 frames.*8 rows.*Ball_ce1_frames.txt"),
        (make_trackingnet, ".", "unpack"),
    ],
)
def test_a_missing_part_never_shifts_the_truth(tmp_path, make, lost, cause):
    (make(root := tmp_path / "data") / lost).rename(tmp_path / "lost")
    with pytest.raises(InputError, match=cause):
        read_dataset(root)


def test_a_sequence_without_its_truth_is_reported(tmp_path, caplog):
    for number in 1, 2:
        folder = make_got10k(tmp_path / "got", number=number)
        other = make_lasot(tmp_path / "lasot", f"dog-{number}")
    for path in folder, other:
        (path / "groundtruth.txt").unlink()
    with pytest.raises(InputError, match="dog-2 has no true boxes"):
        read_dataset(tmp_path / "lasot")
    assert len(read_dataset(tmp_path / "got")) == 1
    assert folder.name in caplog.text


def test_two_sequences_of_one_name_are_refused(tmp_path):
    for place in "new", "old":
        make_vot(tmp_path / place)
    with pytest.raises(InputError, match="one name"):
        read_dataset(tmp_path)


def test_a_videos_later_runs_start_on_its_later_frames(where, tmp_path):
    images = [np.full((48, 64, 3), 5 * frame, np.uint8) for frame in range(24)]
    video = write_video(tmp_path / "ramp.mp4", images)
    put(tmp_path / "ramp.csv", truth := np.array([[frame, 10, 20, 20] for frame in range(24)]))
    starts = starts_of("tre", truth)
    assert starts[-1].frame == 4
    (row,) = evaluate(video, "toy_trackers:Reader", protocol="tre", **where)["trackers"].values()
    assert (row["centre_error"], row["n_frames"]) == (0, sum(24 - s.frame for s in starts))


def test_a_videos_csv_is_checked_and_kept(cli, tmp_path):
    video = make_video(tmp_path)
    truth = video.with_suffix(".csv")
    assert_refused(cli("track", video, "--out", truth), "ground truth")
    # What `track` leaves beside a dataset is not part of it.
    more = "--out", tmp_path / "seen.csv", "--video", tmp_path / "seen.mp4"
    assert cli("track", video, "--tracker", DRIFTER, *more).returncode == 0
    assert [sequence.name for sequence in read_dataset(tmp_path)] == ["my clip"]
    for text, cause in [
        ("1,2,3,4\n" * 7, "8 frames.*7 rows"),
        ("frame,x,y,w,h\n1,1,2,3,4\n", "frame 0"),
        ("frame,x,y,w,h\n0,1,2,3,4\n8,1,2,3,4\n", "8 frames.*9 rows"),
        ("frame,target,x,y,w,h\n0,../up,1,2,3,4\n", "letters and digits"),
    ]:
        truth.write_text(text)
        with pytest.raises(InputError, match=cause):
            read_dataset(video)


def test_real_annotations(shared, tmp_path):
    formats = Path(
        shutil.copytree(shared / "formats", tmp_path / "formats", copy_function=shutil.copyfile)
    )
    for folder in formats, *formats.rglob("*/"):
        folder.chmod(0o700)

    def read(root, frames, n_frames, name):
        (formats / frames).mkdir(parents=True, exist_ok=True)
        for number in range(1, n_frames + 1):
            (formats / frames / f"{number:08}.jpg").touch()
        (sequence,) = read_dataset(formats / root, [name])
        return sequence.truth[0].tolist(), np.isnan(sequence.truth[:, 0]).sum(), sequence.attributes

    box, n_gaps, attributes = read("uav123", "uav123/data_seq/UAV123/bird1", 300, "bird1_1")
    assert (box, n_gaps, "out of view" in attributes) == ([857, 455, 82, 33], 59, True)
    shutil.copy(
        formats / "lasot/toolkit_absent/dog-1.txt", formats / "lasot/dog/dog-1/out_of_view.txt"
    )
    assert read("lasot", "lasot/dog/dog-1/img", 1168, "dog-1")[:2] == ([413, 342, 100, 106], 56)
    box, _, attributes = read("vot", "vot/book/color", 175, "book")
    assert (box, "camera motion" in attributes) == ([199, 49, 88, 64], True)
    assert read("vot2020_mask", "vot2020_mask", 1, "vot2020_mask")[0] == [242, 164, 118, 115]
    chunk, name = "trackingnet", "-3TIfnTSM6c_2"
    assert read(chunk, f"{chunk}/frames/{name}", 480, name)[0] == [1, 102, 245, 174]
    assert read("tcolor128_like", "tcolor128_like/dog1/img", 1353, "dog1")[0] == [138, 111, 51, 36]
    box, _, attributes = read("otb", "otb/David/img", 770, "David")
    assert (box, attributes[:2]) == ([128, 79, 64, 78], ("deformation", "illumination variation"))
