import json
import shutil

import cv2
import numpy as np
import pytest
import zarr
from helpers import NOWHERE, assert_refused, computed
from scipy import sparse

import priortrack
from priortrack.flows import learn_prior
from priortrack.storage import Store, open_prior

SMALL = {"n_atoms": 32, "n_descriptors": 20_000}
EVERY_STAGE = {"descriptors": 1, "dictionary": 1, "codes": 1}


def stored(result, kind):
    """An entry as any other program would open it."""
    entry = Store(result["store"]).require(kind, result["made_from"][kind])
    return zarr.open_group(f"{result['store']}/{entry.folder}", mode="r")


def test_the_stages_equal_the_library(photos, descriptors, where):
    result = learn_prior([photos], "mine", **SMALL, **where)
    prior = open_prior("mine", where["store"])
    rows, labels = (stored(result, "descriptors")[name][:] for name in ("descriptors", "labels"))

    sample = {row.tobytes() for row in rows}
    assert len(sample) == 20_000
    assert sample <= {row.tobytes() for row in descriptors}
    counts = [result["counts"][name] for name in prior.classes]
    assert np.bincount(labels).tolist() == [count["sampled"] for count in counts]
    assert counts[0]["sampled"] == counts[0]["available"] < 20_000 / 3
    assert abs(counts[1]["sampled"] - counts[2]["sampled"]) <= 1

    np.testing.assert_array_equal(prior.atoms, priortrack.learn_dictionary(rows, n_atoms=32))
    codes = priortrack.ElasticNetCoder(prior.atoms, 0.15, 0).encode(rows)
    parts = tuple(stored(result, "codes")[f"part-0-{n}"][:] for n in ("data", "indices", "indptr"))
    assert (sparse.csr_matrix(parts, codes.shape) != codes).nnz == 0
    use = np.array([np.abs(codes[labels == n].toarray()).mean(axis=0) for n in range(3)]).T
    np.testing.assert_allclose(prior.class_shares, use / use.sum(axis=1, keepdims=True), atol=1e-4)
    assert prior.labels == [prior.classes[n] for n in use.argmax(axis=1)]


def test_only_what_changed_is_computed(photos, where, tmp_path):
    small = {"n_atoms": 8, "n_descriptors": 500}
    assert computed(learn_prior([photos], **small, **where)) == EVERY_STAGE
    moved = shutil.copytree(photos, tmp_path / "moved")
    unreachable = {**where, "scheduler": NOWHERE}
    again = learn_prior([moved], "other name", **small, **unreachable)
    assert (again["stages"]["computed"], again["stages"]["reused"]) == (0, 3)
    assert computed(learn_prior([moved], beta=0.2, **small, **where)) == {
        "dictionary": 1,
        "codes": 1,
    }

    path = str(moved / "person" / "camera.png")
    photo = cv2.imread(path)
    photo[0, 0] ^= 1
    cv2.imwrite(path, photo)
    assert computed(learn_prior([moved], **small, **where)) == EVERY_STAGE


def test_one_local_worker_and_s3_give_the_same_prior(photos, where, bucket):
    on_two = learn_prior([photos], **SMALL, store=bucket, scheduler=where["scheduler"])
    on_one = learn_prior([photos], **SMALL, store=where["store"], workers=1)
    assert on_one["key"] == on_two["key"]
    assert (
        open_prior("default", bucket).fingerprint
        == open_prior("default", where["store"]).fingerprint
    )


def test_track_uses_a_prior_by_its_name(cli, photos, clip, where, tmp_path):
    flags = ["--store", where["store"], "--scheduler", where["scheduler"], "--json"]
    done = cli("learn-prior", photos / "person", "--name", "small", "--n-atoms", 16, *flags)
    assert list(json.loads(done.stdout)["counts"]) == ["unlabelled"]
    open_prior("small", where["store"]).save(tmp_path / "small.npz")
    tracks = []
    for prior in (["--prior", "small"], ["--prior", tmp_path / "small.npz"], []):
        cli("track", clip, "--tracker", "tvp", "--out", tmp_path / "out.csv", *flags[:2], *prior)
        tracks.append((tmp_path / "out.csv").read_text())
    assert tracks[0] == tracks[1] != tracks[2]


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["empty"], ["empty", "no images"]),
        (["missing"], ["missing", "No such file"]),
        (["photos", "--beta", "-1"], ["beta"]),
        (["photos", "--name", "../up"], ["../up"]),
        (["photos", "--classes", "other"], ["other", "paper"]),
        (["photos", "--n-descriptors", "100"], ["100 descriptors", "n_atoms=1024"]),
        (["photos", "--store", "ftp://127.0.0.1/x"], ["ftp://"]),
    ],
)
def test_bad_input_is_refused_before_anything_starts(
    cli, photos, tmp_path, monkeypatch, args, words
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    (tmp_path / "photos").symlink_to(photos)
    assert_refused(cli("learn-prior", *args, "--scheduler", NOWHERE), *words)


def test_an_unreadable_photo_is_named(photos, where, tmp_path):
    folder = shutil.copytree(photos, tmp_path / "photos")
    (folder / "person" / "broken.jpg").write_text("not a photo")
    with pytest.raises(priortrack.InputError, match=r"broken\.jpg"):
        learn_prior([folder], **where)
