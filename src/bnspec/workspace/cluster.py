"""Partitions on a Dask cluster. Dask places the tasks, moves and spills their results, and reruns what is lost."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from itertools import accumulate, pairwise
from operator import getitem
from typing import Any, Concatenate

from distributed import Client, Future, KilledWorker
from distributed.client import FutureCancelledError

from bnspec.diagnostics import SpecError, resources
from bnspec.workspace.base import P, Partitions, T, U, Workspace
from bnspec.workspace.budget import Budget

WAIT_SECONDS = 20
# Of a thread's part of a worker's memory. Dask keeps results in the rest.
_TASK_SHARE = 0.4


@contextmanager
def connected(address: str) -> Iterator[Any]:
    # Dask logs its own troubles with tracebacks. Those that matter come back as errors too.
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        problem = f"no scheduler answers at `{address}`: {str(error).splitlines()[0]}"
        raise SpecError(resources.cluster_failed(problem, "give the address that `dask scheduler` prints")) from None
    with client:
        yield client


class ClusterWorkspace(Workspace):
    def __init__(self, budget: Budget, client: Any) -> None:
        if not isinstance(client, Client):
            raise TypeError(f"client takes a dask.distributed.Client, not a {type(client).__name__}")
        super().__init__(budget)
        self._client = client
        workers = _workers(client)
        self.workers = sum(worker["nthreads"] for worker in workers)
        shares = [_TASK_SHARE * w["memory_limit"] / w["nthreads"] for w in workers if w["memory_limit"]]
        self._memory = int(min([budget.usable, *shares]))

    def holding(self, values: Iterable[T]) -> Partitions[T]:
        # A value that was scattered would be lost with its worker. One in a task can be had again.
        return _Remote(self._client, [_submit(self._client, partial(_same, value)) for value in values])

    def loading(self, jobs: Iterable[Callable[[], Iterable[T]]]) -> Partitions[T]:
        lists = _Remote[Any](self._client, []).each(_listed, list(jobs))
        places = [
            (its, place) for its, count in zip(lists.futures, lists.map(len), strict=True) for place in range(count)
        ]
        return lists.each(getitem, *zip(*places, strict=True))

    def _task_memory(self) -> int:
        return self._memory


class _Remote(Partitions[T]):
    def __init__(self, client: Any, futures: Sequence[Future]) -> None:
        self._client, self.futures = client, futures

    def __len__(self) -> int:
        return len(self.futures)

    def __iter__(self) -> Iterator[T]:
        with _reporting():
            for future in self.futures:
                yield future.result()

    def map(self, task: Callable[Concatenate[T, P], U], *args: P.args, **kwargs: P.kwargs) -> Partitions[U]:
        # The arguments travel once to each worker, and not with each task.
        shared = _submit(self._client, partial(_same, partial(_apply, task, args, kwargs)))
        return self.each(_call, [shared] * len(self), self.futures)

    def kept(self) -> Partitions[T]:
        return self

    def zipped(self, others: Sequence[U]) -> Partitions[tuple[T, U]]:
        return self.each(_gathered, self.futures, [_submit(self._client, partial(_same, other)) for other in others])

    def batched(self, counts: Sequence[int]) -> Partitions[Iterable[T]]:
        groups = (self.futures[low:high] for low, high in pairwise(accumulate(counts, initial=0)))
        return _Remote(self._client, [_submit(self._client, _gathered, *group) for group in groups])

    def transposed(self: "_Remote[list[U]]", count: int) -> Partitions[U]:
        return self.each(getitem, [*self.futures] * count, [place for place in range(count) for _ in self.futures])

    def each(self, function: Callable[..., Any], *columns: Sequence[Any]) -> "_Remote[Any]":
        with _reporting():
            return _Remote(self._client, self._client.map(function, *columns, pure=False))


def _workers(client: Any) -> list[dict[str, Any]]:
    ours = version("bnspec")
    with _reporting():
        try:
            client.wait_for_workers(1, WAIT_SECONDS)
        except TimeoutError:
            hint = f"start one with `dask worker {client.scheduler.address}`"
            raise SpecError(resources.cluster_failed("the scheduler has no workers", hint)) from None
        for address, theirs in client.run(version, "bnspec", on_error="return").items():
            if theirs != ours and not isinstance(theirs, OSError):
                found = f"bnspec {theirs}" if isinstance(theirs, str) else "no bnspec"
                raise SpecError(resources.cluster_failed(f"the worker at {address} has {found}", f"give it {ours}"))
        return list(client.scheduler_info(n_workers=-1)["workers"].values())


def _submit(client: Any, function: Callable[..., Any], *arguments: Any) -> Future:
    with _reporting():
        return client.submit(function, *arguments, pure=False)


@contextmanager
def _reporting() -> Iterator[None]:
    try:
        yield
    except KilledWorker:
        hint = "give the workers more memory with `dask worker --memory-limit`, or lower `--memory`"
        raise SpecError(resources.cluster_failed("each worker that tried one of the tasks died", hint)) from None
    except (FutureCancelledError, OSError, RuntimeError) as error:
        reason = "the connection to it was lost" if isinstance(error, FutureCancelledError) else error
        problem = f"the cluster did not finish the work: {reason}"
        raise SpecError(resources.cluster_failed(problem, "see the logs of the scheduler and the workers")) from None


def _same(value: T) -> T:
    return value


def _listed(job: Callable[[], Iterable[T]]) -> list[T]:
    return list(job())


def _gathered(*values: T) -> tuple[T, ...]:
    return values


def _apply(task: Callable[..., T], args: Sequence[Any], kwargs: dict[str, Any], value: Any) -> T:
    return task(value, *args, **kwargs)


def _call(function: Callable[[T], U], value: T) -> U:
    return function(value)
