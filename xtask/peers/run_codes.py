"""Sparse coders and dictionary learners."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
import spams
from dictlearn import DictionaryLearning
from entrant import Entrant, load

GROUP = 8


def entrants(folder: Path, name: str, precision: str) -> list[Entrant]:
    x, atoms = load(folder, "samples", precision), load(folder, "atoms", precision)
    shape = (atoms.shape[1], x.shape[1])
    groups = np.arange(0, x.shape[1], GROUP, dtype=np.int32)

    def coder(run: Callable[[], Any]) -> Entrant:
        """The answer is the rebuilt samples, which are unique where the codes are not."""
        return Entrant("spams-bin", run, lambda codes: (codes.T @ atoms.T).T)

    def trained(**settings: int) -> Entrant:
        shared = {"D": atoms, "lambda1": 0.15, "verbose": False}
        return Entrant("spams-bin", lambda: spams.trainDL(x, **shared, **settings))

    if name in ("ksvd", "aksvd", "mod"):
        learner = DictionaryLearning(
            shape[0], fit_algorithm=name, n_nonzero_coefs=5, max_iter=5, dict_init=atoms.T
        )
        return [Entrant("dictlearn", lambda: learner.fit(x.T).components_.T)]
    if name == "omp-masked":
        mask = np.asfortranarray(load(folder, "observed") > 0)
        return [coder(lambda: spams.ompMask(x, atoms, mask, L=5))]
    if name == "joint":
        zeros = np.zeros(shape, order="F")
        # Its weight is multiplied by half the root of the group's size.
        settings = {"lambda1": 0.8 / GROUP**0.5, "itermax": 10000, "tol": 1e-5}
        return [coder(lambda: spams.l1L2BCD(x, atoms, zeros, groups, **settings))]
    nothing = scipy.sparse.csc_matrix(shape)
    return [
        {
            "omp": coder(lambda: spams.omp(x, atoms, L=10)),
            "omp-error": coder(lambda: spams.omp(x, atoms, eps=0.25**2)),
            "omp-groups": coder(lambda: spams.somp(x, atoms, groups, L=10)),
            "lasso": coder(lambda: spams.lasso(x, D=atoms, lambda1=0.15)),
            "non-negative": coder(lambda: spams.lasso(x, D=atoms, lambda1=0.15, pos=True)),
            "descent": coder(lambda: spams.cd(x, atoms, nothing, 0.15, itermax=10000, tol=1e-4)),
            "online": trained(batchsize=512, iter=2 * -(-x.shape[1] // 512)),
            "dual": trained(batch=True, iter=5),
        }[name]
    ]
