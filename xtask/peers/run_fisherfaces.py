"""A whole evaluation by OpenCV's Fisherfaces: reading, fitting and predicting."""

import csv
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

NAME = f"OpenCV {cv2.__version__} Fisherfaces"


class Peer:
    def __init__(self, folder: Path, height: str, width: str) -> None:
        self.manifest, self.size = folder / "manifest.csv", (int(width), int(height))

    def read(self, role: str) -> tuple[list[NDArray[np.uint8]], NDArray[np.int32]]:
        with open(self.manifest, newline="", encoding="utf-8") as file:
            rows = [row for row in csv.DictReader(file) if row["role"] == role]
        images = [cv2.imread(row["path"], cv2.IMREAD_GRAYSCALE) for row in rows]
        resized = [cv2.resize(image, self.size, interpolation=cv2.INTER_AREA) for image in images]
        return resized, np.array([int(row["subject"]) for row in rows], np.int32)

    def run(self) -> None:
        model = cv2.face.FisherFaceRecognizer_create()
        model.train(*self.read("train"))
        probes, labels = self.read("probe")
        self.accuracy = 100 * np.mean(labels == [model.predict(probe)[0] for probe in probes])

    def answer(self) -> tuple[NDArray[np.float64], None]:
        return np.array([self.accuracy]), None
