"""What a peer hands to serve.py."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass
class Entrant:
    """`run` is timed. `answer` then turns its result into a matrix whose columns are samples."""

    package: str
    run: Callable[[], Any]
    answer: Callable[[Any], Any] = np.asarray
    note: str = ""

    def name(self) -> str:
        return f"{self.package} {version(self.package)} {self.note}".strip()


def load(folder: Path, name: str, precision: str = "f64") -> Array:
    """A sample in each column, and in column order, which SPAMS needs and LAPACK is fastest on."""
    return np.load(folder / f"{name}.npy").T.astype(precision.replace("f", "float"), order="F")
