"""The exit status: 0 is clean, 1 is errors in the input or failed asserts, 2 is bad usage or a fault."""

import atexit
import gc
import io
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from importlib import import_module

from bnspec.emit.escaping import plain


def main(arguments: Sequence[str] | None = None) -> int:
    # A stream that the shell has closed is None.
    sys.stdout, sys.stderr = (stream or io.TextIOWrapper(io.BytesIO()) for stream in (sys.stdout, sys.stderr))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A terminal has its own encoding. Anything else gets UTF-8, whatever the platform.
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")
    # With more threads the last digits of a matrix product could depend on the machine, and numpy starts slower.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Syntax trees hold no cycles, and looking for some, at the usual rate and at exit, takes a fifth of a run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    try:
        status = _run(arguments)
        # The language server closes it.
        if not sys.stdout.closed:
            sys.stdout.flush()
    except KeyboardInterrupt:
        print("bn: interrupted", file=sys.stderr, flush=True)
        # An ordinary exit would wait for a thread that is still compiling a kernel.
        os._exit(130)
    except BrokenPipeError:
        # Python flushes again at exit, and would complain there.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        print(plain(f"bn: {error.filename or 'output'}: {error.strerror or error}"), file=sys.stderr)
        return 2
    except Exception as error:
        if os.environ.get("BN_TRACEBACK"):
            raise
        print(f"bn: internal fault: {plain(repr(error))}\nRun again with BN_TRACEBACK=1 to see where.", file=sys.stderr)
        return 2
    return status


def _run(arguments: Sequence[str] | None) -> int:
    from bnspec.cli.arguments import parse

    options = parse(arguments)
    command: Callable[[Namespace], int] = getattr(import_module(f"bnspec.cli.{options.module}"), options.command)
    if "scheduler" not in options:
        return command(options)
    from bnspec.cli.grants import granted
    from bnspec.cli.listing import show
    from bnspec.diagnostics import SpecError

    try:
        with granted(options) as options.grants:
            return command(options)
    except SpecError as error:
        show(error.diagnostics, sys.stderr)
        return 2
