"""`bn explain`."""

import sys
import textwrap
from argparse import Namespace

from bnspec.diagnostics.catalogue import entries
from bnspec.emit.escaping import plain


def explain(options: Namespace) -> int:
    if options.code is None:
        print("\n".join(f"{entry.code}  {entry.title}" for entry in entries().values()))
        return 0
    entry = entries().get(options.code.upper())
    if entry is None:
        print(f"bn: there is no code {plain(options.code)}; `bn explain` lists them all", file=sys.stderr)
        return 2
    parts = [f"{entry.code}: {entry.title}", textwrap.fill(entry.explanation, 100)]
    if entry.example:
        parts += ["For example:", textwrap.indent(entry.example, "    ")]
    if entry.code.startswith("W"):
        parts.append(f"To silence it, end the line with `# bn: ignore {entry.code}`.")
    print("\n\n".join(filter(None, parts)))
    return 0
