"""A crew of Ray workers. One that dies is replaced, and its task begun again."""

import logging
import os
import secrets
import site
import socket
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

from resight.errors import ClusterError, ResightError, UsageError
from resight.gallery.crew import Crew, Given, Made
from resight.media.files import content_digest
from resight.parallel import CORES

_BATCH = 8  # Pictures in one of Ray's tasks
_AHEAD = 3  # Tasks for each core that may be under way, or waiting to be written
_RETRIES = 5
_TOKEN = secrets.token_hex()  # Ray reads it once in a process.
_STORE = 300_000_000  # Bytes of results in transit on a local cluster


def private_environment(home: Path) -> dict[str, str]:
    """Give the variables under which Ray keeps to loopback, needs a token, and calls nobody.

    Even with its usage reports off, Ray's head probes the clouds' metadata servers, unless its
    home folder has this file.
    """
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    return {
        "HOME": str(home),
        "USERPROFILE": str(home),
        "PYTHONUSERBASE": site.getuserbase(),
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": _TOKEN,
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_USAGE_STATS_ENABLED": "0",
    }


@contextmanager
def connected(address: str) -> Iterator[Crew]:
    """Join the cluster at HOST:PORT, or start one that is "local", for as long as it is needed."""
    variables, options = {"RESIGHT_CORES": "1"}, dict[str, Any]()
    with ExitStack() as stack:
        if local := address == "local":
            folder = stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
            variables |= dict.fromkeys(("HOME", "USERPROFILE"), str(Path.home()))
            options = {"num_cpus": CORES, "object_store_memory": _STORE, "_temp_dir": folder}
        else:
            _reach(address)
        with patch.dict(os.environ, private_environment(Path(folder)) if local else {}):
            try:
                import ray
            except ImportError:
                raise ClusterError("--ray needs Ray: pip install 'resight[cluster]'") from None
            if ray.is_initialized():
                raise ClusterError("this program is already connected to Ray: shut that down first")
            if local:  # Ray reads this as it is imported, which may have happened already.
                stack.enter_context(patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False))
            stack.callback(ray.shutdown)
            try:
                ray.init(
                    address,
                    include_dashboard=False,
                    logging_level=logging.ERROR,
                    log_to_driver=False,
                    runtime_env={"env_vars": variables},
                    **options,
                )
            except Exception as error:  # Ray raises several built-in kinds.
                raise ClusterError(f"cannot use the cluster at {address}: {error}") from error
        if not (cores := int(ray.cluster_resources().get("CPU", 0))):
            raise ClusterError(f"the cluster at {address} has no node with a core to work on")
        yield _Cluster(ray, cores)


def _reach(address: str) -> None:
    """Fail at once where Ray would keep trying for minutes."""
    port = None
    with suppress(ValueError):
        port = (parts := urlsplit(f"//{address}")).port
    if not port:
        raise UsageError(f"a cluster's address is HOST:PORT or local, not {address!r}")
    try:
        socket.create_connection((parts.hostname, port), 5).close()
    except OSError as error:
        raise ClusterError(f"no cluster answers at {address}: {error.strerror or error}") from error


class _Cluster(Crew):
    def __init__(self, ray: Any, cores: int) -> None:
        self._ray, self._cores = ray, cores
        self._batch, self._long = (
            ray.remote(num_cpus=1, max_retries=_RETRIES)(work) for work in (_batch, _long)
        )

    def each(self, work: Callable[[Given], Made], tasks: Iterable[Given]) -> Iterator[Made]:
        rest = iter(tasks)
        batches = iter(lambda: list(islice(rest, _BATCH)), [])
        for sent in self._early(self._batch.remote(work, batch) for batch in batches):
            yield from self._fetch(sent)

    def follow(
        self, work: Callable[[Given], Generator[Made, None, None]], tasks: Iterable[Given]
    ) -> Iterator[tuple[Given, Generator[Made, None, None]]]:
        for task, sent in self._early((task, self._long.remote(work, task)) for task in tasks):
            yield task, (self._fetch(part) for part in sent)
            self._ray.cancel(sent)  # It is still running if the writer had no use for it.

    def _early(self, sending: Iterator[Any]) -> Iterator[Any]:
        pending = deque(islice(sending, _AHEAD * self._cores))
        while pending:
            yield pending.popleft()
            pending.extend(islice(sending, 1))

    def _fetch(self, sent: Any) -> Any:
        try:
            return self._ray.get(sent)
        except self._ray.exceptions.RayError as error:
            if isinstance(cause := getattr(error, "cause", None), ResightError):
                raise cause from None
            raise ClusterError(f"the cluster failed: {error}") from error


def _batch(work: Callable[[Given], Made], tasks: list[Given]) -> list[Made]:
    return [work(_checked(task)) for task in tasks]


def _long(work: Callable[[Given], Iterator[Made]], task: Given) -> Iterator[Made]:
    yield from work(_checked(task))


def _checked(task: Given) -> Given:
    """Refuse a task whose file is not, on this node, what the writer took it for."""
    if task.file:
        path, digest = task.file
        with suppress(OSError):
            if content_digest(path) == digest:
                return task
        raise ClusterError(
            f"the node {socket.gethostname()} lacks {path}, or has another file there: "
            "every node needs the footage at the same path"
        )
    return task
