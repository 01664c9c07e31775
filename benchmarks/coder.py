"""The elastic-net coder against `spams.lasso`, on the packaged 1,024 atoms."""

from common import real_descriptors, show, timed

from priortrack import ElasticNetCoder, load_prior

descriptors, atoms = real_descriptors(10_000), load_prior().atoms


def encode(solver: str, penalties: tuple[float, float], n_threads: int = 1):
    """The Gram matrix is inside the timing, as it is for SPAMS."""
    return ElasticNetCoder(atoms, *penalties, solver=solver, n_threads=n_threads).encode(
        descriptors
    )


rows = []
for penalties in (0.05, 0.01), (0.15, 0.01), (0.15, 0.3), (0.3, 0.05):
    ours, our_codes = timed(encode, "native", penalties, repeats=3)
    on_two, _ = timed(encode, "native", penalties, 2, repeats=3)
    theirs, their_codes = timed(encode, "spams", penalties, repeats=3)
    objective = ElasticNetCoder(atoms, *penalties).objective
    gaps = objective(descriptors, our_codes) / objective(descriptors, their_codes) - 1
    rows.append(
        {
            "λ1, λ2": penalties,
            "active atoms": our_codes.nnz / len(descriptors),
            "ours, µs": ours / len(descriptors) * 1e6,
            "SPAMS, µs": theirs / len(descriptors) * 1e6,
            "ratio": theirs / ours,
            "worst objective gap": gaps.max(),
            "gain on two threads": ours / on_two,
        }
    )
show(rows)
