"""`bn convert`."""

import sys
from argparse import Namespace

from bnspec.cli.destinations import inputs_of
from bnspec.cli.listing import Findings
from bnspec.cli.progress import showing_progress
from bnspec.compiler.failures import located
from bnspec.compiler.pipeline import compile_file
from bnspec.diagnostics import start_of
from bnspec.export import export


def convert(options: Namespace) -> int:
    problems, place = Findings(options.file, options.strict), start_of(options.file)
    with showing_progress(), problems, located(place):
        spec = compile_file(options.file, options.grants)
        problems.add(*spec.diagnostics)
        inputs_of(spec, options).require_spared(options.output)
        network = spec.network
        problems.add(*spec.warnings)
        problems.raise_any()
        problems.add(*(found.at(place) for found in export(network, options.output, spec.own_title, options.rename)))
    problems.show(sys.stderr)
    return problems.status
