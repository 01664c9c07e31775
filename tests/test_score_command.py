import json

import numpy as np
import pytest
from helpers import assert_refused

import priortrack


def auc_of(cli, *args):
    (row,) = json.loads(cli("score", *args, "--json").stdout)["trackers"].values()
    return row["auc"]


@pytest.mark.parametrize("origin", [0, 1])
def test_the_truth_scores_20_of_21_whichever_way_it_counts_pixels(cli, dataset, tmp_path, origin):
    (results := tmp_path / "results").mkdir()
    for sequence in priortrack.read_dataset(dataset):
        np.savetxt(
            results / f"{sequence.name.upper()}.TXT",
            sequence.truth + np.array([origin, origin, 0, 0]),
        )
    assert auc_of(cli, dataset, results) == pytest.approx(20 / 21)
    assert "0.952" in cli("score", dataset, results).stdout


@pytest.mark.parametrize(
    "saved", [str, lambda text: "My run\n\n" + text.upper().replace(",", ";").replace(".", ",")]
)
def test_tracks_own_csv_is_read(cli, clip, tmp_path, saved):
    out, (sequence,) = tmp_path / "out.csv", priortrack.read_dataset(clip)
    cli("track", clip, "--box", "5,5,50,50", "--box", "192,118,96,84", "--out", out)
    boxes = np.loadtxt(out, delimiter=",", skiprows=1)[1::2, 2:6]
    out.write_text(saved(out.read_text()))
    assert auc_of(cli, clip, out) == priortrack.score_boxes(boxes, sequence.truth).auc


def test_a_csvs_columns_are_read_by_name(cli, dataset, tmp_path):
    rows = [f"20,20,10,{10 + frame},0,{frame}\n" for frame in range(6)]
    (tmp_path / "out.csv").write_text("h,w,y,x,target,frame\n" + "".join(rows))
    assert auc_of(cli, dataset / "s0", tmp_path / "out.csv") == pytest.approx(20 / 21)


def test_missing_or_short_results_are_never_scored(cli, dataset, tmp_path):
    (results := tmp_path / "results").mkdir()
    (results / "s0.txt").write_text("11,11,20,20\n" * 6)
    assert_refused(cli("score", dataset, results), "s1.txt", "--sequences")
    assert auc_of(cli, dataset, results, "--sequences", "s0") > 0
    (results / "s0.txt").write_text("11,11,20,20\n" * 5)
    assert_refused(cli("score", dataset, results), "5 rows", "6 frames")
    (results / "s0.txt").write_text("11,11,31,31\n" * 6)
    assert_refused(cli("score", dataset, results), "s0.txt", "first box")


def test_truth_as_people_save_it_scores_as_a_clean_file(cli, dataset, tmp_path):
    (results := tmp_path / "s0.txt").write_text("".join(f"{11 + n},11,20,20\n" for n in range(6)))
    rows = (
        "11,11,20,20",
        "12\t11\t20\t20",
        "NaN,NaN,NaN,NaN",
        "0,0,0,0",
        "15 11 20 20",
        "16,11,20,20",
    )
    truth = dataset / "s0" / "groundtruth_rect.txt"
    truth.write_bytes(("\ufeff" + "\r\n".join(rows) + "\r\n\r\n").encode())
    (row,) = json.loads(cli("score", truth.parent, results, "--json").stdout)["trackers"].values()
    assert (row["auc"], row["centre_error"], row["n_unlabelled"]) == (pytest.approx(20 / 21), 0, 2)
    truth.write_text("\n".join(rows[:5]))
    for args in (
        ("score", truth.parent, results),
        ("track", truth.parent, "--out", tmp_path / "t.csv"),
    ):
        assert_refused(cli(*args), "6 frames", "5 rows", "frames.txt")


def test_a_lone_numbered_target_has_either_name(cli, dataset, tmp_path):
    truth = (dataset / "s0" / "groundtruth_rect.txt").rename(dataset / "s0/groundtruth_rect.2.txt")
    (results := tmp_path / "results").mkdir()
    (results / "s0-2.txt").write_text(truth.read_text())
    assert auc_of(cli, truth.parent, results) == pytest.approx(20 / 21)
