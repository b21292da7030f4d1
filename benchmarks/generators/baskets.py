"""Write sparse synthetic baskets, one a line: planted patterns and noise over a long-tailed catalogue."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

BLOCK = 500_000
PATTERNS = 4_000
LONGEST = 10


def blocks(baskets: int, items: int, seed: int) -> Iterator[pl.DataFrame]:
    """Yield (basket, item) rows, a block of baskets at a time."""
    rng = np.random.default_rng(seed)
    popularity = (np.arange(items) + 10.0) ** -0.9
    popularity /= popularity.sum()
    patterns = rng.choice(items, (PATTERNS, LONGEST), p=popularity)
    lengths = np.clip(rng.poisson(3, PATTERNS) + 1, 2, LONGEST)
    weights = rng.dirichlet(np.ones(PATTERNS))
    for start in range(0, baskets, BLOCK):
        ids = np.arange(start, min(start + BLOCK, baskets))
        owners = np.repeat(ids, 1 + rng.poisson(1.5, len(ids)))
        chosen = rng.choice(PATTERNS, len(owners), p=weights)
        kept = (np.arange(LONGEST) < lengths[chosen, None]) & (rng.random((len(owners), LONGEST)) < 0.75)
        noisy = np.repeat(ids, 1 + rng.poisson(1.5, len(ids)))
        basket = np.concatenate([np.repeat(owners, kept.sum(1)), noisy])
        item = np.concatenate([patterns[chosen][kept], rng.choice(items, len(noisy), p=popularity)])
        yield pl.DataFrame({"basket": basket, "item": item}).unique().sort("basket", "item")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path")
    parser.add_argument("--baskets", type=int, default=2_000_000)
    parser.add_argument("--items", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    with Path(args.path).open("wb") as out:
        for block in blocks(args.baskets, args.items, args.seed):
            lines = block.group_by("basket", maintain_order=True).agg(pl.col("item").cast(pl.String))
            lines.select(pl.col("item").list.join(" ")).write_csv(out, include_header=False)
