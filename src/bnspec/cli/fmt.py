"""`bn fmt`."""

import sys
from argparse import Namespace
from pathlib import Path

from bnspec.cli.finding import files_in
from bnspec.cli.listing import show
from bnspec.cli.patches import unified_diff
from bnspec.compiler.project import settings_for, unsilenced
from bnspec.compiler.sources import read_source
from bnspec.diagnostics import Problems, Source, SpecError, reading, start_of
from bnspec.emit.escaping import for_log, plain
from bnspec.emit.files import write_file
from bnspec.syntax.formatter import formatted

_BYTE_ORDER_MARK = "\ufeff"


def fmt(options: Namespace) -> int:
    problems, is_untidy, is_unwritable = Problems(), False, False
    for path, problem in files_in(options.paths):
        if problem:
            problems.add(*unsilenced([problem], settings_for(path)))
        elif path.suffix.lower() != ".bn":
            reason, hint = "it is not a .bn file", "only those can be formatted"
            problems.add(reading.unreadable(start_of(path), str(path), reason, hint))
        else:
            try:
                with problems:
                    is_untidy |= _format(path, options)
            except OSError as error:
                if not error.filename:
                    raise
                # One file that cannot be written is no reason to leave the rest untidy.
                print(plain(f"bn: {error.filename}: {error.strerror}"), file=sys.stderr)
                is_unwritable = True
    show(problems.in_order(), sys.stderr)
    return 2 if is_unwritable else int(problems.failed or (is_untidy and (options.check or options.diff)))


def _format(path: Path, options: Namespace) -> bool:
    source = read_source(path)
    result, name = formatted(source), plain(str(path))
    if result == source.text:
        return False
    written = path.read_bytes().decode(errors="replace")
    before = written.removeprefix(_BYTE_ORDER_MARK)
    # Checking a large file takes long enough for an editor to save it meanwhile.
    if Source(source.name, before).text != source.text:
        raise SpecError(reading.unreadable(start_of(path), str(path), "it changed while it was read", "try again"))
    # git checks a file out with the line ends of the platform, and that is no matter of layout.
    after = result.replace("\n", "\r\n") if "\r\n" in before else result
    if options.diff:
        sys.stdout.writelines(map(_escaped, unified_diff(str(path), before, after)))
    elif options.check:
        print(f"would reformat {name}")
    else:
        write_file(path, after if before == written else _BYTE_ORDER_MARK + after)
        print(f"reformatted {name}")
    return True


def _escaped(line: str) -> str:
    """Spell out what a terminal or a CI log would obey, but for the tabs and line ends that `patch` needs."""
    content = line.removesuffix("\n").removesuffix("\r")
    return for_log("\t".join(map(plain, content.split("\t")))) + line[len(content) :]
