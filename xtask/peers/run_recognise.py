"""Training and predicting by OpenCV's Fisherfaces, from the images' files."""

import csv
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from entrant import Array, Entrant

PACKAGE = "opencv-contrib-python-headless"


def entrants(folder: Path, name: str, height: str, width: str) -> list[Entrant]:
    saved = str(folder / "fisherfaces.yml")

    def read(role: str) -> tuple[list[Array], Array]:
        with open(folder / f"{role}.csv", newline="", encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        images = [cv2.imread(row["path"], cv2.IMREAD_GRAYSCALE) for row in rows]
        size = (int(width), int(height))
        resized = [cv2.resize(image, size, interpolation=cv2.INTER_AREA) for image in images]
        return resized, np.array([int(row["subject"]) for row in rows], np.int32)

    def train() -> None:
        model = cv2.face.FisherFaceRecognizer_create()
        model.train(*read("train"))
        model.write(saved)

    def accuracy(_: Any = None) -> float:  # noqa: ANN401
        model = cv2.face.FisherFaceRecognizer_create()
        model.read(saved)
        probes, labels = read("probe")
        return 100 * np.mean(labels == [model.predict(probe)[0] for probe in probes])

    if name == "train":
        return [Entrant(PACKAGE, train, accuracy, "Fisherfaces")]
    train()
    return [Entrant(PACKAGE, accuracy, note="Fisherfaces")]
