"""What the benchmarks share: the data, clocks, and this machine's matrix-product rate."""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from resight.media.pictures import read_picture

DATA = Path(os.environ.get("RESIGHT_DATA", Path(__file__).parents[2] / "shared" / "data")).resolve()
VIPER = DATA / "viper"
MARKET = Path(os.environ.get("RESIGHT_MARKET", DATA / "Market-1501-v15.09.15"))
SPLITS = DATA / "viper-published-splits.json"


def pictures(folder, count=None):
    return [read_picture(path).pixels for path in sorted(folder.iterdir())[:count]]


def seconds(job):
    began = time.perf_counter()
    job()
    return time.perf_counter() - began


def race(*jobs, rounds=7):
    """Give each job's best time. They take turns, so that a slow spell hits all of them."""
    return np.min([[seconds(job) for job in jobs] for _ in range(rounds)], axis=0)


def matrix_product(side=3072):
    """Return a float32 matrix product to run, and its number of operations."""
    a, b, out = np.random.default_rng(0).random((3, side, side), np.float32)
    return lambda: np.matmul(a, b, out=out), 2 * side**3


def command(*arguments, **environment):
    """Run resight in a new process, and return its seconds and its peak memory in MB."""
    # A child starts at its parent's peak memory, so a small process goes between.
    watch = (
        "import resource, subprocess, sys, time; began = time.perf_counter();"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
        "print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    line = [sys.executable, "-c", watch, sys.executable, "-m", "resight", *map(str, arguments)]
    took, peak = map(float, subprocess.check_output(line, env=os.environ | environment).split())
    return took, peak / 1e6 * (1 if sys.platform == "darwin" else 1024)
