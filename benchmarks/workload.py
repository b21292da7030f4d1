"""Write the files that `everything.py` times: `python workload.py FOLDER SCALE`."""

import gzip
import random
import sys
from itertools import product
from pathlib import Path

import polars as pl
import xlsxwriter

import bnspec
from bnspec.export import SUFFIXES
from bnspec.inference.sampling import sample

VARIABLES, BASKETS, EXERCISES = 50, 20_000, 5
EXERCISE = """
exercise "Screening {0}" {{
  let prior = random(0.001, 0.2, step: 0.001)
  var Ill, Positive, Fever
  cpt Ill = prior
  cpt Positive | Ill = noisy_or(0.9, leak: 0.05)
  cpt Fever | Ill = noisy_or(0.6, leak: 0.1)
  data d {{
    3 * {{A, B, C}}
    2 * {{A, B}}
    {{B, C}}
  }}
  mine m from d {{ min_support: 40% }}
  ask P(Ill | Positive, Fever)
  ask dsep(Positive, Fever | Ill)
  ask itemsets() in m
}}
"""


def network(count, seed):
    """Each variable has two of the six before it as parents. Returns them, with P(true) in each row."""
    rng = random.Random(seed)
    parents = [sorted(rng.sample(range(max(n - 6, 0), n), min(n, 2))) for n in range(count)]
    return [(its, [rng.randint(2, 30) + 60 * (not row) for row in range(2 ** len(its))]) for its in parents]


def as_bn(families):
    for n, (parents, chances) in enumerate(families):
        labels = map(", ".join, product(["true", "false"], repeat=len(parents)))
        rows = "".join(f"  {label}: {chance}%\n" for label, chance in zip(labels, chances, strict=True))
        table = f"| {', '.join(f'V{p}' for p in parents)} {{\n{rows}}}" if parents else f"= {chances[0]}%"
        yield f"var V{n}\ncpt V{n} {table}\n"


def as_uai(families):
    yield f"BAYES\n{len(families)}\n{'2 ' * len(families)}\n{len(families)}\n"
    yield from (f"{len(parents) + 1} {' '.join(map(str, parents))} {n}\n" for n, (parents, _) in enumerate(families))
    yield from (f"{2 * len(chances)} {' '.join(_row(c, ' ') for c in chances)}\n" for _, chances in families)


def as_dsc(families):
    yield 'belief network "n"\n'
    yield from (f'node V{n} {{ type : discrete [ 2 ] = {{ "a", "b" }}; }}\n' for n in range(len(families)))
    for n, (parents, chances) in enumerate(families):
        labels = (f"({', '.join(states)}) :" * bool(parents) for states in product("01", repeat=len(parents)))
        rows = " ".join(f"{label} {_row(chance, ', ')};" for label, chance in zip(labels, chances, strict=True))
        yield f"probability ( V{n} {'|' * bool(parents)} {', '.join(f'V{p}' for p in parents)} ) {{ {rows} }}\n"


def as_dne(families):
    yield "bnet n {\n"
    for n, (parents, chances) in enumerate(families):
        listed, rows = ", ".join(f"V{p}" for p in parents), ", ".join(_row(chance, ", ") for chance in chances)
        yield f"node V{n} {{ states = (a, b); parents = ({listed}); probs = ({rows}); }};\n"
    yield "};\n"


def _row(chance, separator):
    return f"{chance / 100}{separator}{(100 - chance) / 100}"


def models(folder, scale):
    families = network(VARIABLES * scale, seed=1)
    for suffix, lines in (("bn", as_bn), ("uai", as_uai), ("dsc", as_dsc), ("dne", as_dne)):
        (folder / f"net.{suffix}").write_text("".join(lines(families)))
    (folder / "other.bn").write_text("".join(as_bn(network(VARIABLES * scale, seed=2))))
    for suffix in set(SUFFIXES) - {".bn", ".svg"}:
        bnspec.save(bnspec.load(folder / "net.bn").network, folder / f"net{suffix}")
    (folder / "sheet.bn").write_text("".join(map(EXERCISE.format, range(EXERCISES * scale))))


def data(folder, scale):
    """One shop, whose items are the network's first variables, in every layout and container."""
    (folder / "shop.bn").write_text("".join(as_bn(network(VARIABLES, seed=1))))
    drawn = sample(bnspec.load(folder / "shop.bn").network, 1, range(BASKETS * scale))
    matrix = pl.DataFrame({name: (codes == 0).astype("i1") for name, codes in drawn.items()})
    lines = matrix.with_row_index("Order").unpivot(index="Order", variable_name="Item").filter(pl.col("value") == 1)
    baskets = lines.group_by("Order").agg("Item").sort("Order").select("Item")
    for name, frame in (("matrix", matrix), ("orders", lines.drop("value").sort("Order")), ("baskets", baskets)):
        frame.write_parquet(folder / f"{name}.parquet")
        if name == "baskets":
            (folder / "baskets.csv").write_text("\n".join(baskets["Item"].list.join(",")))
        else:
            frame.write_csv(folder / f"{name}.csv")
    (folder / "baskets.csv.gz").write_bytes(gzip.compress((folder / "baskets.csv").read_bytes(), 1))
    with xlsxwriter.Workbook(folder / "matrix.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([matrix.columns, *matrix.head(BASKETS * scale // 10).rows()]):
            sheet.write_row(number, 0, row)
    mining = 'use "shop.bn"\ndata d = onehot("matrix.parquet")\nmine m from d {\n'
    mining += "min_support: 2%\nmin_confidence: 30%\nmax_size: 3\n}\n"
    (folder / "mined.bn").write_text(f"{mining}filter f from m\n")
    (folder / "drawn.bn").write_text(f"{mining}filter f from m {{ graph: network }}\n")


if __name__ == "__main__":
    for write in (models, data):
        write(Path(sys.argv[1]), int(sys.argv[2]))
