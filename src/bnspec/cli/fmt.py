"""`bn fmt`."""

import difflib
import sys
from argparse import Namespace
from codecs import BOM_UTF8
from pathlib import Path

from bnspec.cli.listing import files_in, show
from bnspec.compiler.sources import read_source
from bnspec.diagnostics import Problems, SpecError, start_of, text
from bnspec.emit.escaping import for_log, plain
from bnspec.emit.files import write_file
from bnspec.syntax.formatter import formatted


def fmt(options: Namespace) -> int:
    problems, is_untidy = Problems(), False
    for path, problem in files_in(options.paths):
        with problems:
            if problem or path.suffix.lower() != ".bn":
                raise SpecError(
                    problem
                    or text.unreadable(start_of(path), str(path), "it is not a .bn file", "only those can be formatted")
                )
            is_untidy |= _format(path, options)
    show(problems.in_order(), sys.stderr)
    return int(problems.failed or (is_untidy and (options.check or options.diff)))


def _format(path: Path, options: Namespace) -> bool:
    source = read_source(path)
    result, name = formatted(source), plain(str(path))
    if result == source.text:
        return False
    if options.diff:
        before, after = (
            ["\t".join(map(plain, line.split("\t"))) for line in its.removesuffix("\n").split("\n")]
            for its in (source.text, result)
        )
        changes = list(difflib.unified_diff(before, after, name, name, lineterm=""))
        print(for_log("\n".join(changes) or f"{name}: only the last line break would change"))
    elif options.check:
        print(f"would reformat {name}")
    else:
        # git checks a file out with the line ends of the platform, and that is no matter of layout.
        raw = path.read_bytes()
        mark = "\ufeff" * raw.startswith(BOM_UTF8)
        write_file(path, mark + (result.replace("\n", "\r\n") if b"\r\n" in raw else result))
        print(f"reformatted {name}")
    return True
