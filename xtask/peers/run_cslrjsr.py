"""CSLRJSR by the NumPy reference."""

from pathlib import Path

import cslrjsr
import numpy as np
from entrant import Entrant, load


def entrants(folder: Path) -> list[Entrant]:
    paths = sorted(folder.glob("view*.npy"))
    views = [np.ascontiguousarray(load(folder, path.stem)) for path in paths]
    return [Entrant("numpy", lambda: cslrjsr.fit(views)[0], note="reference")]
