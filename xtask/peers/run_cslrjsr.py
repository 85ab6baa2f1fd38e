"""CSLRJSR by the NumPy reference."""

from pathlib import Path

import cslrjsr
import numpy as np

NAME = f"reference on NumPy {np.__version__}"


class Peer:
    def __init__(self, folder: Path) -> None:
        self.views = [np.load(path).T.copy() for path in sorted(folder.glob("view*.npy"))]

    def run(self) -> None:
        self.projection, self.rounds = cslrjsr.fit(self.views)

    def answer(self) -> tuple[cslrjsr.Matrix, int]:
        return self.projection.T, self.rounds
