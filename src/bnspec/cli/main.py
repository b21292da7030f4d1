"""Arguments and exit status: 0 is clean, 1 is errors in the input or failed asserts, 2 is bad usage or a fault."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

REPORT_FORMATS = {"text": (".txt",), "markdown": (".md", ".markdown", ".qmd"), "json": (".json",)}


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    output = getattr(options, "output", None)
    if output and output.resolve() == options.file.resolve():
        parser.error(f"{output} is the input, and would be overwritten")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A terminal has its own encoding. Anything else gets UTF-8, whatever the platform.
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")
    if options.format is None:
        suffix = output.suffix.lower() if output else ""
        options.format = next((name for name, suffixes in REPORT_FORMATS.items() if suffix in suffixes), "text")
    # With more threads the last digits of a matrix product could depend on the machine, and numpy starts slower.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Syntax trees hold no cycles, and at the usual rate looking for some takes a fifth of a run.
    gc.set_threshold(200_000)
    try:
        from bnspec.cli import commands

        status: int = getattr(commands, options.command)(options)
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
        print(f"bn: {error.filename or 'output'}: {error.strerror or error}", file=sys.stderr)
        return 2
    except Exception as error:
        if os.environ.get("BN_TRACEBACK"):
            raise
        print(f"bn: internal fault: {error!r}\nRun again with BN_TRACEBACK=1 to see where.", file=sys.stderr)
        return 2
    return status


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"bn {version('bnspec')}")
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("bn", description="Check and run Bayesian networks and association rules.")
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        made = commands.add_parser(name, help=purpose, description=purpose)
        made.add_argument(
            "--allow-read", type=Path, action="append", default=[], metavar="DIR", help="let specs read from DIR too"
        )
        made.add_argument("--normalize", action="store_true", help="scale every row to 1, however far off it is")
        return made

    check = command("check", "evaluate every directive, assert and question, and print only what fails")
    check.add_argument("paths", type=Path, nargs="+", metavar="PATH", help="a model file, or a folder of .bn files")
    check.add_argument("--format", choices=["text", "json"], default="text")

    run = command("run", "check a file, then report")
    run.add_argument("file", type=Path, metavar="FILE")
    ask = command("ask", "answer questions about a model")
    ask.add_argument("file", type=Path, metavar="FILE", help="a model in any readable format")
    ask.add_argument("questions", nargs="+", metavar="EXPR", help='a question, such as "P(Rain | Wet)"')
    for reporting in (run, ask):
        reporting.add_argument("--format", choices=REPORT_FORMATS, help="by default text, or what -o's extension says")
        reporting.add_argument("-o", "--output", type=Path, metavar="FILE", help="write the report to FILE")
        reporting.add_argument("--tables", type=Path, metavar="DIR", help="write all itemsets, rules and edges as CSV")

    convert = command("convert", "write a model's network in another format, or draw it")
    convert.add_argument("file", type=Path, metavar="IN", help="a model in any readable format")
    convert.add_argument("output", type=_writable, metavar="OUT", help="its extension names the format")
    convert.add_argument("--rename", action="store_true", help="respell the names that the format cannot hold")
    convert.set_defaults(format="text")
    return parser


def _writable(text: str) -> Path:
    from bnspec.export import SUFFIXES

    if Path(text).suffix.lower() not in SUFFIXES:
        raise argparse.ArgumentTypeError(f"{text} must end in one of {' '.join(SUFFIXES)}")
    return Path(text)
