"""A real Ray cluster on this machine's loopback."""

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from resight.gallery.cluster import private_environment

_SCRIPT = """
import sys
from ray.cluster_utils import Cluster
cluster, head = Cluster(), {"include_dashboard": False}
nodes = [cluster.add_node(num_cpus=1, **head) for _ in range(int(sys.argv[1]))]
print(cluster.address, *(n.all_processes["raylet"][0].process.pid for n in nodes), flush=True)
sys.stdin.read()
"""


@contextmanager
def cluster(nodes):
    """Start single-core nodes. Give the address, the environment to join it in, and the nodes."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        hub = os.environ.get("HF_HOME", str(Path.home() / ".cache" / "huggingface"))
        environment = os.environ | private_environment(Path(folder)) | {"HF_HOME": hub}
        environment["RAY_TMPDIR"] = folder
        line, pipe = [sys.executable, "-c", _SCRIPT, str(nodes)], subprocess.PIPE
        options = {"stdin": pipe, "stdout": pipe, "text": True, "start_new_session": True}
        with psutil.Popen(line, env=environment, **options) as keeper:
            try:
                address, *raylets = keeper.stdout.readline().split()
                yield address, environment, [psutil.Process(int(pid)) for pid in raylets]
            finally:
                for process in [*keeper.children(recursive=True), keeper]:
                    with suppress(psutil.NoSuchProcess):
                        process.kill()
