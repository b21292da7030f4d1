"""Every subcommand, function, reader, writer and report format, at a usual size and at ten times that.

Each job runs in a process of its own: once as a command, and once through Python after its imports and kernels have
been warmed. Prints Markdown tables.
"""

import argparse
import json
import os
import shlex
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from timing import BN, header, measured, row

from bnspec.emit.formats import REPORT_FORMATS
from bnspec.export import SUFFIXES
from bnspec.formats import READABLE
from bnspec.questions import FUNCTIONS

SCALES = (1, 10)
IN_PYTHON = """
import sys, time, bnspec
from bnspec import Data, fit, learn, load, render, save
for _ in range(2):
    exec(sys.argv[1])
    start = time.perf_counter()
    exec(sys.argv[2])
print(time.perf_counter() - start)
"""
# LAST is the last variable, so that a question reaches through the whole network.
ON_THE_NETWORK = [
    *("P(V0 | LAST)", "P(LAST | do(V3))", "marginals(LAST)", "mpe(LAST)", "map(V0, V9 | LAST)", "support(V1, LAST)"),
    *(f"{name}(V1 => LAST)" for name in ("confidence", "lift", "leverage", "conviction", "sufficiency", "necessity")),
    *(f"{name}(V9)" for name in ("parents", "children", "descendants", "blanket")),
    *("ancestors(LAST)", "dsep(V0, LAST | V9)", "separator(V0, LAST)", "adjustment(V9, LAST)"),
    *(f"{name}()" for name in ("edges", "colliders", "cpdag", "equivalents", "factorization", "independencies")),
    *("parameters()", "equivalent(network, network)", "independent(V0, LAST | V9)"),
    *("size(edges())", "contains(edges(), V0 -> V1)"),
]
ON_DATA = [
    *("P(V0 | V9) in d", "count(V0, V9) in d", "independent(V0, V9 | V4) in d", "consistent(d)"),
    *("itemsets() in m", "rules() in m", "candidates(3) in m", "pruned(3) in m"),
    *("rules(direct) in f", "verdict(V0 => V1) in f", "separator(V0, V9) in f", "recommend(V0) in f", "edges() in f"),
]
SOURCES = [
    *(("baskets", f"baskets.{kind}", {}) for kind in ("csv", "csv.gz", "parquet")),
    *(("orders", f"orders.{kind}", {"id": "Order", "item": "Item"}) for kind in ("csv", "parquet")),
    *(("onehot", f"matrix.{kind}", {}) for kind in ("csv", "parquet", "xlsx")),
    ("table", "matrix.csv", {}),
]


class Job(NamedTuple):
    """`spec` is written to job.bn first. In Python, only `statement` is timed."""

    name: str
    command: str
    statement: str | None = None
    setup: str = ""
    spec: str = ""


def subcommands():
    yield Job("check", "check net.bn", "load('net.bn').run(None)")
    yield Job("run", "run mined.bn", "render(load('mined.bn'))")
    yield Job(
        "run --tables", "run drawn.bn --tables out", "spec['f'].rules.to_frame()", "spec = load('drawn.bn'); spec['f']"
    )
    yield Job("exam, 20 variants", "exam sheet.bn --variants 20 -o exam")
    yield Job("fmt", "fmt job.bn", spec="NETWORK")
    yield Job("diff", "diff net.bn other.bn")
    yield Job("explain", "explain E301")
    yield Job("lsp, to open and format", "lsp")
    table = "d = Data.table('matrix.parquet')"
    for method in ("score", "pc"):
        spec = f'data d = table("matrix.parquet")\nlearn g from d {{ method: {method} }}'
        yield Job(f"learn, {method}", "check job.bn", f"learn(d, method='{method}')", table, spec)
    spec = 'use "shop.bn" as shop\ndata d = table("matrix.parquet")\nfit from d { graph: shop }'
    yield Job("fit", "check job.bn", "fit(d, g)", f"{table}; g = load('shop.bn').network", spec)
    yield Job("sample", "check job.bn", "load('job.bn')['d']", spec='use "net.bn"\ndata d = sample(20000)')


def functions():
    assert {question.partition("(")[0] for question in ON_THE_NETWORK + ON_DATA} == set(FUNCTIONS)
    for file, questions in (("net.bn", ON_THE_NETWORK), ("drawn.bn", ON_DATA)):
        for question in questions:
            yield Job(question, f"ask {file} '{question}'", f"spec.ask('{question}')", f"spec = load('{file}')")


def readers():
    for suffix in {name: suffix for suffix, name in reversed(READABLE.items())}.values():
        yield Job(suffix, f"check net{suffix}", f"load('net{suffix}')")
    for layout, file, options in SOURCES:
        spec = f'data d = {layout}("{file}"{"".join(f", {key}: {value}" for key, value in options.items())})'
        yield Job(
            f"{layout}, {file.partition('.')[2]}", "check job.bn", f"Data.{layout}('{file}', **{options})", spec=spec
        )


def writers():
    for suffix in {READABLE.get(suffix, suffix): suffix for suffix in reversed(SUFFIXES)}.values():
        yield Job(suffix, f"convert net.bn out{suffix}", f"save(n, 'out{suffix}')", "n = load('net.bn').network")


def reports():
    for name in REPORT_FORMATS:
        statement = f"render(load('sheet.bn'), '{name}', steps=True)"
        yield Job(name, f"run sheet.bn --steps --format {name} -o report", statement)
    yield Job("moodle", "exam sheet.bn --format moodle -o bank")
    for name in ("github", "sarif", "junit"):
        yield Job(name, f"check sheet.bn --format {name}")


def editing(path):
    """Return what an editor would send."""
    document = {"uri": path.as_uri(), "languageId": "bn", "version": 1, "text": path.read_text()}
    calls = [
        {"id": 1, "method": "initialize", "params": {"capabilities": {}}},
        {"method": "textDocument/didOpen", "params": {"textDocument": document}},
        {
            "id": 2,
            "method": "textDocument/formatting",
            "params": {"textDocument": document, "options": {"tabSize": 2, "insertSpaces": True}},
        },
        {"id": 3, "method": "shutdown"},
        {"method": "exit"},
    ]
    bodies = (json.dumps(call | {"jsonrpc": "2.0"}).encode() for call in calls)
    return b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies)


def timed(job, folder):
    """Return the seconds and MB of the command, then those of Python."""
    os.chdir(folder)
    network = Path("net.bn").read_text()
    last = f"V{network.count('var ') - 1}"
    Path("job.bn").write_text(job.spec.replace("NETWORK", network))
    typed = editing(folder / "net.bn") if job.command == "lsp" else b""
    seconds, memory, _ = measured([*BN, *shlex.split(job.command.replace("LAST", last))], typed)
    if not job.statement:
        return seconds, memory, None, None
    _, in_python, printed = measured([sys.executable, "-c", IN_PYTHON, job.setup, job.statement.replace("LAST", last)])
    return seconds, memory, float(printed), in_python


def main():
    groups = {group.__name__: group for group in (subcommands, functions, readers, writers, reports)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=groups, default=groups)
    parser.add_argument("--matching", default="", help="time only the jobs whose names hold this")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folders = [Path(temporary, str(scale)) for scale in SCALES]
        for folder in folders:
            folder.mkdir()
            measured([sys.executable, Path(__file__).with_name("workload.py"), folder, folder.name])
        measured([*BN, "run", folders[0] / "mined.bn", "--tables", temporary])
        for name in arguments.only:
            header(name.capitalize(), "Job", "Command, s", "× 10", "MB", "Python, ms", "× 10", "MB")
            for job in (job for job in groups[name]() if arguments.matching in job.name):
                usual, large = (timed(job, folder) for folder in folders)
                command = f"{usual[0]:.2f}", f"{large[0]:.2f}", f"{usual[1]:.0f}–{large[1]:.0f}"
                in_python = ["–"] * 3
                if job.statement:
                    in_python = f"{1000 * usual[2]:,.1f}", f"{1000 * large[2]:,.1f}", f"{usual[3]:.0f}–{large[3]:.0f}"
                row("`" + job.name.replace("|", "\\|") + "`", *command, *in_python)
        os.chdir(Path(__file__).parent)


if __name__ == "__main__":
    main()
