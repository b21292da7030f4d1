"""Mining beyond memory: the same spec in memory, spilled and on Dask. Stops if the tables differ."""

import argparse
import sys
import tempfile
from pathlib import Path

from distributed import LocalCluster
from timing import BN, header, measured, row

SPEC = 'data d = baskets("baskets.dat")\nmine m from d {\n  min_support: 0.025%\n  min_confidence: 50%\n}\n'


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baskets", type=int, nargs="+", default=[2_000_000, 20_000_000])
    generator = Path(__file__).parent / "generators/baskets.py"
    header("Beyond memory", "Baskets", "Text, MB", "Run", "Seconds", "Peak, MB")
    for baskets in parser.parse_args().baskets:
        with tempfile.TemporaryDirectory() as name:
            folder, tables = Path(name), set()
            measured([sys.executable, generator, folder / "baskets.dat", f"--baskets={baskets}"])
            (folder / "job.bn").write_text(SPEC)
            size = f"{(folder / 'baskets.dat').stat().st_size / 1e6:,.0f}"

            def run(label, *options, folder=folder, tables=tables, cells=(f"{baskets:,}", size)):
                seconds, memory, _ = measured([*BN, "run", folder / "job.bn", "--tables", folder / "out", *options])
                tables.add(b"".join(path.read_bytes() for path in sorted((folder / "out").iterdir())))
                row(*cells, label, f"{seconds:.1f}", f"{memory:,.0f}")

            run("In memory", "--memory=16GB")
            run("`--memory 1GB`", "--memory=1GB")
            run("`--memory 400MB`", "--memory=400MB")
            settings = {"host": "127.0.0.1", "dashboard_address": None, "memory_limit": "4GB"}
            with LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster:
                run("Dask, two workers of 4 GB", "--scheduler", cluster.scheduler_address)
            if len(tables) > 1:
                raise SystemExit("the tables differ")


if __name__ == "__main__":
    main()
