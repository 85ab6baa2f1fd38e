"""PCA and LDA by scikit-learn."""

from pathlib import Path

import numpy as np
from entrant import Entrant, load
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis


def entrants(folder: Path, name: str, count: str) -> list[Entrant]:
    x = load(folder, "samples").T
    if name == "pca":
        # The randomised solver is left out, as it does not reach the same accuracy.
        solvers = ["arpack", "covariance_eigh" if len(x) > x.shape[1] else "full"]
        models = [PCA(int(count), svd_solver=solver) for solver in solvers]
        return [
            Entrant("scikit-learn", lambda own=own: own.fit(x).components_.T, note=own.svd_solver)  # type: ignore[misc]
            for own in models
        ]
    labels, dims = np.arange(len(x)) % int(count), int(count) - 1
    models = [LinearDiscriminantAnalysis(solver=solver) for solver in ("svd", "eigen")]
    return [
        Entrant("scikit-learn", lambda own=own: own.fit(x, labels).scalings_[:, :dims], note=own.solver)  # type: ignore[misc]
        for own in models
    ]
