"""The command line's arguments. Each subcommand names the module that holds its function."""

import argparse
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from bnspec.emit.escaping import plain
from bnspec.emit.formats import REPORT_FORMATS
from bnspec.model.locales import available, locale_named

MAX_VARIANTS = 10_000
_SPREADSHEETS = (".csv", ".tsv", ".xlsx", ".ods", ".parquet")


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = _parser()
    options = parser.parse_args(arguments)
    output = getattr(options, "output", None)
    if options.command == "check" and not options.tracked:
        if not options.paths:
            parser.error("give a PATH to check, or --tracked")
        if options.exclude:
            parser.error("--exclude needs --tracked")
    if options.module == "reports":
        suffix = output.suffix.lower() if output else ""
        by_suffix = next((name for name, its in REPORT_FORMATS.items() if suffix in its.suffixes), "text")
        if suffix in _SPREADSHEETS and not options.format:
            parser.error(f"a report is no {suffix} file; --tables DIR writes the itemsets and rules as CSV")
        options.format = (
            "quarto" if (options.format, by_suffix) == ("markdown", "quarto") else options.format or by_suffix
        )
        if options.check and not output:
            parser.error("--check needs -o FILE, the report to compare with")
        if options.check and options.tables:
            parser.error("--check writes nothing, so it takes no --tables")
        if options.format == "pdf" and not output and sys.stdout.isatty():
            parser.error("a PDF cannot be shown in a terminal; give -o FILE")
    if options.command == "convert" and options.rename and options.output.suffix.lower() in (".dot", ".svg"):
        parser.error("a drawing can hold any name, so it takes no --rename")
    if getattr(options, "template", None) and options.format in ("json", "moodle"):
        parser.error(f"--format {options.format} takes no template")
    return options


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(plain(message))


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"bn {version('bnspec')}", flush=True)
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = _Parser("bn", description="Check and run Bayesian networks and association rules.")
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, module: str, purpose: str, compiles: bool = True) -> argparse.ArgumentParser:
        made = commands.add_parser(name, help=purpose, description=purpose)
        made.set_defaults(module=module)
        if compiles:
            _allow_reading(made)
            made.add_argument("--normalize", action="store_true", help="scale every row to 1, however far off it is")
            made.add_argument(
                "--memory", type=_memory, metavar="SIZE", help="such as 1GB; past it, data is kept on disk"
            )
            made.add_argument("--scheduler", metavar="ADDRESS", help="work on data with this Dask scheduler's workers")
        return made

    check = command("check", "check", "evaluate every directive, assert and question, and print only what fails")
    check.add_argument("paths", type=Path, nargs="*", metavar="PATH", help="a model file, or a folder of .bn files")
    check.add_argument("--tracked", action="store_true", help="check every .bn file that git tracks under this folder")
    check.add_argument(
        "--exclude", action="append", default=[], metavar="PATTERN", help="files or folders for --tracked to leave out"
    )
    check.add_argument("--format", choices=["text", "json", "github", "sarif", "junit"], default="text")

    run = command("run", "reports", "check a file, then report")
    ask = command("ask", "reports", "answer questions about a model")
    exam = command("exam", "exam", "write a sheet and its solutions for each variant, and one key")
    for reporting in (run, ask, exam):
        reporting.add_argument("file", type=Path, metavar="FILE", help="a model in any readable format")
        reporting.add_argument("--locale", type=_locale, help=f"the language of the report: {', '.join(available())}")
        reporting.add_argument("--template", type=Path, metavar="FILE", help="a Jinja template, or some blocks of one")
        reporting.add_argument("--seed", type=_whole(0, 10**18), default=1, help="of the draws (default 1)")
    ask.add_argument("questions", nargs="+", metavar="EXPR", help='a question, such as "P(Rain | Wet)"')
    for reporting in (run, ask):
        reporting.add_argument("--format", choices=REPORT_FORMATS, help="by default text, or what -o's extension says")
        reporting.add_argument("-o", "--output", type=Path, metavar="FILE", help="write the report to FILE")
        reporting.add_argument("--steps", action="store_true", help="show the working of each answer")
        reporting.add_argument(
            "--variant", type=_whole(1, MAX_VARIANTS), default=1, metavar="N", help="of a file with draws"
        )
        reporting.add_argument("--tables", type=Path, metavar="DIR", help="write all itemsets, rules and edges as CSV")
    ask.set_defaults(check=False)
    once = run.add_mutually_exclusive_group()
    once.add_argument("--check", action="store_true", help="write nothing, and fail if -o FILE is out of date")
    once.add_argument("--watch", action="store_true", help="run again whenever an input changes")
    exam.add_argument("--variants", type=_whole(1, MAX_VARIANTS), default=1, metavar="N", help="how many (default 1)")
    exam.add_argument("--format", choices=[*REPORT_FORMATS, "moodle"], default="text")
    exam.add_argument("-o", "--output", type=Path, required=True, metavar="DIR", help="the folder to write to")

    convert = command("convert", "convert", "write a model's network in another format, or draw it")
    convert.add_argument("file", type=Path, metavar="IN", help="a model in any readable format")
    convert.add_argument("output", type=_writable, metavar="OUT", help="its extension names the format")
    convert.add_argument("--rename", action="store_true", help="respell the names that the format cannot hold")
    for checking in (check, run, ask, exam, convert):
        checking.add_argument("--strict", action="store_true", help="let warnings fail too")

    fmt = command("fmt", "fmt", "lay .bn files out in the one canonical way", compiles=False)
    fmt.add_argument(
        "paths", type=Path, nargs="*", default=[Path()], metavar="PATH", help="files or folders (default .)"
    )
    fmt.add_argument("--check", action="store_true", help="write nothing, and fail if any file would change")
    fmt.add_argument("--diff", action="store_true", help="the same, showing the changes")

    diff = command("diff", "diff", "compare the meaning of two models")
    diff.add_argument("old", type=Path, metavar="OLD")
    diff.add_argument("new", type=Path, metavar="NEW")
    diff.add_argument("--format", choices=["text", "markdown", "json"], default="text")
    diff.add_argument("--locale", type=_locale, help="the language of the report")
    diff.add_argument(
        "--top", type=_whole(1, 10**9), metavar="N", help="table entries to list (default 20, and all in JSON)"
    )
    diff.add_argument("--as", dest="home", type=Path, metavar="PATH", help="read both as if they stood at PATH")
    diff.add_argument("--exit-code", action="store_true", help="exit with 1 if they differ")

    explain = command("explain", "explain", "explain the code of an error or warning, or list them all", compiles=False)
    explain.add_argument("code", nargs="?", metavar="CODE", help="such as E301")
    lsp = command("lsp", "lsp", "serve an editor over standard input and output", compiles=False)
    _allow_reading(lsp)
    lsp.add_argument("--stdio", action="store_true", help="the default, which some editors pass anyway")
    return parser


def _allow_reading(parser: argparse.ArgumentParser) -> None:
    purpose = "let specs read from DIR too"
    parser.add_argument("--allow-read", type=Path, action="append", default=[], metavar="DIR", help=purpose)


def _whole(least: int, most: int) -> Callable[[str], int]:
    def convert(text: str) -> int:
        if not (text.isascii() and text.isdigit() and len(text) < 20 and least <= int(text) <= most):
            raise argparse.ArgumentTypeError(f"give a whole number from {least} to {most:,}")
        return int(text)

    return convert


def _memory(text: str) -> int:
    from bnspec.workspace.budget import bytes_of

    try:
        return bytes_of(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _locale(text: str) -> str:
    try:
        return locale_named(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _writable(text: str) -> Path:
    from bnspec.export import SUFFIXES

    if Path(text).suffix.lower() not in SUFFIXES:
        raise argparse.ArgumentTypeError(f"{text} must end in one of {' '.join(SUFFIXES)}")
    return Path(text)
