"""Proximal operators and their solvers."""

from pathlib import Path

import numpy as np
import pyproximal
import scipy.linalg
import spams
import sporco.prox
from entrant import Array, Entrant, load
from sporco.admm.bpdn import BPDN


def psd(matrix: Array) -> Array:
    values, vectors = scipy.linalg.eigh((matrix + matrix.T) / 2, driver="evd", check_finite=False)
    half = vectors[:, values > 0] * np.sqrt(values[values > 0])
    return half @ half.T


def polar(matrix: Array) -> Array:
    left, _, right = np.linalg.svd(matrix, full_matrices=False)
    return left @ right


def lasso_solvers(name: str, design: Array, targets: Array, weight: float) -> list[Entrant]:
    if name == "admm":
        options = BPDN.Options({"MaxMainIter": 20000, "RelStopTol": 1e-5, "FastSolve": True})
        return [Entrant("sporco", lambda: BPDN(design, targets, weight, options).solve())]
    start = np.zeros((design.shape[1], targets.shape[1]), order="F")
    settings = {"loss": "square", "regul": "l1", "lambda1": weight, "tol": 1e-6, "max_it": 20000}
    return [
        Entrant(
            "spams-bin",
            lambda gram=gram: spams.fistaFlat(  # type: ignore[misc]
                targets, design, start, it0=10, compute_gram=gram, **settings
            ),
        )
        for gram in (False, True)
    ]


def entrants(folder: Path, name: str, precision: str, number: str) -> list[Entrant]:
    x, weight = load(folder, "input", precision), float(number)
    if name in ("fista", "admm"):
        return lasso_solvers(name, load(folder, "design"), x, weight)

    def by_spams(regul: str) -> Entrant:
        return Entrant("spams-bin", lambda: spams.proximalFlat(x, lambda1=weight, regul=regul))

    def by_pyproximal(operator: pyproximal.ProxOperator) -> Entrant:
        flat = x.ravel()
        return Entrant("pyproximal", lambda: operator.prox(flat, 1.0), lambda y: y.reshape(x.shape))

    return {
        "nuclear": [
            Entrant("sporco", lambda: sporco.prox.prox_nuclear(x, weight)[0]),
            by_pyproximal(pyproximal.Nuclear(x.shape, weight)),
        ],
        "l1": [by_spams("l1"), Entrant("sporco", lambda: sporco.prox.prox_l1(x, weight))],
        "rows": [by_spams("l1l2"), Entrant("sporco", lambda: sporco.prox.prox_l2(x, weight, 1))],
        "scad": [by_pyproximal(pyproximal.SCAD(weight, 3.7))],
        "l1-ball": [Entrant("spams-bin", lambda: spams.sparseProject(x, weight, pos=False))],
        "tv": [by_spams("fused-lasso")],
        "psd": [Entrant("scipy", lambda: psd(x), note="eigh")],
        "stiefel": [Entrant("numpy", lambda: polar(x), note="svd")],
    }[name]
