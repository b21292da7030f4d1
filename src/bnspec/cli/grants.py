"""What the command line grants to the specs that it compiles."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec

from bnspec.compiler.pipeline import Grants
from bnspec.diagnostics import SpecError, resources
from bnspec.workspace import budget, workspace_for


@contextmanager
def granted(options: Namespace) -> Iterator[Grants]:
    """Raises `SpecError` if there is no cluster to be had."""
    if options.memory and options.memory < (least := budget.LIBRARIES + budget.LEAST):
        print(
            f"bn: with its libraries, work on data can take {least // 10**6} MB whatever --memory says", file=sys.stderr
        )
    with ExitStack() as stack:
        client = None
        if options.scheduler is not None:
            if not find_spec("distributed"):
                raise SpecError(resources.missing_package("`--scheduler`", "distributed", "cluster"))
            from bnspec.workspace.cluster import connected

            client = stack.enter_context(connected(options.scheduler))
        yield Grants(options.allow_read, options.normalize, workspace_for(options.memory, client))
