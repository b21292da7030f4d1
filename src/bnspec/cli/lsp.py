"""`bn lsp`."""

import sys
from argparse import Namespace
from importlib.util import find_spec

from bnspec.cli.listing import show
from bnspec.diagnostics import resources


def lsp(options: Namespace) -> int:
    if not find_spec("pygls"):
        show([resources.missing_package("the language server", "pygls", "lsp")], sys.stderr)
        return 2
    from bnspec.lsp.server import serve

    serve(options.allow_read)
    return 0
