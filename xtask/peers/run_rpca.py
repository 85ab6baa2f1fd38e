"""Robust PCA by pyrpca and rpca and, in the modes that they lack, by NumPy."""

from pathlib import Path

import numpy as np
from entrant import Array, Entrant, load
from pyrpca import rpca_pcp_ialm
from rpca import RobustPCA


def baseline(x: Array, mask: Array, outliers: str, noise: float) -> Array:
    """The inexact augmented Lagrangian method, on a complete thin SVD as in pyrpca."""
    (rows, columns), share, x = x.shape, mask.mean(), x * mask
    weight = (max(x.shape) * share) ** -0.5
    level = noise * (rows**0.5 + columns**0.5) * share**0.5

    def multiplier(shifted: Array, threshold: float) -> Array:
        kept = shifted * mask * (threshold / (threshold + level))
        if outliers == "Columns":
            bound = 0.7 * min(rows / columns, 1) ** 0.5 * threshold
            return kept * (bound / np.maximum(np.linalg.norm(kept, axis=0), bound))
        return kept if outliers == "None" else kept.clip(-weight * threshold, weight * threshold)

    threshold, growth = np.linalg.norm(x, 2) / 1.25, 1.5
    target = multiplier(x, threshold)
    remainder = x - target
    while True:
        left, values, right = np.linalg.svd(target, full_matrices=False)
        rank = (values > threshold).sum()
        low_rank = left[:, :rank] * (values[:rank] - threshold) @ right[:rank]
        drift = np.linalg.norm((target - low_rank) * ~mask)
        shifted = target - low_rank + remainder
        scaled = multiplier(shifted, threshold)
        remainder = shifted - scaled
        gap = np.linalg.norm(x - remainder - low_rank)
        if np.hypot(gap, drift) < 1e-7 * min(np.linalg.norm(x), np.linalg.norm(low_rank)):
            return low_rank
        lower = max(threshold / growth, level / share)
        target, threshold = x - remainder + scaled * (lower / threshold), lower
        growth = 1.02 if drift**2 > gap**2 / 2 else 1.5


def entrants(folder: Path, outliers: str, noise: str, rank: str) -> list[Entrant]:
    x = load(folder, "matrix")
    masked = (folder / "observed.npy").exists()
    if int(rank):
        model = RobustPCA(int(rank), tol=1e-7, verbose=False)
        return [Entrant("rpca", lambda: model.fit(x), lambda fit: fit.low_rank_ + fit.mean_)]
    if masked or outliers != "Entries" or float(noise):
        mask = load(folder, "observed") > 0 if masked else np.ones_like(x, bool)
        return [
            Entrant("numpy", lambda: baseline(x, mask, outliers, float(noise)), note="baseline")
        ]
    return [Entrant("pyrpca", lambda: rpca_pcp_ialm(x, max(x.shape) ** -0.5, verbose=False)[0])]
