"""How right the verdicts are, and structure learning beside pyAgrum and R's bnlearn. Prints Markdown tables."""

import argparse
import gzip
import shutil
import subprocess
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import polars as pl
import pyagrum
from generators.logistic import logistic_shop
from generators.shop import CONTEXT, shop
from timing import conclude, header, in_process, row

import bnspec
from bnspec.inference.sampling import sample

HERE = Path(__file__).parent
NETWORKS = ["alarm", "child", "insurance", "hepar2"]
SHOP_SIZES = [30, 60, 100]
SHOPS = {
    "shop": (partial(shop, trip=0), [5_000, 50_000, 500_000]),
    "logistic": (logistic_shop, [5_000, 50_000, 500_000]),
    "shop, trip 0.8": (partial(shop, trip=0.8), [5_000, 50_000]),
}


def score_verdicts(columns, edges, method):
    """Count, over item pairs with support of at least 1% and lift above 1, `direct` against true adjacency."""
    context = [name for name in CONTEXT if name in columns]
    data = bnspec.Data.onehot(pl.DataFrame(columns), context=context)
    found = bnspec.mine(data, min_support=0.01, min_confidence=0, max_size=2)
    rules = bnspec.filter_rules(found, method=method).rules.to_frame(joined=True).filter(pl.col("lift") > 1)
    adjacent, items = set(map(frozenset, edges)), set(columns) - set(context)
    pairs = rules.select("antecedent", "consequent", "verdict").rows()
    return Counter((verdict == "direct", {a, b} in adjacent) for a, b, verdict in pairs if a < b and {a, b} <= items)


def verdicts(seeds):
    header("Precision / recall of `direct`", "Generator", "Baskets", "`score`", "`pc`")
    for name, (generate, sizes) in SHOPS.items():
        for baskets in sizes:
            cells = []
            for method in ("score", "pc") if baskets < 10_000 else ("score",):
                shops = (generate(items, baskets, seed) for seed in seeds for items in SHOP_SIZES)
                counts = sum((score_verdicts(*made, method) for made in shops), Counter())
                hits = counts[True, True]
                cells.append(f"{hits / (hits + counts[True, False]):.3f} / {hits / (hits + counts[False, True]):.3f}")
            row(name, f"{baskets:,}", *[*cells, "–"][:2])


def arcs_of(edges):
    """A CPDAG as its arcs, with an undirected edge both ways."""
    return {arc for tail, head, directed in edges for arc in [(tail, head), (head, tail)][: 2 - directed]}


def distance(arcs, truth):
    """The structural Hamming distance: the pairs on which two CPDAGs differ."""
    return len(set(map(frozenset, arcs ^ truth)))


def with_bnspec(frame, method):
    data = bnspec.Data.table(frame)
    return arcs_of(bnspec.learn(data, method=method).edges()), in_process(partial(bnspec.learn, data, method=method))


def with_miic(path):
    learner = pyagrum.BNLearner(str(path), ["?"], False)
    learner.useMIIC()
    seconds = []
    for threads in (1, pyagrum.getNumberOfLogicalProcessors()):
        learner.setNumberOfThreads(threads)
        seconds.append(in_process(learner.learnDAG, runs=2))
    network = pyagrum.BayesNet()
    for node in range(learner.nbCols()):
        network.add(learner.nameFromId(node), 2)
    network.addArcs(list(learner.learnDAG().arcs()))
    essential, name = pyagrum.EssentialGraph(network), learner.nameFromId
    edges = [(a, b, True) for a, b in essential.arcs()] + [(a, b, False) for a, b in essential.edges()]
    return arcs_of((name(a), name(b), directed) for a, b, directed in edges), min(seconds)


def with_bnlearn(path):
    out = subprocess.run(["Rscript", HERE / "bnlearn.R", path], capture_output=True, text=True, check=True).stdout
    lines = [line.split() for line in out.splitlines()]
    timed = (words for words in lines if len(words) == 2)
    return {name: ({tuple(w[1:]) for w in lines if len(w) == 3 and w[0] == name}, float(time)) for name, time in timed}


def learning(folder, seeds, scratch):
    results, differing = {}, {}
    for name in NETWORKS:
        spec = bnspec.load(folder / f"{name}.bif.gz")
        truth, runs = arcs_of(spec.ask("cpdag()").value), []
        for seed in seeds:
            drawn = sample(spec.network, seed, range(20_000))
            frame = pl.DataFrame({variable: np.char.add("s", codes.astype(str)) for variable, codes in drawn.items()})
            frame.write_csv(path := scratch / "sample.csv")
            runs.append({method: with_bnspec(frame, method) for method in ("score", "pc")} | {"MIIC": with_miic(path)})
            runs[-1] |= with_bnlearn(path) if shutil.which("Rscript") else {}
        results[name] = {
            tool: (median(distance(run[tool][0], truth) for run in runs), median(run[tool][1] for run in runs))
            for tool in runs[0]
        }
        skeletons = [[set(map(frozenset, run[tool][0])) for tool in ("pc", "pc.stable") if tool in run] for run in runs]
        differing[name] = sum(len(pair[0] ^ pair[-1]) for pair in skeletons)
    tools = list(results[NETWORKS[0]])
    header("Structural Hamming distance, median of the samples", "", *NETWORKS, "Sum")
    for tool in tools:
        distances = [results[name][tool][0] for name in NETWORKS]
        row(tool, *distances, sum(distances))
    for ours, theirs in [("score", "MIIC"), ("pc", "pc.stable")][: 1 + ("pc.stable" in tools)]:
        header(f"`{ours}` beside {theirs} (ms)", "Network", ours, theirs, "Ratio")
        ratios = [results[name][theirs][1] / results[name][ours][1] for name in NETWORKS]
        for name, ratio in zip(NETWORKS, ratios, strict=True):
            row(name, *(f"{1000 * results[name][tool][1]:,.0f}" for tool in (ours, theirs)), f"{ratio:.1f}×")
        conclude(ratios)
    if "pc.stable" in tools:
        print(f"\nEdges in one of the two PC skeletons only, over all the samples: {differing}")


def scaling(path):
    baskets = [line.split() for line in gzip.decompress(path.read_bytes()).decode().splitlines()]
    header("Filtering retail at 0.1% support", "Baskets", "Frequent pairs", "Seconds")
    for rows in (baskets[::4], baskets[::2], baskets, baskets * 2):
        found = bnspec.mine(bnspec.Data.baskets(rows), min_support=0.001, min_confidence=0.1)
        seconds = in_process(partial(bnspec.filter_rules, found), runs=1)
        row(f"{len(found.data):,}", f"{len(found.frequent_pairs):,}", f"{seconds:.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder with networks/NAME.bif.gz and baskets/retail.dat.gz")
    parser.add_argument("--seeds", type=int, nargs="+", default=[101, 102, 103])
    parser.add_argument("--only", nargs="+", default=["verdicts", "learning", "scaling"])
    arguments = parser.parse_args()
    if "verdicts" in arguments.only:
        verdicts(arguments.seeds)
    if arguments.data and "learning" in arguments.only:
        with tempfile.TemporaryDirectory() as scratch:
            learning(arguments.data / "networks", arguments.seeds, Path(scratch))
    if arguments.data and "scaling" in arguments.only:
        scaling(arguments.data / "baskets/retail.dat.gz")


if __name__ == "__main__":
    main()
