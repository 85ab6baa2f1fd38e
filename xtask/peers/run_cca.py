"""CCA by cca-zoo."""

from pathlib import Path
from typing import Any

import numpy as np
from cca_zoo.linear import MCCA, RidgeCCA
from cca_zoo.nonparametric import KCCA
from cca_zoo.sparse import PMDCCA
from entrant import Array, Entrant, load
from sklearn.metrics.pairwise import rbf_kernel


def shrinkage(ridges: list[float]) -> list[float]:
    """Its (1 - c) C + c I is a multiple of C + r I."""
    return [ridge / (1 + ridge) for ridge in ridges]


def correlations(model: Any, views: list[Array]) -> Array:  # noqa: ANN401
    """Each component's mean correlation over the pairs of views."""
    pairs, scores = np.triu_indices(len(views), 1), np.transpose(model.transform(views), (2, 0, 1))
    return np.array([np.corrcoef(own)[pairs].mean() for own in scores])


def ridged(views: list[Array], components: int, ridge: float) -> RidgeCCA:
    return RidgeCCA(components, shrinkage=shrinkage([ridge] * len(views)))


def permuted(views: list[Array], components: int, fits: int) -> RidgeCCA:
    """That many fits. The last is of the given order."""
    rng = np.random.default_rng(0)
    for _ in range(fits - 1):
        ridged(views, components, 1.0).fit([views[0], rng.permutation(views[1])])
    return ridged(views, components, 1.0).fit(views)


def search(views: list[Array], components: int) -> RidgeCCA:
    folds = np.arange(len(views[0])) % 5

    def score(ridge: float, fold: int) -> float:
        training, held_out = (
            [view[rows] for view in views] for rows in (folds != fold, folds == fold)
        )
        return correlations(ridged(training, components, ridge).fit(training), held_out).mean()

    best = max(10.0 ** np.arange(-4, 4), key=lambda ridge: sum(score(ridge, at) for at in range(5)))
    return ridged(views, components, best).fit(views)


def entrants(folder: Path, name: str, count: str, number: str) -> list[Entrant]:
    views = [load(folder, path.stem).T for path in sorted(folder.glob("view*.npy"))]
    # We standardise within our time. The peer does not offer to, so it gets that for nothing.
    views = [(view - view.mean(0)) / view.std(0, ddof=1) for view in views]
    components, samples = int(count), len(views[0])
    loops = {
        "search": lambda: search(views, components),
        "permutations": lambda: permuted(views, components, int(number)),
    }
    if name in loops:
        return [Entrant("cca-zoo", loops[name], lambda found: correlations(found, views))]
    if name == "kernel":
        views = [view / np.sqrt(view.var(0).sum()) for view in views]
        variances = [
            samples * (1 - rbf_kernel(view, gamma=0.5).mean()) / (samples - 1) for view in views
        ]
        ridges = shrinkage([float(number) * variance for variance in variances])
        models = [KCCA(components, shrinkage=ridges, kernel="rbf", gamma=0.5)]
    elif name == "sparse":
        bounds = [float(number) / np.sqrt(view.shape[1]) for view in views]
        models = [PMDCCA(components, l1_bound=bounds, tol=1e-7, max_iter=10000, random_state=0)]
    elif len(views) > 2:
        models = [MCCA(components, pca=pca) for pca in (True, False)]
    else:
        models = [ridged(views, components, float(number))]
    return [
        Entrant("cca-zoo", lambda own=own: own.fit(views), lambda found: correlations(found, views))  # type: ignore[misc]
        for own in models
    ]
