"""Heavy work on one version of a document, in a process that the next keystroke can kill.

The process sends the document's results, and then works out one marginal at a time, as hovers ask for them.
"""

import asyncio
import pickle
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Any

from bnspec.lsp import analysis, hover

# In seconds: the pause in typing after which heavy work starts, and how long a hover waits for that work.
_PAUSE, _PATIENCE = 0.3, 2
# After this many seconds without a hover the process gives back its memory, and the next hover starts another.
_IDLE = 30
_PROGRAM = "from bnspec.lsp.worker import work; work()"
# Each reply begins with its length, in this many bytes.
_LENGTH_BYTES = 8

# The number of an exercise, or 0 for the file, and the name of a variable in it.
_Variable = tuple[int, str]


class Worker:
    """The server's side of the process. `report` is called with the results when they come."""

    def __init__(self, document: analysis.Document, report: Callable[[analysis.Results], None]) -> None:
        self._reported: asyncio.Future[None] = asyncio.Future()
        self._wanted: list[_Variable] = []
        self._is_wanted = asyncio.Event()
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
            self._wanted.append((level, name))
            self._is_wanted.set()
        marginal = self._marginals[level, name]
        await self._wait(marginal)
        return marginal.result() if marginal.done() else None

    async def _wait(self, reply: asyncio.Future[Any]) -> None:
        await asyncio.wait([reply, self._task], timeout=_PATIENCE, return_when=asyncio.FIRST_COMPLETED)

    async def _run(self, document: analysis.Document, report: Callable[[analysis.Results], None]) -> None:
        await asyncio.sleep(_PAUSE)
        # A process that dies, as for want of memory, is not started again.
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            async with _process_for(document) as process:
                report(await _exchange(process, None))
                self._reported.set_result(None)
                await self._work_out_marginals(process)
            while True:
                await self._is_wanted.wait()
                async with _process_for(document) as process:
                    await self._work_out_marginals(process)

    async def _work_out_marginals(self, process: Process) -> None:
        """Put each variable that is hovered over to the process, and return once there has been none for a while."""
        with suppress(TimeoutError):
            while True:
                # The latest hover is the one that someone is still waiting for.
                while self._wanted:
                    variable = self._wanted.pop()
                    self._marginals[variable].set_result(await _exchange(process, variable))
                self._is_wanted.clear()
                async with asyncio.timeout(_IDLE):
                    await self._is_wanted.wait()


@asynccontextmanager
async def _process_for(document: analysis.Document) -> AsyncIterator[Process]:
    # With -P the working folder, which may be a stranger's, is not searched for modules.
    process = await asyncio.create_subprocess_exec(sys.executable, "-P", "-c", _PROGRAM, stdin=PIPE, stdout=PIPE)
    try:
        assert process.stdin
        process.stdin.write(pickle.dumps(document))
        yield process
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.communicate()


async def _exchange(process: Process, request: _Variable | None) -> Any:
    """Return the marginal of a variable or, given None, the document's results."""
    assert process.stdin and process.stdout
    process.stdin.write(pickle.dumps(request))
    await process.stdin.drain()
    length = int.from_bytes(await process.stdout.readexactly(_LENGTH_BYTES))
    return pickle.loads(await process.stdout.readexactly(length))


def work() -> None:
    """Answer the server that started this process, which alone writes to its input, until that input ends."""
    with suppress(EOFError, BrokenPipeError):
        document: analysis.Document = pickle.load(sys.stdin.buffer)
        spec = document.compiled(quick=False)
        while True:
            match pickle.load(sys.stdin.buffer):
                case level, name:
                    _reply(hover.marginal_of(name, spec.units[level]))
                case None:
                    _reply(analysis.results(spec))


def _reply(value: object) -> None:
    content = pickle.dumps(value)
    sys.stdout.buffer.write(len(content).to_bytes(_LENGTH_BYTES) + content)
    sys.stdout.buffer.flush()
