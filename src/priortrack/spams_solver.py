"""SPAMS as a second solver for coding and dictionary learning. It is an optional extra."""

import numpy as np
import spams
from scipy import sparse


def encode(
    descriptors: np.ndarray, atoms: np.ndarray, lambda1: float, lambda2: float, n_threads: int
) -> sparse.csr_matrix:
    # SPAMS wants one item a column in Fortran order, which is our layout transposed.
    codes = spams.lasso(
        descriptors.T, D=atoms.T, lambda1=lambda1, lambda2=lambda2, mode=2, numThreads=n_threads
    )
    return sparse.csr_matrix(codes.T)


def learn(descriptors: np.ndarray, start: np.ndarray, beta: float) -> np.ndarray:
    """`spams.trainDL` from the atoms `start`: 1,000 batches of 512, on one thread to repeat."""
    atoms = spams.trainDL(
        descriptors.T,
        D=start.T,
        lambda1=beta,
        iter=1000,
        batchsize=512,
        numThreads=1,
        verbose=False,
    )
    return np.ascontiguousarray(atoms.T, np.float32)
