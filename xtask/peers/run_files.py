"""Reading files by Pillow, OpenCV, scipy and pandas."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import scipy.io
from entrant import Array, Entrant, load
from PIL import Image


def by_pillow(path: Path) -> Array:
    with Image.open(path) as image:
        return np.asarray(image.convert("L"), np.float32).ravel() / 255


def by_opencv(path: Path) -> Array:
    return cv2.imread(str(path), cv2.IMREAD_GRAYSCALE).ravel() / np.float32(255)


def entrants(folder: Path, name: str) -> list[Entrant]:
    if name == "csv":
        return [
            Entrant("pandas", lambda: pd.read_csv(folder / "matrix.csv", header=None).to_numpy().T)
        ]
    if name == "mat":
        path = folder / "matrix.mat"
        scipy.io.savemat(path, {"x": load(folder, "matrix").T}, do_compression=True)
        return [Entrant("scipy", lambda: scipy.io.loadmat(path)["x"].T)]
    pool = ThreadPoolExecutor(cv2.getNumThreads())
    readers = {"pillow": by_pillow, "opencv-contrib-python-headless": by_opencv}
    return [
        Entrant(
            package,
            lambda read=read, each=each: (
                np.stack(list(each(read, sorted(folder.glob("*/*/*.png"))))).T
            ),  # type: ignore[misc]
        )
        for package, read in readers.items()
        for each in (map, pool.map)
    ]
