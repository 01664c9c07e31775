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
