"""CSLRJSR by the NumPy reference."""

from pathlib import Path

import cslrjsr
import numpy as np
from entrant import Array, Entrant, load
from threadpoolctl import threadpool_limits


def entrants(folder: Path) -> list[Entrant]:
    paths = sorted(folder.glob("view*.npy"))
    views = [np.ascontiguousarray(load(folder, path.stem)) for path in paths]

    def on_one_thread() -> Array:
        """Its matrices are so small that more threads can slow it down."""
        with threadpool_limits(1):
            return cslrjsr.fit(views)[0]

    return [
        Entrant("numpy", lambda: cslrjsr.fit(views)[0], note="reference"),
        Entrant("numpy", on_one_thread, note="reference, on one thread"),
    ]
