"""CCA by cca-zoo."""

from importlib.metadata import version
from pathlib import Path

import numpy as np
from cca_zoo.linear import RidgeCCA
from numpy.typing import NDArray

NAME = f"cca-zoo {version('cca-zoo')}"


class Peer:
    def __init__(self, folder: Path, components: str, ridge: str) -> None:
        self.views = [np.load(folder / f"{name}.npy") for name in "xy"]
        # Its (1 - c) C + c I is a multiple of C + r I.
        ridges = [float(ridge) * view.var(axis=0, ddof=1).mean() for view in self.views]
        self.model = RidgeCCA(int(components), shrinkage=[r / (1 + r) for r in ridges])

    def run(self) -> None:
        self.model.fit(self.views)

    def answer(self) -> tuple[NDArray[np.float64], None]:
        x, y = self.model.transform(self.views)
        return np.array([np.corrcoef(u, v)[0, 1] for u, v in zip(x.T, y.T, strict=True)]), None
