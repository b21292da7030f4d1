"""Seeded random models, and the slow and obvious way to answer questions about them."""

from fractions import Fraction
from itertools import product
from math import prod

import numpy as np


def random_parents(rng, count, density=0.4, most=3):
    """Nodes are declared in an order that is not topological."""
    names = [f"V{i}" for i in range(count)]
    order = rng.sample(names, count)
    parents = {node: [p for p in order[:i] if rng.random() < density][-most:] for i, node in enumerate(order)}
    return {name: rng.sample(parents[name], len(parents[name])) for name in names}


def structure_text(parents):
    edges = [f"edge {parent} -> {node}" for node in parents for parent in parents[node]]
    return "\n".join([f"var {', '.join(parents)}", *edges, ""])


class RandomNetwork:
    """Small weights give zeros and ties, which is where inference goes wrong."""

    def __init__(self, rng, count, weights=(0, 1, 1, 2, 3), density=0.4):
        self.parents = random_parents(rng, count, density)
        self.states = {node: ["a", "b", "c"][: rng.choice([2, 2, 3])] for node in self.parents}
        self.rows = {}
        for node, parents in self.parents.items():
            for labels in product(*(self.states[parent] for parent in parents)):
                row = [rng.choice(weights) for _ in self.states[node]]
                row = row if any(row) else [1] * len(row)
                self.rows[node, labels] = [Fraction(weight, sum(row)) for weight in row]
        self.text = "".join(self._declare(node, rng) for node in self.parents)

    def _declare(self, node, rng):
        rows = [(labels, ", ".join(map(str, row))) for (child, labels), row in self.rows.items() if child == node]
        head = f"var {node}: {', '.join(self.states[node])}\ncpt {node}"
        if not self.parents[node]:
            return f"{head} = {rows[0][1]}\n"
        body = "".join(f"  {', '.join(labels)}: {row}\n" for labels, row in rng.sample(rows, len(rows)))
        return f"{head} | {', '.join(self.parents[node])} {{\n{body}}}\n"

    def worlds(self, do=None):
        """Yield each full assignment with its probability, in the order of declaration."""
        for states in product(*self.states.values()):
            world = dict(zip(self.states, states, strict=True))
            yield world, prod(self._term(node, world, do or {}) for node in world)

    def _term(self, node, world, do):
        if node in do:
            return Fraction(world[node] == do[node])
        return self.rows[node, tuple(world[p] for p in self.parents[node])][self.states[node].index(world[node])]

    def event(self, rng, depth=2):
        """Return an event's text, and the same as a function of a world."""
        if depth == 0 or rng.random() < 0.4:
            node = rng.choice(list(self.states))
            state = rng.choice(self.states[node])
            return rng.choice(
                [
                    (f"{node} = {state}", lambda world: world[node] == state),
                    (f"{node} != {state}", lambda world: world[node] != state),
                    (f"{node} >= {state}", lambda world: world[node] >= state),
                    (f"{node} in {{a, {state}}}", lambda world: world[node] in ("a", state)),
                ]
            )
        (left, holds_left), (right, holds_right) = self.event(rng, depth - 1), self.event(rng, depth - 1)
        return rng.choice(
            [
                (f"({left} and {right})", lambda world: holds_left(world) and holds_right(world)),
                (f"({left} or {right})", lambda world: holds_left(world) or holds_right(world)),
                (f"not ({left})", lambda world: not holds_left(world)),
            ]
        )


def column(data, variable):
    coding = data.catalogue.coding(variable)
    return np.concatenate([index.column(coding) for index in data.indexes([coding])])
