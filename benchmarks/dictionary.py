"""Learning 1,024 atoms from 200,000 descriptors, against `spams.trainDL`."""

from common import peak_megabytes, real_descriptors, show, timed

# isort: split
import multiprocessing
import tempfile
from pathlib import Path

import numpy as np

from priortrack import ElasticNetCoder, learn_dictionary


def ours(descriptors: np.ndarray) -> np.ndarray:
    return learn_dictionary(descriptors, 1024, 0.15)


def theirs(descriptors: np.ndarray) -> np.ndarray:
    import spams

    settings = {"K": 1024, "lambda1": 0.15, "iter": 1000, "batchsize": 512}
    return spams.trainDL(descriptors.T, **settings, numThreads=1, verbose=False).T


def measure(learn, path: Path) -> dict:
    """Run in a process of its own, so that the peak memory is the learner's."""
    held_out, training = np.split(np.load(path), [10_000])
    learn_dictionary(training[:100], 16)  # Loads the kernels.
    seconds, atoms = timed(learn, training)
    peak = peak_megabytes()
    coder = ElasticNetCoder(atoms, 0.15, 0)
    objective = coder.objective(held_out, coder.encode(held_out)).mean()
    return {
        "learner": learn.__name__,
        "seconds": seconds,
        "objective": objective,
        "MB": peak,
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        np.save(path := Path(folder) / "descriptors.npy", real_descriptors(210_000))
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            rows = [pool.apply(measure, (learn, path)) for learn in (ours, theirs)]
    show(rows)
    print(f"{rows[1]['seconds'] / rows[0]['seconds']:.1f} times as fast;", end=" ")
    print(f"held-out objective {rows[0]['objective'] / rows[1]['objective'] - 1:+.2%}")
