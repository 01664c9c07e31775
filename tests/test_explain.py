import cv2
import numpy as np
import pytest
from helpers import assert_refused

import priortrack
from priortrack.explaining import record_maps, record_transfer
from priortrack.figures.atoms import glyphs

BOX = 192, 118, 96, 84


def test_the_shares_are_of_the_codes_by_their_atoms_labels(clip):
    prior = priortrack.load_prior()
    transfer = record_transfer(
        priortrack.open_source(clip), priortrack.create_tracker("tvp"), BOX, prior
    )
    use, labels = transfer.codes.sum(axis=0), np.array(prior.labels)
    expected = [use[labels == name].sum() / use.sum() for name in prior.classes]
    assert transfer.frames == list(range(12))
    assert transfer.patch_shares == pytest.approx(expected, abs=1e-6)
    assert transfer.target_shares.sum() == pytest.approx(1)
    target, patch = transfer.views[0].outlines
    np.testing.assert_allclose(patch.mean(axis=0), target.mean(axis=0))


def test_the_maps_are_of_evenly_spaced_frames(clip):
    views = record_maps(priortrack.open_source(clip), priortrack.create_tracker("psp"), BOX)
    assert [view.frame for view in views] == [0, 2, 4, 6, 8, 10]
    np.testing.assert_array_equal(views[-1].maps["reference"], views[0].maps["target"])
    assert (views[-1].maps["soft"] != views[0].maps["soft"]).any()


def test_a_glyph_has_a_ray_along_the_gradient_in_its_cell():
    atom = np.zeros((4, 4, 8))
    atom[1, 3, 2] = -0.5  # Second row, last column, pointing down.
    rows, columns = np.nonzero(glyphs(atom.reshape(1, 128))[0] == -1)
    assert (rows.tolist(), set(columns)) == ([17, 18, 19, 20, 21], {38})


@pytest.mark.parametrize("tracker", ["tvp", "psp"])
def test_explain_writes_a_figure(cli, clip, tmp_path, tracker):
    done = cli("explain", clip, "--tracker", tracker, "--out", tmp_path / "figure.png")
    assert ("motorbike" in done.stdout) == (tracker == "tvp")
    assert cv2.imread(str(tmp_path / "figure.png")).std() > 20


@pytest.mark.parametrize("classes", [(), ("$a_b^$", "<b>"), tuple(map(str, range(40)))], ids=len)
def test_any_priors_classes_can_be_drawn(cli, clip, atoms, tmp_path, classes):
    shares = np.random.default_rng(0).random((80, len(classes)))
    priortrack.Prior(atoms[:80], classes, shares).save(path := tmp_path / "prior.npz")
    assert cli("prior", "show", path, "--out", tmp_path / "atoms.svg").returncode == 0
    assert cli("explain", clip, "--prior", path, "--out", tmp_path / "codes.pdf").returncode == 0
    assert "<b>" not in (tmp_path / "atoms.svg").read_text()


def test_the_packaged_prior_is_shown_with_its_curve(cli, tmp_path):
    cli("prior", "show", "--out", tmp_path / "atoms.svg")
    assert all(
        text in (tmp_path / "atoms.svg").read_text() for text in ("bicycle:", "Learning curve")
    )


@pytest.mark.parametrize(
    ("args", "word"),
    [
        (["--tracker", "kcf"], "tvp and psp"),
        (["--patch", 9], "0 to 8"),
        (["--out", "a.gif"], ".png"),
    ],
)
def test_bad_input_is_one_line(cli, clip, tmp_path, args, word):
    assert_refused(cli("explain", clip, "--out", tmp_path / "figure.png", *args), word)
    assert list(tmp_path.iterdir()) == []
