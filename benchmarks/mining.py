"""Mining beside pyfim, rusket and mlxtend. Prints Markdown tables, and stops if any result is wrong."""

import argparse
import gzip
import json
import subprocess
import sys
import tempfile
from functools import cache, partial
from pathlib import Path

import fim
import numpy as np
import pandas as pd
import rusket
from mlxtend import frequent_patterns
from scipy.sparse import csr_matrix
from timing import BN, conclude, fastest, header, in_process, milliseconds, row, whole_process

import bnspec

HERE = Path(__file__).parent
PYFIM = {"fpgrowth": fim.fpgrowth, "eclat": fim.eclat, "apriori": fim.apriori, "relim": fim.relim, "sam": fim.sam}
RUSKET = ["fpgrowth", "eclat", "fin", "negfin", "lcm"]
MLXTEND_PATIENCE = 8
PYFIM_SCRIPT = """
import csv, gc, sys, fim
gc.disable()
path, separator, least, out = sys.argv[1:]
number = int if separator == " " else str.strip
baskets = [list(map(number, line.split(separator))) for line in open(path)]
with open(out + "/itemsets.csv", "w") as file:
    csv.writer(file).writerows((" ".join(map(str, s)), n) for s, n in fim.fpgrowth(baskets, supp=-int(least)))
with open(out + "/rules.csv", "w") as file:
    rules = fim.fpgrowth(baskets, target="r", supp=-int(least), conf=50, zmin=2, mode="o", report="aScl")
    csv.writer(file).writerows((" ".join(map(str, body)), head, *rest) for head, body, *rest in rules)
"""


class Loaded:
    """One data set, in the form that each tool likes best."""

    def __init__(self, path):
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as lines:
            names = [line.split("," if path.suffix == ".csv" else None) for line in lines if line.strip()]
        self.numbers = {}
        self.lists = [
            sorted({self.numbers.setdefault(n.strip(), len(self.numbers)) for n in basket}) for basket in names
        ]
        offsets = np.cumsum([0, *map(len, self.lists)], dtype=np.int32)
        columns = np.concatenate(self.lists, dtype=np.int32)
        self.sparse = csr_matrix((np.ones(len(columns), bool), columns, offsets))
        self.data = bnspec.Data.baskets(self.lists)

    def support(self, count):
        return (count - 0.5) / len(self.lists)

    def rusket(self, count):
        forms = {"": self.sparse} | (
            {" dense": self.sparse.toarray().view(np.uint8)} if len(self.numbers) < 1000 else {}
        )
        return {
            method + form: partial(rusket.mine, matrix, self.support(count), use_colnames=False, method=method)
            for method in RUSKET
            for form, matrix in forms.items()
        }


@cache
def synthetic(folder, baskets, seed):
    path = folder / f"synthetic-{baskets}-{seed}.dat"
    subprocess.run(
        [sys.executable, HERE / "generators/baskets.py", path, f"--baskets={baskets}", f"--seed={seed}"], check=True
    )
    return path


def require(condition, what):
    if not condition:
        raise SystemExit(f"wrong result: {what}")


def same_itemsets(loaded, count):
    """pyfim leaves out the itemsets that are in every basket."""
    found = bnspec.mine(loaded.data, min_count=count).itemsets
    offsets, numbers = found.tree.item_numbers(found.nodes)
    keys = np.random.default_rng(0).integers(2**55, size=len(loaded.numbers))
    sums = np.add.reduceat(keys[np.array(loaded.data.items, int)[numbers]], offsets[:-1])
    counts, listed = found.column("count"), keys.tolist()
    theirs = [(sum(listed[item] for item in items), n) for items, n in fim.fpgrowth(loaded.lists, supp=-count)]
    ours = zip(sums.tolist(), counts.tolist(), strict=True)
    return {pair for pair in ours if pair[1] < len(loaded.lists)} == {p for p in theirs if p[1] < len(loaded.lists)}


def itemsets(cases):
    header(
        "Loaded data to itemsets (ms)",
        "Data",
        "Min. count",
        "Itemsets",
        "bnspec",
        "pyfim",
        "rusket",
        "mlxtend",
        "Ratio",
    )
    ratios = []
    for name, path, case in cases:
        loaded, count = Loaded(path), case["min_count"]
        sizes = np.bincount(bnspec.mine(loaded.data, min_count=count).itemsets.column("size")).tolist()
        by_size = {str(size): n for size, n in enumerate(sizes) if n}
        require(by_size == case.get("by_size", by_size) and same_itemsets(loaded, count), name)
        ours = fastest({"": lambda loaded=loaded, count=count: bnspec.mine(loaded.data, min_count=count).itemsets}, len)
        peers = [
            fastest({key: partial(mine, loaded.lists, supp=-count) for key, mine in PYFIM.items()}, len),
            fastest(loaded.rusket(count), len, patience=15),
        ]
        frame = pd.DataFrame.sparse.from_spmatrix(loaded.sparse.astype(np.uint8)).astype(pd.SparseDtype(bool, False))
        reference = fastest(
            {"": partial(frequent_patterns.fpgrowth, frame, loaded.support(count))}, len, MLXTEND_PATIENCE
        )
        ratios.append(min(peer[0] for peer in peers if peer) / ours[0])
        row(name, count, f"{ours[1]:,}", *map(milliseconds, [ours, *peers, reference]), f"{ratios[-1]:.1f}×")
    conclude(ratios)


def rules(cases):
    header("Loaded data to rules (ms)", "Data", "Consequents", "Rules", "bnspec", "pyfim", "rusket", "Ratio")
    ratios = []
    for name, path, case in cases:
        loaded, count, confidence = Loaded(path), case["min_count"], case["min_confidence"]
        finders = loaded.rusket(count)
        finder = finders[fastest(finders, len, patience=15)[2]]

        def with_rusket(finder=finder, confidence=confidence):
            return rusket.association_rules(finder(), min_threshold=confidence - 1e-9, return_metrics=["confidence"])

        options = {"target": "r", "supp": -count, "conf": 100 * confidence, "zmin": 2, "mode": "o"}
        with_pyfim = {key: partial(PYFIM[key], loaded.lists, **options) for key in ("fpgrowth", "eclat", "apriori")}
        for kind, longest, key in (("one", 1, "single_consequent"), ("any", None, "all_consequents")):
            mine = partial(bnspec.mine, loaded.data, min_count=count, min_confidence=confidence, max_consequent=longest)
            total = len(mine().rules)
            ours = fastest({"": mine}, lambda found: len(found.rules))
            peers = [fastest(with_pyfim, len), None] if longest else [None, fastest({"": with_rusket}, len)]
            require(total == case.get(key, next(peer[1] for peer in peers if peer)), f"rules of {name}")
            ratios.append(min(peer[0] for peer in peers if peer) / ours[0])
            row(name, kind, f"{total:,}", *map(milliseconds, [ours, *peers]), f"{ratios[-1]:.1f}×")
    conclude(ratios)


def files(cases, folder):
    header("File to tables, whole process", "Data", "bnspec (s)", "pyfim (s)", "Ratio", "bnspec (MB)", "pyfim (MB)")
    for name, path, count in cases:
        spec = folder / "job.bn"
        options = f"min_count: {count}\nmin_confidence: 50%\nmax_consequent: 1"
        spec.write_text(f'data d = baskets("{path.resolve()}")\nmine m from d {{\n{options}\n}}\n')
        ours = whole_process([*BN, "run", spec, "--tables", folder, "--allow-read", path.parent])
        separator = "," if path.suffix == ".csv" else " "
        theirs = whole_process([sys.executable, "-c", PYFIM_SCRIPT, path, separator, str(count), folder], runs=2)
        for table in ("itemsets", "rules"):
            lines = [(folder / file).read_bytes().count(b"\n") for file in (f"m.{table}.csv", f"{table}.csv")]
            require(lines[0] - 1 == lines[1], f"{table} of {name}")
        row(
            name,
            f"{ours[0]:.2f}",
            f"{theirs[0]:.2f}",
            f"{theirs[0] / ours[0]:.2f}×",
            f"{ours[1]:,.0f}",
            f"{theirs[1]:,.0f}",
        )


def writing(cases, folder):
    from bnspec.cli.tables import write_csv

    header("Writing rules (ms)", "Data", "Rules", "Mining", "To a frame", "To CSV")
    for name, path, options in cases:
        mine = partial(bnspec.mine, bnspec.Data.baskets(path), **options)
        found = mine().rules
        jobs = [mine, found.to_frame, partial(write_csv, found, folder / "rules.csv")]
        row(name, f"{len(found):,}", *(f"{1000 * in_process(job):,.0f}" for job in jobs))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder of public baskets, with their answers.json")
    parser.add_argument("--seed", type=int, default=7, help="for the synthetic baskets")
    parser.add_argument("--only", nargs="+", default=["files", "itemsets", "rules", "writing"])
    arguments = parser.parse_args()
    answers = json.loads((arguments.data / "answers.json").read_text()) if arguments.data else {}

    def public(kind):
        return [(c["dataset"], next(arguments.data.glob(f"{c['dataset']}.*")), c) for c in answers.get(kind, [])]

    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        made = partial(synthetic, folder, seed=arguments.seed)
        if "files" in arguments.only:
            small = [
                (name, path, case["min_count"]) for name, path, case in public("itemsets") if path.suffix == ".csv"
            ]
            files([*small, ("synthetic 200k", made(200_000), 50), ("synthetic 2M", made(2_000_000), 500)], folder)
        if "itemsets" in arguments.only:
            own = [
                ("synthetic 20k", made(20_000), {"min_count": 60}),
                ("synthetic 200k", made(200_000), {"min_count": 20}),
            ]
            itemsets([*public("itemsets"), *own])
        if "rules" in arguments.only:
            rules([*public("rules"), ("synthetic 200k", made(200_000), {"min_count": 200, "min_confidence": 0.5})])
        if "writing" in arguments.only:
            dense = [
                (n, path, {"min_count": 2400, "min_confidence": 0.9}) for n, path, _ in public("rules") if n == "chess"
            ]
            writing([*dense, ("synthetic 200k", made(200_000), {"min_count": 17, "min_confidence": 0.6})], folder)


if __name__ == "__main__":
    main()
