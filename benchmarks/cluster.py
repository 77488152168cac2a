"""The `add` command on Ray clusters of one and of two single-core nodes, and on none."""

import sys
import tempfile
from pathlib import Path

from resight.demo import FOOTAGE

from timing import VIPER, command

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from nodes import cluster

INPUTS = VIPER, FOOTAGE / "entrance.mp4", FOOTAGE / "yard.mp4"


def add(*options, **environment):
    with tempfile.TemporaryDirectory() as folder:
        return command("add", *INPUTS, "--crops", "--gallery", folder, *options, **environment)[0]


if __name__ == "__main__":
    times = []
    for nodes in (1, 2):
        with cluster(nodes) as (address, environment, _):
            times.append(add("--ray", address, **environment))
    one, two = times
    print(f"One worker {one:.1f} s, two {two:.1f} s: {one / two:.2f}x. With no Ray {add():.1f} s")
