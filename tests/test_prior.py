import zipfile

import numpy as np
import pytest

import priortrack.prior
from priortrack import InputError, load_prior
from priortrack.prior import class_shares


def test_the_packaged_prior_says_what_made_it():
    prior = load_prior()
    assert (prior.atoms.shape, prior.atoms.dtype) == ((1024, 128), np.float32)
    assert prior.details["n_descriptors"] == 200_000
    assert "Caltech101" in prior.details["credit"]
    assert set(prior.labels) == set(prior.classes)
    np.testing.assert_allclose(prior.class_shares.sum(axis=1), 1, atol=1e-6)


def test_a_saved_prior_opens_whole(tmp_path):
    prior = load_prior()
    prior.save(tmp_path / "copy")
    copy = load_prior(tmp_path / "copy")
    assert (copy.fingerprint, copy.labels, copy.details) == (
        prior.fingerprint,
        prior.labels,
        prior.details,
    )


@pytest.mark.parametrize(
    "harm", [lambda d: b"", lambda d: d[:5000], lambda d: d[:999] + b"?" + d[1000:]]
)
def test_a_damaged_file_is_refused(tmp_path, harm):
    path = tmp_path / "prior.npz"
    load_prior().save(path)
    path.write_bytes(harm(path.read_bytes()))
    with pytest.raises(InputError, match=r"prior\.npz is damaged"):
        load_prior(path)


def test_a_later_format_asks_for_an_upgrade(tmp_path, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(priortrack.prior, "FORMAT_VERSION", 99)
        load_prior().save(tmp_path / "prior.npz")
    with pytest.raises(InputError, match="upgrade"):
        load_prior(tmp_path / "prior.npz")


def test_shares_do_not_favour_a_larger_class():
    shares = class_shares(np.array([[10.0, 1], [0, 0]]), np.array([1000, 100]))
    assert shares.tolist() == [[0.5, 0.5], [0, 0]]


@pytest.mark.parametrize("n_rows", [10**12, 600_000], ids=["stated", "packed"])
def test_a_vast_prior_is_refused(tmp_path, n_rows):
    with zipfile.ZipFile(tmp_path / "vast.npz", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file:
        with file.open("header.npy", "w") as part:
            np.save(part, '{"format": 1, "method": "sparse"}')
        with file.open("atoms.npy", "w") as part:
            header = {"descr": "<f4", "fortran_order": False, "shape": (n_rows, 128)}
            np.lib.format.write_array_header_1_0(part, header)
            part.write(bytes(512 * n_rows if n_rows < 10**6 else 0))
    with pytest.raises(InputError, match=r"vast\.npz.*(allocate|256 MiB)"):
        load_prior(tmp_path / "vast.npz")
