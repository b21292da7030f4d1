"""Mining beyond memory: the same spec in memory, spilled and on Dask. Stops if the tables differ."""

import argparse
import sys
import tempfile
from pathlib import Path

from distributed import LocalCluster
from timing import BN, header, measured, row, whole_process

SPEC = 'data d = baskets("baskets.dat")\nmine m from d {\n  min_support: 0.025%\n  min_confidence: 50%\n}\n'


def compare(baskets, folder, is_first):
    generator, tables = Path(__file__).parent / "generators/baskets.py", set()
    measured([sys.executable, generator, folder / "baskets.dat", f"--baskets={baskets}"])
    (folder / "job.bn").write_text(SPEC)
    command = [*BN, "run", folder / "job.bn", "--tables", folder / "out"]
    size = f"{(folder / 'baskets.dat').stat().st_size / 1e6:,.0f}"

    def run(label, *options):
        # The first runs may have kernels to compile.
        seconds, memory = whole_process([*command, *options], runs=1 + is_first)
        tables.add(b"".join(path.read_bytes() for path in sorted((folder / "out").iterdir())))
        row(f"{baskets:,}", size, label, f"{seconds:.1f}", f"{memory:,.0f}")

    for memory in ("16GB", "1GB", "400MB"):
        run(f"`--memory {memory}`", f"--memory={memory}")
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": "4GB"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster:
        run("Dask, two workers of 4 GB", "--scheduler", cluster.scheduler_address)
    if len(tables) > 1:
        raise SystemExit("the tables differ")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baskets", type=int, nargs="+", default=[2_000_000, 20_000_000])
    header("Beyond memory", "Baskets", "Text, MB", "Run", "Seconds", "Peak, MB")
    for number, baskets in enumerate(parser.parse_args().baskets):
        with tempfile.TemporaryDirectory() as folder:
            compare(baskets, Path(folder), is_first=not number)


if __name__ == "__main__":
    main()
