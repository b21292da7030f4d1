"""A learnt graph as blocks: its edges, and where their arrows came from."""

from collections import Counter
from itertools import islice
from typing import TYPE_CHECKING

from bnspec.model.answers import Block, Joined, Sentence, Share, Table, View
from bnspec.model.values import Edge
from bnspec.questions.signature import Result

if TYPE_CHECKING:
    from bnspec.structure.learning import LearntGraph


def edge_result(graph: "LearntGraph") -> Result:
    edges = graph.edges()
    return Result(edges, lambda view: edge_table(graph, view), tabular=bool(edges))


def edge_table(graph: "LearntGraph", view: View) -> list[Block]:
    edges = graph.edges()
    rows = [
        (edge, Sentence(f"arrow_{_origin(graph, edge)}"), *[Share(graph.stability.get(edge))] * bool(graph.stability))
        for edge in islice(edges, view.rows)
    ]
    return [Table(("edge", "direction", "stability")[: len(rows[0])], rows, len(edges))] if rows else []


def description(graph: "LearntGraph") -> list[Block]:
    origins = Counter(_origin(graph, edge) for edge in graph.edges())
    blocks: list[Block] = [Sentence(f"graph_{graph.method}", variables=len(graph.states), count=origins.total())]
    if origins and graph.method != "drawn":
        kinds = [Sentence(f"edges_{origin}", count=count) for origin, count in sorted(origins.items())]
        blocks.append(Sentence("edge_origins", kinds=Joined(kinds)))
    counts = {"overruled": len(graph.pattern.conflicts) - origins["conflict"], "narrowed": graph.narrowed}
    blocks += [Sentence(key, count=count) for key, count in counts.items() if count]
    if learnt := [edge for edge in graph.edges() if _origin(graph, edge) in ("collider", "propagation")]:
        unstable = sum(graph.is_unstable(edge) for edge in learnt)
        blocks.append(
            Sentence("unstable", count=unstable, total=len(learnt)) if graph.stability else Sentence("untried")
        )
    return blocks


def _origin(graph: "LearntGraph", edge: Edge) -> str:
    reasons, conflicts = graph.pattern.reasons, graph.pattern.conflicts
    return reasons.get(edge[:2]) or ("conflict" if frozenset(edge[:2]) in conflicts else "open")
