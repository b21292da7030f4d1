"""`bn convert`."""

import sys
from argparse import Namespace

from bnspec.cli.listing import listing, start_of
from bnspec.cli.progress import showing_progress
from bnspec.compiler.failures import located
from bnspec.compiler.pipeline import compile_file
from bnspec.diagnostics import Problems
from bnspec.export import export


def convert(options: Namespace) -> int:
    problems, place = Problems(), start_of(options.file)
    with showing_progress(), problems, located(place):
        spec = compile_file(options.file, options.allow_read, options.normalize)
        problems.add(*spec.diagnostics)
        network = spec.network
        problems.add(*spec.warnings)
        problems.raise_any()
        problems.add(*(found.at(place) for found in export(network, options.output, spec.own_title, options.rename)))
    sys.stderr.write(listing(problems.in_order()))
    return int(problems.failed)
