"""Robust PCA by pyrpca."""

from importlib.metadata import version
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pyrpca import rpca_pcp_ialm

NAME = f"pyrpca {version('pyrpca')}"


class Peer:
    def __init__(self, folder: Path) -> None:
        # Tall and in column order, which is the layout that LAPACK's SVD is fastest on.
        self.matrix = np.load(folder / "matrix.npy").T

    def run(self) -> None:
        weight = 1 / np.sqrt(max(self.matrix.shape))
        self.low_rank, _ = rpca_pcp_ialm(self.matrix, weight, verbose=False)

    def answer(self) -> tuple[NDArray[np.float64], None]:
        return self.low_rank.T, None
