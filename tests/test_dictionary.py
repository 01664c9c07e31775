import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from priortrack import ElasticNetCoder, InputError, learn_dictionary
from priortrack.batches import BatchPlan
from priortrack.dictionary import fit_dictionary
from priortrack.settings import DictionarySettings


def objective(atoms, rows):
    coder = ElasticNetCoder(atoms, 0.15, 0)
    return coder.objective(rows, coder.encode(rows)).mean()


def test_planted_atoms_are_found():
    random = np.random.default_rng(0)
    planted = random.standard_normal((30, 50))
    planted /= np.linalg.norm(planted, axis=1, keepdims=True)
    codes = random.standard_normal((4000, 30)) * (random.random((4000, 30)) < 0.08)
    atoms = learn_dictionary(codes @ planted, n_atoms=40, beta=0.1)
    assert (atoms.shape, atoms.dtype) == ((40, 50), np.float32)
    assert np.linalg.norm(atoms, axis=1).max() <= 1 + 1e-6
    assert np.abs(planted @ atoms.T).max(axis=1).min() > 0.98


def test_the_held_out_objective_matches_spams(descriptors):
    pytest.importorskip("spams")
    training, held_out = descriptors[3000:], descriptors[:3000]
    ours, theirs = (learn_dictionary(training, 32, solver=solver) for solver in ("native", "spams"))
    assert objective(ours, held_out) == pytest.approx(objective(theirs, held_out), rel=0.005)


def test_the_reported_objective_is_of_rows_that_were_not_learned_from(descriptors):
    rows, settings = descriptors[:3000].copy(), DictionarySettings(n_atoms=32)
    learned, held_out = fit_dictionary(rows, settings), BatchPlan(3000, 32, 0).held_out
    assert learned.held_out_objective == pytest.approx(objective(learned.atoms, rows[held_out]))
    assert (np.diff([value for _, value in learned.curve]) < 1e-6).all()
    rows[held_out] = descriptors[-len(held_out) :]
    np.testing.assert_array_equal(fit_dictionary(rows, settings).atoms, learned.atoms)


def test_dead_atoms_are_replaced(descriptors):
    mostly_one = np.concatenate([np.repeat(descriptors[:1], 3000, axis=0), descriptors[:500]])
    learned = fit_dictionary(mostly_one, DictionarySettings(n_atoms=64))
    assert learned.n_replaced > 30
    assert ElasticNetCoder(learned.atoms, 0.15, 0).encode(mostly_one).getnnz(axis=0).all()


def test_the_seed_alone_decides_the_atoms(descriptors, monkeypatch):
    rows = descriptors[:2000]
    first = learn_dictionary(rows, 24, seed=1)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    np.testing.assert_array_equal(
        learn_dictionary(np.asfortranarray(rows, float), 24, seed=1), first
    )
    assert not np.array_equal(learn_dictionary(rows, 24, seed=2), first)


def test_flat_descriptors_give_finite_atoms():
    assert np.isfinite(learn_dictionary(np.zeros((50, 128)), 8)).all()


@given(n_descriptors=st.integers(2, 30_000) | st.sampled_from([262_145, 1_300_000]))
def test_a_plan_uses_every_row_but_the_held_out(n_descriptors):
    plan, seen = BatchPlan(n_descriptors, 2, 0), np.zeros(n_descriptors, bool)
    for shards in plan:
        seen[np.concatenate(shards)] = True
    np.testing.assert_array_equal(np.flatnonzero(~seen), plan.held_out)


@pytest.mark.parametrize("bad", [{"n_atoms": 101}, {"n_atoms": 0}, {"beta": -1}, {"seed": -1}])
def test_bad_settings_are_named(descriptors, bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        learn_dictionary(descriptors[:100], **{"n_atoms": 8, **bad})
