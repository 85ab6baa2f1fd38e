"""Runs one peer for `cargo xtask bench`.

    python serve.py PEER FOLDER [ARGUMENT...]

It loads the inputs from FOLDER and prints a line of JSON about itself. Then each line on standard
input starts one timed run, which saves its answer in FOLDER and prints a line of JSON.
"""

import importlib
import json
import sys
import time
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_info


def main() -> None:
    name, folder, *arguments = sys.argv[1:]
    module = importlib.import_module(f"run_{name}")
    peer = module.Peer(Path(folder), *arguments)
    kernels = {pool["architecture"] for pool in threadpool_info() if "architecture" in pool}
    print(json.dumps({"peer": module.NAME, "kernel": ", ".join(sorted(kernels))}), flush=True)
    for _ in sys.stdin:
        start = time.perf_counter()
        peer.run()
        seconds = time.perf_counter() - start
        answer, rounds = peer.answer()
        np.save(Path(folder) / "answer.npy", answer)
        print(json.dumps({"seconds": seconds, "rounds": rounds}), flush=True)


if __name__ == "__main__":
    main()
