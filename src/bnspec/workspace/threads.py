"""Sharing one task among this machine's cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

R = TypeVar("R")
T = TypeVar("T")

# Below this many entries, starting threads costs more than they save.
PARALLEL_WORK = 60_000
_WAKE_SECONDS = 0.1
# Each has a partition in hand, so it is the memory that bounds their number.
_STREAMING_THREADS = 4


def threads_for(work: float) -> int:
    return max(1, min(cores(), int(1 + work // PARALLEL_WORK)))


def in_parallel(function: Callable[[T], R], tasks: Iterable[T], threads: int, halt: Any = None) -> list[R]:
    """Map on threads, in order. On an error or Ctrl-C, `halt[0]` is set so that running kernels return early."""
    if threads == 1:
        return [function(task) for task in tasks]
    from concurrent.futures import FIRST_EXCEPTION, wait

    futures = [_pool(os.getpid()).submit(function, task) for task in tasks]
    try:
        # polars replaces the handler of Ctrl-C with one that restarts an endless wait, so this one wakes often.
        while (finished := wait(futures, _WAKE_SECONDS, FIRST_EXCEPTION)).not_done:
            for future in finished.done:
                future.result()
        return [future.result() for future in futures]
    except BaseException:
        if halt is not None:
            halt[0] = 1
        for future in futures:
            future.cancel()
        raise


def in_order(jobs: Iterable[Callable[[], R]], threaded: bool = True) -> Iterator[R]:
    """Yield the results of a stream of jobs, while a few threads work only a little way ahead."""
    if not threaded:
        yield from (job() for job in jobs)
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    threads = min(cores(), _STREAMING_THREADS)
    with ThreadPoolExecutor(threads) as pool:
        ahead: deque[Future[R]] = deque()
        for job in jobs:
            ahead.append(pool.submit(job))
            if len(ahead) > threads:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()


@cache
def _pool(_process: int) -> "ThreadPoolExecutor":
    """Starting threads would take longer than a small job. A forked process has none, and so gets a new pool."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(cores())


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
