import pickle

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.linear_model import ElasticNet

from priortrack import ElasticNetCoder, InputError
from priortrack.neighbour_coding import NeighbourCoder
from priortrack.sift import describe_batch

PENALTIES = [(0.05, 0.01), (0.15, 0.01), (0.15, 0.3), (0.3, 0.05)]


def assert_optimal(atoms, rows, codes, lambda1, lambda2, tolerance=2e-5):
    atoms, codes = atoms.astype(float), codes.toarray().astype(float)
    gradient = (rows - codes @ atoms) @ atoms.T - lambda2 * codes
    active = codes != 0
    assert np.abs(gradient - lambda1 * np.sign(codes))[active].max(initial=0) <= tolerance
    assert np.abs(gradient)[~active].max(initial=0) <= lambda1 + tolerance


@pytest.mark.parametrize("penalties", [*PENALTIES, (0.15, 0), (1e-3, 0), (0.01, 5), (0, 0.1)])
def test_codes_meet_the_optimality_conditions(atoms, descriptors, penalties):
    rows = descriptors[: 500 if penalties[0] > 0.01 else 5]
    codes = ElasticNetCoder(atoms, *penalties).encode(rows)
    assert sparse.issparse(codes)
    assert (codes.format, codes.dtype, codes.has_canonical_format) == ("csr", np.float32, True)
    assert_optimal(atoms, rows, codes, *penalties)


def test_the_active_set_has_no_cap(atoms, descriptors):
    codes = ElasticNetCoder(atoms, 0, 1).encode(descriptors[:2])
    gram = atoms.astype(float) @ atoms.T + np.eye(len(atoms))
    assert codes.getnnz(axis=1).min() > 1000
    np.testing.assert_allclose(
        codes.toarray(), np.linalg.solve(gram, atoms @ descriptors[:2].T).T, atol=1e-5
    )


@given(
    seed=st.integers(0, 10_000),
    n_atoms=st.integers(1, 150),
    size=st.integers(1, 40),
    lambda1=st.sampled_from([0, 1e-3, 0.1, 1, 50]),
    lambda2=st.sampled_from([0, 1e-3, 0.3]),
    kind=st.sampled_from(["plain", "positive", "repeated", "some zero"]),
)
def test_any_dictionary_gives_optimal_codes(seed, n_atoms, size, lambda1, lambda2, kind):
    assume(lambda1 or lambda2)
    random = np.random.default_rng(seed)
    atoms = random.standard_normal((n_atoms, size)).astype(np.float32)
    atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
    if kind == "positive":
        atoms = np.abs(atoms)
    if kind == "repeated":
        atoms = atoms[random.integers(n_atoms // 2 + 1, size=n_atoms)]
    if kind == "some zero":
        atoms[::3] = 0
    rows = random.standard_normal((9, size)).astype(np.float32)
    codes = ElasticNetCoder(atoms, lambda1, lambda2).encode(rows)
    scale = 1 + abs(codes).sum(axis=1).max()
    assert_optimal(atoms, rows, codes, lambda1, lambda2, tolerance=1e-5 * scale)


@pytest.mark.parametrize("penalties", PENALTIES)
def test_the_objective_is_as_low_as_spams(atoms, descriptors, penalties):
    pytest.importorskip("spams")
    rows, coder = descriptors[:300], ElasticNetCoder(atoms, *penalties)
    ours = coder.objective(rows, coder.encode(rows))
    theirs = coder.objective(rows, ElasticNetCoder(atoms, *penalties, solver="spams").encode(rows))
    assert (ours <= theirs * (1 + 1e-6)).all()
    assert np.median(theirs / ours) == pytest.approx(1, abs=1e-6)


def test_codes_equal_scikit_learns(atoms, descriptors):
    model = ElasticNet(0.45 / 128, l1_ratio=1 / 3, fit_intercept=False, tol=1e-12, max_iter=10**5)
    expected = model.fit(atoms.T.astype(float), descriptors[:5].T.astype(float)).coef_
    codes = ElasticNetCoder(atoms, 0.15, 0.3).encode(descriptors[:5])
    np.testing.assert_allclose(codes.toarray(), expected, atol=1e-5)


def test_a_code_depends_on_its_descriptor_alone(atoms, descriptors):
    rows, coder = descriptors[:1000], ElasticNetCoder(atoms, n_threads=1)
    expected = coder.encode(rows).toarray()
    for codes in (
        ElasticNetCoder(atoms, n_threads=3).encode(rows),
        coder.encode(np.asfortranarray(rows, np.float64)),
        coder.encode(rows[::-1])[::-1],
        sparse.vstack([coder.encode(rows[:1]), coder.encode(rows[1:])]),
        pickle.loads(pickle.dumps(coder)).encode(rows),
    ):
        np.testing.assert_array_equal(codes.toarray(), expected)


def test_nothing_in_gives_nothing_out(atoms):
    coder = ElasticNetCoder(atoms)
    assert coder.encode(np.empty((0, 128))).shape == coder.encode([]).shape == (0, 1024)
    assert coder.encode(np.zeros((3, 128))).nnz == 0


@pytest.mark.parametrize(
    "bad", [{"lambda1": -1}, {"lambda2": np.nan}, {"lambda1": 0, "lambda2": 0}, {"solver": "other"}]
)
def test_bad_settings_are_named(atoms, bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        ElasticNetCoder(atoms, **bad)


@pytest.mark.parametrize("bad", [np.ones((2, 64)), np.ones(128), np.full((1, 128), np.nan), "a"])
def test_bad_descriptors_are_refused(atoms, bad):
    with pytest.raises(InputError, match="descriptors"):
        ElasticNetCoder(atoms).encode(bad)


@pytest.mark.parametrize("penalties", [(0.15, 0.3), (0.15, 0), (0.01, 1)])
def test_codes_that_start_from_their_neighbours_are_as_good(atoms, animation, penalties):
    grey = animation[0][0][..., 1].astype(np.float32)
    shifts = np.random.default_rng(0).integers(0, 6, (150, 2))
    rows = describe_batch(np.array([grey[130 + y :, 210 + x :][:32, :32] for x, y in shifts]))
    rows, exact = rows.reshape(-1, 128), ElasticNetCoder(atoms, *penalties)
    best = exact.objective(rows, exact.encode(rows))
    for tolerance, allowed in (0, 1e-6), (0.1 * penalties[0], 2e-2):
        coder = NeighbourCoder(atoms, *penalties, 9, tolerance)
        coder.n_threads = 3
        codes = coder.encode(rows)
        assert (exact.objective(rows, codes) <= best * (1 + allowed)).all()
        coder.n_threads = 1
        assert (coder.encode(rows) != codes).nnz == 0
