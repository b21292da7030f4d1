"""A synthetic shop of another kind: logistic links, negative ones too, and some pairs that matter only together."""

import numpy as np


def logistic_shop(items: int, baskets: int, seed: int) -> tuple[dict[str, np.ndarray], list[tuple[str, str]]]:
    """Return the columns and the true edges. The graph depends only on `items` and `seed`."""
    design = np.random.default_rng([seed, items, 2])
    draw = np.random.default_rng([seed, items, baskets, 2])
    names = [f"i{k:03d}" for k in design.permutation(items)]
    columns, edges = {}, []
    for i, name in enumerate(names):
        logit = np.full(baskets, design.uniform(-3.5, -1.2))
        causes = [str(cause) for cause in design.permutation(names[:i])[: design.choice(4, p=[0.2, 0.35, 0.3, 0.15])]]
        edges += [(cause, name) for cause in causes]
        if len(causes) > 1 and design.random() < 0.3:
            logit += design.uniform(1.5, 3) * columns[causes.pop()] * columns[causes.pop()]
        for cause in causes:
            logit += design.uniform(0.6, 2.2) * design.choice([1, -1], p=[0.85, 0.15]) * columns[cause]
        columns[name] = (draw.random(baskets) < 1 / (1 + np.exp(-logit))).astype(np.uint8)
    return {name: columns[name] for name in sorted(names)}, edges
