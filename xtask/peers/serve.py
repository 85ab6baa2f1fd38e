"""Runs the peers of one row for `cargo xtask bench`.

    python serve.py FAMILY FOLDER [ARGUMENT...]

It loads the inputs from FOLDER, tries each of the family's entrants and keeps the fastest. Then
each line on standard input asks for a timed run, or for the answer to be saved in FOLDER. Each
reply is a line of JSON.
"""

import importlib
import json
import os
import re
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from entrant import Entrant
from threadpoolctl import threadpool_info

# Shorter work is repeated for this long, as on the other side.
SHORTEST_SECONDS = 0.05
# An entrant that takes less than this is tried twice, as its first run may compile or load code.
WARM_UP_SECONDS = 2.0
STATUS = Path("/proc/self/status")


def resident(field: str) -> int:
    found = re.search(rf"{field}:\s*(\d+)", STATUS.read_text()) if STATUS.exists() else None
    return int(found[1]) if found else 0


def timed(entrant: Entrant) -> tuple[dict[str, Any], Any]:
    if STATUS.exists():
        STATUS.with_name("clear_refs").write_text("5")
    before, start, runs, seconds = resident("VmRSS"), time.perf_counter(), 0, 0.0
    while seconds < SHORTEST_SECONDS:
        result = None
        result = entrant.run()
        runs, seconds = runs + 1, time.perf_counter() - start
    return {"seconds": seconds / runs, "kilobytes": max(resident("VmHWM") - before, 0)}, result


def is_void(result: object) -> bool:
    """In f32, SPAMS sometimes finds no codes at all. That is quick, but no answer."""
    return getattr(result, "nnz", None) == 0


def tried(entrant: Entrant) -> tuple[dict[str, Any], Any, Entrant]:
    first = timed(entrant)
    if is_void(first[1]):
        first[0]["seconds"] = sys.float_info.max
    return *(timed(entrant) if first[0]["seconds"] < WARM_UP_SECONDS else first), entrant


def main() -> None:
    family, folder, *arguments = sys.argv[1:]
    # Some peers print, even from C++, so the replies get the real output to themselves.
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    entrants = importlib.import_module(f"run_{family}").entrants(Path(folder), *arguments)
    timing, result, best = min(map(tried, entrants), key=lambda trial: trial[0]["seconds"])
    kernels = {pool["architecture"] for pool in threadpool_info() if "architecture" in pool}
    print(json.dumps({"peer": best.name(), "kernel": ", ".join(sorted(kernels))}), file=replies)
    print(json.dumps(timing), file=replies)
    for request in sys.stdin:
        if is_void(result):
            sys.exit(f"{best.name()} found nothing")
        if request.strip() == "answer":
            answer = np.atleast_2d(best.answer(result))
            np.save(Path(folder) / "answer.npy", answer.T.astype(np.float64))
        else:
            result = None
            timing, result = timed(best)
        print(json.dumps(timing), file=replies)


if __name__ == "__main__":
    main()
