"""Spreading work that releases the GIL over the processor's cores."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_OURS = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_ASKED = os.environ.get("RESIGHT_CORES", "")
CORES = int(_ASKED.isdecimal() and _ASKED) or _OURS

_lock = threading.Lock()
_limit = ExitStack()
_users = 0


@cache
def _controller() -> Any:
    return ThreadpoolController()


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Keep BLAS to one thread, whose idle workers would otherwise spin on our cores.

    The limit is global, so it is lifted only when the last of several callers leaves.
    """
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()


def stream(work: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
    """Yield ``work(item)`` in order, running only a few items ahead of the consumer."""
    pending: deque[Future[_Result]] = deque()
    with single_threaded_blas(), ThreadPoolExecutor(CORES) as pool:
        try:
            for item in items:
                pending.append(pool.submit(work, item))
                if len(pending) > 2 * CORES:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)


def ahead(items: Iterator[_Item], count: int = 3) -> Generator[_Item, None, None]:
    """Yield items, none of which is None, while another thread makes the next few."""
    with ThreadPoolExecutor(1) as pool:
        pending = deque(pool.submit(next, items, None) for _ in range(count))
        try:
            while (item := pending.popleft().result()) is not None:
                pending.append(pool.submit(next, items, None))
                yield item
        finally:
            pool.shutdown(cancel_futures=True)


def run_all(work: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
    """Return ``work(item)`` for every item. A lone one is not worth starting a thread for."""
    if len(items) > 1:
        return list(stream(work, items))
    with single_threaded_blas():
        return [work(item) for item in items]


def in_slices(work: Callable[[slice], _Result], count: int, size: int) -> list[_Result]:
    """Run ``work`` on consecutive slices of ``range(count)``, each at most ``size`` long."""
    return run_all(work, [slice(i, min(i + size, count)) for i in range(0, count, size)])


def each(work: Callable[[_Item], _Result], items: Iterable[_Item]) -> list[_Result]:
    """Return ``work(item)`` for many short jobs, handing them to threads a few at a time."""
    listed = list(items)
    parts = in_slices(lambda part: [work(item) for item in listed[part]], len(listed), 16)
    return [result for part in parts for result in part]
