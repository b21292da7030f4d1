"""Heavy work on one version of a document, in a process that the next keystroke can kill.

The process sends the document's results, and then works out one marginal at a time, as hovers ask for them.
"""

import asyncio
import gc
import pickle
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from bnspec.inference.network import Network
from bnspec.lsp import analysis, hover

# In seconds: the pause in typing after which heavy work starts, and how long a hover waits for that work.
_PAUSE, _PATIENCE = 0.3, 2
_PROGRAM = "from bnspec.lsp.worker import work; work()"
# Each reply begins with its length, in this many bytes.
_LENGTH_BYTES = 8

# The number of an exercise, or 0 for the file, and the name of a variable in it.
_Variable = tuple[int, str]


class Worker:
    """The server's side of the process. `report` is called with the results when they come."""

    def __init__(self, document: analysis.Document, report: Callable[[analysis.Results], None]) -> None:
        self._reported: asyncio.Future[None] = asyncio.Future()
        self._wanted: asyncio.Queue[_Variable] = asyncio.Queue()
        self._marginals: dict[_Variable, asyncio.Future[Mapping[str, float] | None]] = {}
        self._task = asyncio.ensure_future(self._run(document, report))

    def stop(self) -> None:
        self._task.cancel()

    async def wait_for_results(self) -> None:
        """Wait until the results have been reported, but no longer than a hover can."""
        await self._wait(self._reported)

    async def marginal(self, level: int, name: str) -> Mapping[str, float] | None:
        """Return a variable's distribution if it comes in time. A late one is kept for the next hover."""
        if (level, name) not in self._marginals:
            self._marginals[level, name] = asyncio.Future()
            self._wanted.put_nowait((level, name))
        marginal = self._marginals[level, name]
        await self._wait(marginal)
        return marginal.result() if marginal.done() else None

    async def _wait(self, reply: asyncio.Future[Any]) -> None:
        await asyncio.wait([reply, self._task], timeout=_PATIENCE, return_when=asyncio.FIRST_COMPLETED)

    async def _run(self, document: analysis.Document, report: Callable[[analysis.Results], None]) -> None:
        await asyncio.sleep(_PAUSE)
        pipe = asyncio.subprocess.PIPE
        # With -P the working folder, which may be a stranger's, is not searched for modules.
        process = await asyncio.create_subprocess_exec(sys.executable, "-P", "-c", _PROGRAM, stdin=pipe, stdout=pipe)
        try:
            # The process ends by itself if it has no marginals to give, or runs out of memory.
            with suppress(asyncio.IncompleteReadError, ConnectionError):
                report(await _exchange(process, document))
                self._reported.set_result(None)
                while True:
                    variable = await self._wanted.get()
                    self._marginals[variable].set_result(await _exchange(process, variable))
        finally:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()


async def _exchange(process: asyncio.subprocess.Process, request: object) -> Any:
    assert process.stdin and process.stdout
    process.stdin.write(pickle.dumps(request))
    await process.stdin.drain()
    length = int.from_bytes(await process.stdout.readexactly(_LENGTH_BYTES))
    return pickle.loads(await process.stdout.readexactly(length))


def work() -> None:
    """Answer the server that started this process, which alone writes to its input, until that input ends."""
    with suppress(EOFError, BrokenPipeError):
        networks = _report(pickle.load(sys.stdin.buffer))
        # A compiled spec is full of cycles, and a process that only waits would never collect them.
        gc.collect()
        while any(networks):
            level, name = pickle.load(sys.stdin.buffer)
            _reply(hover.marginal_of(name, networks[level]))


def _report(document: analysis.Document) -> list[Network | None]:
    """Send the results, and return only the networks, so that the data can be freed while the process waits."""
    spec = document.compiled(quick=False)
    _reply(analysis.results(spec))
    return [hover.network_with_tables(unit) for unit in spec.units]


def _reply(value: object) -> None:
    content = pickle.dumps(value)
    sys.stdout.buffer.write(len(content).to_bytes(_LENGTH_BYTES) + content)
    sys.stdout.buffer.flush()
