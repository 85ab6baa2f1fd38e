"""PCA and LDA by scikit-learn."""

from functools import partial
from pathlib import Path

import numpy as np
from entrant import Entrant, load
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis


def entrants(folder: Path, name: str, count: str) -> list[Entrant]:
    x = load(folder, "samples").T

    def pca(solver: str) -> Entrant:
        fit = partial(PCA(int(count), svd_solver=solver).fit, x)
        return Entrant("scikit-learn", fit, lambda model: model.components_.T, solver)

    def lda(solver: str) -> Entrant:
        labels = np.arange(len(x)) % int(count)
        fit = partial(LinearDiscriminantAnalysis(solver=solver).fit, x, labels)
        return Entrant("scikit-learn", fit, lambda fit: fit.scalings_[:, : int(count) - 1], solver)

    if name == "lda":
        return [lda("svd"), lda("eigen")]
    # The randomised solver is left out, as it does not reach the same accuracy.
    return [pca("arpack"), pca("covariance_eigh" if len(x) > x.shape[1] else "full")]
