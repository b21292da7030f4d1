"""Showing long work on a terminal, and nothing anywhere else."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

from bnspec.model.progress import ACTIVE

_QUIET_SECONDS = 0.8


@contextmanager
def showing_progress() -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    finished = Event()
    watcher = Thread(target=_watch, args=[finished], daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()


def _watch(finished: Event) -> None:
    if finished.wait(_QUIET_SECONDS):
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TextColumn("{task.description}"), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as display:
        shown, line = None, display.add_task("working", total=None)
        while not finished.wait(0.1):
            task = next(reversed(list(ACTIVE)), None)
            if task is not shown:
                display.remove_task(line)
                shown, line = (
                    task,
                    display.add_task(task.description if task else "working", total=task.total if task else None),
                )
            display.update(line, completed=task.done if task else 0)
